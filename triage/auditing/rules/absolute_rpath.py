"""A search path in a wheel must be relative to the file: the build's folders are not shipped."""

from collections.abc import Iterator

from triage.auditing.finding import Finding, Rule, Severity, examples
from triage.auditing.subject import Subject
from triage.system.binary.model import Format

ABSOLUTE_RPATH = Rule(
    "absolute-rpath",
    "A wheel searches a folder of the build machine for its libraries.",
    "Whatever a user has in that folder is loaded in place of the intended library. Keep only "
    "entries that begin with $ORIGIN or @loader_path.",
)
RULES = (ABSOLUTE_RPATH,)

_OPEN_TO_ALL = ("/tmp/", "/var/tmp/", "/dev/shm/")


def check(subject: Subject) -> Iterator[Finding]:
    """If a library is found only there, that is a missing library. So this is about leftovers."""
    for binary, package in subject.inputs.packages.items():
        folders = [each for each in (*binary.rpath, *binary.runpath) if each.startswith("/")]
        if not (package.wheel and folders):
            continue
        cause = f"{binary.name} searches {examples(folders)} for libraries."
        is_open = binary.format is Format.ELF and any(f.startswith(_OPEN_TO_ALL) for f in folders)
        is_open = is_open and any(n.name != "libc.so.6" for n in binary.needs)
        if is_open:
            cause += " Any user of a machine can create that folder, and put a library there."
        fix = "Remove those entries, with patchelf --set-rpath or INSTALL_RPATH in CMake."
        severity = Severity.WARNING if is_open else Severity.NOTE
        yield ABSOLUTE_RPATH.found(severity, [binary], (), cause, fix, package.name)
