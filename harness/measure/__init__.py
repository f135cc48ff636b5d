"""Measuring the suite: which lines and which operations of the target it reaches."""
