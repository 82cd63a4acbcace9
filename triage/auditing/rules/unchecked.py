"""Says what could not be checked, so that silence is not taken for health."""

from collections.abc import Iterable, Iterator

from triage.auditing import naming
from triage.auditing.build import File
from triage.auditing.finding import UNCHECKED, UNREADABLE, Finding, Rule, Severity, examples
from triage.auditing.rules.entry_points import ENTRY_POINTS
from triage.auditing.subject import Subject
from triage.system.binary.elf import dwarf_file
from triage.system.binary.model import Format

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
        (each for each in elf if not dwarf_file(each)),
        "Class layouts and inline functions cannot be compared in files with no DWARF",
        "Audit a build with -g.",
    )
    yield from _note(
        (
            each
            for each in subject.plugins
            if not subject.first_load(each).host and ENTRY_POINTS.keys() & each.exports.keys()
        ),
        "Without --host, what a plugin takes from its host or has twice is not checked",
        "Name the program that loads it with --host.",
    )
    links = subject.build.links
    yield from _note(
        (
            o
            for link in links
            for o in link.objects
            if not o.has_dwarf and (not link.binary or link.binary.has_dwarf)
        ),
        "Class layouts and inline functions cannot be compared in objects with no DWARF",
        "Compile them with -g.",
    )
    yield from _note(
        (
            link.objects[0]
            for link in links
            if not (link.binary or link.command or subject.inputs.logs)
        ),
        "No link line is recorded, so what a link leaves out or takes too early is not known for",
        "Add the linker's output, or the whole build folder.",
    )
    yield from _note(
        (link.binary for link in links if link.binary and not (link.objects or link.command)),
        "Dropped members and split state cannot be seen without the objects and archives of",
        "Audit the whole build folder.",
    )
    yield from _note(
        (link.binary for link in links if link.binary and link.unread),
        "Some inputs are missing or are LLVM bitcode, and were not checked, in the link of",
        "Audit a whole build without -flto.",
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


def _note(binaries: Iterable[File], what: str, fix: str) -> Iterator[Finding]:
    if paths := list(dict.fromkeys(each.path for each in binaries)):
        cause = f"{what}: {examples([path.name for path in paths])}."
        yield UNCHECKED.found(Severity.NOTE, paths, (), cause, fix)
