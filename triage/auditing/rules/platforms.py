"""A wheel's tags, and a plugin's host, must suit the system that the files were built for."""

import re
from collections.abc import Iterator
from pathlib import Path

from triage.auditing import naming
from triage.auditing.finding import RULES, Finding, Severity, error_if, examples
from triage.auditing.library_index import fits
from triage.auditing.package import Package
from triage.auditing.subject import Subject
from triage.auditing.tags import Policy, oldest_tag_for, platform_of
from triage.system.binary.model import Binary, Format

WRONG_PLATFORM = RULES["wrong-platform"]
TAG_TOO_OLD = RULES["tag-too-old"]
GLIBC_IN_MUSL = RULES["glibc-in-musl"]

_SYSTEMS = {"linux": Format.ELF, "musl": Format.ELF, "macosx": Format.MACH_O, "win": Format.PE}
_ARCHITECTURES = {
    "universal2": ("x86_64", "aarch64"),
    "amd64": ("x86_64",),
    "arm64": ("aarch64",),
    "32": ("i686",),
    **{each: (each,) for each in ("x86_64", "i686", "aarch64", "armv7l", "ppc64le", "s390x")},
}
# What glibc's headers and GCC's runtime call behind a program's back, and well-known extensions.
_ONLY_IN_GLIBC = re.compile(
    r"__\w+_(?:chk|finite)|__isoc23_\w+|__cxa_thread_atexit_impl|__register_atfork|__strn?dup"
    r"|__libc_(?:single_threaded|stack_end|malloc|free)|__open(?:64)?_2|__rawmemchr|backtrace"
    r"|backtrace_symbols(?:_fd)?|gnu_get_libc_\w+|mallinfo2?|malloc_trim|mallopt|dlvsym|dlmopen"
)


def _wrong_platforms(subject: Subject) -> Iterator[Finding]:
    """A wheel's tags, and a plugin's host, call for a system and an architecture."""
    for package, binaries in subject.members.items():
        if package.wheel:
            modules = subject.builds_of_modules(package)
            yield from _architectures(package, package.wheel, binaries, modules)
    yield from _host(subject)


def _architectures(
    package: Package, wheel: Path, binaries: list[Binary], modules: list[list[Binary]]
) -> Iterator[Finding]:
    named = {platform_of(tag): tag.platform for tag in sorted(package.tags, key=str)}
    promises = {
        (_SYSTEMS[system], architecture): platform
        for (system, processor), platform in named.items()
        for architecture in _ARCHITECTURES.get(processor, ())
    }
    for (system, architecture), tag in promises.items():
        suited = [b for b in binaries if (b.format, b.architecture) == (system, architecture)]
        present = {naming.module_name(each.path) for each in suited}
        # A module of which the wheel has a build for some other system is a helper for that.
        own = [builds[0] for builds in modules if builds[0].format is system]
        absent = [each for each in own if naming.module_name(each.path) not in present]
        if lacking := absent if suited else binaries:
            held = sorted({_spelled(each.architecture, each.format) for each in lacking})
            kinds = "" if lacking[0].format is system else f" {lacking[0].format}"
            names = list(dict.fromkeys(each.name for each in lacking))
            cause = f"The tag {tag} promises {system} code for {_spelled(architecture, system)}, "
            cause += f"but there is only{kinds} {' and '.join(held)} in {examples(names)}. "
            cause += "The wheel installs there, and then cannot be loaded."
            fix = "Build every architecture of the tag (CMAKE_OSX_ARCHITECTURES for universal2), "
            fix += "or retag the wheel with `wheel tags --platform-tag`."
            yield WRONG_PLATFORM.found(Severity.ERROR, [wheel, *lacking], (), cause, fix)


def _spelled(architecture: str, system: Format) -> str:
    return "arm64" if architecture == "aarch64" and system is not Format.ELF else architecture


def _host(subject: Subject) -> Iterator[Finding]:
    python = subject.python if subject.interpreter.is_chosen else []
    for binary in subject.binaries:
        hosts = python if binary in subject.extensions else subject.named_host
        slices = subject.index.at(binary.path)
        is_loaded = not binary.is_program and not subject.is_shipped(binary)
        if is_loaded and hosts and not any(fits(host, each) for host in hosts for each in slices):
            cause = f"{binary.name} is {binary.format} for {binary.architecture}, and cannot be "
            cause += f"loaded by {hosts[0].name}, which is {hosts[0].format} for "
            cause += f"{hosts[0].architecture}."
            fix = "Build it for the platform of the program that loads it."
            yield WRONG_PLATFORM.found(Severity.ERROR, [binary, hosts[0]], (), cause, fix)


