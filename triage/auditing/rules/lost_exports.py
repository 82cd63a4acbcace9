"""What an earlier build exported must still be there, or its users stop loading."""

from collections.abc import Iterator
from itertools import takewhile

from triage.auditing import absence, naming
from triage.auditing.finding import Finding, Rule, Severity, examples
from triage.auditing.inputs import is_same_project
from triage.auditing.interposition import is_incidental
from triage.auditing.loader import definitions
from triage.auditing.subject import Subject
from triage.system.binary.model import Binary

LOST_EXPORT = Rule(
    "lost-export",
    "An export of the baseline is gone.",
    "Whatever was linked against the earlier build, and uses that name, no longer loads. Export it "
    "again, or suppress the finding if the break is meant.",
)
RULES = (LOST_EXPORT,)


def check(subject: Subject) -> Iterator[Finding]:
    olds = subject.baseline.packages if subject.baseline else {}
    for old, package in olds.items():
        # What a repair tool bundled is private: its name changes with every build.
        if old.is_program or naming.is_hash_renamed(old.name):
            continue
        items = subject.inputs.packages.items()
        news = [new for new, other in items if is_same_project(old, package, new, other)]
        is_only_pair = len(olds) == len(subject.binaries) == 1
        if builds := [new for new in news if is_only_pair or _name(new) == _name(old)]:
            yield from _lost(subject, old, max(builds, key=lambda new: _likeness(old, new)))
        elif news and (names := _interface(old)):
            cause = f"The baseline has {old.name}, with {examples(names)}, and this build does not."
            yield LOST_EXPORT.found(Severity.ERROR, [old], names, cause, "Ship it again.")


def _lost(subject: Subject, old: Binary, new: Binary) -> Iterator[Finding]:
    # A name that moved to a library which this one needs is still found through it.
    scope = [new, *filter(subject.is_ours, subject.first_load(new).needed_by(new))]
    lost = {
        name: symbol.version
        for name in _interface(old)
        for symbol in old.exports[name]
        if not any(definitions(scope, name, symbol.version))
    }
    if lost:
        name, version = next(iter(lost.items()))
        cause = f"{new.name} no longer exports {examples(lost)}, which the baseline did."
        fix = "Export it again, or suppress this finding if the break is meant."
        if name in new.exports:
            cause += f" {examples([name])} has lost its version {version}."
        elif why := absence.traced(subject, new, name):
            cause, fix = f"{cause} {why.cause}", why.fix
        yield LOST_EXPORT.found(Severity.ERROR, [new, old], lost, cause, fix)


def _interface(binary: Binary) -> list[str]:
    """Its exports, without those that come and go with the compiler's choices."""
    names = absence.exported_names(binary)
    return sorted(name for name in names if not is_incidental(binary.exports[name][0]))


def _name(binary: Binary) -> str:
    """What stays from release to release, and from Python to Python."""
    is_versioned_by_suffix = ".so" in binary.name or binary.name.endswith(".pyd")
    return naming.module_name(binary.path) if is_versioned_by_suffix else naming.stem(binary.name)


def _likeness(old: Binary, new: Binary) -> tuple[int, bool]:
    """Of several files with one name, the one in the same folders is the counterpart."""
    pairs = zip(old.path.parts[-2::-1], new.path.parts[-2::-1], strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs))), old.name == new.name
