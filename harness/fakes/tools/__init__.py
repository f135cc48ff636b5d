"""Stand-ins for the servers whose tools a model can call."""
