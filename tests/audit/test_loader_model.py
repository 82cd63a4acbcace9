"""The corners of glibc's loader, each compared with the real one."""

import random
import re
from pathlib import Path

import pytest

from tests.audit.build_tree import EXT, HERE, WORK, faults, only
from triage.auditing import loader as model
from triage.auditing.library_index import LibraryIndex
from triage.auditing.requirements import describe
from triage.system.host import loader
from triage.workflows.audit import audit

CALLS_HELPER = "int helper(void); int work(void) { return helper(); }"
HELPER = "int helper(void) { return 42; }"
MAIN = "int work(void); int main(int count, char **words) { return count > 1 ? work() : 0; }"


@pytest.mark.parametrize("token", ["$LIB", "${PLATFORM}", "$ORIGINAL", "$LIBRARY"])
def test_tokens_in_a_search_path(tree, monkeypatch, token):
    library = tree.library("libwork.so", WORK)
    extension = tree.extension("", f"-L. -lwork -Wl,-rpath,$ORIGIN/{token}")
    library.unlink()
    with monkeypatch.context() as patch:
        patch.setenv("LD_DEBUG", "libs")
        patch.setenv("LD_DEBUG_OUTPUT", "trace")
        assert "cannot open" in tree.imported()
    assert only(audit([extension])).rule == "missing-library"
    lines = next(tree.folder.glob("trace.*")).read_text().splitlines()
    tried = [line.partition("trying file=")[2] for line in lines if line.endswith("/libwork.so")]
    tree.library([each for each in tried if each.startswith(str(tree.folder))][-1], WORK)
    assert tree.imported() == "42"
    assert faults(audit([extension])) == []


def test_library_under_glibc_hwcaps_is_found(tree):
    tree.library("glibc-hwcaps/x86-64-v2/libwork.so", WORK)
    extension = tree.extension("", f"{HERE} -Lglibc-hwcaps/x86-64-v2 -lwork")
    assert tree.imported() == "42"
    assert faults(audit([extension])) == []


@pytest.mark.parametrize(("option", "is_needed"), [("-F", True), ("-f", False)])
def test_filter_library(tree, option, is_needed):
    tree.library("libfront.so", WORK, f"{HERE} -Wl,{option},libbehind.so")
    extension = tree.extension("", f"{HERE} -lfront")
    assert ("libbehind.so: cannot open" in tree.imported()) == is_needed
    assert [f.symbols for f in audit([extension]).errors] == [("libbehind.so",)] * is_needed
    tree.library("libbehind.so", WORK.replace("42", "7"))
    assert (tree.imported(), faults(audit([extension]))) == ("7", [])


def test_library_path_may_have_semicolons(tree, monkeypatch):
    tree.library("libs/libwork.so", WORK)
    extension = tree.extension("", "-Llibs -lwork")
    monkeypatch.setenv("LD_LIBRARY_PATH", f"/nowhere;{tree.folder}/libs")
    assert tree.imported() == "42"
    assert faults(audit([extension])) == []


def test_empty_runpath_still_switches_off_an_inherited_rpath(tree):
    tree.library("libleaf.so", HELPER)
    tree.library("libmid.so", CALLS_HELPER, "-L. -lleaf -Wl,--enable-new-dtags,-rpath=")
    extension = tree.extension("", "-L. -lmid -Wl,--disable-new-dtags,-rpath,$ORIGIN")
    assert "libleaf.so: cannot open" in tree.imported()
    assert "empty RUNPATH" in only(audit([extension])).cause


@pytest.mark.parametrize("tags", ["disable", "enable"])
def test_only_the_rpath_of_a_program_serves_its_plugins(tree, tags):
    tree.library("libs/libwork.so", WORK)
    code = "int work(void); int entry(void) { return work(); }"
    plugin = tree.library("plugin.so", code, "-Llibs -lwork")
    program = tree.host(f"-Wl,--{tags}-new-dtags,-rpath,$ORIGIN/libs")
    loads = tree.output("./host ./plugin.so")[1] == "42"
    assert loads == (tags == "disable") == (not audit([plugin], host=program).errors)


