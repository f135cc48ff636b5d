"""What keeps a run apart from the machine: its own network, folder, ports and processes."""
