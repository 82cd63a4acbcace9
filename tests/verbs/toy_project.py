"""iree-triage with one more project, whose `toy-opt` has a crash in the second of two releases."""

import os
from datetime import date
from pathlib import Path

from triage.projects.interface import Project
from triage.projects.iree.find import installed
from triage.projects.releases import Release, Releases
from triage.projects.table import PROJECTS
from triage.projects.toolchain import Toolchain

LOWERINGS = {"1.0": "--cse", "1.1": "--torch-decompose-complex-ops"}


class ToyReleases(Releases):
    repository = "https://example.org/toy"

    def all(self):
        return (
            Release("1.0", "1.0", date(2026, 1, 1), "a" * 40),
            Release("1.1", "1.1", date(2026, 2, 1), "b" * 40),
        )

    def is_cached(self, version):
        return True

    def resolve(self, name, downloads):
        tool = Path(os.environ["TOY_RELEASES"], name, "toy-opt")
        tool.parent.mkdir(exist_ok=True)
        real = installed().launcher("iree-opt")[0]
        lowered = f'$(echo "$@" | sed s/--toy-lower/{LOWERINGS[name]}/)'
        tool.write_text(f"#!/bin/sh\nexec {real} {lowered}\n")
        tool.chmod(0o755)
        return Toolchain(name, tool.parent, f"Toy {name}", is_release=True)


class Toy(Project):
    name = "Toy"
    tools = tools_in_reports = "toy-opt"
    version_pattern = r"Toy (?P<version>\d\.\d)"
    releases = ToyReleases()


if __name__ == "__main__":
    PROJECTS.insert(0, Toy())
    from triage.cli import main

    main()
