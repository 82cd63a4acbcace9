"""What a file's headers ask of the loader and the machine, which may refuse it."""

import platform
from collections.abc import Iterator

from triage.auditing import naming
from triage.auditing.finding import RULES, Finding, Severity, error_if, examples
from triage.auditing.subject import Subject
from triage.system.binary.model import Binary, Format

REFUSED_FILE = RULES["refused-file"]
MISALIGNED_SEGMENT = RULES["misaligned-segment"]
EXECUTABLE_STACK = RULES["executable-stack"]
STATIC_TLS = RULES["static-tls"]
PROCESSOR_LEVEL = RULES["processor-level"]

_PAGE, _LARGEST_PAGE = 4096, 65536
TLS_RESERVE = 1664 + 64
"""What glibc sets aside by default, and the most that rounding up to its alignment can add."""
TLS_FIX = "Compile without the initial-exec TLS model, or make the thread-local variables smaller."


def _refused_files(subject: Subject) -> Iterator[Finding]:
    """Files that the loader turns down on seeing their headers."""
    needed = {library for load in subject.loads for library in load.links.values()}
    for binary in subject.ours:
        if binary.format is Format.ELF and (refusal := _refusal(subject, binary, binary in needed)):
            cause, fix = refusal
            is_certain = subject.is_essential(binary) or naming.has_extension_suffix(binary.name)
            yield REFUSED_FILE.found(error_if(is_certain), [binary], (), binary.name + cause, fix)


def _refusal(subject: Subject, binary: Binary, is_needed: bool) -> tuple[str, str] | None:
    if binary.is_program:
        if not (is_needed or _is_taken_for_a_library(subject, binary)):
            return None
        cause = " is an executable with the name of a library, and the loader cannot load that."
        return cause, "Link it with -shared, and without -pie."
    if system := binary.demands.foreign_os_abi:
        cause = f" is marked with the OS ABI of {system}. Linux's loader stops with "
        return cause + '"ELF file OS ABI invalid".', "Build it with a toolchain for Linux."
    if binary.demands.forbids_dlopen and subject.is_opened(binary):
        cause = " was linked with -z nodlopen, so it cannot come in through dlopen or an import."
        return cause, "Link it without that option."
    return None


def _is_taken_for_a_library(subject: Subject, binary: Binary) -> bool:
    package, module = subject.package(binary), naming.module_name(binary.path)
    if not (package and naming.looks_like_library(binary.name)):
        return False
    is_used = package.imports(module) or package.opens(module)
    return naming.has_extension_suffix(binary.name) or is_used or not package.is_distribution


def _misaligned_segments(subject: Subject) -> Iterator[Finding]:
    """The loader maps a segment only if its place in the file and in memory agree within a page."""
    for binary in subject.ours:
        demands, policy = binary.demands, subject.index.policy(binary)
        # Before 2.35 glibc held a segment to the alignment that it declares, not just to a page.
        is_for_old_glibc = policy and not policy.is_musl and (policy.libc or (0, 0)) < (2, 35)
        is_everywhere = demands.misaligned_at == _PAGE
        is_for_small_pages = 0 < demands.alignment < _LARGEST_PAGE
        if is_everywhere or (demands.misaligned_at and is_for_old_glibc and not binary.is_program):
            who = "The loader" if is_everywhere else "Before glibc 2.35, the loader"
            severity = error_if(subject.is_essential(binary))
            cause = f"{binary.name} has a segment whose offset and address are not aligned alike, "
            cause += f"as strip leaves a file that patchelf has changed. {who} refuses that."
            fix = "Strip before patchelf or auditwheel runs, not after, and use a current patchelf."
            yield MISALIGNED_SEGMENT.found(severity, [binary], (), cause, fix)
        elif policy and binary.architecture in ("aarch64", "ppc64le") and is_for_small_pages:
            cause = f"{binary.name} is not aligned for pages of 64 KB, which some "
            cause += f"{binary.architecture} kernels use. It cannot be loaded there."
            fix = "Link with -Wl,-z,max-page-size=65536, and give patchelf --page-size 65536."
            yield MISALIGNED_SEGMENT.found(Severity.WARNING, [binary], (), cause, fix)


def _executable_stacks(subject: Subject) -> Iterator[Finding]:
    """Since glibc 2.41, dlopen does not make the stack executable for a library that asks."""
    for load, binary in subject.loaded:
        is_granted = load.program.is_program and load.program.demands.executable_stack
        policy = subject.index.policy(binary)
        is_ignored = load.root.is_program or (policy and policy.is_musl)
        if binary.demands.executable_stack and not (is_granted or is_ignored):
            is_refused = policy or naming.numbers(platform.libc_ver()[1]) >= [2, 41]
            severity = error_if(bool(is_refused) and subject.is_essential(binary))
            cause = f"{binary.name} asks for an executable stack. From glibc 2.41 on, dlopen "
            cause += 'refuses that with "cannot enable executable stack".'
            fix = "Link it with -Wl,-z,noexecstack, or run patchelf --clear-execstack on it."
            yield EXECUTABLE_STACK.found(severity, [binary], (), cause, fix)


def _static_tls(subject: Subject) -> Iterator[Finding]:
    """Libraries that `dlopen` loads share a small reserve of static thread-local storage."""
    for load in subject.loads:
        users = [b for b in load.added if b.demands.static_tls and b.name != "libc.so.6"]
        users.sort(key=lambda each: -each.demands.static_tls)
        if load.root.is_program or not any(map(subject.is_ours, users)):
            continue
        policy, total = subject.index.policy(load.root), sum(b.demands.static_tls for b in users)
        if policy and policy.is_musl:
            users, limit = list(filter(subject.is_ours, users)), "musl has none"
        elif total > TLS_RESERVE:
            limit = "glibc has about 1,700 in all"
        else:
            continue
        # An allocator that nothing imports is there for LD_PRELOAD, which has no such limit.
        severity = Severity.ERROR if subject.is_essential(load.root) else Severity.NOTE
        cause = f"{total:,} bytes of static TLS (thread-local storage in the initial-exec model) "
        cause += f"are needed by {examples(each.name for each in users)}, and {limit} for the "
        cause += "libraries that dlopen loads."
        yield STATIC_TLS.found(severity, [*users, load.root], (), cause, TLS_FIX)


def _processor_levels(subject: Subject) -> Iterator[Finding]:
    """An x86-64 wheel must run on every x86-64 processor: its tag cannot ask for more."""
    for binary, package in subject.inputs.packages.items():
        level = binary.demands.x86_64_level
        if level == 1 or not package.wheel or "glibc-hwcaps" in binary.path.parts:
            continue
        # The package may look at the processor before it picks one of several builds.
        is_certain = subject.is_essential(binary) and not subject.is_on_demand(binary)
        severity = Severity.ERROR if is_certain else Severity.NOTE
        cause = f"{binary.name} is marked as needing x86-64-v{level}, but its wheel installs on "
        cause += "any x86-64 processor, and on an older one the loader refuses the file."
        fix = "Build it, and all that is linked into it, with -march=x86-64. Or ship such builds "
        fix += f"beside a plain one, in glibc-hwcaps/x86-64-v{level}."
        yield PROCESSOR_LEVEL.found(severity, [binary], (), cause, fix)


CHECKS = (_refused_files, _misaligned_segments, _executable_stacks, _static_tls, _processor_levels)
