"""Stand-ins for the vector stores that cannot be installed, and for a reranker."""
