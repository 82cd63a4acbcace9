from pathlib import Path

import pytest

from tests.audit.build_tree import EXT, HERE, faults, only
from triage.workflows.audit import audit

THEIRS = "int codec(void) { return 1; }"
OURS = "int codec(void) { return 42; } int entry(void) { return codec(); }"
VISIBLE = '__attribute__((visibility("default")))'


def hosted(tree, core, plugin, core_flags="", plugin_flags="", cxx=False):
    """What the plugin really returns, and the audit."""
    tree.library("libcore.so", core, core_flags, cxx)
    path = tree.library("plugin.so", plugin, plugin_flags, cxx)
    host = tree.host(f"{HERE} -lcore")
    return tree.output("./host ./plugin.so")[1], audit([path], host=host)


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "-s -O2",
        "-fno-plt",
        "-fuse-ld=gold",
        "-Wl,-z,pack-relative-relocs",
        "-Wl,-Bsymbolic",
        "-Wl,-Bsymbolic-functions",
        "-fvisibility=protected",
        "-O2 -fno-semantic-interposition",
        "-Wl,--default-symver",
    ],
)
def test_interposition_agrees_with_the_loader(tree, flags):
    returned, result = hosted(tree, THEIRS, OURS, plugin_flags=flags)
    assert bool(result.errors) == (returned != "42")


def test_equal_constants_are_harmless_and_different_ones_are_not(tree):
    plugin = "const int limit = 42; int entry(void) { return *(volatile int *)&limit; }"
    for value in (42, 7):
        returned, result = hosted(tree, f"const int limit = {value};", plugin)
        assert (returned, bool(result.errors)) == (str(value), value != 42)


def test_the_archive_that_was_linked_twice_is_named(tree):
    tree.compile("codec.o", THEIRS, "-c")
    tree.run("ar rcs libcodec.a codec.o")
    user = "int codec(void); int entry(void) { return codec(); }"
    hosted(tree, "", user, "codec.o", "libcodec.a")
    assert "libcodec.a was linked into both" in only(audit([tree.folder])).cause


def test_the_file_with_the_static_copy_is_the_one_to_change(tree):
    code = "int ZIP_level(void) { return 42; } int ZIP_run(void) { return ZIP_level(); }"
    tree.library("libzip.so", code)
    tree.library("libtool.so", code.replace("42", "1"))
    user = "int ZIP_run(void); int work(void) { return ZIP_run(); }"
    extension = tree.extension(user, f"{HERE} -ltool -lzip")
    assert tree.imported() == "1"
    error = only(audit([extension]))
    assert "libtool.so holds a static copy of libzip.so" in error.cause
    assert error.files[0].endswith("libtool.so")


def test_a_library_gets_the_function_of_one_that_it_never_linked(tree):
    tree.library("libold.so", THEIRS)
    tree.library("libnew.so", "int codec(void) { return 42; }")
    tree.library("libmid.so", "int codec(void); int work() { return codec(); }", f"{HERE} -lnew")
    extension = tree.extension("", f"{HERE} -lmid -lold")
    assert tree.imported() == "1"
    assert "libold.so comes first" in only(audit([extension])).cause


@pytest.mark.parametrize(("value", "severity"), [(1, "error"), (42, "note")])
def test_a_duplicate_in_a_wheel_is_an_error_if_the_code_differs(tree, value, severity):
    tree.library("libcore.so", "int codec(void) { return 42; } int work() { return codec(); }")
    extension = tree.extension(f"int codec(void) {{ return {value}; }}", f"{HERE} -lcore")
    assert tree.imported() == str(value)
    finding = audit([tree.wheel(extension.name, "libcore.so")]).findings[0]
    assert (finding.rule, finding.severity) == ("duplicate-symbol", severity)


def test_plugin_that_only_registers_itself(tree):
    plugin = "void add(void); __attribute__((constructor)) static void start(void) { add(); }"
    returned, result = hosted(tree, "void add(void) {}", plugin)
    assert "undefined symbol: entry" in returned
    assert only(result, "warning").rule == "missing-entry-point"


def test_libc_wins_over_a_function_of_the_same_name(tree):
    extension = tree.extension("int nice(int n) { return 42; } int work() { return nice(0); }")
    assert tree.imported() != "42"
    assert only(audit([extension])).symbols == ("nice",)


