"""Links without a build system: archives, objects and logs, each compared with the real linker."""

import json
import random

import pytest

from tests.audit.build_tree import HERE, faults, only
from triage.workflows.audit import audit

CALLS = "int work(); int main() { return work() != 42; }"
WORK = "int work() { return 42; }"
LINKERS = ("bfd", "gold", "lld")


def archive(tree, name, *sources, flags="", options="rc"):
    members = [tree.compile(f"{name}{n}.o", s, f"-c {flags}", True) for n, s in enumerate(sources)]
    tree.run(f"ar {options} lib{name}.a {' '.join(each.name for each in members)}")


def failed_link(tree, line, linker="bfd"):
    """The audit of the folder with the linker's output, as a user saves it."""
    tree.output(f"ld.{linker} --version")
    status, log = tree.output(f"g++ -fuse-ld={linker} {line} -o tool")
    assert status
    return audit([tree.folder, tree.write("link.log", log + "\n")])


@pytest.mark.parametrize("linker", LINKERS)
def test_log_of_a_link_that_lacks_an_archive(tree, linker):
    archive(tree, "core", WORK)
    tree.compile("main.o", CALLS, "-c", cxx=True)
    finding = only(failed_link(tree, "main.o", linker))
    assert finding.symbols == ("_Z4workv",)
    assert "Link libcore.a" in finding.fix
    tree.run("g++ main.o libcore.a -o tool")
    assert faults(audit([tree.folder])) == []


def test_log_of_a_link_in_the_wrong_order(tree):
    archive(tree, "base", "int base() { return 42; }")
    archive(tree, "core", "int base(); int work() { return base(); }")
    tree.compile("main.o", CALLS, "-c", cxx=True)
    finding = only(failed_link(tree, "main.o libbase.a libcore.a"))
    assert "libbase.a" in finding.fix and "after" in finding.fix


@pytest.mark.parametrize("linker", LINKERS)
def test_log_of_a_duplicate_symbol(tree, linker):
    archive(tree, "core", f"{WORK} int other() {{ return 0; }}")
    tree.compile("main.o", f"{WORK} int other(); int main() {{ return other(); }}", "-c", cxx=True)
    cause = only(failed_link(tree, "main.o libcore.a", linker)).cause
    assert "main.o" in cause and "libcore.a(core0.o)" in cause and "both define work()" in cause


def test_log_with_a_hidden_symbol_of_a_shared_library(tree):
    tree.library("libcore.so", WORK, "-fvisibility=hidden", cxx=True)
    tree.compile("main.o", CALLS, "-c", cxx=True)
    errors = failed_link(tree, "main.o libcore.so").errors
    assert ["libcore.so defines but does not export" in each.cause for each in errors] == [True]


def test_log_alone_asks_for_the_build(tree):
    tree.compile("main.o", CALLS, "-c", cxx=True)
    log = tree.write("link.log", tree.output("g++ main.o")[1])
    assert "Add the build folder" in only(audit([log])).fix


@pytest.mark.parametrize("seed", range(4))
def test_random_link_lines_agree_with_the_linker(tree, seed):
    rng, count = random.Random(seed), 6
    for n in range(count):
        calls = "".join(f"call f{each}\n" for each in rng.sample(range(count), rng.randrange(3)))
        extra = ".globl shared\nshared:" * (rng.random() < 0.3)
        tree.write("f.s", f".globl f{n}\n{extra}\nf{n}:\n{calls}ret\n")
        tree.run(f"as f.s -o f{n}.o")
        tree.run(f"ar rc lib{rng.randrange(3) if n > 2 else n}.a f{n}.o")
    tree.write("f.s", ".globl main\nmain: call f0\ncall f4\nret\n")
    tree.run("as f.s -o main.o")
    for _ in range(8):
        words = [f"lib{rng.randrange(3)}.a" for _ in range(rng.randrange(2, 6))]
        start, end = sorted(rng.sample(range(len(words) + 1), 2))
        opening, closing = rng.choice(
            [("", ""), ("--start-group", "--end-group"), ("--whole-archive", "--no-whole-archive")]
        )
        if opening:
            words[start:end] = [f"-Wl,{opening}", *words[start:end], f"-Wl,{closing}"]
        line = f"gcc main.o {' '.join(words)} -o tool"
        status, log = tree.output(line)
        (tree.folder / "tool").unlink(missing_ok=True)
        entry = {"directory": str(tree.folder), "command": line}
        tree.write("compile_commands.json", json.dumps([entry]))
        errors = audit([tree.folder]).errors
        assert bool(errors) == bool(status), f"{line}\n{log}"