def test_loaded_library_is_known_by_the_name_that_it_was_asked_for(tree):
    tree.compile("libs/libwork.so", WORK, "-shared")  # It has no SONAME.
    code = "int work(void); int entry(void) { return work(); }"
    plugin = tree.library("plugin.so", code, "-Llibs -lwork")
    program = tree.host(f"{HERE}/libs -Llibs -lwork")
    assert tree.output("./host ./plugin.so")[1] == "42"
    assert faults(audit([plugin], host=program)) == []


def test_search_ends_at_a_file_that_is_no_library(tree):
    tree.library("libs/libwork.so", WORK)
    extension = tree.extension("", f"{HERE}:$ORIGIN/libs -Llibs -lwork")
    tree.write("libwork.so", "libwork.so.1")  # A link, after a trip through a zip file.
    assert "file too short" in tree.imported()
    assert "not an ELF" in only(audit([extension])).cause


@pytest.mark.parametrize(("library", "loads"), [("libc.so.6", True), ("libgomp.so.1", False)])
def test_nodefaultlib_leaves_only_what_is_loaded_already(tree, library, loads):
    extension = tree.extension(WORK, f"-Wl,-z,nodefaultlib,--no-as-needed -l:{library}")
    assert (tree.imported() == "42") == loads
    errors = audit([extension]).errors
    assert ["nodefaultlib" in each.cause for each in errors] == ([] if loads else [True])


def test_the_system_s_libraries_are_those_that_ldconfig_lists(tree):
    lines = tree.run("/sbin/ldconfig -p").splitlines()
    listed = {(line.split()[0], Path(line.split(" => ")[1])) for line in lines if " => " in line}
    indexed = loader.indexed_libraries()
    assert {(name, path) for name in indexed for path in indexed[name]} == listed


def test_wheel_that_relies_on_a_library_of_this_machine(tree):
    extension = tree.extension(WORK, "-Wl,--no-as-needed -lgomp -lm")
    assert only(audit([tree.wheel(extension.name)]), "warning").symbols == ("libgomp.so.1",)
    assert not any("libgomp" in each.cause for each in audit([extension]).findings)


@pytest.mark.parametrize(("version", "loads"), [("@V1", True), ("@V2", False), ("@@V2", True)])
def test_reference_without_a_version_takes_the_first_or_the_default(tree, version, loads):
    tree.library("libwork.so", WORK)
    extension = tree.extension("", f"{HERE} -lwork")
    tree.write("v.map", "V1 { }; V2 { };")
    code = f'int inner(void) {{ return 42; }} __asm__(".symver inner, work{version}");'
    tree.library("libwork.so", code, "-Wl,--version-script=v.map")
    assert (tree.imported() == "42") == loads
    errors = audit([extension]).errors
    assert ["work@V2" in each.cause for each in errors] == ([] if loads else [True])


def test_dlsym_takes_only_a_default_version(tree):
    tree.write("v.map", "V1 { };")
    code = 'void inner(void) {} __asm__(".symver inner, PyInit_demo@V1");'
    extension = tree.library(f"demo{EXT}", code, "-Wl,--version-script=v.map")
    assert "does not define module export function" in tree.imported()
    assert "PyInit_demo@V1" in only(audit([extension])).cause


def test_weak_import_may_stay_unresolved(tree):
    code = "__attribute__((weak)) int helper(void); int work() { return helper ? 0 : 42; }"
    extension = tree.extension(code)
    assert tree.imported() == "42"
    assert faults(audit([extension])) == []


def test_weak_definition_that_comes_first_wins(tree):
    tree.library("libweak.so", "__attribute__((weak)) int table[1] = {7};")
    tree.library("libwork.so", "int table[4] = {42}; int work(void) { return table[0]; }")
    extension = tree.extension("", f"{HERE} -lweak -lwork")
    assert tree.imported() == "7"
    assert "libweak.so comes first" in only(audit([extension])).cause


@pytest.mark.parametrize("binding", ["lazy", "now"])
def test_lazy_binding_only_puts_the_failure_off(tree, binding):
    tree.library("libwork.so", WORK)
    program = tree.compile("program", MAIN, f"{HERE} -lwork -Wl,-z,{binding}")
    tree.library("libwork.so", HELPER)
    assert (tree.output("./program")[0] == 0) == (binding == "lazy")
    assert "undefined symbol: work" in tree.output("./program call")[1]
    assert only(audit([program])).symbols == ("work",)