def test_static_cxx_runtime_is_quiet(tree):
    code = '#include <string>\nextern "C" int work() { return std::stoi(std::string("42")); }'
    tree.library("libcore.so", code.replace("work", "other"), cxx=True)
    extension = tree.extension(code, f"-static-libstdc++ -static-libgcc {HERE} -lcore", cxx=True)
    assert tree.imported() == "42"
    assert faults(audit([extension])) == []


def test_variable_that_grew_after_the_program_copied_it(tree):
    tree.library("libcore.so", "int table[2] = {1, 2};")
    code = "extern int table[]; int main(void) { return table[0] - 1; }"
    program = tree.compile("program", code, f"-fno-pic -no-pie {HERE} -lcore")
    tree.library("libcore.so", "int table[8] = {1, 2};")
    assert "different size" in tree.output("./program")[1]
    assert only(audit([program])).rule == "size-mismatch"


@pytest.mark.parametrize("flags", ["", "-fno-gnu-unique", "-fvisibility=hidden"])
def test_unique_variable_with_one_size_and_two_values(tree, flags):
    code = 'inline int level = V; extern "C" int work() { return level; }'
    tree.extension(code, f"-DV=7 {flags}", f"other{EXT}", "other", cxx=True)
    tree.extension(code, f"-DV=42 {flags}", cxx=True)
    returned = tree.python("import other, demo; print(demo.run())")
    assert bool(audit([tree.folder]).errors) == (returned != "42") == (not flags)


IDENTITIES = [
    "template <class T> struct Kind { static char tag; }; template <class T> char Kind<T>::tag;"
    "inline const void *id() { return &Kind<int>::tag; }",
    "template <class T> const void *key() { static const char anchor = 0; return &anchor; }"
    "inline const void *id() { return key<int>(); }",
    "struct Pass { static inline char ID; }; inline const void *id() { return &Pass::ID; }",
    "template <class T> const void *token() { static char c; return &c; }"
    "inline const void *id() { return token<int>(); }",
    "template <class T> const void *typeId() { static int x; return &x; }"
    "inline const void *id() { return typeId<int>(); }",
]


@pytest.mark.slow
@pytest.mark.parametrize("header", IDENTITIES)
@pytest.mark.parametrize("flags", ["", "-O2 -fvisibility=hidden", "-Wl,--version-script=v.map"])
def test_split_type_id_agrees_with_the_loader(tree, header, flags):
    tree.write("v.map", "{ global: entry; local: *; };")
    header += f"{VISIBLE} bool is(const void *);"
    core = header + "bool is(const void *p) { return p == id(); }"
    plugin = header + f'extern "C" {VISIBLE} int entry() {{ return is(id()) ? 42 : -1; }}'
    returned, result = hosted(tree, core, plugin, plugin_flags=flags, cxx=True)
    assert [each.rule for each in result.errors] == ([] if returned == "42" else ["split-type-id"])
    assert (returned == "42") == (not flags)


@pytest.mark.parametrize(
    "header",
    [
        "struct TypeID; template <class P> struct Holder {"
        "static void call() {} static inline void (*callbacks)() = call; };"
        "inline const void *id() { return &Holder<TypeID>::callbacks; }",
        "template <class T> struct Tree { static constexpr char Insert = 0; };"
        "inline const void *id() { return &Tree<int>::Insert; }",
        "namespace llvm { inline int *VerifyDisableABIBreakingChecks; }"
        "inline const void *id() { return &llvm::VerifyDisableABIBreakingChecks; }",
    ],
)
def test_what_only_looks_like_a_type_id(tree, header):
    header += f"{VISIBLE} bool is(const void *);"
    core = header + "bool is(const void *p) { return p && id(); }"
    plugin = header + f'extern "C" {VISIBLE} int entry() {{ return is(id()) ? 42 : -1; }}'
    returned, result = hosted(tree, core, plugin, plugin_flags="-fvisibility=hidden", cxx=True)
    assert (returned, faults(result)) == ("42", [])


def test_split_singleton(tree):
    header = f"inline long &count() {{ static long n; return n; }} {VISIBLE} void fill();"
    plugin = header + f'extern "C" {VISIBLE} int entry() {{ fill(); return count(); }}'
    core = header + "void fill() { count() = 42; }"
    returned, result = hosted(tree, core, plugin, plugin_flags="-fvisibility=hidden", cxx=True)
    assert (returned, only(result, "warning").rule) == ("0", "split-static")


