"""Says what could not be checked, so that silence is not taken for health."""

from collections.abc import Iterable, Iterator

from triage.auditing import naming
from triage.auditing.finding import UNCHECKED, UNREADABLE, Finding, Rule, Severity, examples
from triage.auditing.subject import Subject
from triage.system.binary.model import Binary, Format

RULES: tuple[Rule, ...] = ()


def check(subject: Subject) -> Iterator[Finding]:
    version = subject.interpreter.version
    elf = [each for each in subject.binaries if each.format is Format.ELF]
    yield from _note(
        (each for each in elf if each.is_stripped),
        "Hidden definitions and split TypeIDs cannot be seen in stripped files",
        "Audit the build before it is stripped.",
    )
    yield from _note(
        (each for each in elf if not each.debug_size),
        "Class layouts cannot be compared in files with no DWARF",
        "Audit a build with -g.",
    )
    yield from _note(
        (each for each in subject.binaries if each.format is not Format.ELF),
        "Duplicate symbols, TypeIDs and class layouts are not checked in PE and Mach-O files",
        "Audit the Linux build of the same code.",
    )
    misses = [miss for load in subject.loads for miss in load.misses if not miss.substitute]
    yield from _note(
        (miss.importer for miss in misses if naming.is_part_of_system(miss.need.name)),
        "Imports from another platform's system libraries were not checked",
        "Load them once on that platform.",
    )
    yield from _note(
        (b for b in subject.extensions if naming.python_tag(b.name) not in (None, version)),
        f"Imports from a Python other than {version} were not checked",
        "Name that interpreter with --python.",
    )
    yield from _promised_but_rare(subject)
    for path in subject.inputs.linker_inputs:
        if error := subject.index.damaged.get(path):
            fix = "Build it again, if it should count as evidence."
            yield UNREADABLE.found(Severity.WARNING, [path], (), f"{path.name} {error}.", fix)


def _promised_but_rare(subject: Subject) -> Iterator[Finding]:
    """The manylinux policies allow desktop libraries that servers and containers lack."""
    taken = [
        (binary, need.name)
        for binary in subject.binaries
        for need in binary.needs
        if (policy := subject.index.policy(binary))
        and policy.allows(need.name)
        and naming.is_driver(need.name)
    ]
    if taken:
        importers, names = zip(*taken, strict=True)
        cause = f"The wheel takes {examples(names)} from the machine. Its tag allows that, but a "
        cause += "server or a slim container may lack them, and the import then fails."
        fix = "Tell users to install them, or offer a build without them."
        yield UNCHECKED.found(Severity.NOTE, importers, names, cause, fix)


def _note(binaries: Iterable[Binary], what: str, fix: str) -> Iterator[Finding]:
    if paths := list(dict.fromkeys(each.path for each in binaries)):
        cause = f"{what}: {examples([path.name for path in paths])}."
        yield UNCHECKED.found(Severity.NOTE, paths, (), cause, fix)
