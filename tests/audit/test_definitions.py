"""The one-definition rule, across units, archives and the places where DWARF is kept."""

import pytest

from tests.audit.build_tree import HERE, faults, only
from triage.workflows.audit import audit

CORE = "struct Options { int width = 8; }; int widthOf(const Options &o) { return o.width; }"
MAIN = """struct Options { long epoch = 0; int width = 8; }; int widthOf(const Options &);
int main() { return widthOf(Options()) != 8; }"""
STATIC = ["ar rc libcore.a core.o", "g++ main.o libcore.a -o tool"]
SHARED = ["g++ -shared core.o -o libcore.so", f"g++ main.o {HERE} -lcore -o tool"]
SEPARATE = [
    step.format(name)
    for name in ("tool", "libcore.so")
    for step in (
        "objcopy --only-keep-debug {0} {0}.debug",
        "objcopy --strip-all --add-gnu-debuglink={0}.debug {0}",
    )
]
NO_OBJECTS = ["rm -f core.o main.o libcore.a"]


def built(tree, core, main, steps, compiler="g++ -g", core_flags=""):
    """Whether the tool works, and the audit of the folder."""
    for name, code, flags in (("core", core, core_flags), ("main", main, "")):
        tree.write(f"{name}.cpp", code)
        tree.run(f"{compiler} {flags} -fPIC -c {name}.cpp")
    for step in steps:
        tree.run(step)
    works = (tree.folder / "tool").exists() and not tree.output("./tool")[0]
    return works, audit([tree.folder])


@pytest.mark.parametrize(
    ("compiler", "steps"),
    [
        ("g++ -g", STATIC),
        ("g++ -g -O2", STATIC),
        ("g++ -gdwarf-4 -gz", STATIC),
        ("clang++-14 -g", STATIC),
        ("clang++-14 -g -O2", SHARED),
        ("g++ -g", STATIC + NO_OBJECTS),
        ("clang++-14 -g", STATIC + NO_OBJECTS),
        ("g++ -g", [*STATIC, "strip tool"]),
        ("g++ -g", [*SHARED, "strip tool libcore.so"]),
        ("g++ -g", STATIC[:1]),
        ("g++ -g", SHARED + SEPARATE + NO_OBJECTS),
        ("g++ -g -gsplit-dwarf", STATIC),
        ("g++ -gdwarf-4 -gsplit-dwarf", SHARED + NO_OBJECTS),
        ("clang++-14 -g -gsplit-dwarf", SHARED),
    ],
)
def test_class_with_two_layouts(tree, compiler, steps):
    works, result = built(tree, CORE, MAIN, steps, compiler)
    [finding] = [each for each in result.findings if each.severity != "note"]
    assert not works
    assert (finding.rule, finding.symbols[0]) == ("layout-mismatch", "Options")
    assert "main.cpp:1" in finding.cause and "core.cpp:1" in finding.cause


@pytest.mark.parametrize(
    ("compiler", "steps", "named"),
    [
        ("g++ -g -gsplit-dwarf", [*STATIC, "rm core.dwo"], "core.dwo"),
        ("g++ -g", [*SHARED, *SEPARATE, *NO_OBJECTS, "rm tool.debug"], "no DWARF: tool"),
        ("g++ -g1", STATIC, "-g1"),
        ("clang++-14 -gline-tables-only", STATIC, "-g1"),
        ("g++ -g -fdebug-types-section", STATIC, "-fdebug-types-section"),
        ("g++ -g -flto -ffat-lto-objects", STATIC, "-flto"),
        ("g++", STATIC, "no DWARF"),
    ],
)
def test_missing_dwarf_is_never_passed_in_silence(tree, compiler, steps, named):
    _, result = built(tree, CORE, MAIN, steps, compiler)
    assert any(named in each.cause for each in result.findings if each.rule == "unchecked")


