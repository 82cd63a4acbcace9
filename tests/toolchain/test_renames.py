"""The table of renames, held against what each release's `--help` lists (flags.csv)."""

import difflib
import fnmatch
from itertools import pairwise

import pytest
from refresh_releases import flags_of, read_flags

from triage.core.case import Command
from triage.projects.flag_roles import Role, role_of
from triage.projects.iree import find, releases, renames
from triage.projects.iree.tools import COMPILER, RUNTIME
from triage.projects.iree.translate import translate
from triage.system.files import table_of

FLAGS = read_flags()
VERSIONS = [release.version for release in releases.all_releases()]
DEMOTE = "--iree-global-opt-demote-contraction-inputs"
OLD_DEMOTE = "--iree-global-opt-enable-demote-contraction-inputs-to-bf16"
# Each went when a flag of a like name came, which means something else.
REPLACED = {
    "--iree-codegen-llvmcpu-use-transform-dialect",
    "--iree-codegen-llvmgpu-use-transform-dialect",
    "--iree-llvmcpu-general-matmul-tile-bytes",
    "--iree-llvmcpu-narrow-matmul-tile-bytes",
}


def known(version, tool):
    return {flag for (owner, flag), having in FLAGS.items() if owner == tool and version in having}


def test_every_release_is_recorded():
    assert set().union(*FLAGS.values()) == set(VERSIONS)


def test_some_release_has_each_spelling():
    ever = [flag for _, flag in FLAGS]
    spellings = [name for row in table_of(renames.__file__)["flags"] for name in row]
    assert [name for name in spellings if not fnmatch.filter(ever, name)] == []


@pytest.mark.parametrize("tool", [COMPILER, RUNTIME])
def test_no_flag_gives_way_to_one_of_a_like_name_unnoticed(tool):
    lost = set()
    for old, new in pairwise(filter(None, (known(version, tool) for version in VERSIONS))):
        gone = (flag for flag in old - new if new.isdisjoint(renames.flag_names(flag)))
        lost.update(flag for flag in gone if difflib.get_close_matches(flag, new - old, 1, 0.8))
    assert lost <= REPLACED


def test_transform_flags_name_files_but_for_the_strategy():
    roles = {flag: role_of(flag) for _, flag in FLAGS if "use-transform-dialect" in flag}
    assert roles.pop("--iree-codegen-use-transform-dialect-strategy") is None
    assert list(roles.values()) == [Role.READS] * 5


@pytest.mark.parametrize(
    "version",
    ["3.14.0", *(pytest.param(v, marks=pytest.mark.slow) for v in ("20240410.859", "3.9.0"))],
)
def test_the_record_is_what_the_tools_say(version):
    recorded = {key for key, having in FLAGS.items() if version in having}
    assert flags_of(find.resolve(version)) == recorded


@pytest.mark.slow
@pytest.mark.parametrize(
    ("version", "new", "old"),
    [
        ("3.9.0", "--iree-llvmgpu-prefetch-num-stages=2", "--iree-llvmgpu-enable-prefetch=true"),
        ("3.9.0", "--iree-llvmgpu-prefetch-num-stages=0", "--iree-llvmgpu-enable-prefetch=false"),
        ("3.11.0", f"{DEMOTE}-type=bf16 {DEMOTE}-operations=conv", f"{OLD_DEMOTE}=conv"),
        # It stays to be rejected, since the old flag knows only bf16.
        ("3.11.0", f"{DEMOTE}-type=f16", f"{DEMOTE}-type=f16"),
    ],
)
def test_new_flags_on_an_old_release(version, new, old):
    command = Command(COMPILER, tuple(new.split()))
    assert translate(command, find.resolve(version))[0].flags == (old,)