@pytest.mark.parametrize("tags", ["disable", "enable"])
@pytest.mark.parametrize(("kind", "is_shared"), [("inline", True), ("thread_local", False)])
def test_symbolic_binding_spares_all_but_unique_variables(tree, tags, kind, is_shared):
    flags = f"-Wl,-Bsymbolic,--{tags}-new-dtags"
    code = f'{kind} int level = V; extern "C" int work() {{ return level; }}'
    tree.library("libother.so", code.replace("work", "other"), f"-DV=7 {flags}", cxx=True)
    tree.library("libwork.so", code, f"-DV=42 {flags}", cxx=True)
    extension = tree.extension("", f"{HERE} -lwork -lother")
    returned = tree.imported()
    tree.extension("", f"{HERE} -lother -lwork")
    assert ({returned, tree.imported()} != {"42"}) == is_shared
    assert bool(audit([extension]).errors) == is_shared


@pytest.mark.parametrize(("flags", "returned"), [("", "42"), ("-fno-gnu-unique", "0")])
def test_symbolic_binding_splits_a_type_id_that_is_not_unique(tree, flags, returned):
    header = "struct Pass { static inline char ID; }; bool is(const void *);"
    tree.library(
        "libcore.so", header + "bool is(const void *p) { return p == &Pass::ID; }", flags, True
    )
    code = header + 'extern "C" int entry() { return is(&Pass::ID) ? 42 : 0; }'
    plugin = tree.library("plugin.so", code, f"{flags} -Wl,-Bsymbolic", cxx=True)
    program = tree.host(f"{HERE} -lcore")
    assert tree.output("./host ./plugin.so")[1] == returned
    rules = [each.rule for each in audit([plugin], host=program).errors]
    assert rules == ([] if returned == "42" else ["split-type-id"])


@pytest.mark.parametrize("seed", range(6))
def test_random_graphs_of_libraries_load_as_predicted(tree, seed):
    """Folders, SONAMEs, needs and search paths are random. `ld.so --list` has the answer."""
    rng, folders, built = random.Random(seed), ["a", "b"], []
    tree.compile("empty.o", "", "-c")

    def link(name, flags):
        needs = rng.sample(built, min(len(built), rng.randrange(1, 3)))
        words = [f"-L{each.parent} -l:{each.name}" for each in needs]
        words += [f"-rpath=$ORIGIN/../{each}" for each in folders if rng.random() < 0.7]
        words += [rng.choice(["--enable-new-dtags", "--disable-new-dtags"]), flags]
        (tree.folder / name).parent.mkdir(exist_ok=True)
        tree.run(f"ld -shared empty.o -o {name} {' '.join(words)}")
        return tree.folder / name

    for n in range(7):
        name = f"lib{n % 5}.so"  # Some names are in both folders.
        built.append(link(f"{folders[n % 2]}/{name}", rng.choice(["", f"-soname {name}"])))
    for n in range(6):
        root = link(f"a/root{n}.so", "")
        listing = tree.output(f"ldd {root}")[1]
        real = {Path(each).resolve() for each in re.findall(r"=> (/\S+)", listing)}
        load = model.load(index := LibraryIndex({}, [], describe(None)), index.at(root)[0])
        assert bool(load.misses) == ("not found" in listing), listing
        assert load.misses or {each.path.resolve() for each in load.added[1:]} == real, listing


@pytest.mark.parametrize("has_soname", [True, False])
def test_imported_module_satisfies_a_later_need_only_by_its_soname(tree, has_soname):
    soname = f"-Wl,-soname,base{EXT}" * has_soname
    tree.extension(
        f'__attribute__((visibility("hidden"))) {WORK} {HELPER}', soname, f"pkg/base{EXT}", "base"
    )
    wheel = tree.package("pkg", CALLS_HELPER, f"-Lpkg -l:base{EXT}", "from . import base, demo")
    assert (tree.install(wheel).imported("pkg") == "42") == has_soname
    assert bool(audit([wheel]).errors) != has_soname
