"""Keeps `pip install` of this source tree from disturbing an IREE that is already there.

A dependency cannot say "unless one is installed under its old name". `iree-base-compiler` has the
same files as `iree-compiler`, and would overwrite the very compiler that has the bug.
"""

import sysconfig
from importlib import metadata

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.utils import canonicalize_name
from packaging.version import Version

BROUGHT = ("iree-base-compiler", "iree-base-runtime")
OLD_NAMES = ("iree-compiler", "iree-runtime")


class BesideAnyIree(BuildHookInterface):
    def initialize(self, version, build_data):
        # pip builds with the Python that it installs into, and hides its packages from `sys.path`.
        found = metadata.distributions(path=[sysconfig.get_path("platlib")])
        versions = {canonicalize_name(each.name or ""): each.version for each in found}
        there, needs = versions.keys() & {*BROUGHT, *OLD_NAMES}, self.metadata.core.dependencies
        # Half a pair is left alone too: the newest runtime cannot load an older compiler's module.
        if there and there != set(BROUGHT):
            needs[:] = [each for each in needs if not each.startswith(BROUGHT)]
        # Else pip takes the newest ml-dtypes, and upgrades numpy for it.
        if there and Version("1.24") <= Version(versions.get("numpy", "0")) < Version("2"):
            needs.append("numpy<2")
