"""Names that must be exported: those that the user lists, and those of an earlier build."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import takewhile
from pathlib import Path

from triage.auditing import absence, naming, tvm
from triage.auditing.finding import Finding, Rule, Severity, error_if, examples
from triage.auditing.inputs import Listed, is_same_project
from triage.auditing.interposition import is_incidental
from triage.auditing.loader import definitions
from triage.auditing.subject import Subject
from triage.system.binary.demangle import demangle
from triage.system.binary.model import Binary, Format

MISSING_EXPORT = Rule(
    "missing-export",
    "A name from --require or an export list is not exported.",
    "Whoever looks the name up will not find it. The finding says whether it was hidden, renamed "
    "or left out of the link.",
)
TVM_PREFIX = Rule(
    "tvm-prefix",
    "A TVM library was built with a system_lib_prefix.",
    "load_module cannot find a module that has a prefix. Open it with ctypes and ask system_lib "
    "for that prefix.",
)
LOST_EXPORT = Rule(
    "lost-export",
    "An export of the baseline is gone.",
    "Whatever was linked against the earlier build, and uses that name, no longer loads. Export it "
    "again, or suppress the finding if the break is meant.",
)
RULES = (MISSING_EXPORT, TVM_PREFIX, LOST_EXPORT)

# Each explanation reads the symbol tables again.
_MOST_EXPLAINED = 20


def check(subject: Subject) -> Iterator[Finding]:
    yield from _required_names(subject)
    yield from _lost_exports(subject)


def _required_names(subject: Subject) -> Iterator[Finding]:
    """Names that the user says must be exported, one by one or in a list."""
    libraries = [each for each in subject.binaries if not each.is_program] or subject.binaries
    libraries = sorted(libraries, key=subject.is_needed)
    if not libraries:
        return
    for name in subject.required:
        yield from _required(subject, libraries, name)
    for listing in subject.inputs.export_lists:
        lacking = [each for each in listing.entries if not _is_listed(libraries, each)]
        names = [each.name for each in lacking if not each.is_pattern]
        for name in names[:_MOST_EXPLAINED]:
            yield from _required(subject, libraries, name, listing.path)
        if rest := names[_MOST_EXPLAINED:] + [each.name for each in lacking if each.is_pattern]:
            yield MISSING_EXPORT.found(
                error_if(len(names) > _MOST_EXPLAINED),
                [listing.path, *libraries[:1]],
                rest,
                f"{listing.path.name} lists {examples(rest)}, and no export matches.",
                "Export those names, or take them off the list.",
            )
    for library in libraries:
        if (prefix := tvm.prefix_of(library)) and not subject.required:
            cause = f"{library.name} is a TVM library with the system_lib_prefix {prefix}."
            yield TVM_PREFIX.found(Severity.NOTE, [library], [prefix], cause, tvm.advice(prefix))


def _required(
    subject: Subject, libraries: Sequence[Binary], name: str, listing: Path | None = None
) -> Iterator[Finding]:
    lacking = [each for each in libraries if not _exports(each, name)]
    is_exported = len(lacking) < len(libraries)
    if is_exported:  # By one plugin. Another that has the name was meant to export it too.
        lacking = [each for each in lacking if each in subject.plugins]
    causes = {each: why for each in lacking if (why := absence.traced(subject, each, name))}
    if not causes and not is_exported:
        near = (
            (each, tvm.explain(each, name) or absence.near_miss(each, name)) for each in lacking
        )
        causes = {each: why for each, why in near if why}
        causes = dict(list(causes.items())[:1]) or {lacking[0]: absence.untraced(lacking[0])}
    asked = f", which {listing.name} lists" if listing else ""
    for binary, why in causes.items():
        yield MISSING_EXPORT.found(
            Severity.ERROR,
            [binary.path, *why.evidence, *([listing] if listing else [])],
            [name, *why.related],
            f"{binary.name} does not export {examples([name])}{asked}. {why.cause}",
            why.fix,
        )


def _exports(binary: Binary, name: str) -> bool:
    if "(" in name or "::" in name:
        return _is_listed([binary], Listed(name, is_demangled=True))
    if binary.format is Format.MACH_O and name.removeprefix("_") in binary.exports:
        return True
    return binary.offers(name) or binary.offers(tvm.KERNEL + name)


def _is_listed(libraries: Sequence[Binary], entry: Listed) -> bool:
    if not (entry.is_pattern or entry.is_demangled):
        return any(entry.name in each.exports or _exports(each, entry.name) for each in libraries)
    names = (name for library in libraries for name in library.exports)
    spelled = (demangle(name) if entry.is_demangled else name for name in names)
    if entry.is_pattern:
        return any(fnmatchcase(name, entry.name) for name in spelled)
    # Demanglers differ in their spaces.
    wanted = entry.name.replace(" ", "")
    forms = (name.replace(" ", "") for name in spelled)
    return any(wanted in (form, form.partition("(")[0]) for form in forms)


def _lost_exports(subject: Subject) -> Iterator[Finding]:
    """What an earlier build exported must still be there, or its users stop loading."""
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
