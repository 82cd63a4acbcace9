"""Stripped binaries whose symbols and lines are in a separate file."""

import pytest

from tests.audit.build_tree import BuildTree
from triage.system.binary import elf
from triage.system.binary.addresses import load_indexes
from triage.system.binary.source_lines import source_line

CODE = "\nstatic int inner(void) { return 42; }\nint work(void) { return inner(); }"
FOUND = ("inner", ("source.c", 2))


@pytest.fixture
def tree(tmp_path, monkeypatch):
    monkeypatch.setattr(elf, "DEBUG_FOLDER", tmp_path / "system")
    return BuildTree(tmp_path)


def split(tree, code=CODE, flags="", strip="--strip-all --add-gnu-debuglink=work.debug"):
    """The stripped library, and the address of `inner`."""
    library = tree.library("libwork.so", code, f"-g {flags}")
    line = next(each for each in tree.run("nm libwork.so").splitlines() if each.endswith("inner"))
    tree.run("objcopy --only-keep-debug --compress-debug-sections libwork.so work.debug")
    tree.run(f"objcopy {strip} libwork.so")
    return library, int(line.split()[0], 16)


def move(tree, place):
    place.parent.mkdir(parents=True, exist_ok=True)
    (tree.folder / "work.debug").rename(place)


def described(library, address):
    (index,) = load_indexes(library)
    function, place = index.function_at(address), source_line(index, address)
    return function and function.mangled, place and (place[0].rpartition("/")[2], place[1])


@pytest.mark.parametrize("identity", ["sha1", "none"])
@pytest.mark.parametrize("folder", [".", ".debug", "system{}"])
def test_by_debuglink(tree, folder, identity):
    library, address = split(tree, flags=f"-Wl,--build-id={identity}")
    move(tree, tree.folder / folder.format(tree.folder) / "work.debug")
    assert described(library, address) == FOUND


@pytest.mark.parametrize("strip", ["--strip-all", "--strip-debug"])
def test_by_build_id(tree, strip):
    library, address = split(tree, flags="-Wl,--build-id", strip=strip)
    identity = tree.run(f"readelf -n {library}").partition("Build ID: ")[2].split()[0]
    move(tree, tree.folder / f"system/.build-id/{identity[:2]}/{identity[2:]}.debug")
    assert described(library, address) == FOUND


@pytest.mark.parametrize("identity", ["sha1", "none"])
def test_debug_file_of_another_build_is_not_used(tree, identity):
    library, address = split(tree, flags=f"-Wl,--build-id={identity}")
    old = library.rename(tree.folder / "libold.so")
    split(tree, CODE.replace("42", "7"), f"-Wl,--build-id={identity}")
    assert described(old, address) == (None, None)


def test_truncated_debug_file_is_not_used(tree):
    library, address = split(tree, flags="-Wl,--build-id")
    debug = tree.folder / "work.debug"
    debug.write_bytes(debug.read_bytes()[:-100])
    assert described(library, address) == (None, None)
