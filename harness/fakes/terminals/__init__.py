"""What stands between Open WebUI and real Open Terminals: a recording relay, and the stand-in orchestrator."""
