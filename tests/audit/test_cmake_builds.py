"""CMake builds with one fault each. The audit's advice is applied, and the build must then work."""

import re
from dataclasses import dataclass, field

import pytest

from tests.audit.build_tree import faults, only
from triage.workflows.audit import audit

TOOL = "add_executable(tool main.cpp)\n"
STATIC = f"add_library(core STATIC core.cpp)\n{TOOL}target_link_libraries(tool PRIVATE core)\n"
SHARED = STATIC.replace("STATIC", "SHARED")
CALLS = "int work(); int main() { return work() != 42; }"
WORK = "int work() { return 42; }"
OPTIONS = """
struct Options {
#ifndef NDEBUG
  long epoch = 0;
#endif
  char level = 0;
  int width = 42;
};
int widthOf(const Options &);
"""
LAYOUT = {
    "options.h": OPTIONS,
    "core.cpp": '#include "options.h"\nint widthOf(const Options &o) { return o.width; }',
    "main.cpp": '#include "options.h"\nint main() { return widthOf(Options()) != 42; }',
}
REGISTRY = "static int passes; int add() { return ++passes; } int count() { return passes; }"
LISTENER = "struct Listener { virtual ~Listener(); };\n"
STRING = "#include <string>\nint size(const std::string &text)"


@dataclass
class Fault:
    """`cure` replaces text in the files, for advice that has no CMake line."""

    cmake: str
    files: dict
    rule: str
    names: str
    cure: dict = field(default_factory=dict)


