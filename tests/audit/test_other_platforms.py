"""PE and Mach-O files, built by LLVM's assembler and linkers."""

from tests.audit.build_tree import faults, only
from triage.workflows.audit import audit

PYD = "pkg/demo.cp311-win_amd64.pyd"
BUNDLE = "pkg/demo.cpython-311-darwin.so"
WINDOWS = "cp311-cp311-win_amd64"
UNIVERSAL = "cp311-cp311-macosx_11_0_universal2"


def test_pyd_without_its_init(tree):
    assert faults(audit([tree.dll(PYD, ["PyInit_demo"])])) == []
    assert "dllexport" in only(audit([tree.dll(PYD, ["work"])])).fix
    assert 'extern "C"' in only(audit([tree.dll(PYD, ["?PyInit_demo@@YAPEAXXZ"])])).cause


def test_dll_search(tree):
    tree.dll("pkg/Work.dll", ["work"])
    tree.dll(PYD, ["PyInit_demo"], ["work"], "pkg/Work.lib")
    (tree.folder / "pkg/Work.dll").rename(tree.folder / "pkg/work.DLL")
    assert faults(audit([tree.wheel(PYD, "pkg/work.DLL", tag=WINDOWS)])) == []
    tree.dll("pkg.libs/Work.dll", ["work"])
    names = [PYD, "pkg.libs/Work.dll"]
    assert "add_dll_directory" in only(audit([tree.wheel(*names, tag=WINDOWS)])).fix
    tree.write("pkg/__init__.py", "import os\nos.add_dll_directory(libs)")
    assert faults(audit([tree.wheel(*names, "pkg/__init__.py", tag=WINDOWS)])) == []


def test_dll_that_lacks_an_export(tree):
    tree.dll("pkg/work.dll", ["work", "more"])
    extension = tree.dll(PYD, ["PyInit_demo"], ["work", "more"], "pkg/work.lib")
    tree.dll("pkg/work.dll", ["work"])
    assert only(audit([extension])).symbols == ("more",)


def test_pyd_linked_to_another_python(tree):
    tree.dll("python312.dll", ["PyModuleDef_Init"]).unlink()
    extension = tree.dll(PYD, ["PyInit_demo"], ["PyModuleDef_Init"], "python312.lib")
    assert only(audit([extension])).symbols == ("python312.dll",)


def test_pyd_for_a_debug_python(tree):
    tree.dll("python311_d.dll", ["PyModuleDef_Init"]).unlink()
    name = "demo_d.cp311-win_amd64.pyd"
    extension = tree.dll(name, ["PyInit_demo"], ["PyModuleDef_Init"], "python311_d.lib")
    assert faults(audit([extension])) == []
    assert only(audit([tree.dll(name, ["PyInit_demo"])])).symbols[0] == "PyInit_demo_d"


def test_init_left_in_a_windows_archive(tree):
    tree.dll("unused.dll", ["PyInit_demo"])
    tree.run("llvm-lib code.o /out:bind.lib")
    error = only(audit([tree.dll(PYD, ["work"], flags="bind.lib"), tree.folder / "bind.lib"]))
    assert "/WHOLEARCHIVE" in error.fix


def test_bundle_with_a_hidden_init(tree):
    assert faults(audit([tree.dylib(BUNDLE, ["PyInit_demo"])])) == []
    hidden = tree.dylib(BUNDLE, ["PyInit_demo"], hidden=["PyInit_demo"])
    assert "local symbol" in only(audit([hidden])).cause


def test_init_left_in_a_macos_archive(tree):
    tree.dylib("unused.dylib", ["PyInit_demo"])
    tree.run("llvm-ar --format=darwin rcs libbind.a code.o")
    error = only(
        audit([tree.dylib(BUNDLE, ["work"], flags="libbind.a"), tree.folder / "libbind.a"])
    )
    assert "-force_load" in error.fix