@pytest.mark.parametrize("options", ["rc", "rcT"])
def test_member_that_registers_itself(tree, options):
    registry = "int passes; int add() { return ++passes; }"
    archive(tree, "core", registry, "int add(); static int fold = add();", options=options)
    tree.compile("main.o", "extern int passes; int main() { return passes != 1; }", "-c", cxx=True)
    tree.run("g++ main.o libcore.a -o tool")
    assert tree.output("./tool")[0]
    assert only(audit([tree.folder]), "warning").rule == "dropped-member"
    tree.run("g++ main.o -Wl,--whole-archive libcore.a -Wl,--no-whole-archive -o tool")
    tree.run("./tool")
    assert faults(audit([tree.folder])) == []


def test_unused_member_with_an_ordinary_static_object_is_quiet(tree):
    table = "int seed(); static int table = seed(); int lookup() { return table; }"
    archive(tree, "core", f"{WORK} int seed() {{ return 1; }}", table)
    tree.compile("tool", CALLS, "libcore.a", cxx=True)
    assert faults(audit([tree.folder])) == []


def test_unused_member_that_only_includes_iostream_is_quiet(tree):
    unused = "#include <iostream>\nvoid registerPass(); void registerAll() { registerPass(); }"
    archive(tree, "core", f"{WORK} void registerPass() {{}}", unused)
    tree.compile("tool", CALLS, "libcore.a", cxx=True)
    assert faults(audit([tree.folder])) == []


def test_archive_without_state_may_be_hidden_twice(tree):
    archive(tree, "core", f"{WORK} int other() {{ return 1; }}", flags="-fvisibility=hidden")
    tree.library("libone.so", "int work(); int one() { return work(); }", "libcore.a", True)
    code = "int one(), other(); int main() { return one() + other() != 43; }"
    tree.compile("tool", code, f"libcore.a {HERE} -lone", cxx=True)
    tree.run("./tool")
    assert faults(audit([tree.folder])) == []


def test_source_with_state_in_two_libraries(tree):
    tree.write("count.cpp", "static int n; int add() { return ++n; } int total() { return n; }")
    tree.write("one.cpp", "int add(); void one() { add(); }")
    tree.write("main.cpp", "void one(); int total(); int main() { one(); return total() != 1; }")
    tree.run("g++ -fPIC -c count.cpp one.cpp main.cpp")
    tree.run("g++ -shared one.o count.o -Wl,-Bsymbolic -o libone.so")
    tree.run(f"g++ main.o count.o {HERE} -lone -o tool")
    assert tree.output("./tool")[0] == 1
    assert "count.cpp into only one" in only(audit([tree.folder]), "warning").fix


def test_two_archives_alone_are_compared(tree):
    archive(tree, "new", WORK)
    archive(tree, "old", WORK.replace("42", "1"))
    result = audit([tree.folder / "libnew.a", tree.folder / "libold.a"])
    assert only(result, "warning").symbols == ("_Z4workv",)


def test_neither_of_two_objects_with_the_same_code_is_blamed(tree):
    code = 'int mlirGetPassPluginInfo() {} __attribute__((visibility("default"))) int fuse() {}'
    tree.compile("hidden.o", code, "-c -fvisibility=hidden")
    tree.compile("visible.o", code, "-c")
    tree.write("exports", "{ global: fuse; local: *; };")
    tree.run("gcc -shared visible.o -Wl,--version-script=exports -o libFusion.so")
    assert "or by a version script" in only(audit([tree.folder])).cause


def test_object_of_another_target_is_not_blamed(tree):
    code = 'int mlirGetPassPluginInfo() {} __attribute__((visibility("default"))) int %s() {}'
    tree.compile("tiling.o", code % "tile", "-c -fvisibility=hidden")
    tree.compile("fusion.o", code % "fuse", "-c")
    tree.write("exports", "{ global: fuse; local: *; };")
    tree.run("gcc -shared tiling.o -o libTiling.so")
    tree.run("gcc -shared fusion.o -Wl,--version-script=exports -o libFusion.so")
    causes = {each.files[0].rpartition("/")[2]: each.cause for each in audit([tree.folder]).errors}
    assert "visibility in tiling.o" in causes["libTiling.so"]
    assert "version script or --exclude-libs, for fusion.o" in causes["libFusion.so"]


@pytest.mark.parametrize(
    ("code", "flags", "advice"),
    [
        ("int n;\n#pragma omp parallel\nn = 42; return n;", "-fopenmp", "-fopenmp"),
        (
            "static double x[64]; for (int i = 0; i < 64; i++) x[i] = sin(x[i]); return x[9] + 42;",
            "-O3 -ffast-math",
            "-lm",
        ),
    ],
)
def test_option_that_the_link_lacks(tree, code, flags, advice):
    tree.compile("work.o", f"#include <math.h>\nint work(void) {{ {code} }}", f"-c {flags}")
    extension = tree.extension("", "work.o")
    assert "undefined symbol" in tree.imported()
    finding = only(audit([extension]))
    assert flags.split()[-1] in finding.cause and advice in finding.fix
    tree.extension("", f"work.o {advice}")
    assert tree.imported() == "42"
