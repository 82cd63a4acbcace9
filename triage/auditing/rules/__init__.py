"""The audit's rules. Each file has `CHECKS`: functions that yield the findings for a subject."""

from collections.abc import Iterator
from importlib import import_module

from triage.auditing.finding import Finding
from triage.auditing.subject import Subject

_FILES = (
    "link_errors",
    "entry_points",
    "exports",
    "packaging",
    "platforms",
    "python_abi",
    "headers",
    "libraries",
    "imports",
    "duplicates",
    "runtimes",
    "import_order",
    "binding_internals",
    "type_ids",
    "definitions",
    "archives",
    "unchecked",  # Last: it reports the files that the others could not read.
)
_CHECKS = [each for name in _FILES for each in import_module(f"{__name__}.{name}").CHECKS]


def check(subject: Subject) -> Iterator[Finding]:
    """Runs every rule."""
    return (finding for each in _CHECKS for finding in each(subject))
