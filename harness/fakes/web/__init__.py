"""Search engines, web loaders and YouTube."""
