"""Filling a server through its own API with each kind of thing that it can store."""
