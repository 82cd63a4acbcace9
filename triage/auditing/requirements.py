"""The Python that would import a package, and the distributions that would be installed with it."""

import json
import re
import shlex
import shutil
import sys
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from packaging.requirements import Requirement
from packaging.tags import Tag
from packaging.utils import canonicalize_name

from triage.auditing.package import Package, distributions_in, read_distribution
from triage.auditing.tags import are_compatible, platform_of
from triage.system import process
from triage.system.errors import TriageError

_DESCRIBE = """
import importlib.machinery, json, sys, sysconfig
threads = "t" if sysconfig.get_config_var("Py_GIL_DISABLED") else ""
version = "%d.%d%s" % (sys.version_info[0], sys.version_info[1], threads)
print(json.dumps([sys.executable, version, importlib.machinery.EXTENSION_SUFFIXES, sys.path,
                  sysconfig.get_platform()]))
"""


@dataclass(frozen=True)
class Interpreter:
    """A Python, with its `sys.path` as `folders`."""

    command: Path
    """The path to run it by. In a virtual environment that is a link to `executable`."""
    executable: Path
    platform: str
    version: str
    suffixes: tuple[str, ...]
    folders: tuple[Path, ...]
    is_chosen: bool
    """Whether the user named it. If not, it only stands in for the one that they will use."""

    def installed(self, name: str) -> Path | None:
        """The `.dist-info` folder of a distribution."""
        return self._distributions.get(canonicalize_name(name))

    def can_import(self, tags: Collection[Tag]) -> bool:
        """Whether a wheel with these tags is for this Python, system and processor."""
        digits = self.version.replace(".", "")
        own = Tag(f"cp{digits.rstrip('t')}", f"cp{digits}", re.sub("[-.]", "_", self.platform))
        return not tags or any(are_compatible(own, tag) for tag in tags)

    @cached_property
    def _distributions(self) -> dict[str, Path]:
        found = (distributions_in(folder).items() for folder in self.folders[::-1])
        return {name: info for items in found for name, info in items}


def describe(python: str | Path | None) -> Interpreter:
    """Runs a Python to learn its version and paths. It imports none of its packages."""
    program = Path(shutil.which(python or sys.executable) or python or sys.executable).absolute()
    answer = process.run([program, "-c", _DESCRIBE], limits=process.Limits(seconds=30))
    try:
        executable, version, suffixes, path, platform = json.loads(answer.stdout.splitlines()[-1])
    except (IndexError, TypeError, ValueError) as error:
        cause = f"{program} did not answer as a Python 3 interpreter."
        raise TriageError(cause, "Check the path of --python.") from error
    real, folders = Path(executable).resolve(), tuple(Path(each).resolve() for each in path if each)
    return Interpreter(program, real, platform, version, tuple(suffixes), folders, bool(python))


_LINUX = {"sys_platform": "linux", "platform_system": "Linux", "os_name": "posix"}
_MACOS = {"sys_platform": "darwin", "platform_system": "Darwin", "os_name": "posix"}
_WINDOWS = {"sys_platform": "win32", "platform_system": "Windows", "os_name": "nt"}
_SYSTEM_MARKERS = {"linux": _LINUX, "musl": _LINUX, "macosx": _MACOS, "win": _WINDOWS}


@dataclass(frozen=True)
class Unmet:
    """A requirement that is not at hand. `installed` is the copy that does not meet it, if any."""

    requirement: Requirement
    installed: Package | None

    @property
    def specifier(self) -> str:
        extras = f"[{','.join(sorted(self.requirement.extras))}]" if self.requirement.extras else ""
        return f"{self.requirement.name}{extras}{self.requirement.specifier}"

    def __str__(self) -> str:
        if self.installed is None:
            return f"{self.specifier} (not installed)"
        is_allowed = self.installed.meets(self.requirement)
        other = ", for another platform or Python" if is_allowed else ""
        return f"{self.specifier} ({self.installed.version} is installed{other})"


