"""Looks up the other names that IREE's tools, flags and values have had, in renames.toml."""

import fnmatch
import re
from collections.abc import Iterable

from triage.system.files import table_of


def tool_names(tool: str) -> list[str]:
    """Every name that the tool has had, this one first."""
    return _spellings(tool, table_of(__file__)["tools"])


def driver_names(driver: str) -> list[str]:
    """Every name that the runtime's driver has had, this one first."""
    return _spellings(driver, table_of(__file__)["drivers"])


def splits() -> dict[str, str]:
    """For each flag that was split in two: its new name, and the flag that must go with it."""
    return dict(table_of(__file__)["split"])


def flag_names(name: str) -> list[str]:
    """Every name that the flag has had, this one first."""
    return _spellings(name, table_of(__file__)["flags"])


def value_rows(name: str) -> list[list[str]]:
    """The flag's renamed values, each with its newest spelling first."""
    return list(table_of(__file__)["values"].get(name, []))


def is_dispensable(flag: str) -> bool:
    """Whether the flag only prints or asks for the default, and so may be left out."""
    return any(fnmatch.fnmatchcase(flag, pattern) for pattern in table_of(__file__)["dispensable"])


def backend_of(device: str) -> str | None:
    """The target backend that stands for a device on releases that have no devices."""
    backend: str | None = table_of(__file__)["backends"].get(device)
    return backend


def reshaped(new_name: str, value: str) -> str:
    """A renamed flag's value, in the syntax that it has under `new_name`."""
    for pattern, replacement in table_of(__file__)["reshaped"].get(new_name, []):
        value = re.sub(pattern, replacement, value, count=1)
    return value


def implied_by(level: str) -> list[str] | None:
    """The flags that an optimization level turns on. None if there is no such level."""
    levels = table_of(__file__)["levels"]
    if level not in levels:
        return None
    return [flag for name, flags in levels.items() if name <= level for flag in flags]


def _spellings(name: str, rows: Iterable[list[str]]) -> list[str]:
    found = [name]
    for row in rows:
        for pattern in row:
            if fnmatch.fnmatchcase(name, pattern):
                rest = name.removeprefix(pattern.removesuffix("*"))
                found += [other.replace("*", rest) for other in row]
    return list(dict.fromkeys(found))