FAULTS = {
    "not linked": Fault(
        f"add_library(core core.cpp)\n{TOOL}",
        {"core.cpp": WORK, "main.cpp": CALLS},
        "link-error",
        r"work\(\).*libcore.a",
    ),
    "not linked, plain signature": Fault(
        f"add_library(core core.cpp)\n{TOOL}target_link_libraries(tool m)",
        {"core.cpp": WORK, "main.cpp": CALLS},
        "link-error",
        r"\(tool core\)",
    ),
    "wrong order": Fault(
        f"add_library(base base.cpp)\nadd_library(core core.cpp)\n{TOOL}"
        "target_link_libraries(tool PRIVATE base core)",
        {
            "base.cpp": "int base() { return 42; }",
            "core.cpp": "int base(); int work() { return base(); }",
            "main.cpp": CALLS,
        },
        "link-error",
        r"base\(\).*stands earlier",
    ),
    "hidden": Fault(
        f"{SHARED}set_target_properties(core PROPERTIES CXX_VISIBILITY_PRESET hidden)",
        {"core.cpp": WORK, "main.cpp": CALLS},
        "link-error",
        r"work\(\).*does not export.*core compiles with -fvisibility=hidden",
    ),
    "hidden in the host": Fault(
        f"{STATIC}set_target_properties(core PROPERTIES CXX_VISIBILITY_PRESET hidden)\n"
        "set_target_properties(tool PROPERTIES ENABLE_EXPORTS ON)\n"
        "add_library(plugin MODULE plugin.cpp)",
        {
            "core.cpp": WORK,
            "plugin.cpp": "int work(); int entry() { return work(); }",
            "main.cpp": "#include <dlfcn.h>\nint work();"
            'int main() { return !work() || !dlopen("$ORIGIN/libplugin.so", RTLD_NOW); }',
        },
        "unresolved-import",
        r"work\(\).*core compiles with -fvisibility=hidden",
    ),
    "archive before a shared library": Fault(
        f"add_library(old STATIC old.cpp)\n{SHARED.replace('PRIVATE', 'PRIVATE old')}",
        {"old.cpp": WORK.replace("42", "1"), "core.cpp": WORK, "main.cpp": CALLS},
        "shadowed-member",
        r"libold.a.*work\(\)",
        {"PRIVATE old": "PRIVATE"},
    ),
    "static": Fault(
        STATIC,
        {"core.cpp": f"static {WORK} int other() {{ return work(); }}", "main.cpp": CALLS},
        "link-error",
        "as static",
        {"static ": ""},
    ),
    "another signature": Fault(
        STATIC,
        {"core.cpp": "int work(long) { return 42; }", "main.cpp": CALLS},
        "link-error",
        r"work\(\).*work\(long\).*different declarations",
        {"(long)": "()"},
    ),
    "another ABI": Fault(
        f"{STATIC}target_compile_definitions(core PRIVATE _GLIBCXX_USE_CXX11_ABI=0)",
        {
            "core.cpp": f"{STRING} {{ return text.size(); }}",
            "main.cpp": f'{STRING}; int main() {{ return size(""); }}',
        },
        "link-error",
        "_GLIBCXX_USE_CXX11_ABI=0",
    ),
    "RTTI off": Fault(
        f"{STATIC}target_compile_options(core PRIVATE -fno-rtti)",
        {
            "core.cpp": f"{LISTENER}Listener::~Listener() {{}}",
            "main.cpp": f"{LISTENER}struct Mine : Listener {{}}; int main() {{ Mine mine; }}",
        },
        "link-error",
        "typeinfo for Listener.*without RTTI",
    ),
    "assertions": Fault(
        STATIC,
        {
            "core.cpp": "namespace llvm { int DisableABIBreakingChecks; }",
            "main.cpp": "namespace llvm { extern int EnableABIBreakingChecks; }\n"
            "int main() { return llvm::EnableABIBreakingChecks; }",
        },
        "link-error",
        "mismatch of assertions.*LLVM_ENABLE_ASSERTIONS=ON",
        {"DisableABI": "EnableABI"},
    ),
    "OpenMP": Fault(
        f"{STATIC}target_compile_options(core PRIVATE -fopenmp)",
        {
            "core.cpp": "int work() { int n;\n#pragma omp parallel\nn = 42; return n; }",
            "main.cpp": CALLS,
        },
        "link-error",
        "GOMP_parallel.*-fopenmp",
    ),
    "duplicate": Fault(
        "add_executable(tool main.cpp core.cpp)",
        {
            "work.h": WORK,
            "core.cpp": '#include "work.h"',
            "main.cpp": f'#include "work.h"\n{CALLS}',
        },
        "link-error",
        r"both define work\(\).*make it inline",
        {WORK: f"inline {WORK}"},
    ),
    "NDEBUG in an archive": Fault(
        f"{STATIC}target_compile_definitions(core PRIVATE NDEBUG OTHER)",
        LAYOUT,
        "layout-mismatch",
        "Options.*epoch.*Only core is compiled with -DNDEBUG\\.",
    ),
    "NDEBUG in the program": Fault(
        f"{SHARED}target_compile_definitions(tool PRIVATE NDEBUG)",
        LAYOUT,
        "layout-mismatch",
        "Options.*Only tool is compiled with -DNDEBUG",
    ),
    "NDEBUG in an object library": Fault(
        "add_library(obj.core OBJECT core.cpp)\nadd_library(core $<TARGET_OBJECTS:obj.core>)\n"
        f"{TOOL}target_link_libraries(tool PRIVATE core)\n"
        "target_compile_definitions(tool PRIVATE NDEBUG)",
        LAYOUT,
        "layout-mismatch",
        "Options.*NDEBUG",
    ),
    "NDEBUG in a class that only its own unit describes": Fault(
        f"{STATIC}target_compile_definitions(core PRIVATE NDEBUG)",
        {
            "options.h": OPTIONS.replace("  char", "  Options();\n  virtual ~Options();\n  char"),
            "core.cpp": '#include "options.h"\nOptions::Options() {} Options::~Options() {}',
            "main.cpp": '#include "options.h"\nint main() { return Options().width != 42; }',
        },
        "layout-mismatch",
        "Options.*options.h:2.*Only core is compiled with -DNDEBUG",
    ),
    "packing": Fault(
        f"{STATIC}target_compile_options(core PRIVATE -fpack-struct)",
        LAYOUT,
        "layout-mismatch",
        "Remove -fpack-struct from core",
        {"-fpack-struct": ""},
    ),
    "macro in an inline function": Fault(
        f"{STATIC}target_compile_definitions(core PRIVATE LIMIT=42)",
        {
            "limit.h": "#ifndef LIMIT\n#define LIMIT 1\n#endif\n"
            "inline int limit() { return LIMIT; }",
            "core.cpp": '#include "limit.h"\nint work() { return limit(); }',
            "main.cpp": '#include "limit.h"\n'
            "int work(); int main() { limit(); return work() - 42; }",
        },
        "definitions-differ",
        r"limit\(\).*-DLIMIT=42",
    ),
    "one function in two archives": Fault(
        f"add_library(old old.cpp)\n{STATIC}".replace("PRIVATE core", "PRIVATE old core"),
        {"old.cpp": "int work() { return 1; }", "core.cpp": WORK, "main.cpp": CALLS},
        "shadowed-member",
        r"libold.a.*libcore.a.*work\(\).*only one of old and core",
        {"PRIVATE old": "PRIVATE"},
    ),
    "dropped member": Fault(
        STATIC.replace("core.cpp", "core.cpp fold.cpp"),
        {
            "core.cpp": REGISTRY,
            "fold.cpp": "int add(); static int fold = add();",
            "main.cpp": "int count(); int main() { return count() != 1; }",
        },
        "dropped-member",
        "fold.cpp.o.*whole-archive",
    ),
    "registry hidden twice": Fault(
        "add_library(core STATIC core.cpp)\ntarget_compile_options(core PRIVATE -fPIC)\n"
        "foreach(each one two)\nadd_library(${each} SHARED ${each}.cpp)\n"
        "target_link_libraries(${each} PRIVATE core -Wl,--exclude-libs,ALL)\nendforeach()\n"
        f"{TOOL}target_link_libraries(tool PRIVATE one two)",
        {
            "core.cpp": REGISTRY,
            "one.cpp": "int add(); int one() { return add(); }",
            "two.cpp": "int count(); int two() { return count(); }",
            "main.cpp": "int one(), two(); int main() { one(); return two() != 1; }",
        },
        "split-state",
        r"private copy of libcore.a.*passes.*SHARED in add_library\(core",
        {"core STATIC": "core SHARED"},
    ),
}
TOOLCHAINS = {
    "ninja-gcc": "-GNinja -DCMAKE_CXX_COMPILER=g++",
    "make-clang": "'-GUnix Makefiles' -DCMAKE_CXX_COMPILER=clang++-14",
}
QUICK = ("not linked", "wrong order", "NDEBUG in an archive", "dropped member")


