"""What a file's headers ask of the loader and the machine, which may refuse it."""

import platform
from collections.abc import Iterator

from triage.auditing import naming
from triage.auditing.finding import Finding, Rule, Severity, error_if, examples
from triage.auditing.subject import Subject
from triage.system.binary.model import Binary, Format

REFUSED_FILE = Rule(
    "refused-file",
    "The loader refuses a file outright.",
    "The file is a program with a library's name, forbids dlopen, or is marked for another "
    "operating system. Link it again as a plain shared library for this system.",
)
MISALIGNED_SEGMENT = Rule(
    "misaligned-segment",
    "A segment is not aligned as the loader needs it.",
    "The loader stops with 'ELF load command address/offset not page-aligned'. The usual cause is "
    "strip after patchelf: strip first.",
)
EXECUTABLE_STACK = Rule(
    "executable-stack",
    "A library asks for an executable stack.",
    "glibc 2.41 and later refuse to open it, with 'cannot enable executable stack', and so does "
    "SELinux. The usual cause is an assembly file without a .note.GNU-stack section.",
)
STATIC_TLS = Rule(
    "static-tls",
    "Libraries need more static thread-local storage than dlopen can give.",
    "The loader stops with 'cannot allocate memory in static TLS block'. Compile without "
    "-ftls-model=initial-exec; jemalloc has --disable-initial-exec-tls for that.",
)
PROCESSOR_LEVEL = Rule(
    "processor-level",
    "A file needs a higher x86-64 level than its wheel's tag promises.",
    "On an older processor glibc refuses the file with 'CPU ISA level is lower than required'. "
    "Build for plain x86-64, and choose faster code at run time.",
)
RULES = (REFUSED_FILE, MISALIGNED_SEGMENT, EXECUTABLE_STACK, STATIC_TLS, PROCESSOR_LEVEL)

_PAGE, _LARGEST_PAGE = 4096, 65536
TLS_RESERVE = 1664 + 64
"""What glibc sets aside by default, and the most that rounding up to its alignment can add."""
TLS_FIX = "Compile without the initial-exec TLS model, or make the thread-local variables smaller."


def check(subject: Subject) -> Iterator[Finding]:
    yield from _refused_files(subject)
    yield from _misaligned_segments(subject)
    yield from _executable_stacks(subject)
    yield from _static_tls(subject)
    yield from _processor_levels(subject)


def _refused_files(subject: Subject) -> Iterator[Finding]:
    """Files that the loader turns down on seeing their headers."""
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
            yield MISALIGNED_SEGMENT.found(
                error_if(subject.is_essential(binary)),
                [binary],
                (),
                f"{binary.name} has a segment whose offset and address are not aligned alike, as "
                f"strip leaves a file that patchelf has changed. {who} refuses that.",
                "Strip before patchelf or auditwheel runs, not after, and use a current patchelf.",
            )
        elif policy and binary.architecture in ("aarch64", "ppc64le") and is_for_small_pages:
            cause = f"{binary.name} is not aligned for pages of 64 KB, which some "
            cause += f"{binary.architecture} kernels use. It cannot be loaded there."
            fix = "Link with -Wl,-z,max-page-size=65536, and give patchelf --page-size 65536."
            yield MISALIGNED_SEGMENT.found(Severity.WARNING, [binary], (), cause, fix)


def _executable_stacks(subject: Subject) -> Iterator[Finding]:
    """Since glibc 2.41, dlopen does not make the stack executable for a library that asks."""
    for load in subject.loads:
        is_granted = load.program.is_program and load.program.demands.executable_stack
        for binary in () if load.root.is_program or is_granted else load.added:
            policy = subject.index.policy(binary)
            if not (binary.demands.executable_stack and subject.is_ours(binary)):
                continue
            if policy and policy.is_musl:
                continue  # musl ignores the request.
            is_refused = policy or naming.numbers(platform.libc_ver()[1]) >= [2, 41]
            yield EXECUTABLE_STACK.found(
                error_if(bool(is_refused) and subject.is_essential(binary)),
                [binary],
                (),
                f"{binary.name} asks for an executable stack. From glibc 2.41 on, dlopen refuses "
                'that with "cannot enable executable stack".',
                "Link it with -Wl,-z,noexecstack, or run patchelf --clear-execstack on it.",
            )


def _static_tls(subject: Subject) -> Iterator[Finding]:
    """Libraries that `dlopen` loads share a small reserve of static thread-local storage."""
    for load in subject.loads:
        users = [
            each for each in load.added if each.demands.static_tls and each.name != "libc.so.6"
        ]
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
        yield STATIC_TLS.found(
            Severity.ERROR if subject.is_essential(load.root) else Severity.NOTE,
            [*users, load.root],
            (),
            f"{total:,} bytes of static TLS (thread-local storage in the initial-exec model) are "
            f"needed by {examples([each.name for each in users])}, and {limit} for the libraries "
            "that dlopen loads.",
            TLS_FIX,
        )


def _processor_levels(subject: Subject) -> Iterator[Finding]:
    """An x86-64 wheel must run on every x86-64 processor: its tag cannot ask for more."""
    for binary, package in subject.inputs.packages.items():
        level = binary.demands.x86_64_level
        if level == 1 or not package.wheel or "glibc-hwcaps" in binary.path.parts:
            continue
        # The package may look at the processor before it picks one of several builds.
        is_certain = subject.is_essential(binary) and not subject.is_on_demand(binary)
        yield PROCESSOR_LEVEL.found(
            Severity.ERROR if is_certain else Severity.NOTE,
            [binary],
            (),
            f"{binary.name} is marked as needing x86-64-v{level}, but its wheel installs on any "
            "x86-64 processor, and on an older one the loader refuses the file.",
            "Build it, and all that is linked into it, with -march=x86-64. Or ship such builds "
            f"beside a plain one, in glibc-hwcaps/x86-64-v{level}.",
        )
