"""Is it safe to go from one target to another? The suites run on both, and every test is sorted."""
