import sys

import pytest

from tests.audit.build_tree import EXT, WORK, faults, only, tool
from triage.auditing.inputs import Listed, read_export_list
from triage.system.errors import TriageError
from triage.workflows.audit import audit

NO_INIT = "does not define module export function"


@pytest.mark.parametrize("suffix", [EXT, ".abi3.so", ".so"])
@pytest.mark.parametrize("strip", ["", "-s"])
def test_init_hidden_by_a_version_script(tree, suffix, strip):
    tree.write("list.map", "{ global: work; local: *; };")
    path = tree.extension(flags=f"{strip} -Wl,--version-script=list.map", name=f"demo{suffix}")
    assert NO_INIT in tree.imported()
    error = only(audit([path]))
    assert error.symbols == ("PyInit_demo",)
    assert "version script" in error.cause


def test_the_inputs_tell_visibility_from_a_version_script(tree):
    script = tree.write("list.map", "{ global: work; local: *; };")
    path = tree.extension(flags="-Wl,--version-script=list.map")
    assert "version script list.map" in only(audit([path, script])).cause
    assert "has it visible" in only(audit([path, tree.module_object()])).cause
    hidden = tree.module_object(flags="-fvisibility=hidden")
    path = tree.library(f"demo{EXT}", WORK, "module.o")
    assert "visibility in module.o" in only(audit([path, hidden])).cause


@pytest.mark.parametrize(
    ("name", "module", "imported"),
    [
        ("libdemo.so", "demo", "libdemo"),
        (f"_demo{EXT}", "demo", "_demo"),
        (f"Demo{EXT}", "demo", "Demo"),
        (f"pkg/__init__{EXT}", "__init__", "pkg"),
    ],
)
def test_file_named_for_another_module(tree, name, module, imported):
    path = tree.extension(name=name, module=module)
    assert NO_INIT in tree.imported(imported)
    assert only(audit([path])).symbols == (f"PyInit_{imported}", f"PyInit_{module}")


def test_non_ascii_name_needs_punycode(tree):
    path = tree.extension(name=f"größe{EXT}", module="groesse")
    assert "PyInitU_gre_6ka8i" in tree.imported("größe")
    assert only(audit([path])).symbols[0] == "PyInitU_gre_6ka8i"


def test_a_long_name_is_cut(tree):
    path = tree.extension(name=f"{'m' * 210}.so", module="m" * 200)
    assert tree.imported("m" * 210) == "42"
    assert faults(audit([path])) == []


def test_export_hook_needs_python_3_15(tree):
    path = tree.library("demo.abi3.so", "void *PyModExport_demo(void) { return 0; }")
    assert faults(audit([tree.wheel(path.name, tag="cp315-abi3-any")])) == []
    assert "3.15" in only(audit([tree.wheel(path.name, tag="cp311-abi3-any")])).cause
    assert bool(audit([path], python=sys.executable).errors) == (NO_INIT in tree.imported())


def test_init_may_come_from_a_needed_library(tree):
    tree.extension(name="libimpl.so")
    path = tree.library(f"demo{EXT}", "", "-L. -Wl,--no-as-needed,-rpath,$ORIGIN -limpl")
    assert tree.imported() == "42"
    assert faults(audit([path])) == faults(audit([tree.folder])) == []


@pytest.mark.parametrize("flags", ["", "-s", "-s -Wl,--version-script=list.map"])
@pytest.mark.parametrize("suffix", [EXT, ".so"])
def test_slim_lto_objects_linked_by_lld(tree, flags, suffix):
    tool("ld.lld")
    tree.write("list.map", "{ global: PyInit_*; local: *; };")
    tree.module_object(flags="-flto -fno-fat-lto-objects")
    path = tree.library(f"demo{suffix}", WORK, f"module.o -flto -fuse-ld=lld {flags}")
    assert NO_INIT in tree.imported()
    error = only(audit([path], python=sys.executable))
    assert "slim LTO" in error.cause
    assert "lld" in error.cause


@pytest.mark.parametrize("flags", ["", "-flto"])
@pytest.mark.parametrize("options", ["rcs", "rcsT"])
def test_init_left_in_an_archive(tree, flags, options):
    tree.module_object(flags=flags).rename(tree.folder / "a_member_with_a_long_name.o")
    tree.run(f"gcc-ar {options} libbind.a a_member_with_a_long_name.o")
    path = tree.library("demo.so", WORK, f"{flags} libbind.a")
    assert NO_INIT in tree.imported()
    error = only(audit([path, tree.folder / "libbind.a"]))
    assert "libbind.a(a_member_with_a_long_name.o)" in error.cause
    assert "--whole-archive" in error.fix


def test_library_for_ctypes_may_have_an_extension_suffix(tree):
    tree.library("pkg/_raw.abi3.so", WORK)
    tree.write("pkg/__init__.py", "import ctypes\nlib = ctypes.CDLL(find('_raw'))")
    assert faults(audit([tree.wheel("pkg/_raw.abi3.so", "pkg/__init__.py")])) == []
    tree.write("pkg/__init__.py", "import ctypes\nfrom . import _raw\nctypes.CDLL('libm.so.6')")
    assert only(audit([tree.wheel("pkg/_raw.abi3.so", "pkg/__init__.py")])).rule == "missing-init"


