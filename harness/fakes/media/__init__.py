"""Stand-ins for the engines that speak, listen and draw."""