LAYOUTS = {
    "swapped": "struct Box {\n#if A\nint pad, value;\n#else\nint value, pad;\n#endif\n};",
    "packed": "#if A\n#pragma pack(1)\n#endif\ntypedef struct { char c; int value; } Box;",
    "base": "namespace n { struct Base { int a[1 + A]; }; } struct Box : n::Base { int value; };",
    "template": "template <class T> struct B { T a[1 + A]; int value; }; using Box = B<int>;",
}


@pytest.mark.parametrize("kind", LAYOUTS)
@pytest.mark.parametrize("debug", ["-g -O2", pytest.param("-gdwarf-4 -gz", marks=pytest.mark.slow)])
def test_class_layout(tree, kind, debug):
    header = LAYOUTS[kind] + '\nextern "C" int get(Box *);'
    core = header + "int get(Box *box) { return box->value; }"
    plugin = header + 'extern "C" int entry() { static Box b[2]; b->value = 42; return get(b); }'
    returned, result = hosted(tree, core, plugin, f"{debug} -DA=1", f"{debug} -DA=0", cxx=True)
    assert returned != "42"
    assert only(result).rule == "layout-mismatch"


def test_private_classes_of_one_name_never_meet(tree):
    core = "struct State { int a, b; } s; int get(void) { return 42 + s.a; }"
    plugin = "struct State { char c; } t; int get(void); int entry(void) { return get() + t.c; }"
    returned, result = hosted(tree, core, plugin, "-g", "-g")
    assert (returned, faults(result)) == ("42", [])


def test_two_openmp_runtimes(tree):
    system = Path(tree.run("gcc -print-file-name=libgomp.so.1")).read_bytes()
    (tree.folder / "libgomq.so.1").write_bytes(system.replace(b"libgomp.so", b"libgomq.so"))
    code = "int omp_get_max_threads(void); int work(void) { return omp_get_max_threads(); }"
    tree.extension(code, f"{HERE} ./libgomq.so.1")
    assert faults(audit([tree.folder])) == []
    tree.extension(code, "-fopenmp", f"other{EXT}", "other")
    mapped = 'import demo, other; print({l[-12:-1] for l in open("/proc/self/maps") if "gom" in l})'
    assert tree.python(mapped).count(",") == 1
    finding = only(audit([tree.folder]), "warning")
    assert finding.rule == "two-openmp"
    assert "libgomq.so.1" in finding.cause


@pytest.mark.parametrize(("digest", "copies"), [("0123abcd", 1), ("4567cdef", 2)])
def test_openmp_copies_with_one_soname_are_one(tree, digest, copies):
    wheels = []
    for package, name in (("one", "libgomp-0123abcd.so.1"), ("two", f"libgomp-{digest}.so.1")):
        tree.library(f"{package}/{name}", "void GOMP_parallel(void) {}")
        wheels.append(tree.package(package, flags=f"{HERE} {package}/{name}"))
    environment = tree.install(*wheels)
    mapped = 'len({l.split()[-1] for l in open("/proc/self/maps") if "libgomp" in l})'
    assert environment.run(f"import one, two; print({mapped})") == str(copies)
    assert len(faults(environment.audit())) == copies - 1


@pytest.mark.parametrize(
    ("variable", "kind", "is_reported"),
    [("char", "int", True), ("thread_local char", "int", False), ("char", "other::File", False)],
)
def test_type_id_in_a_wheel_counts_only_if_it_can_identify_what_passes(
    tree, variable, kind, is_reported
):
    header = f"namespace other {{ struct File; }} {VISIBLE} bool is(const void *);"
    header += f"template <class T> struct TypeId {{ static inline {variable} id; }};"
    own = f"&TypeId<{kind}>::id"
    core = header + f"bool is(const void *p) {{ return p == {own}; }}"
    tree.library("pkg/libcore.so", core, "-fvisibility=hidden", cxx=True)
    code = header + f'extern "C" int work() {{ return is({own}); }}'
    wheel = tree.package("pkg", code, f"-fvisibility=hidden {HERE} -Lpkg -lcore", cxx=True)
    assert ["split-type-id" in each for each in faults(audit([wheel]))] == [True] * is_reported
