"""The table of rules. Each file has its `RULES`, and a `check(subject)` that yields findings."""

from collections.abc import Iterator
from importlib import import_module

from triage.auditing.finding import MISSING_REQUIREMENT, UNCHECKED, UNREADABLE, Finding, Rule
from triage.auditing.result import UNUSED_SUPPRESSION
from triage.auditing.search import MISPLACED_FILE
from triage.auditing.subject import Subject
from triage.auditing.trial_import import TRIAL_IMPORT

_FILES = (
    "init_function",
    "missing_module",
    "entry_points",
    "required_names",
    "lost_exports",
    "platforms",
    "python_tags",
    "tag_versions",
    "musl_symbols",
    "processor_level",
    "stable_abi",
    "numpy_abi",
    "refused_file",
    "misaligned_segment",
    "executable_stack",
    "static_tls",
    "libraries",
    "absolute_rpath",
    "requirement_versions",
    "versions",
    "imports",
    "duplicates",
    "static_cxx_runtime",
    "unique_symbols",
    "import_order",
    "binding_internals",
    "type_ids",
    "openmp",
    "class_layouts",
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