def build(tree, files, options=TOOLCHAINS["ninja-gcc"]):
    """Whether the tool builds and works, and the build's output."""
    for name, text in files.items():
        tree.write(name, text)
    tree.output(f"{options.rpartition('=')[2]} --version")
    tree.run(f"cmake -B build -DCMAKE_BUILD_TYPE=Debug {options}")
    status, log = tree.output(f"cmake --build build -- {'-k0' if 'Ninja' in options else '-k'}")
    return not (status or tree.output("build/tool")[0]), log


def sources(fault):
    header = "cmake_minimum_required(VERSION 3.24)\nproject(demo CXX)\n"
    return fault.files | {"CMakeLists.txt": f"{header}{fault.cmake}\n"}


def cases():
    for name in FAULTS:
        for toolchain in TOOLCHAINS:
            is_quick = name in QUICK and toolchain == "ninja-gcc"
            if (name, toolchain) != ("OpenMP", "make-clang"):  # That needs libomp.
                yield pytest.param(name, toolchain, marks=() if is_quick else pytest.mark.slow)


@pytest.mark.parametrize(("name", "toolchain"), list(cases()))
def test_the_advice_cures_the_build(tree, name, toolchain):
    fault, options = FAULTS[name], TOOLCHAINS[toolchain]
    files = sources(fault)
    assert not build(tree, files, options)[0]
    [finding] = [f for f in audit([tree.folder / "build"]).findings if f.severity != "note"]
    assert finding.rule == fault.rule
    assert re.search(fault.names, f"{finding.cause} {finding.fix}"), finding

    for old, new in fault.cure.items():
        files = {path: text.replace(old, new) for path, text in files.items()}
    files["CMakeLists.txt"] += "\n".join(re.findall(r"`(\w+\(.*?\))`", finding.fix))
    works, log = build(tree, files, options)
    assert works, f"{finding}\n{log}"
    assert faults(audit([tree.folder / "build"])) == []


@pytest.mark.slow
def test_a_failed_link_is_seen_behind_an_older_output(tree):
    files = sources(FAULTS["another signature"])
    files["CMakeLists.txt"] += "target_link_options(tool PRIVATE -fuse-ld=lld)"
    tree.output("ld.lld --version")
    assert build(tree, files | {"core.cpp": WORK})[0]
    assert not build(tree, {"core.cpp": files["core.cpp"]})[0]
    assert (tree.folder / "build/tool").exists()
    assert "work(long)" in only(audit([tree.folder / "build"])).cause


def test_compiler_probes_are_no_build(cli, tree):
    files = sources(FAULTS["not linked"]) | {"core.cpp": "?", "main.cpp": "?"}
    assert not build(tree, files)[0]
    assert cli("audit", tree.folder / "build").returncode == 2
