"""Keeps `pip install` of this source tree from disturbing an IREE that is already there.

A dependency cannot say "unless one is installed under its old name". `iree-base-compiler` has the
same files as `iree-compiler`, and would overwrite the very compiler that has the bug.
"""

import sysconfig
from importlib import metadata

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.utils import canonicalize_name

BROUGHT = ("iree-base-compiler", "iree-base-runtime")
OLD_NAMES = ("iree-compiler", "iree-runtime")


class BesideAnyIree(BuildHookInterface):
    def initialize(self, version, build_data):
        # pip builds with the Python that it installs into, and hides its packages from `sys.path`.
        found = metadata.distributions(path=[sysconfig.get_path("platlib")])
        there = {canonicalize_name(each.name or "") for each in found} & {*BROUGHT, *OLD_NAMES}
        # Half a pair is left alone too: the newest runtime cannot load an older compiler's module.
        if there and there != set(BROUGHT):
            needs = self.metadata.core.dependencies
            needs[:] = [each for each in needs if not each.startswith(BROUGHT)]
