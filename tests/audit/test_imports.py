import sys

import pytest

from tests.audit.build_tree import EXT, HERE, WORK, faults, only
from triage.workflows.audit import audit

CALLS_HELPER = "int helper(void); int work(void) { return helper(); }"
HELPER = "int helper(void) { return 42; }"
SEARCH_PATHS = {
    "none": "",
    "rpath": "-Wl,--disable-new-dtags,-rpath,{}",
    "runpath": "-Wl,--enable-new-dtags,-rpath,{}",
    "wrong runpath": "-Wl,--enable-new-dtags,-rpath,$ORIGIN/nowhere",
}


@pytest.mark.parametrize("middle", SEARCH_PATHS)
@pytest.mark.parametrize("top", ["rpath", "runpath", "wrong runpath"])
def test_search_agrees_with_the_loader(tree, top, middle):
    tree.library("my libs/libleaf.so", HELPER)
    flags = SEARCH_PATHS[middle].format("${ORIGIN}")
    tree.library("my libs/libmid.so", CALLS_HELPER, f"'-Lmy libs' -lleaf {flags}")
    flags = SEARCH_PATHS[top].format("'$ORIGIN/my libs'")
    extension = tree.extension("", f"'-Lmy libs' -lmid {flags}")
    loaded = tree.imported()
    wheel = tree.wheel(extension.name, "my libs/libmid.so", "my libs/libleaf.so")
    for given in (extension, wheel):
        errors = audit([given]).errors
        assert bool(errors) == (loaded != "42")
        assert not errors or errors[0].symbols[0] in loaded


def test_library_path_counts_for_a_build_tree_but_not_for_a_wheel(tree, monkeypatch):
    tree.library("libs/libwork.so", WORK)
    extension = tree.extension("", "-Llibs -lwork")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tree.folder / "libs"))
    assert tree.imported() == "42"
    assert faults(audit([extension])) == []
    assert "$ORIGIN/libs" in only(audit([tree.wheel(extension.name, "libs/libwork.so")])).fix


def test_origin_is_the_folder_of_the_link_through_which_a_library_is_found(tree):
    tree.library("real/libleaf.so", HELPER)
    tree.library("real/libmid.so", CALLS_HELPER, f"{HERE} -Lreal -lleaf")
    (tree.folder / "libmid.so").symlink_to("real/libmid.so")
    extension = tree.extension("", f"{HERE} -lmid")
    assert "libleaf.so: cannot open" in tree.imported()
    assert only(audit([extension])).symbols == ("libleaf.so",)


@pytest.mark.parametrize(
    ("name", "flags", "options", "severity"),
    [
        ("libwork-0123abcd.so.1", "", {}, "error"),
        ("libwork.so", "", {"recorded": ["pkg.libs/libwork.so"]}, "error"),
        ("libwork.so", HERE, {}, "error"),
        ("libwork.so", "", {}, "warning"),
        ("libamdhip64.so.99", HERE, {}, "warning"),
        ("libwork.so", HERE, {"requires": ["not-installed-anywhere"]}, "error"),
        ("libwork.so", HERE, {"requires": ["numpy", "absent; extra == 'docs'"]}, "error"),
    ],
)
def test_missing_library_is_an_error_if_the_package_should_supply_it(
    tree, name, flags, options, severity
):
    tree.library(name, WORK)
    extension = tree.extension("", f"{flags} ./{name}")
    finding = only(audit([tree.wheel(extension.name, **options)]), severity)
    assert (finding.rule, finding.symbols) == ("missing-library", (name,))


@pytest.mark.parametrize(
    ("name", "severity"), [("libwork.so", "warning"), ("libwork-0123abcd.so", "error")]
)
def test_library_that_only_another_extension_finds(tree, name, severity):
    tree.library(name, WORK)
    tree.extension("", f"{HERE} ./{name}", f"other{EXT}", "other")
    tree.extension("", f"./{name}")
    tree.write("api.py", "import other, demo")
    assert "cannot open" in tree.imported()
    assert tree.python("import api; print(api.demo.run())") == "42"
    assert only(audit([tree.folder]), severity).symbols == (name,)


def test_library_shipped_without_the_link_that_the_loader_asks_for(tree):
    library = tree.library("libwork.so.1", WORK)
    tree.extension("", f"{HERE} ./libwork.so.1")
    library.rename(tree.folder / "libwork.so.1.2.3")
    assert "libwork.so.1: cannot open" in tree.imported()
    assert "libwork.so.1.2.3" in only(audit([tree.folder])).cause
    assert "libwork.so.1.2.3" in only(audit([tree.folder / f"demo{EXT}"])).cause


def test_needed_library_is_damaged(tree):
    library = tree.library("libwork.so", WORK)
    extension = tree.extension("", f"{HERE} -lwork")
    library.write_bytes(library.read_bytes()[:30])
    assert "file too short" in tree.imported()
    assert "truncated" in only(audit([extension])).cause


def test_python_code_may_preload_a_library(tree):
    tree.library("pkg/lib/libwork.so", WORK)
    tree.extension("", "-Lpkg/lib -lwork", name=f"pkg/demo{EXT}")
    names = [f"pkg/demo{EXT}", "pkg/lib/libwork.so", "pkg/__init__.py"]
    tree.write(names[2], "import ctypes\nctypes.CDLL(__path__[0] + '/lib/libwork.so')")
    assert tree.imported("pkg.demo") == "42"
    assert faults(audit([tree.wheel(*names)])) == []
    tree.write(names[2], "import ctypes\nctypes.CDLL('libm.so.6')")
    assert "cannot open" in tree.imported("pkg.demo")
    assert only(audit([tree.wheel(*names)])).rule == "missing-library"


