"""invoke's command line over our tasks. invoke itself ends with 1, a finding, after a typing error or Ctrl-C."""

import sys
from collections.abc import Sequence

from invoke.collection import Collection
from invoke.exceptions import Exit, ParseError
from invoke.program import Program

from harness.workflows import tasks


class _Tasks(Program):
    def load_collection(self) -> None:
        self.collection = Collection.from_module(tasks)

    def parse_tasks(self) -> None:
        try:
            super().parse_tasks()
        except ParseError as error:
            raise Exit(f"{error}\nSee `{self.binary} --list`, and `{self.binary} TASK --help`.", 2) from None

    def execute(self) -> None:
        try:
            super().execute()
        except KeyboardInterrupt:
            raise Exit(code=130) from None


def run_tasks(binary: str, words: Sequence[str]) -> None:
    _Tasks(binary=binary).run([binary, *words])


if __name__ == "__main__":
    run_tasks(sys.argv[1], sys.argv[2:])
