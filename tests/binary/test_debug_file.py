"""Stripped binaries whose symbols and lines are in a separate file."""

import pytest

from tests.audit.workshop import Workshop
from triage import host
from triage.binary.addresses import load_index
from triage.binary.elf_symbols import build_id
from triage.binary.source_lines import source_line

CODE = "\nstatic int inner(void) { return 42; }\nint work(void) { return inner(); }"
FOUND = ("inner", ("source.c", 2))


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.setattr(host, "DEBUG_FOLDER", tmp_path / "system")
    return Workshop(tmp_path)


def split(shop, code=CODE, flags="", strip="--strip-all --add-gnu-debuglink=work.debug"):
    """The stripped library, and the address of `inner`."""
    library = shop.library("libwork.so", code, f"-g {flags}")
    line = next(each for each in shop.run("nm libwork.so").splitlines() if each.endswith("inner"))
    shop.run("objcopy --only-keep-debug --compress-debug-sections libwork.so work.debug")
    shop.run(f"objcopy {strip} libwork.so")
    return library, int(line.split()[0], 16)


def move(shop, place):
    place.parent.mkdir(parents=True, exist_ok=True)
    (shop.folder / "work.debug").rename(place)


def described(library, address):
    index = load_index(library)
    function, place = index.function_at(address), source_line(index, address)
    return function and function.mangled, place and (place[0].rpartition("/")[2], place[1])


@pytest.mark.parametrize("identity", ["sha1", "none"])
@pytest.mark.parametrize("folder", [".", ".debug", "system{}"])
def test_by_debuglink(shop, folder, identity):
    library, address = split(shop, flags=f"-Wl,--build-id={identity}")
    move(shop, shop.folder / folder.format(shop.folder) / "work.debug")
    assert described(library, address) == FOUND


@pytest.mark.parametrize("strip", ["--strip-all", "--strip-debug"])
def test_by_build_id(shop, strip):
    library, address = split(shop, flags="-Wl,--build-id", strip=strip)
    identity = build_id(library)
    move(shop, shop.folder / f"system/.build-id/{identity[:2]}/{identity[2:]}.debug")
    assert described(library, address) == FOUND


@pytest.mark.parametrize("identity", ["sha1", "none"])
def test_debug_file_of_another_build_is_not_used(shop, identity):
    library, address = split(shop, flags=f"-Wl,--build-id={identity}")
    old = library.rename(shop.folder / "libold.so")
    split(shop, CODE.replace("42", "7"), f"-Wl,--build-id={identity}")
    assert described(old, address) == (None, None)


def test_truncated_debug_file_is_not_used(shop):
    library, address = split(shop, flags="-Wl,--build-id")
    debug = shop.folder / "work.debug"
    debug.write_bytes(debug.read_bytes()[:-100])
    assert described(library, address) == (None, None)
