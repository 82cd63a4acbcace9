"""A wheel's tags, and an extension's suffix, promise a platform and a Python."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from triage.audit import naming
from triage.audit.finding import Finding, Rule, Severity, error_if, examples
from triage.audit.library_index import fits
from triage.audit.package import Package
from triage.audit.subject import Subject
from triage.binary.model import Binary, Format

WRONG_PLATFORM = Rule(
    "wrong-platform",
    "A wheel or a host calls for an architecture that is absent.",
    "The wheel installs, and then its files cannot be loaded. Build for every architecture of the "
    "tag, or change the tag.",
)
WRONG_PYTHON = Rule(
    "wrong-python",
    "An extension is named or linked for another Python.",
    "Python finds only files with its own suffixes, and they must be linked to it. Build with the "
    "Python that the tag names.",
)
RULES = (WRONG_PLATFORM, WRONG_PYTHON)

_SYSTEMS = {"linux": Format.ELF, "macosx": Format.MACH_O, "win": Format.PE}
_ARCHITECTURES = {
    "universal2": ("x86_64", "aarch64"),
    "amd64": ("x86_64",),
    "arm64": ("aarch64",),
    "win32": ("i686",),
    **{each: (each,) for each in ("x86_64", "i686", "aarch64", "armv7l", "ppc64le", "s390x")},
}
_PYTHON_DLL = re.compile(r"python(\d)(\d+t?)(?:_d)?\.dll", re.IGNORECASE)


def check(subject: Subject) -> Iterator[Finding]:
    for package, binaries in subject.members.items():
        # The same module may come in several files, for several platforms and Pythons.
        modules: dict[Path, list[Binary]] = defaultdict(list)
        for binary in filter(subject.extensions.__contains__, binaries):
            modules[binary.path.with_name(binary.name.partition(".")[0])].append(binary)
        if package.wheel:
            yield from _architectures(package, package.wheel, binaries, list(modules.values()))
        for builds in modules.values():
            yield from _python(subject, package, builds)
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


def _python(subject: Subject, package: Package, builds: list[Binary]) -> Iterator[Finding]:
    first, python = builds[0], subject.interpreter
    tags = {naming.python_tag(each.name) for each in builds}
    abis = {tag.abi for tag in package.tags} if package.wheel else set()
    wanted = {f"{m[1]}.{m[2]}" for abi in abis if (m := re.match(r"cp(\d)(\d+t?)", abi))}
    fix = "Build with that Python, and let it name the file (EXT_SUFFIX in sysconfig)."
    named = f"{first.name} is named for Python {naming.python_tag(first.name)}"
    if None not in tags and wanted and not wanted & tags:
        cause = f"{named}, but the wheel is tagged for {min(wanted)}, which will not find it."
        yield WRONG_PYTHON.found(Severity.ERROR, builds, (), cause, fix)
    elif None not in tags and abis == {"abi3"} and len(tags) == 1:
        cause = f"{named}, but the wheel is tagged abi3, so later ones install it too."
        fix = "Build against the limited API, and name the file NAME.abi3.so."
        yield WRONG_PYTHON.found(Severity.WARNING, builds, (), cause, fix)
    elif python.is_chosen and not package.wheel:
        suffixes = {each.name[each.name.index(".") :] for each in builds}
        if not suffixes & set(python.suffixes):
            cause = f"Python {python.version} will not find {first.name}: it imports only names "
            cause += f"that end in {' or '.join(python.suffixes)}."
            is_helper = package.is_distribution and all(t.abi == "none" for t in package.tags)
            yield WRONG_PYTHON.found(error_if(not is_helper), builds, (), cause, fix)
    for build in builds:
        tag = naming.python_tag(build.name)
        for dll in filter(None, (_PYTHON_DLL.fullmatch(need.name) for need in build.needs)):
            if tag and tag != f"{dll[1]}.{dll[2]}":
                cause = f"{build.name} is named for Python {tag}, but is linked to {dll[0]}."
                yield WRONG_PYTHON.found(Severity.ERROR, [build], [dll[0]], cause, fix)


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
