"""Apache TVM, whose reproducers are Python scripts and whose releases are Python packages."""

import re
import shutil
import sys
from datetime import date
from importlib import metadata
from pathlib import Path
from typing import ClassVar

from packaging.version import Version

from triage.projects import cache
from triage.projects.cache import Installer
from triage.projects.interface import Project
from triage.projects.releases import Downloads, Release, Releases
from triage.projects.toolchain import Toolchain
from triage.system.errors import TriageError

_TVM, _FFI = "apache-tvm", "apache-tvm-ffi"
_VERSION = r"0\.\d\d?(?:\.\d)?(?:\.?(?:post|rc|dev)\d+)?"
_RELEASES = tuple(
    Release(version, version, date.fromisoformat(day), commit)
    for version, day, commit in (
        ("0.25.0", "2026-06-19", "c7ba0735a"),
        ("0.25.0.post1", "2026-06-24", "b3e249b7d"),
        ("0.26.0", "2026-08-11", "c7b458e94"),
        ("0.27.0", "2026-09-25", "4d0ac168c"),
        ("0.27.0.post1", "2026-09-29", "7b5acb32b"),
    )
)


class TvmReleases(Releases):
    repository = "https://github.com/apache/tvm"
    are_packages = True

    def all(self) -> tuple[Release, ...]:
        return _RELEASES

    def pip_version(self, name: str) -> str | None:
        if not re.fullmatch(rf"v?{_VERSION}", name):
            return None
        same = (each.version for each in _RELEASES if Version(each.version) == Version(name))
        return next(same, str(Version(name)))

    def is_cached(self, version: str) -> bool:
        installed = (each.version for each in metadata.distributions(name=_TVM))
        return version in installed or cache.lookup(_folder_name(version)) is not None

    def resolve(self, name: str, downloads: Downloads) -> Toolchain:
        def install(pip: Installer, project: str, version: str) -> Path:
            if site := pip.install(project, Version(version)):
                return site
            where = "the cache, and --offline was given" if downloads.offline else "the index"
            raise pip.unreachable or TriageError(
                f"{project} {version} is not in {where}.",
                "Give --python an interpreter that has it.",
            )

        def unpack(pip: Installer) -> Path:
            site = install(pip, _TVM, name)
            # A release works with the oldest FFI that it asks for, and not with every later one.
            needs = " ".join(next(iter(metadata.distributions(path=[str(site)]))).requires or ())
            if oldest := re.search(rf"{_FFI} ?[>=]=([\w.]+)", needs):
                shutil.copytree(install(pip, _FFI, oldest[1]), site, dirs_exist_ok=True)
            return site

        label = f"TVM {name}"
        return Toolchain(
            name, cache.fetch(_folder_name(name), label, downloads, unpack), label, True
        )


def _folder_name(version: str) -> str:
    """Its extension modules are built for one Python."""
    return f"tvm-{version}-{sys.implementation.cache_tag}"


class Tvm(Project):
    name = "TVM"
    script_template = "tvm_issue.md"
    packages: ClassVar = {"tvm": (_TVM, "tvm"), "tvm_ffi": (_FFI,)}
    variables: ClassVar = {"TVM_BACKTRACE": "1"}  # Else an error in TVMScript prints nothing.
    version_pattern = (
        rf"(?i:tvm)(?![-_]ffi)[^\d]{{0,40}}?(?<![\d.])(?P<version>{_VERSION})(?!\.?\d)"
    )
    releases = TvmReleases()
