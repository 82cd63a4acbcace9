import sys

import pytest

from tests.audit.workshop import EXT, HERE, WORK, faults, only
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
def test_search_agrees_with_the_loader(shop, top, middle):
    shop.library("my libs/libleaf.so", HELPER)
    flags = SEARCH_PATHS[middle].format("${ORIGIN}")
    shop.library("my libs/libmid.so", CALLS_HELPER, f"'-Lmy libs' -lleaf {flags}")
    flags = SEARCH_PATHS[top].format("'$ORIGIN/my libs'")
    extension = shop.extension("", f"'-Lmy libs' -lmid {flags}")
    loaded = shop.imported()
    wheel = shop.wheel(extension.name, "my libs/libmid.so", "my libs/libleaf.so")
    for given in (extension, wheel):
        errors = audit([given]).errors
        assert bool(errors) == (loaded != "42")
        assert not errors or errors[0].symbols[0] in loaded


def test_library_path_counts_for_a_build_tree_but_not_for_a_wheel(shop, monkeypatch):
    shop.library("libs/libwork.so", WORK)
    extension = shop.extension("", "-Llibs -lwork")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(shop.folder / "libs"))
    assert shop.imported() == "42"
    assert faults(audit([extension])) == []
    assert "$ORIGIN/libs" in only(audit([shop.wheel(extension.name, "libs/libwork.so")])).fix


def test_origin_is_the_folder_of_the_link_through_which_a_library_is_found(shop):
    shop.library("real/libleaf.so", HELPER)
    shop.library("real/libmid.so", CALLS_HELPER, f"{HERE} -Lreal -lleaf")
    (shop.folder / "libmid.so").symlink_to("real/libmid.so")
    extension = shop.extension("", f"{HERE} -lmid")
    assert "libleaf.so: cannot open" in shop.imported()
    assert only(audit([extension])).symbols == ("libleaf.so",)


@pytest.mark.parametrize(
    ("name", "flags", "options", "severity"),
    [
        ("libwork-0123abcd.so.1", "", {}, "error"),
        ("libwork.so", "", {"recorded": ["pkg.libs/libwork.so"]}, "error"),
        ("libwork.so", HERE, {}, "error"),
        ("libwork.so", "", {}, "warning"),
        ("libamdhip64.so.99", HERE, {}, "warning"),
        ("libwork.so", HERE, {"requires": ["not-installed-anywhere"]}, "warning"),
        ("libwork.so", HERE, {"requires": ["numpy", "absent; extra == 'docs'"]}, "error"),
    ],
)
def test_missing_library_is_an_error_if_the_package_should_supply_it(
    shop, name, flags, options, severity
):
    shop.library(name, WORK)
    extension = shop.extension("", f"{flags} ./{name}")
    finding = only(audit([shop.wheel(extension.name, **options)]), severity)
    assert (finding.rule, finding.symbols) == ("missing-library", (name,))


@pytest.mark.parametrize(
    ("name", "severity"), [("libwork.so", "warning"), ("libwork-0123abcd.so", "error")]
)
def test_library_that_only_another_extension_finds(shop, name, severity):
    shop.library(name, WORK)
    shop.extension("", f"{HERE} ./{name}", f"other{EXT}", "other")
    shop.extension("", f"./{name}")
    shop.write("api.py", "import other, demo")
    assert "cannot open" in shop.imported()
    assert shop.python("import api; print(api.demo.run())") == "42"
    assert only(audit([shop.folder]), severity).symbols == (name,)


def test_library_shipped_without_the_link_that_the_loader_asks_for(shop):
    library = shop.library("libwork.so.1", WORK)
    shop.extension("", f"{HERE} ./libwork.so.1")
    library.rename(shop.folder / "libwork.so.1.2.3")
    assert "libwork.so.1: cannot open" in shop.imported()
    assert "libwork.so.1.2.3" in only(audit([shop.folder])).cause
    assert "libwork.so.1.2.3" in only(audit([shop.folder / f"demo{EXT}"])).cause


def test_needed_library_is_damaged(shop):
    library = shop.library("libwork.so", WORK)
    extension = shop.extension("", f"{HERE} -lwork")
    library.write_bytes(library.read_bytes()[:30])
    assert "file too short" in shop.imported()
    assert "truncated" in only(audit([extension])).cause


