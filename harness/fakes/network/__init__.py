"""What lies between a server and a service: a proxy, and names."""
