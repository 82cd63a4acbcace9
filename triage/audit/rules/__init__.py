"""One file for each family of rules. Each has `RULES`, and `check(subject)` yields findings."""

from collections.abc import Iterator

from triage.audit.finding import UNCHECKED, UNREADABLE, Finding, Rule
from triage.audit.misplaced_file import MISPLACED_FILE
from triage.audit.rules import (
    class_layouts,
    duplicates,
    entry_points,
    imports,
    init_function,
    libraries,
    openmp,
    platforms,
    required_names,
    type_ids,
    unchecked,
    unique_symbols,
    versions,
)
from triage.audit.subject import Subject
from triage.audit.suppressions import UNUSED_SUPPRESSION

_RULE_FILES = (
    init_function,
    entry_points,
    required_names,
    platforms,
    libraries,
    versions,
    imports,
    duplicates,
    unique_symbols,
    type_ids,
    openmp,
    class_layouts,
    unchecked,  # Last: it reports the files that the others could not read.
)

RULES: dict[str, Rule] = {
    rule.name: rule
    for rules in (
        *(family.RULES for family in _RULE_FILES),
        (MISPLACED_FILE, UNREADABLE, UNCHECKED, UNUSED_SUPPRESSION),
    )
    for rule in rules
}


def check(subject: Subject) -> Iterator[Finding]:
    """Runs every rule."""
    for family in _RULE_FILES:
        yield from family.check(subject)
