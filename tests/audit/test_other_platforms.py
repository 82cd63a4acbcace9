"""PE and Mach-O files, built by LLVM's assembler and linkers."""

from tests.audit.workshop import faults, only
from triage.workflows.audit import audit

PYD = "pkg/demo.cp311-win_amd64.pyd"
BUNDLE = "pkg/demo.cpython-311-darwin.so"
WINDOWS = "cp311-cp311-win_amd64"
UNIVERSAL = "cp311-cp311-macosx_11_0_universal2"


def test_pyd_without_its_init(shop):
    assert faults(audit([shop.dll(PYD, ["PyInit_demo"])])) == []
    assert "dllexport" in only(audit([shop.dll(PYD, ["work"])])).fix
    assert 'extern "C"' in only(audit([shop.dll(PYD, ["?PyInit_demo@@YAPEAXXZ"])])).cause


def test_dll_search(shop):
    shop.dll("pkg/Work.dll", ["work"])
    shop.dll(PYD, ["PyInit_demo"], ["work"], "pkg/Work.lib")
    (shop.folder / "pkg/Work.dll").rename(shop.folder / "pkg/work.DLL")
    assert faults(audit([shop.wheel(PYD, "pkg/work.DLL", tag=WINDOWS)])) == []
    shop.dll("pkg.libs/Work.dll", ["work"])
    names = [PYD, "pkg.libs/Work.dll"]
    assert "add_dll_directory" in only(audit([shop.wheel(*names, tag=WINDOWS)])).fix
    shop.write("pkg/__init__.py", "import os\nos.add_dll_directory(libs)")
    assert faults(audit([shop.wheel(*names, "pkg/__init__.py", tag=WINDOWS)])) == []


def test_dll_that_lacks_an_export(shop):
    shop.dll("pkg/work.dll", ["work", "more"])
    extension = shop.dll(PYD, ["PyInit_demo"], ["work", "more"], "pkg/work.lib")
    shop.dll("pkg/work.dll", ["work"])
    assert only(audit([extension])).symbols == ("more",)


def test_pyd_linked_to_another_python(shop):
    shop.dll("python312.dll", ["PyModuleDef_Init"]).unlink()
    extension = shop.dll(PYD, ["PyInit_demo"], ["PyModuleDef_Init"], "python312.lib")
    assert only(audit([extension])).symbols == ("python312.dll",)


def test_pyd_for_a_debug_python(shop):
    shop.dll("python311_d.dll", ["PyModuleDef_Init"]).unlink()
    name = "demo_d.cp311-win_amd64.pyd"
    extension = shop.dll(name, ["PyInit_demo"], ["PyModuleDef_Init"], "python311_d.lib")
    assert faults(audit([extension])) == []
    assert only(audit([shop.dll(name, ["PyInit_demo"])])).symbols[0] == "PyInit_demo_d"


def test_init_left_in_a_windows_archive(shop):
    shop.dll("unused.dll", ["PyInit_demo"])
    shop.run("llvm-lib code.o /out:bind.lib")
    error = only(audit([shop.dll(PYD, ["work"], flags="bind.lib"), shop.folder / "bind.lib"]))
    assert "/WHOLEARCHIVE" in error.fix


def test_bundle_with_a_hidden_init(shop):
    assert faults(audit([shop.dylib(BUNDLE, ["PyInit_demo"])])) == []
    hidden = shop.dylib(BUNDLE, ["PyInit_demo"], hidden=["PyInit_demo"])
    assert "local symbol" in only(audit([hidden])).cause


def test_init_left_in_a_macos_archive(shop):
    shop.dylib("unused.dylib", ["PyInit_demo"])
    shop.run("llvm-ar --format=darwin rcs libbind.a code.o")
    error = only(
        audit([shop.dylib(BUNDLE, ["work"], flags="libbind.a"), shop.folder / "libbind.a"])
    )
    assert "-force_load" in error.fix


def test_dylib_search_and_exports(shop):
    def bundle(rpath):
        flags = f"pkg/lib/libwork.dylib -undefined dynamic_lookup -rpath {rpath}"
        return shop.dylib(BUNDLE, ["PyInit_demo"], ["work", "PyModuleDef_Init"], flags)

    shop.dylib("pkg/lib/libwork.dylib", ["work"])
    assert "@loader_path/lib" in only(audit([bundle("@loader_path")])).fix
    extension = bundle("@loader_path/lib")
    assert faults(audit([extension])) == []
    shop.dylib("pkg/lib/libwork.dylib", ["work"], hidden=["work"])
    assert "defines but does not export" in only(audit([extension])).cause


def test_universal_wheel_needs_both_architectures(shop):
    shop.dylib(BUNDLE, ["PyInit_demo"])
    error = only(audit([shop.wheel(BUNDLE, tag=UNIVERSAL)]))
    assert "x86_64" in error.cause
    assert "only arm64" in error.cause
    shop.dylib("arm.so", ["PyInit_demo"])
    for init, rules in (("PyInit_demo", []), ("PyInit_other", ["missing-init"])):
        shop.dylib("intel.so", [init], arch="x86_64")
        shop.run(f"llvm-lipo -create arm.so intel.so -output {BUNDLE}")
        assert [each.rule for each in audit([shop.wheel(BUNDLE, tag=UNIVERSAL)]).errors] == rules


def test_wheel_tagged_for_another_system(shop):
    shop.dll(PYD, ["PyInit_demo"])
    wheel = shop.wheel(PYD, tag="cp311-cp311-manylinux_2_28_aarch64")
    assert only(audit([wheel])).rule == "wrong-platform"
