"""The ways in which something goes wrong without being a failed assertion."""


class HarnessError(Exception):
    """Nothing can be tested. The message names the cause and the remedy, and is shown without a traceback."""


class SetupError(Exception):
    """A test could not get as far as its own checks."""


class Surprise(Exception):
    """Something happened that the test did not account for, such as a traceback in the server's log."""


def tail(text: str, lines: int = 30) -> str:
    """The end of a log, indented to stand under an error message."""
    return "\n".join(f"    {line}" for line in text.rstrip().splitlines()[-lines:])
