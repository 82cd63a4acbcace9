"""Files that the loader turns down on seeing their headers."""

from collections.abc import Iterator

from triage.auditing import naming
from triage.auditing.finding import Finding, Rule, error_if
from triage.auditing.subject import Subject
from triage.system.binary.model import Binary, Format

REFUSED_FILE = Rule(
    "refused-file",
    "The loader refuses a file outright.",
    "The file is a program with a library's name, forbids dlopen, or is marked for another "
    "operating system. Link it again as a plain shared library for this system.",
)
RULES = (REFUSED_FILE,)


def check(subject: Subject) -> Iterator[Finding]:
    needed = {library for load in subject.loads for library in load.links.values()}
    for binary in subject.ours:
        if binary.format is Format.ELF and (refusal := _refusal(subject, binary, binary in needed)):
            cause, fix = refusal
            is_certain = subject.is_essential(binary) or naming.has_extension_suffix(binary.name)
            yield REFUSED_FILE.found(
                error_if(is_certain), [binary], (), f"{binary.name} {cause}", fix
            )


def _refusal(subject: Subject, binary: Binary, is_needed: bool) -> tuple[str, str] | None:
    if binary.is_program:
        if not (is_needed or _is_taken_for_a_library(subject, binary)):
            return None
        cause = "is an executable with the name of a library, and the loader cannot load that."
        return cause, "Link it with -shared, and without -pie."
    if system := binary.demands.foreign_os_abi:
        cause = f"is marked with the OS ABI of {system}. Linux's loader stops with "
        return cause + '"ELF file OS ABI invalid".', "Build it with a toolchain for Linux."
    if binary.demands.forbids_dlopen and subject.is_opened(binary):
        cause = "was linked with -z nodlopen, so it cannot come in through dlopen or an import."
        return cause, "Link it without that option."
    return None


def _is_taken_for_a_library(subject: Subject, binary: Binary) -> bool:
    package, module = subject.package(binary), naming.module_name(binary.path)
    if not (package and naming.looks_like_library(binary.name)):
        return False
    is_used = package.imports(module) or package.opens(module)
    return naming.has_extension_suffix(binary.name) or is_used or not package.is_distribution
