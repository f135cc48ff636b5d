"""Whole jobs that a person starts. Nothing else in the harness imports these."""
