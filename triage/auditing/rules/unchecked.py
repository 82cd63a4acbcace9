"""Says what could not be checked, so that silence is not taken for health."""

from collections.abc import Iterable, Iterator

from triage.auditing import naming
from triage.auditing.build import File
from triage.auditing.finding import RULES, Finding, Severity, examples
from triage.auditing.rules.entry_points import has_entry_point
from triage.auditing.subject import Subject
from triage.system.binary.elf import dwarf_file
from triage.system.binary.model import Format

UNCHECKED = RULES["unchecked"]
UNREADABLE = RULES["unreadable"]


def _missing_evidence(subject: Subject) -> Iterator[Finding]:
    """What the files and the build folder lack for a full audit."""
    elf, links = [b for b in subject.binaries if b.format is Format.ELF], subject.build.links
    what = "Hidden definitions and split TypeIDs cannot be seen in stripped files"
    yield from _note((b for b in elf if b.is_stripped), what, "Audit it before it is stripped.")

    what = "Class layouts and inline functions cannot be compared in files with no DWARF"
    yield from _note((b for b in elf if not dwarf_file(b)), what, "Audit a build with -g.")

    objects = (o for s in links if not s.binary or s.binary.has_dwarf for o in s.objects)
    what = "Class layouts and inline functions cannot be compared in objects with no DWARF"
    yield from _note((o for o in objects if not o.has_dwarf), what, "Compile them with -g.")

    hostless = (b for b in subject.plugins if has_entry_point(b) and not subject.first_load(b).host)
    what = "Without --host, what a plugin takes from its host or has twice is not checked"
    yield from _note(hostless, what, "Name its program with --host.")

    guessed = (each for each in links if not (each.binary or each.command or subject.inputs.logs))
    what = "No link line is recorded, so what a link leaves out or takes too early is not known for"
    fix = "Add the linker's output, or the whole build folder."
    yield from _note((each.objects[0] for each in guessed), what, fix)

    bare = (each.binary for each in links if each.binary and not (each.objects or each.command))
    what = "Dropped members and split state cannot be seen without the objects and archives of"
    yield from _note(bare, what, "Audit the whole build folder.")

    partial = (each.binary for each in links if each.binary and each.unread)
    what = "Some inputs are missing or are LLVM bitcode, and were not checked, in the link of"
    yield from _note(partial, what, "Audit a whole build without -flto.")


def _other_platforms(subject: Subject) -> Iterator[Finding]:
    """What can be checked only on another system, or with another Python."""
    foreign = (each for each in subject.binaries if each.format is not Format.ELF)
    what = "Duplicate symbols, TypeIDs and class layouts are not checked in PE and Mach-O files"
    yield from _note(foreign, what, "Audit the Linux build of the same code.")

    misses = [miss for load in subject.loads for miss in load.misses if not miss.substitute]
    importers = (miss.importer for miss in misses if naming.is_part_of_system(miss.need.name))
    what = "Imports from another platform's system libraries were not checked"
    yield from _note(importers, what, "Load them once on that platform.")

    version = subject.interpreter.version
    modules = (b for b in subject.extensions if naming.python_tag(b.name) not in (None, version))
    what = f"Imports from a Python other than {version} were not checked"
    yield from _note(modules, what, "Name that interpreter with --python.")


def _damaged_objects(subject: Subject) -> Iterator[Finding]:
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
        yield UNCHECKED.note(paths, f"{what}: {examples(path.name for path in paths)}.", fix)


CHECKS = (_missing_evidence, _other_platforms, _promised_but_rare, _damaged_objects)