def test_two_classes_that_only_share_a_name_are_a_note(tree):
    core = "struct Node { int a; }; int work() { Node node{42}; return node.a; }"
    main = "struct Node { long b; }; int work(); int main() { return work() + Node{}.b - 42; }"
    works, result = built(tree, core, f"{main} Node unused;", STATIC)
    assert works and faults(result) == []


LIMIT = "__attribute__((noinline)) inline int limit(int n) {\n return %s; }\n"


@pytest.mark.parametrize(
    ("compiler", "core_flags", "body"),
    [
        ("g++ -g", "", "n * n + 3"),
        ("g++ -g", "-O2 -fno-ipa-cp", "n * n + 3"),
        ("clang++-14 -g", "-O2", "n * n + 3"),
        ("g++", "", "n + 3"),
    ],
)
@pytest.mark.parametrize("steps", [STATIC, SHARED])
def test_inline_function_with_two_bodies(tree, compiler, core_flags, body, steps):
    core = LIMIT % body + "int work(int n) { return limit(n); }"
    main = LIMIT % "n + 2" + "int work(int); int main() { return limit(0) + work(0) != 5; }"
    works, result = built(tree, core, main, steps, compiler, core_flags)
    assert not works
    assert only(result, "error" if "-g" in compiler else "warning").symbols == ("_Z5limiti",)


FUNCTOR = """namespace std {
template <class F> __attribute__((noinline)) int pick(F f, int a, int b) { return f(a, b) ? a : b; }
}
%s struct Order { bool operator()(int a, int b) const { return a %s b; } }; %s
int %s(int a, int b) { return std::pick(Order(), a, b); }
"""


@pytest.mark.parametrize(
    ("compiler", "core_flags"),
    [
        ("g++ -g", ""),
        ("clang++-14 -g -O2", ""),
        ("clang++-14 -g", "-O2"),
        ("g++ -g -O2 -fno-ipa-sra", ""),
    ],
)
def test_two_functors_of_one_name_need_an_anonymous_namespace(tree, compiler, core_flags):
    def build(opening, closing):
        core = FUNCTOR % (opening, "<", closing, "least")
        main = FUNCTOR % (opening, ">", closing, "most") + "int least(int, int);"
        main += "int main(int n, char **) { return least(n, 2) + most(n, 2) != 3; }"
        return built(tree, core, main, STATIC, compiler, core_flags)

    works, result = build("", "")
    assert not works
    assert "Order::operator()" in only(result).cause and "anonymous namespace" in only(result).fix
    works, result = build("namespace {", "}")
    assert works and not result.findings


@pytest.mark.parametrize("compiler", ["g++ -g", "g++ -g -O2", "clang++-14 -g -O2"])
def test_source_without_types_is_not_taken_for_missing_dwarf(tree, compiler):
    works, result = built(tree, "void f() {}", "void f(); int main() { f(); }", STATIC, compiler)
    assert works and not result.findings


@pytest.mark.slow
@pytest.mark.parametrize("steps", [STATIC, SHARED])
def test_healthy_build_of_two_compilers_and_optimizations_is_quiet(tree, steps):
    tree.write(
        "shape.h",
        """#include <cassert>
        #include <map>
        #include <memory>
        #include <string>
        enum class Kind : char { Fixed = -1, Dynamic };
        struct Base { virtual ~Base() = default; virtual int rank() const { return 0; } };
        template <class T> struct Shape : virtual Base {
          std::map<std::string, std::shared_ptr<T>> sizes; unsigned low : 3, high : 9; Kind kind;
          union { int number; float real; };
          int rank() const override { static int calls; assert(++calls); return sizes.size(); }
        };
        int work(const Shape<long> &);""",
    )
    core = '#include "shape.h"\nint work(const Shape<long> &s) { return Shape<long>(s).rank(); }'
    main = '#include "shape.h"\nint main() { return work(Shape<long>()); }'
    clang = ["clang++-14 -g -O2 -DNDEBUG -fPIC -c core.cpp"]
    works, result = built(tree, core, main, clang + steps, "g++ -gdwarf-4")
    assert works and faults(result) == []
