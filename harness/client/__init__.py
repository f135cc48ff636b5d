"""People and things on a server. Builders here raise SetupError; the call under test is left to the test."""
