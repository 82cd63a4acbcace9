"""What it takes to make a failure happen: a program and the commands applied to it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

COMPILER = "iree-compile"
OPTIMIZER = "iree-opt"
RUNTIME = "iree-run-module"
PYTHON = "python"


def flag_name(flag: str) -> str:
    return flag.partition("=")[0]


@dataclass(frozen=True)
class Command:
    """A tool and its flags, each `--name` or `--name=value`, without input and output.

    Files that the flags read have absolute paths; those that they write have bare names, and so
    land in the scratch folder.
    """

    tool: str
    flags: tuple[str, ...] = ()

    def has(self, name: str) -> bool:
        return any(flag_name(flag) == name for flag in self.flags)

    def values(self, name: str) -> list[str]:
        return [flag.partition("=")[2] for flag in self.flags if flag_name(flag) == name]

    def value(self, name: str) -> str | None:
        return next(reversed(self.values(name)), None)

    def without(self, *names: str) -> Self:
        return replace(self, flags=tuple(f for f in self.flags if flag_name(f) not in names))

    def setting(self, *flags: str) -> Self:
        """With these flags in place of any of the same name."""
        return replace(self, flags=self.without(*map(flag_name, flags)).flags + flags)

    def argv(self, program: str, output: str) -> list[str]:
        """The whole command line of a compile step, or of a script."""
        if self.tool == PYTHON:
            return [self.tool, program, *self.flags]
        return [self.tool, program, *self.flags, "-o", output]


@dataclass(frozen=True)
class Reference:
    """Another way to build and run a program, whose results are taken as right.

    `toolchain` is a release or a folder; None is the toolchain under test.
    """

    compile: Command
    run: Command
    toolchain: str | None = None


@dataclass(frozen=True)
class Feed:
    """The command before a pipe. Unless it is `trusted`, its output is a stranger's IR."""

    command: Command
    trusted: bool


@dataclass(frozen=True)
class Case:
    """`run` has no `--module`; its `--input` and `--expected_output` flags hold the values.

    `checks` is a FileCheck command that the compile step's output is piped into.
    With a `feed`, the compile step reads what that makes of the program.
    `origin` says where the program came from, such as "the second IR block".
    A script is a case too: `compile` is then PYTHON, and `files` lie beside it, by these names.
    """

    program: Path
    compile: Command
    run: Command | None = None
    reference: Reference | None = None
    checks: Command | None = None
    origin: str = ""
    files: tuple[tuple[str, Path], ...] = ()
    feed: Feed | None = None

    def with_commands(self, change: Callable[[Command], Command]) -> Self:
        """With `change` applied to each of its commands, the reference's too."""
        other = self.reference
        other = other and replace(other, compile=change(other.compile), run=change(other.run))
        run = self.run and change(self.run)
        feed = self.feed and replace(self.feed, command=change(self.feed.command))
        return replace(self, compile=change(self.compile), run=run, reference=other, feed=feed)

    @property
    def commands(self) -> list[Command]:
        """Those that `with_commands` changes."""
        others = (self.reference.compile, self.reference.run) if self.reference else ()
        feed = self.feed.command if self.feed else None
        return list(filter(None, (feed, self.compile, self.run, *others)))

    @property
    def is_script(self) -> bool:
        return self.compile.tool == PYTHON


@dataclass(frozen=True)
class Script:
    """A Python reproducer. One that came from a report is not `trusted`."""

    path: Path
    trusted: bool
    arguments: tuple[str, ...] = ()
