"""A wheel is judged alone with its requirements, and after what its own Python code has loaded."""

import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.audit.build_tree import EXT, HERE, MANYLINUX, WORK, faults, only
from triage.auditing.import_model import ModuleCode
from triage.workflows.audit import audit

OPENS = "import ctypes, os\nfolder = os.path.join(os.path.dirname(__file__), 'lib')\n"
CALLS = "int engine(void); int work(void) { return engine(); }"


def engine(tree, function="engine", init="", version="1.0"):
    tree.library("engine/lib/libengine.so", f"int {function}(void) {{ return 42; }}")
    tree.write("engine/__init__.py", init)
    return tree.wheel("engine", name="engine", version=version)


def test_sibling_wheel_supplies_nothing_unless_it_is_required(tree):
    supplier = engine(tree)
    flags = "-Lengine/lib -lengine -Wl,-rpath,$ORIGIN/../engine/lib"
    assert only(audit([tree.package("addon", CALLS, flags), supplier])).symbols == ("libengine.so",)
    wheel = tree.package("addon", CALLS, flags, requires=["engine"])
    environment = tree.install(wheel, supplier)
    assert environment.imported("addon") == "42"
    assert faults(audit([wheel, supplier])) == faults(environment.audit(wheel)) == []


def test_wheel_for_another_python_supplies_nothing(tree):
    library = tree.library("pkg/libwork-0123abcd.so", WORK)
    tree.extension("", f"{HERE} {library}", "pkg/demo.abi3.so")
    tree.wheel("pkg", tag=f"cp39-cp39-{MANYLINUX}")
    library.unlink()
    lacking = tree.wheel("pkg")
    assert only(audit(tree.folder.glob("*.whl"))).files == (f"{lacking}/pkg/demo.abi3.so",)


@pytest.mark.parametrize(
    ("init", "severity"), [("", "error"), ("import engine", "warning"), ("import engine.lib", None)]
)
def test_library_of_a_requirement_must_be_loaded_first(tree, init, severity):
    tree.write(
        "engine/lib/__init__.py", "import ctypes; ctypes.CDLL(__path__[0] + '/libengine.so')"
    )
    supplier = engine(tree)
    wheel = tree.package("addon", CALLS, "-Lengine/lib -lengine", init, requires=["engine"])
    environment = tree.install(wheel, supplier)
    assert (environment.imported("addon") == "42") == (severity is None)
    found = [each.partition(":")[0] for each in faults(environment.audit(wheel))]
    assert found == ([severity] if severity else [])


@pytest.mark.parametrize(
    ("flags", "requirement", "rule"),
    [
        (f"{HERE} -Lengine/lib -lengine", "colours", "missing-library"),
        (f"{HERE} -Lengine/lib -lengine", "py-engine>=2", "missing-requirement"),
        ("-Lengine/lib -lengine", "colours", "missing-requirement"),
        ("", "colours", "missing-requirement"),
        ("", "colours; sys_platform == 'win32'", "unresolved-import"),
        ("", "colours; extra == 'all'", "unresolved-import"),
    ],
)
def test_requirement_that_is_not_installed_never_gives_a_pass(tree, flags, requirement, rule):
    engine(tree)
    result = audit([tree.package("addon", CALLS, flags, requires=[requirement])])
    assert only(result).rule == rule
    assert bool(result.obstacles) == (rule == "missing-requirement")


def test_cannot_tell_is_exit_2_with_the_command_that_settles_it(cli, tree):
    wheel, environment = tree.package("addon", CALLS, requires=["colours>=1"]), tree.install()
    done = cli("audit", wheel, "--python", environment.python, "--json")
    assert done.returncode == 2
    command = shlex.join([str(environment.python), "-m", "pip", "install", "colours>=1"])
    assert command in done.json["error"]
    tree.write("colours.py", "")
    tree.install(tree.wheel("colours.py", name="colours", tag="py3-none-any"))
    assert only(environment.audit(wheel)).rule == "unresolved-import"


