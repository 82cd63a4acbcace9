"""Names that must be exported: those that the user lists, and those of an earlier build."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import takewhile
from pathlib import Path

from triage.auditing import absence, naming, tvm
from triage.auditing.finding import RULES, Finding, Severity, error_if, examples
from triage.auditing.inputs import Listed
from triage.auditing.interposition import is_incidental
from triage.auditing.loader import definitions
from triage.auditing.subject import Subject
from triage.system.binary.demangle import demangle
from triage.system.binary.model import Binary, Format

MISSING_EXPORT = RULES["missing-export"]
TVM_PREFIX = RULES["tvm-prefix"]
LOST_EXPORT = RULES["lost-export"]

# Each explanation reads the symbol tables again.
_MOST_EXPLAINED = 20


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
            severity = error_if(len(names) > _MOST_EXPLAINED)
            cause = f"{listing.path.name} lists {examples(rest)}, and no export matches."
            fix = "Export those names, or take them off the list."
            yield MISSING_EXPORT.found(severity, [listing.path, *libraries[:1]], rest, cause, fix)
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
        near = ((b, tvm.explain(b, name) or absence.near_miss(b, name)) for b in lacking)
        first = next(({each: why} for each, why in near if why), None)
        causes = first or {lacking[0]: absence.untraced(lacking[0])}
    asked = f", which {listing.name} lists" if listing else ""
    for binary, why in causes.items():
        cause = f"{binary.name} does not export {examples([name])}{asked}. {why.cause}"
        files = [binary, why.evidence, listing]
        yield MISSING_EXPORT.found(Severity.ERROR, files, [name, *why.related], cause, why.fix)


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
        news = subject.inputs.counterparts(old, package)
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


CHECKS = (_required_names, _lost_exports)
