"""Real programs that a server talks to."""