@dataclass
class Requirements:
    """The outcome of looking up a package's requirements, and theirs in turn."""

    packages: list[Package] = field(default_factory=list)
    unmet: list[Unmet] = field(default_factory=list)
    """Those of which no copy is among `packages`."""
    mismatched: list[Unmet] = field(default_factory=list)
    """Those whose copy at another version is among `packages`, since that is what gets loaded."""


def resolve(package: Package, wheels: Sequence[Package], python: Interpreter) -> Requirements:
    """Looks among `wheels`, beside the package, and in the environment of `python`."""
    found, seen = Requirements(), {(package.name, frozenset[str]())}
    markers = _markers(package, python)
    # An extra counts if it happens to be installed: it may serve an optional backend.
    pending = [(each, _applies(each, markers)) for each in package.requirements]
    pending.sort(key=lambda each: not each[1])
    known = {package.name: package}
    for requirement, is_required in pending:
        name = canonicalize_name(requirement.name)
        if (key := (name, frozenset(requirement.extras))) in seen:
            continue
        seen.add(key)
        other = known.get(name) or _find(requirement, package, wheels, python)
        is_met = other and other.meets(requirement) and package.installs_with(other)
        # A wheel is yet to be installed, and the installer would replace another version.
        if other is None or (package.wheel and not is_met):
            found.unmet += [Unmet(requirement, other)] * is_required
            continue
        found.mismatched += [Unmet(requirement, other)] * (is_required and not is_met)
        found.packages += [other] * (name not in known)
        known[name] = other
        inner = (r for r in other.requirements if _applies(r, markers, requirement.extras))
        pending += [(each, is_required) for each in inner]
    return found


def how_to_meet(unmet: Sequence[Unmet], package: Package, python: Interpreter) -> str:
    """The command after which the audit has these requirements at hand."""
    names = shlex.join(dict.fromkeys(each.specifier for each in unmet))
    pip = f"{shlex.quote(str(python.command))} -m pip"
    if python.can_import(package.tags):
        return f"Run `{pip} install {names}`, and audit again."
    tag = min(package.tags, key=str)
    version = _markers(package, python)["python_version"]
    options = f"--only-binary :all: --platform {tag.platform} --python-version {version}"
    return f"Run `{pip} download -d required {options} {names}`, and add `required` to the audit."


def applicable(package: Package, python: Interpreter) -> list[Requirement]:
    """Its requirements on its own platform, without those of extras."""
    markers = _markers(package, python)
    return [each for each in package.requirements if _applies(each, markers)]


def _find(
    requirement: Requirement, package: Package, wheels: Sequence[Package], python: Interpreter
) -> Package | None:
    name = canonicalize_name(requirement.name)
    for wheel in wheels:
        if wheel.name == name and wheel.meets(requirement) and package.installs_with(wheel):
            return wheel
    info = distributions_in(package.root).get(name) or python.installed(name)
    return read_distribution(info) if info else None


def _applies(requirement: Requirement, markers: dict[str, str], extras: Iterable[str] = ()) -> bool:
    with suppress(ValueError, KeyError):  # A comparison that is not defined.
        marker = requirement.marker
        return not marker or any(marker.evaluate(markers | {"extra": e}) for e in ("", *extras))
    return True


def _markers(package: Package, python: Interpreter) -> dict[str, str]:
    """The values of environment markers where the package would be installed."""
    version, markers = python.version.removesuffix("t"), dict[str, str]()
    for tag in sorted(package.tags, key=str)[:1]:
        if own := re.match(r"cp(\d)(\d+)", tag.abi):
            version = f"{own[1]}.{own[2]}"
        system, machine = platform_of(tag)
        markers |= _SYSTEM_MARKERS.get(system, {})
        if system in _SYSTEM_MARKERS and machine not in ("", "32", "universal2"):
            markers["platform_machine"] = machine.upper() if system == "win" else machine
    return markers | {"python_version": version, "python_full_version": f"{version}.0"}
