"""Stand-ins for monitoring."""