def test_dylib_search_and_exports(tree):
    def bundle(rpath):
        flags = f"pkg/lib/libwork.dylib -undefined dynamic_lookup -rpath {rpath}"
        return tree.dylib(BUNDLE, ["PyInit_demo"], ["work", "PyModuleDef_Init"], flags)

    tree.dylib("pkg/lib/libwork.dylib", ["work"])
    assert "@loader_path/lib" in only(audit([bundle("@loader_path")])).fix
    extension = bundle("@loader_path/lib")
    assert faults(audit([extension])) == []
    tree.dylib("pkg/lib/libwork.dylib", ["work"], hidden=["work"])
    assert "defines but does not export" in only(audit([extension])).cause


def test_universal_wheel_needs_both_architectures(tree):
    tree.dylib(BUNDLE, ["PyInit_demo"])
    error = only(audit([tree.wheel(BUNDLE, tag=UNIVERSAL)]))
    assert "x86_64" in error.cause
    assert "only arm64" in error.cause
    tree.dylib("arm.so", ["PyInit_demo"])
    for init, rules in (("PyInit_demo", []), ("PyInit_other", ["missing-init"])):
        tree.dylib("intel.so", [init], arch="x86_64")
        tree.run(f"llvm-lipo -create arm.so intel.so -output {BUNDLE}")
        assert [each.rule for each in audit([tree.wheel(BUNDLE, tag=UNIVERSAL)]).errors] == rules


def test_wheel_tagged_for_another_system(tree):
    tree.dll(PYD, ["PyInit_demo"])
    wheel = tree.wheel(PYD, tag="cp311-cp311-manylinux_2_28_aarch64")
    assert only(audit([wheel])).rule == "wrong-platform"


def test_macos_wheel_takes_nothing_from_homebrew(tree):
    for home, errors in (("/usr/lib", 0), ("/opt/homebrew/lib", 1)):
        tree.dylib("libwork.dylib", ["work"], flags=f"-install_name {home}/libwork.dylib")
        tree.dylib(BUNDLE, ["PyInit_demo"], ["work"], "libwork.dylib -undefined dynamic_lookup")
        wheel = tree.wheel(BUNDLE, tag="cp311-cp311-macosx_11_0_arm64")
        assert len(audit([wheel]).errors) == errors


def test_macos_tag_older_than_the_build(tree):
    tree.dylib(BUNDLE, ["PyInit_demo"], arch="x86_64")
    assert faults(audit([tree.wheel(BUNDLE, tag="cp311-cp311-macosx_11_0_x86_64")])) == []
    wheel = tree.wheel(BUNDLE, tag="cp311-cp311-macosx_10_9_x86_64")
    assert "built for macOS 11.0" in only(audit([wheel]), "warning").cause


def test_abi3_wheel_linked_to_one_python(tree):
    for dll, rules in (("python3", []), ("python311", ["stable-abi"])):
        tree.dll(f"{dll}.dll", ["PyModuleDef_Init"]).unlink()
        tree.dll("demo.pyd", ["PyInit_demo"], ["PyModuleDef_Init"], f"{dll}.lib")
        wheel = tree.wheel("demo.pyd", tag="cp311-abi3-win_amd64")
        assert [each.rule for each in audit([wheel]).errors] == rules


def test_linux_wheel_for_another_processor(tree):
    def built(call, page):
        tree._assemble("arm64-linux-gnu", ["PyInit_demo"], [call])
        tree.run(f"ld.lld -shared code.o -o demo.abi3.so -z max-page-size={page} libc.so.6")
        return audit([tree.wheel("demo.abi3.so", tag="cp311-abi3-manylinux2014_aarch64")])

    tree._assemble("arm64-linux-gnu", ["puts"], [])
    tree.run("ld.lld -shared code.o -o libc.so.6 -soname libc.so.6")
    assert faults(built("puts", 65536)) == []
    assert only(built("checksum", 65536)).symbols == ("checksum",)
    assert "pages of 64 KB" in only(built("puts", 4096), "warning").cause
