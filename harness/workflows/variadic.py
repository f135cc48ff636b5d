"""Tasks that take any number of words, which invoke has no argument for."""

import sys
from itertools import dropwhile, pairwise
from typing import Any

from invoke.parser.argument import Argument
from invoke.tasks import Task


class WithWords(Task[Any]):
    """Gives `**words` one argument for each word after the task's name that is no option and no option's value."""

    def get_arguments(self, ignore_unknown_help: bool | None = None) -> list[Argument]:
        options = [each for each in super().get_arguments(ignore_unknown_help) if each.name != "words"]
        take_values = {f"--{name}" for each in options if each.takes_value for name in each.names}
        ours = list(dropwhile(lambda word: word.replace("-", "_") != self.name, sys.argv))
        count = sum(not word.startswith("-") and before not in take_values for before, word in pairwise(ours))
        return [Argument(f"word{number}", positional=True) for number in range(count)] + options