def test_provider_outside_the_scope_and_preload(tree):
    library, extension = tree.library("libhelp.so", HELPER), tree.extension(CALLS_HELPER)
    assert "undefined symbol: helper" in tree.imported()
    assert "Link demo" in only(audit([extension, library])).fix
    preloading = 'import ctypes; ctypes.CDLL("./libhelp.so", ctypes.RTLD_GLOBAL)'
    assert tree.python(f"{preloading}; import demo; print(demo.run())") == "42"
    assert faults(audit([extension], preload=[library])) == []


def test_symbol_that_this_python_lacks(tree):
    extension = tree.extension("int PyInt_AsLong(void); int work() { return PyInt_AsLong(); }")
    assert "undefined symbol: PyInt_AsLong" in tree.imported()
    assert "Python 3." in only(audit([extension], python=sys.executable)).cause


@pytest.mark.parametrize("flags", ["", "-rdynamic"])
def test_a_program_exports_only_with_rdynamic(tree, flags):
    host = tree.host(flags, HELPER)
    plugin = tree.library("plugin.so", "int helper(void); int entry(void) { return helper(); }")
    errors = audit([plugin], host=host).errors
    assert (tree.output("./host ./plugin.so")[1] == "42") == bool(flags) == (not errors)
    assert flags or "-rdynamic" in errors[0].fix


def test_host_that_is_found_beside_its_plugin_is_audited_too(tree):
    tree.library("libhelp.so", "int helper(void) { return 1; }")
    tree.host(f"{HERE} -lhelp", "int helper(void); int use(void) { return helper(); }")
    tree.library("a_plugin.so", "int entry(void) { return 42; }")
    tree.library("libhelp.so", WORK)
    assert only(audit([tree.folder])).symbols == ("helper",)


def test_plugin_without_its_host_gets_only_a_warning(tree):
    plugin = tree.library("plugin.so", CALLS_HELPER)
    assert "--host" in only(audit([plugin]), "warning").fix


@pytest.mark.parametrize(
    ("defined", "declared", "words"),
    [
        ("int f(long) { return 42; }", "int f(int);", "different declarations"),
        ("int f(int) { return 42; }", 'extern "C" int f(int);', 'extern "C"'),
        ("namespace n { int f(int) { return 42; } }", 'extern "C" int f(int);', 'extern "C"'),
        ('extern "C" int f(int) { return 42; }', "int f(int);", 'extern "C"'),
    ],
)
def test_provider_spells_the_symbol_differently(tree, defined, declared, words):
    tree.library("libf.so", defined, cxx=True)
    code = declared + 'extern "C" int work() { return f(1); }'
    extension = tree.extension(code, f"{HERE} -lf", cxx=True)
    assert "undefined symbol" in tree.imported()
    assert words in only(audit([extension])).cause


def test_other_string_abi_in_a_return_type(tree):
    tree.library("libf.so", '#include <string>\nstd::string name() { return ""; }', cxx=True)
    code = '#include <string>\nstd::string name(); extern "C" int work() { return name().size(); }'
    extension = tree.extension(code, f"-D_GLIBCXX_USE_CXX11_ABI=0 {HERE} -lf", cxx=True)
    assert "undefined symbol: _Z4namev" in tree.imported()
    error = only(audit([extension]))
    assert error.symbols == ("_Z4namev", "_Z4nameB5cxx11v")
    assert "-D_GLIBCXX_USE_CXX11_ABI=1" in error.fix


def test_symbol_moved_to_another_version(tree):
    tree.write("v.map", "V1 { }; V2 { work; };")
    tree.library("libwork.so", WORK, "-Wl,--version-script=v.map")
    extension = tree.extension("", f"{HERE} -lwork")
    tree.write("v.map", "V1 { work; }; V2 { };")
    tree.library("libwork.so", WORK, "-Wl,--version-script=v.map")
    assert "undefined symbol: work, version V2" in tree.imported()
    assert only(audit([extension])).symbols == ("work", "V2", "V1")


def test_library_rebuilt_without_versions(tree):
    tree.write("v.map", "V2 { work; };")
    tree.library("libwork.so", WORK, "-Wl,--version-script=v.map")
    extension = tree.extension("", f"{HERE} -lwork")
    for flags in ("", "-Wl,--no-as-needed -lc"):
        tree.library("libwork.so", WORK, flags)
        assert bool(audit([extension]).errors) == (tree.imported() != "42")


def test_file_without_section_headers(tree):
    extension = tree.extension(CALLS_HELPER)
    tree.run(f"llvm-objcopy --strip-sections {extension.name}")
    assert "undefined symbol: helper" in tree.imported()
    assert only(audit([extension])).symbols == ("helper",)


@pytest.mark.parametrize(("begin", "end"), [("", ""), ("namespace mlir {", "}")])
def test_typeinfo_of_a_library_without_rtti(tree, begin, end):
    base = f"{begin} struct Pass {{ virtual int run(); }};"
    tree.library("libpasses.so", f"{base} int Pass::run() {{ return 1; }} {end}", "-fno-rtti", True)
    code = f'{base} struct Mine : Pass {{}}; extern "C" int work() {{ return !new Mine; }} {end}'
    extension = tree.extension(code, f"{HERE} -lpasses", cxx=True)
    assert "undefined symbol: _ZTI" in tree.imported()
    assert "libpasses.so defines that class but has no typeinfo" in only(audit([extension])).cause