def test_requirement_at_another_version_is_named(tree):
    init = OPENS + "ctypes.CDLL(folder + '/libengine.so')"
    engine(tree, init=init)
    flags = "-Lengine/lib -lengine"
    wheel = tree.package("addon", CALLS, flags, "import engine", requires=["engine==1.0"])
    environment = tree.install(wheel, engine(tree, "renamed", init, "2.7.3"))
    assert "undefined symbol: engine" in environment.imported("addon")
    result = environment.audit("addon")
    assert only(result).symbols == ("engine",)
    assert "2.7.3 is installed" in only(result).cause
    assert only(result, "warning").rule == "requirement-version"
    assert "2.7.3 is installed" in only(environment.audit(wheel)).cause


@pytest.mark.parametrize(
    ("init", "works"),
    [
        (OPENS + "ctypes.CDLL(os.path.join(folder, 'libwork-0123abcd.so'))", True),
        (OPENS + "for entry in os.scandir(folder): ctypes.CDLL(entry.path)", True),
        (OPENS + "def start(name): ctypes.CDLL(f'{folder}/lib{name}.so')\nstart('outer')", True),
        ("from . import first", True),
        ("import importlib\nimportlib.import_module('.first', __name__)", True),
        ("def later():\n    from . import first", False),
        ("from . import demo, first", False),
        ("import os\nif os.getenv('EAGER'):\n    from . import first", False),
    ],
)
def test_library_that_the_package_loads_first(tree, init, works):
    library = tree.library("pkg/lib/libwork-0123abcd.so", WORK)
    tree.library("pkg/lib/libouter.so", "", f"{HERE} {library}")
    tree.extension("", f"{HERE}/lib {library}", f"pkg/first{EXT}", "first")
    wheel = tree.package("pkg", "", str(library), init)
    assert (tree.imported("pkg.demo") == "42") == works == (not faults(audit([wheel])))


def test_environment_named_by_its_top_folder(tree):
    vendor = tree.library("libvendor.so", WORK)
    tree.library("pkg/backends/libfast.so", "int work(); int go() { work(); }", f"{HERE} {vendor}")
    environment = tree.install(tree.package("pkg"))
    vendor.unlink()
    assert environment.imported("pkg") == "42"
    result = audit([environment.folder])
    assert (result.errors, result.files) == ((), audit([environment.site]).files)


@pytest.mark.parametrize(
    ("init", "works"),
    [
        ("from ._native import run", False),
        ("from . import _native", False),
        ("import pkg._native", False),
        ("try:\n    from . import _native\nexcept ImportError:\n    pass", True),
        ("from .api import *\nfrom . import run", True),
    ],
)
def test_module_that_the_wheel_lacks(tree, init, works):
    tree.write("pkg/__init__.py", init)
    tree.write("pkg/api.py", "run = 42")
    tree.write("pkg/_native.pyi", "")
    assert (tree.python("import pkg") == "") == works
    errors = audit([tree.wheel("pkg")]).errors
    assert [each.symbols for each in errors] == ([] if works else [("_native",)])


TOKENS = r"from . .. import a CDLL ( ) 'x' = if : def not or \ #"


@given(st.lists(st.sampled_from([*TOKENS.split(), "\n", "\0"])))
def test_any_python_source(words):
    steps = ModuleCode("pkg", " ".join(words).encode(), is_package=True).steps()
    assert len(steps) <= len(words)


def test_requirement_that_changed_its_soname_needs_a_cap(tree):
    tree.library("parser/libparser.so.4", "int parse(void) { return 42; }")
    code = "int parse(void); int work(void) { return parse(); }"
    flags = "parser/libparser.so.4 -Wl,-rpath,$ORIGIN/../parser"
    wheel = tree.package("pkg", code, flags, requires=["parser>=4"])
    old = tree.wheel("parser", name="parser", version="4.0")
    (tree.folder / "parser/libparser.so.4").unlink()
    tree.library("parser/libparser.so.6", "int parse(void) { return 6; }")
    broken = tree.install(wheel, tree.wheel("parser", name="parser", version="6.0"))
    assert "cannot open" in broken.imported("pkg")
    assert "parser<6.0" in only(broken.audit(wheel)).fix
    assert tree.install(wheel, old, folder="capped").imported("pkg") == "42"
