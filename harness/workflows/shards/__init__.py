"""Runs on several machines: planning them, merging their reports, and keeping their durations."""
