"""The table of rules. Each file has its `RULES`, and a `check(subject)` that yields findings."""

from collections.abc import Iterator
from importlib import import_module

from triage.auditing.finding import MISSING_REQUIREMENT, UNCHECKED, UNREADABLE, Finding, Rule
from triage.auditing.library_index import MISPLACED_FILE
from triage.auditing.result import UNUSED_SUPPRESSION
from triage.auditing.subject import Subject
from triage.auditing.trial_import import TRIAL_IMPORT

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
_MODULES = [import_module(f"{__name__}.{name}") for name in _FILES]
_OTHERS = (TRIAL_IMPORT, MISSING_REQUIREMENT, MISPLACED_FILE, UNREADABLE, UNCHECKED)

RULES: dict[str, Rule] = {
    rule.name: rule
    for rules in (*(module.RULES for module in _MODULES), _OTHERS, [UNUSED_SUPPRESSION])
    for rule in rules
}


def check(subject: Subject) -> Iterator[Finding]:
    """Runs every rule."""
    for module in _MODULES:
        yield from module.check(subject)
