"""The pytest plugin. A suite loads it with `-p harness.plugin`."""

pytest_plugins = [
    "harness.plugin.session",
    "harness.plugin.markers",
    "harness.plugin.fixtures",
    "harness.plugin.names",
    "harness.plugin.terminals",
    "harness.plugin.outcomes",
    "harness.plugin.summary",
    "harness.plugin.results",
    "harness.plugin.again",
    "harness.plugin.shuffle",
    "harness.plugin.shards",
    "harness.plugin.manifest",
    "harness.plugin.coverage",
]
