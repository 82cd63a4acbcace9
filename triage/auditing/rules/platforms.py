"""A wheel's tags, and a plugin's host, call for a system and an architecture."""

from collections.abc import Iterator
from pathlib import Path

from triage.auditing import naming
from triage.auditing.finding import Finding, Rule, Severity, examples
from triage.auditing.library_index import fits
from triage.auditing.package import Package
from triage.auditing.subject import Subject
from triage.system.binary.model import Binary, Format

WRONG_PLATFORM = Rule(
    "wrong-platform",
    "A wheel or a host calls for an architecture that is absent.",
    "The wheel installs, and then its files cannot be loaded. Build for every architecture of the "
    "tag, or change the tag.",
)
RULES = (WRONG_PLATFORM,)

_SYSTEMS = {"linux": Format.ELF, "macosx": Format.MACH_O, "win": Format.PE}
_ARCHITECTURES = {
    "universal2": ("x86_64", "aarch64"),
    "amd64": ("x86_64",),
    "arm64": ("aarch64",),
    "win32": ("i686",),
    **{each: (each,) for each in ("x86_64", "i686", "aarch64", "armv7l", "ppc64le", "s390x")},
}


def check(subject: Subject) -> Iterator[Finding]:
    for package, binaries in subject.members.items():
        if package.wheel:
            modules = subject.builds_of_modules(package)
            yield from _architectures(package, package.wheel, binaries, modules)
    yield from _host(subject)


def _architectures(
    package: Package, wheel: Path, binaries: list[Binary], modules: list[list[Binary]]
) -> Iterator[Finding]:
    promises = {
        (system, architecture): tag.platform
        for tag in sorted(package.tags, key=str)
        for word, system in _SYSTEMS.items()
        for ending, architectures in _ARCHITECTURES.items()
        if word in tag.platform and tag.platform.endswith(ending)
        for architecture in architectures
    }
    for (system, architecture), tag in promises.items():
        suited = [b for b in binaries if (b.format, b.architecture) == (system, architecture)]
        if suited:
            # A module of which the wheel has a build for some other system is a helper for that.
            lacking = [
                builds[0]
                for builds in modules
                if builds[0].format is system and not _has_same_module(builds[0], suited)
            ]
        else:
            lacking = binaries
        if lacking:
            held = sorted({_spelled(each.architecture, each.format) for each in lacking})
            kinds = "" if lacking[0].format is system else f" {lacking[0].format}"
            names = list(dict.fromkeys(each.name for each in lacking))
            yield WRONG_PLATFORM.found(
                Severity.ERROR,
                [wheel, *lacking],
                (),
                f"The tag {tag} promises {system} code for {_spelled(architecture, system)}, but "
                f"there is only{kinds} {' and '.join(held)} in {examples(names)}. "
                "The wheel installs there, and then cannot be loaded.",
                "Build every architecture of the tag (CMAKE_OSX_ARCHITECTURES for universal2), "
                "or retag the wheel with `wheel tags --platform-tag`.",
            )


def _has_same_module(extension: Binary, suited: list[Binary]) -> bool:
    return any(naming.module_name(b.path) == naming.module_name(extension.path) for b in suited)


def _spelled(architecture: str, system: Format) -> str:
    return "arm64" if architecture == "aarch64" and system is not Format.ELF else architecture


def _host(subject: Subject) -> Iterator[Finding]:
    python = subject.python if subject.interpreter.is_chosen else []
    for binary in subject.binaries:
        hosts = python if binary in subject.extensions else subject.named_host
        slices = subject.index.at(binary.path)
        is_loaded = not binary.is_program and not subject.is_shipped(binary)
        if is_loaded and hosts and not any(fits(host, each) for host in hosts for each in slices):
            yield WRONG_PLATFORM.found(
                Severity.ERROR,
                [binary, hosts[0]],
                (),
                f"{binary.name} is {binary.format} for {binary.architecture}, and cannot be loaded "
                f"by {hosts[0].name}, which is {hosts[0].format} for {hosts[0].architecture}.",
                "Build it for the platform of the program that loads it.",
            )
