"""Strict local stand-ins for the services that Open WebUI calls."""
