from harness.plugin.upgrades import *  # noqa: F403
