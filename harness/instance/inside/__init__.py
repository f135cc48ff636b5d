"""Code that runs in the server's process. It imports only the standard library, and only relatively."""
