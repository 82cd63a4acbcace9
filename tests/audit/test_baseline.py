import pytest

from tests.audit.build_tree import EXT, HERE, faults, only
from triage.system.errors import TriageError
from triage.workflows.audit import audit

OPEN, FLUSH = "int core_open(void) { return 1; }", "int core_flush(void) { return 2; }"


def test_lost_export_is_named_with_its_cause(tree):
    old = tree.library("old/libcore.so.1", OPEN + FLUSH)
    assert (
        faults(audit([tree.library("libmore.so", f"{OPEN} {FLUSH} int more;")], baseline=old)) == []
    )
    error = only(audit([tree.library("libcore.so.1", f"{OPEN} static {FLUSH}")], baseline=old))
    assert error.symbols == ("core_flush",)
    assert "local symbol" in error.cause


def test_export_may_move_to_a_library_that_is_needed(tree):
    old = tree.library("old/libcore.so", OPEN + FLUSH)
    tree.library("libflush.so", FLUSH)
    new = tree.library("libcore.so", OPEN, f"{HERE} -lflush")
    assert tree.python('import ctypes; print(ctypes.CDLL("./libcore.so").core_flush())') == "2"
    assert faults(audit([new], baseline=old)) == []


def test_lost_version(tree):
    def built(folder, version):
        tree.write("v.map", f"{version} {{ core_open; }};")
        return tree.library(f"{folder}/libcore.so", OPEN, "-Wl,--version-script=v.map")

    assert "version V1" in only(audit([built("new", "V2")], baseline=built("old", "V1"))).cause


def test_inline_functions_come_and_go(tree):
    old = tree.library(
        "old/libcore.so", "inline int f() { return 1; } int g() { return f(); }", cxx=True
    )
    new = tree.library("libcore.so", "int g() { return 1; }", cxx=True)
    assert faults(audit([new], baseline=old)) == []


def test_wheels_are_compared_file_by_file(tree):
    for folder, code in (("a", OPEN), ("b", FLUSH)):
        tree.library(f"pkg/{folder}/libcore.so", code)
    bundled = tree.library("pkg/libdep-0123abcd.so", "int dependency;")
    old = tree.package("pkg")
    bundled.unlink()
    assert faults(audit([tree.package("pkg", version="2")], baseline=old)) == []
    (tree.folder / f"pkg/demo{EXT}").unlink()
    tree.write("pkg/__init__.py", "")
    assert "PyInit_demo" in only(audit([tree.wheel("pkg", version="3")], baseline=old)).symbols


def test_baseline_with_nothing_to_compare_is_no_pass(tree):
    wheel = tree.package("pkg")
    for old in (tree.package("other"), tree.write("old.whl", "text"), "absent.whl"):
        with pytest.raises(TriageError):
            audit([wheel], baseline=old)