def test_python_code_may_preload_a_library(shop):
    shop.library("pkg/lib/libwork.so", WORK)
    shop.extension("", "-Lpkg/lib -lwork", name=f"pkg/demo{EXT}")
    names = [f"pkg/demo{EXT}", "pkg/lib/libwork.so", "pkg/__init__.py"]
    shop.write(names[2], "import ctypes\nctypes.CDLL(__path__[0] + '/lib/libwork.so')")
    assert shop.imported("pkg.demo") == "42"
    assert faults(audit([shop.wheel(*names)])) == []
    shop.write(names[2], "import ctypes\nctypes.CDLL('libm.so.6')")
    assert "cannot open" in shop.imported("pkg.demo")
    assert only(audit([shop.wheel(*names)])).rule == "missing-library"


def test_provider_outside_the_scope_and_preload(shop):
    library, extension = shop.library("libhelp.so", HELPER), shop.extension(CALLS_HELPER)
    assert "undefined symbol: helper" in shop.imported()
    assert "Link demo" in only(audit([extension, library])).fix
    preloading = 'import ctypes; ctypes.CDLL("./libhelp.so", ctypes.RTLD_GLOBAL)'
    assert shop.python(f"{preloading}; import demo; print(demo.run())") == "42"
    assert faults(audit([extension], preload=[library])) == []


def test_symbol_that_this_python_lacks(shop):
    extension = shop.extension("int PyInt_AsLong(void); int work() { return PyInt_AsLong(); }")
    assert "undefined symbol: PyInt_AsLong" in shop.imported()
    assert "Python 3." in only(audit([extension], python=sys.executable)).cause


@pytest.mark.parametrize("flags", ["", "-rdynamic"])
def test_a_program_exports_only_with_rdynamic(shop, flags):
    host = shop.host(flags, HELPER)
    plugin = shop.library("plugin.so", "int helper(void); int entry(void) { return helper(); }")
    errors = audit([plugin], host=host).errors
    assert (shop.output("./host ./plugin.so")[1] == "42") == bool(flags) == (not errors)
    assert flags or "-rdynamic" in errors[0].fix


def test_plugin_without_its_host_gets_only_a_warning(shop):
    plugin = shop.library("plugin.so", CALLS_HELPER)
    assert "--host" in only(audit([plugin]), "warning").fix


@pytest.mark.parametrize(
    ("defined", "declared", "words"),
    [
        ("int f(long) { return 42; }", "int f(int);", "different declarations"),
        ("int f(int) { return 42; }", 'extern "C" int f(int);', 'extern "C"'),
        ('extern "C" int f(int) { return 42; }', "int f(int);", 'extern "C"'),
    ],
)
def test_provider_spells_the_symbol_differently(shop, defined, declared, words):
    shop.library("libf.so", defined, cxx=True)
    code = declared + 'extern "C" int work() { return f(1); }'
    extension = shop.extension(code, f"{HERE} -lf", cxx=True)
    assert "undefined symbol" in shop.imported()
    assert words in only(audit([extension])).cause


def test_other_string_abi_in_a_return_type(shop):
    shop.library("libf.so", '#include <string>\nstd::string name() { return ""; }', cxx=True)
    code = '#include <string>\nstd::string name(); extern "C" int work() { return name().size(); }'
    extension = shop.extension(code, f"-D_GLIBCXX_USE_CXX11_ABI=0 {HERE} -lf", cxx=True)
    assert "undefined symbol: _Z4namev" in shop.imported()
    error = only(audit([extension]))
    assert error.symbols == ("_Z4namev", "_Z4nameB5cxx11v")
    assert "-D_GLIBCXX_USE_CXX11_ABI=1" in error.fix


def test_symbol_moved_to_another_version(shop):
    shop.write("v.map", "V1 { }; V2 { work; };")
    shop.library("libwork.so", WORK, "-Wl,--version-script=v.map")
    extension = shop.extension("", f"{HERE} -lwork")
    shop.write("v.map", "V1 { work; }; V2 { };")
    shop.library("libwork.so", WORK, "-Wl,--version-script=v.map")
    assert "undefined symbol: work, version V2" in shop.imported()
    assert only(audit([extension])).symbols == ("work", "V2", "V1")


def test_library_rebuilt_without_versions(shop):
    shop.write("v.map", "V2 { work; };")
    shop.library("libwork.so", WORK, "-Wl,--version-script=v.map")
    extension = shop.extension("", f"{HERE} -lwork")
    for flags in ("", "-Wl,--no-as-needed -lc"):
        shop.library("libwork.so", WORK, flags)
        assert bool(audit([extension]).errors) == (shop.imported() != "42")


def test_file_without_section_headers(shop):
    extension = shop.extension(CALLS_HELPER)
    shop.run(f"llvm-objcopy --strip-sections {extension.name}")
    assert "undefined symbol: helper" in shop.imported()
    assert only(audit([extension])).symbols == ("helper",)
