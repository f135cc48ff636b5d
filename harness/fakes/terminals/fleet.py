"""The stand-in's real Open Terminals. A start takes a second, so a wiped one serves the next person."""

import shutil
import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Protocol


class Terminal(Protocol):
    """A running Open Terminal, as `harness.services.open_terminal` gives it."""

    @property
    def url(self) -> str: ...
    @property
    def key(self) -> str: ...
    @property
    def home(self) -> Path: ...
    def end_commands(self) -> None: ...
    def wipe(self) -> None: ...


# Starts one with these variables in its environment.
Start = Callable[[Mapping[str, str]], AbstractContextManager[Terminal]]


class Owner(NamedTuple):
    user: str
    policy: str
    context: str


@dataclass
class Member:
    terminal: Terminal
    env: Mapping[str, str]
    running: ExitStack
    used_at: float = field(default_factory=time.monotonic)


class Fleet:
    """Use it from one thread that outlives it: a program dies with the thread that started it."""

    def __init__(self, start: Start) -> None:
        self._start_terminal = start
        self._taken: dict[Owner, Member] = {}
        self._spare: list[Member] = []

    def stock(self, count: int) -> None:
        self._spare += [self._start({}) for _ in range(count)]

    def terminal_of(self, owner: Owner, env: Mapping[str, str]) -> Terminal:
        """`env` counts only for a terminal that is not running yet."""
        if owner not in self._taken:
            self._taken[owner] = self._take(env)
        self._taken[owner].used_at = time.monotonic()
        return self._taken[owner].terminal

    def idle_seconds(self) -> dict[Owner, float]:
        return {owner: time.monotonic() - member.used_at for owner, member in self._taken.items()}

    def restart(self, owner: Owner, env: Mapping[str, str]) -> None:
        """End what runs in a terminal, and keep its files."""
        old = self._taken[owner]
        old.terminal.end_commands()
        if env != old.env:
            new = self._taken[owner] = self._take(env)
            shutil.copytree(old.terminal.home, new.terminal.home, symlinks=True, dirs_exist_ok=True)
            self._give_back(old)

    def remove(self, chosen: Callable[[Owner], bool] = lambda _: True) -> None:
        for owner in list(filter(chosen, self._taken)):
            self._give_back(self._taken.pop(owner))

    def close(self) -> None:
        with ExitStack() as stack:
            for member in [*self._taken.values(), *self._spare]:
                stack.push(member.running)

    def _take(self, env: Mapping[str, str]) -> Member:
        return self._spare.pop() if self._spare and not env else self._start(env)

    def _start(self, env: Mapping[str, str]) -> Member:
        running = ExitStack()
        return Member(running.enter_context(self._start_terminal(env)), env, running)

    def _give_back(self, member: Member) -> None:
        if member.env:
            member.running.close()
        else:
            member.terminal.wipe()
            self._spare.append(member)
