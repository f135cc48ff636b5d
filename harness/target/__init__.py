"""Which Open WebUI is tested: finding it, and installing it into the cache."""