@pytest.mark.parametrize(
    "entry", ["llvmGetPassPluginInfo", "mlirGetDialectPluginInfo", "iree_vm_dynamic_module_create"]
)
@pytest.mark.parametrize(
    ("linkage", "flags", "words"),
    [("", "", 'extern "C"'), ('extern "C"', "-fvisibility=hidden", "visibility")],
)
def test_plugin_entry_point(tree, entry, linkage, flags, words):
    plugin = tree.library("libP.so", f"{linkage} int {entry}() {{ return 42; }}", flags, cxx=True)
    error = only(audit([plugin]))
    assert (error.rule, error.symbols[0]) == ("missing-entry-point", entry)
    assert words in error.cause


def test_the_host_says_which_entry_point_it_wants(tree):
    code = "int iree_hal_executable_plugin_query(void) { return 0; }"
    assert faults(audit([tree.library("good.so", code)], host="iree-run-module")) == []
    plugin = tree.library("bad.so", code, "-s -fvisibility=hidden")
    assert (
        "iree_hal_executable_plugin_query" in only(audit([plugin], host="iree-run-module")).symbols
    )


@pytest.mark.parametrize(
    ("exported", "words"),
    [
        ("my_kernel_main", "the prefix my_"),
        ("kernel_main_v2", "the suffix _v2"),
        ("Kernel_Main", "spelled differently"),
        ("kernel_mian", "spelled differently"),
        ("unrelated", "nowhere in the file"),
    ],
)
def test_required_name_and_its_near_miss(tree, exported, words):
    plugin = tree.library("plugin.so", f"int {exported}(void) {{ return 42; }}")
    assert words in only(audit([plugin], require=["kernel_main"])).cause
    assert faults(audit([plugin], require=[exported])) == []


def test_each_plugin_that_has_a_required_name_must_export_it(tree):
    good = tree.library("good.so", WORK)
    bad = tree.library("bad.so", WORK, "-fvisibility=hidden")
    assert only(audit([good, bad], require=["work"])).files == (str(bad),)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.map", "V1 { global: work; /* x; */ gone; wo*; local: *; }; # y;\nV2 { } V1;"),
        ("a.def", "LIBRARY a\r\nEXPORTS ; names\r\n  work @1\r\n  gone=inner DATA\r\n x @2 NONAME"),
        ("a.exp", "\ufeff# names\nwork\ngone"),
    ],
)
def test_export_list(tree, name, text):
    library, listing = tree.library("liba.so", WORK), tree.write(name, text)
    assert only(audit([library], exports=[listing])).symbols == ("gone",)
    assert only(audit([library, listing])).symbols == ("gone",)


def test_plain_list_with_cxx_names(tree):
    library = tree.library("liba.so", "namespace ns { void f(int, char *) {} }", cxx=True)
    listing = tree.write("a.syms", "ns::f(int, char*)\nns::*\nns::g(int, int)\n")
    assert only(audit([library, listing])).symbols == ("ns::g(int, int)",)


def test_linker_output_is_not_taken_for_an_export_list(tree):
    library = tree.library("liba.so", WORK, "-Wl,-Map=a.map")
    with pytest.raises(TriageError, match=r"a\.map has a line that is not a name"):
        audit([library, tree.folder / "a.map"])
    dll = tree.dll("a.dll", ["work"])
    assert faults(audit([dll, (tree.folder / "code.o").rename(tree.folder / "a.exp")])) == []


def test_version_script_with_cxx_names(tree):
    script = tree.write("a.map", '{ extern "C++" { ns::*; "ns::f(int, char*)" }; };')
    assert read_export_list(script).entries == (
        Listed("ns::*", is_demangled=True, is_pattern=True),
        Listed("ns::f(int, char*)", is_demangled=True),
    )
    code = "namespace ns { void f(int, char *) {} }"
    library = tree.library("liba.so", code, "-Wl,--version-script=a.map", cxx=True)
    assert faults(audit([library], exports=[script])) == []


@pytest.mark.parametrize("built", ["lib/libiree_test_Hello.so", "tools/libHello.so"])
def test_plugin_built_under_another_name_or_folder(tree, built):
    real = tree.library(built, WORK)
    error = only(audit([tree.folder / "lib/libHello.so"]))
    assert (error.rule, error.files[1]) == ("misplaced-file", str(real))


def test_extension_named_for_another_python(tree):
    path = tree.extension(name="demo.cpython-38-x86_64-linux-gnu.so")
    assert "No module named" in tree.imported()
    assert faults(audit([path])) == []
    assert only(audit([path], python=sys.executable)).rule == "wrong-python"
    assert only(audit([tree.wheel(path.name)])).rule == "wrong-python"
