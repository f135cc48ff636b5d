"""`nox -s mutate`: planting faults in a copy of the target's backend, to see which of them the suite catches."""
