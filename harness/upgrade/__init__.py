"""Data that one release wrote and another opens: making it, copying it, migrating it and reading it back."""
