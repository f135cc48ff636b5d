"""A running Open WebUI: starting it, forking it, reading its log, and cleaning it between tests."""
