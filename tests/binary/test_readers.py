"""Damaged files are read, or refused with an UnreadableError: nothing else is ever raised."""

import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.audit.build_tree import HERE, BuildTree
from triage.auditing.inputs import read_export_list
from triage.system.binary.model import UnreadableError
from triage.system.binary.read import read_binaries, read_objects
from triage.system.errors import TriageError
from triage.workflows.audit import audit

LINKED = ["libwork.so", "work.dll", "fat.dylib"]
CODE = "struct S { int a; } table; int more(struct S *); int work(void) { return more(&table); }"

# Most of what readers trust is in the headers, at the start and the end of a file.
places = st.integers(0, 2000) | st.integers(-2500, -1) | st.integers(0, 1 << 16)
values = st.sampled_from([b"\0" * 4, b"\xff" * 4, b"\xff" * 8, b"\xff\xff\xff\x7f"])
damages = st.lists(st.tuples(places, values | st.binary(min_size=1, max_size=4)), max_size=8)


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    tree = BuildTree(tmp_path_factory.mktemp("samples"))
    tree.write("v.map", "V1 { global: work; table; more; local: *; };")
    flags = "-g -Wl,--version-script=v.map,-z,noseparate-code"
    tree.library("libmore.so", "struct S { int a; }; int more(struct S *s) { return 0; }", flags)
    tree.library("libwork.so", CODE, f"{flags} {HERE} -lmore")
    tree.compile("elf.o", CODE, "-c -flto")
    tree.dll("more.dll", ["more"])
    tree.dll("work.dll", ["work"], ["more"], "more.lib")
    (tree.folder / "code.o").rename(tree.folder / "coff.o")
    for arch in ("arm64", "x86_64"):
        tree.dylib("more.dylib", ["more"], arch=arch)
        tree.dylib(
            f"{arch}.dylib",
            ["work"],
            ["more"],
            "more.dylib -undefined dynamic_lookup -rpath @loader_path",
            arch,
        )
    tree.run("llvm-lipo -create arm64.dylib x86_64.dylib -output fat.dylib")
    tree.run("llvm-ar --format=gnu rcS all.a elf.o coff.o code.o")
    tree.wheel("libwork.so", "libmore.so").rename(tree.folder / "pkg.whl")
    return tree.folder


def damaged(sample, changes, cut=None):
    content = bytearray(sample.read_bytes())
    for place, value in changes:
        at = place % len(content)
        content[at : at + len(value)] = value
    path = sample.with_name(f"damaged-{sample.name}")
    path.write_bytes(content[:cut])
    return path


@pytest.mark.parametrize(("name", "count"), [("libwork.so", 1), ("work.dll", 1), ("fat.dylib", 2)])
def test_whole_file(samples, name, count):
    binaries = read_binaries(samples / name)
    assert len(binaries) == count
    for binary in binaries:
        assert "work" in binary.exports
        assert [each.name for each in binary.imports] == ["more"]
        assert "more" in binary.needs[0].name


def test_archive_with_an_object_of_each_format(samples):
    found = read_objects(samples / "all.a")
    assert [each.member for each in found if "work" in each.visible] == [
        "elf.o",
        "coff.o",
        "code.o",
    ]


@pytest.mark.parametrize("name", LINKED)
@given(share=st.floats(0, 0.99))
def test_truncation_is_always_noticed(samples, name, share):
    cut = int(share * (samples / name).stat().st_size)
    with pytest.raises(UnreadableError):
        read_binaries(damaged(samples / name, [], cut))


@pytest.mark.parametrize("name", ["all.a", "elf.o", "coff.o", "code.o"])
@given(changes=damages, cut=st.none() | places)
def test_damaged_linker_input(samples, name, changes, cut):
    path = damaged(samples / name, changes, cut)
    with contextlib.suppress(UnreadableError):
        assert all(each.path == path for each in read_objects(path))


@pytest.mark.parametrize("name", LINKED)
@given(changes=damages)
def test_damaged_binary(samples, name, changes):
    path = damaged(samples / name, changes)
    with contextlib.suppress(UnreadableError):
        assert all(each.path == path for each in read_binaries(path))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["libwork.so", "work.dll", "arm64.dylib", "fat.dylib", "pkg.whl"])
@settings(max_examples=40)
@given(changes=damages)
def test_audit_of_a_damaged_file_has_something_to_say(samples, name, changes):
    with contextlib.suppress(TriageError):
        assert audit([damaged(samples / name, changes)], require=["absent"]).findings


@given(st.lists(st.sampled_from([*'{};"*#\n ', "/*", "global:", "local:", "EXPORTS", "a", "="])))
def test_any_export_list(samples, words):
    (samples / "any.map").write_text("".join(words))
    with contextlib.suppress(TriageError):
        assert read_export_list(samples / "any.map").entries
