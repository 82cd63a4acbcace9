"""A tool with its flags."""

from dataclasses import dataclass, replace
from typing import Self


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
        """The flag's last value, which is the one that counts."""
        return next(reversed(self.values(name)), None)

    def without(self, *names: str) -> Self:
        return replace(self, flags=tuple(f for f in self.flags if flag_name(f) not in names))

    def setting(self, *flags: str) -> Self:
        """With these flags in place of any of the same name."""
        return replace(self, flags=self.without(*map(flag_name, flags)).flags + flags)

    def argv(self, program: str, output: str) -> list[str]:
        """The whole command line of a compile step."""
        return [self.tool, program, *self.flags, "-o", output]