def _newer_than_tag(subject: Subject) -> Iterator[Finding]:
    """A wheel must need no newer system than its tag says."""
    for package, binaries in subject.members.items():
        for binary in binaries:
            if (policy := subject.index.policy(binary)) and policy.libc and not policy.is_musl:
                yield from _linux(subject, package, binary, policy)
            elif package.wheel and binary.format is Format.MACH_O:
                yield from _macos(package, binary)


def _linux(subject: Subject, package: Package, binary: Binary, policy: Policy) -> Iterator[Finding]:
    if not policy.tag.endswith(binary.architecture):
        return  # A helper for another processor.
    bundled = {path.name for path in package.libraries}
    needs = [n for n in binary.needs if policy.allows(n.name) and n.name not in bundled]
    versions = {each.name: each.version for each in binary.imports if each.version}
    implied = _implied_versions(subject, binary)
    versions |= implied
    wanted = [*(version for need in needs for version in need.versions), *implied.values()]
    if newer := [each for each in wanted if not policy.allows_version(each)]:
        newer = sorted(set(newer), key=naming.numbers, reverse=True)
        names = [name for each in newer for name in versions if versions[name] == each]
        tag = oldest_tag_for(newer, binary.architecture)
        severity = error_if(subject.is_essential(binary))
        cause = f"{binary.name} needs {examples(newer)}{' for ' + examples(names) if names else ''}"
        cause += f", which the oldest systems of its wheel's tag {policy.tag} do not have."
        fix = "Build in the image of that tag"
        fix += f", or tag the wheel {tag} or later." if tag else "."
        topic = f"{package.name} {policy.tag}"
        yield TAG_TOO_OLD.found(severity, [binary], [*newer, *names], cause, fix, topic)
    private = {name for need in needs for name in policy.private_symbols.get(need.name, ())}
    if names := [each.name for each in binary.imports if each.name in private]:
        cause = f"{binary.name} imports {examples(names)}, which only some builds of the system's "
        cause += f"library export. The tag {policy.tag} does not promise that."
        yield TAG_TOO_OLD.found(Severity.WARNING, [binary], names, cause, "Bundle that library.")


def _implied_versions(subject: Subject, binary: Binary) -> dict[str, str]:
    """For imports without a version that this machine's runtime supplies, since when it has them.

    A static library from a newer system leaves such imports, and they resolve only on new systems.
    """
    load = subject.first_load(binary)
    plain = [each.name for each in binary.imports if not each.version]
    runtimes = [b for b in load.scope if naming.is_runtime(b.name) and not subject.index.owner(b)]
    # A new glibc gives an old function a new version when it moves it, and keeps the old one.
    found = {
        name: min(versions, key=naming.numbers)
        for name in plain
        if (versions := [s.version for b in runtimes for s in b.exports.get(name, ()) if s.version])
    }
    others = [each for each in load.scope if each not in runtimes]
    return {name: v for name, v in found.items() if not any(name in b.exports for b in others)}


def _macos(package: Package, binary: Binary) -> Iterator[Finding]:
    """dyld opens such a library, and fails only on what the older system lacks: so a warning."""
    tags = [naming.numbers(t.platform)[:2] for t in package.tags if t.platform.startswith("macosx")]
    first_for_processor = [11, 0] if binary.architecture == "aarch64" else []
    if tags and (needed := binary.demands.macos):
        oldest = max(min(tags), first_for_processor)
        # From macOS 11 on, a tag names only the major version.
        if [needed[0], needed[1] if needed[0] < 11 else 0] > oldest:
            cause = f"{binary.name} was built for macOS {needed[0]}.{needed[1]} and later, but its "
            cause += f"wheel's tag admits macOS {'.'.join(map(str, oldest))}."
            fix = "Build it with that MACOSX_DEPLOYMENT_TARGET, or raise the tag."
            yield TAG_TOO_OLD.found(Severity.WARNING, [binary], (), cause, fix, package.name)


def _glibc_in_musl(subject: Subject) -> Iterator[Finding]:
    """Code that was compiled for glibc calls functions that musl does not have."""
    for load in subject.loads:
        bundled = [each for each in load.local_scope if subject.index.owner(each)]
        for binary in load.added:
            if not ((policy := subject.index.policy(binary)) and policy.is_musl):
                continue
            wanted = (each.name for each in binary.imports if _ONLY_IN_GLIBC.fullmatch(each.name))
            if names := [n for n in wanted if not any(n in each.exports for each in bundled)]:
                cause = f"{binary.name} imports {examples(names)}, which glibc has and musl does "
                cause += f"not, and its wheel is tagged {policy.tag}."
                fix = "Build it, and every static library in it, with a toolchain for musl."
                severity = error_if(subject.is_essential(binary))
                yield GLIBC_IN_MUSL.found(severity, [binary], names, cause, fix)


CHECKS = (_wrong_platforms, _newer_than_tag, _glibc_in_musl)
