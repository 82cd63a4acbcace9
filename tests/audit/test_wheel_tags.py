"""A wheel may take from the machine, and from Python, only what its tags promise."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from packaging.tags import Tag

from tests.audit.build_tree import EXT, MACHINE, MANYLINUX, PYTHON_TAG, WORK, faults, only
from triage.auditing.tags import are_compatible, policy_of
from triage.workflows.audit import audit

RANDOM = "long getrandom(void *, long, int); int work(void) { char c; return getrandom(&c, 1, 0); }"
LINKED = "-Wl,--no-as-needed"


def tag(platform):
    return f"{PYTHON_TAG}-{PYTHON_TAG}-{platform}_{MACHINE}"


@pytest.mark.parametrize(
    ("platform", "is_too_old"),
    [
        ("manylinux2014", True),
        (f"manylinux_2_24_{MACHINE}.manylinux_2_28", True),
        ("manylinux_2_25", False),
        ("manylinux_2_99", False),
    ],
)
def test_tag_older_than_glibc(tree, platform, is_too_old):
    errors = audit([tree.package("pkg", RANDOM, tag=tag(platform))]).errors
    assert [each.symbols for each in errors] == [("GLIBC_2.25", "getrandom")] * is_too_old


def test_import_without_a_version_that_only_a_new_glibc_has(tree):
    wheel = tree.package("pkg", RANDOM, "-nostdlib", tag=tag("manylinux2014"))
    assert tree.imported("pkg.demo") == "1"
    assert only(audit([wheel])).symbols == ("GLIBC_2.25", "getrandom")


def test_tag_older_than_libstdcxx(tree):
    code = "namespace std { void __throw_bad_array_new_length(); }"
    code += 'extern "C" int work() { std::__throw_bad_array_new_length(); return 0; }'
    error = only(audit([tree.package("pkg", code, cxx=True, tag=tag("manylinux_2_28"))]))
    assert error.symbols[0] == "GLIBCXX_3.4.29"
    assert "manylinux_2_34" in error.fix


@pytest.mark.parametrize(
    ("library", "platform", "is_allowed"),
    [
        ("libm.so.6", "manylinux_2_28", True),
        ("libgomp.so.1", "manylinux_2_28", False),
        ("libcrypt.so.1", "manylinux_2_28", False),
        ("libstdc++.so.6", "musllinux_1_2", False),
    ],
)
def test_library_of_this_machine(tree, library, platform, is_allowed):
    tree.extension(WORK, f"-nostdlib {LINKED} -l:{library}", "demo.abi3.so")
    assert tree.imported() == "42"
    errors = audit([tree.wheel("demo.abi3.so", tag=tag(platform))]).errors
    assert [each.symbols for each in errors] == ([] if is_allowed else [(library,)])


def test_common_library_of_an_optional_module_is_a_warning(tree):
    init = "try:\n    from . import demo\nexcept ImportError:\n    pass"
    wheel = tree.package("pkg", flags=f"{LINKED} -lgomp", init=init)
    assert only(audit([wheel]), "warning").symbols == ("libgomp.so.1",)


def test_absolute_rpath(tree):
    tree.library("build/libwork.so", WORK)
    wheel = tree.package("pkg", "", f"-Lbuild -lwork -Wl,-rpath,{tree.folder}/build")
    assert tree.imported("pkg.demo") == "42"
    assert only(audit([wheel])).symbols == ("libwork.so",)
    for folder, severity in (("/opt/build", "note"), ("/tmp/build", "warning")):
        finding = audit([tree.package("pkg", flags=f"{LINKED} -lm -Wl,-rpath,{folder}")]).findings[
            0
        ]
        assert (finding.rule, finding.severity) == ("absolute-rpath", severity)


def test_glibc_s_symbol_in_a_musl_wheel(tree):
    code = "int __sprintf_chk(void); int getpid(void); int work() { return %s(); }"
    for name, rules in (("getpid", []), ("__sprintf_chk", ["glibc-in-musl"])):
        tree.extension(code % name, "-nostdlib", "demo.abi3.so")
        wheel = tree.wheel("demo.abi3.so", tag=tag("musllinux_1_2"))
        assert [each.rule for each in audit([wheel]).errors] == rules


@pytest.mark.parametrize(
    ("old", "new"), [("-gnu", "-musl"), (MACHINE, "s390x"), (f"-{MACHINE}", f"d-{MACHINE}")]
)
def test_suffix_of_another_build_of_python(tree, old, new):
    name = tree.extension(name=f"demo{EXT.replace(old, new)}").name
    assert "No module named" in tree.imported()
    wheel = tree.wheel(name, tag=f"{PYTHON_TAG}-{PYTHON_TAG}-{MANYLINUX}")
    assert only(audit([wheel])).rule == "wrong-python"


@pytest.mark.parametrize(
    ("function", "tags", "severities"),
    [
        ("PyType_GetName", "cp311-abi3", []),
        ("PyType_GetName", "cp38-abi3", ["error"]),
        ("PyUnicode_New", "cp311-abi3", ["warning"]),
    ],
)
def test_stable_abi(tree, function, tags, severities):
    tree.extension(f"int {function}(); int work() {{ return {function}(); }}", name="demo.abi3.so")
    findings = audit([tree.wheel("demo.abi3.so", tag=f"{tags}-{MANYLINUX}")]).findings
    found = [(each.severity, each.symbols) for each in findings if each.rule == "stable-abi"]
    assert found == [(severity, (function,)) for severity in severities]


def test_abi3_wheel_with_an_extension_for_one_python(tree):
    wheel = tree.package("pkg", tag=f"{PYTHON_TAG}-abi3-{MANYLINUX}")
    assert only(audit([wheel])).rule == "wrong-python"


@pytest.mark.parametrize(
    ("module", "requires", "severities"),
    [
        ("numpy.core._multiarray_umath", ["numpy>=1.21"], ["error"]),
        ("numpy.core._multiarray_umath", ["numpy<2; python_version < '3'"], ["warning"]),
        ("numpy.core._multiarray_umath", ["numpy~=1.26"], []),
        ("numpy._core._multiarray_umath", ["numpy"], []),
    ],
)
def test_numpy_requirement(tree, module, requires, severities):
    code = f'const char *table = "_ARRAY_API", *home = "{module}"; {WORK}'
    found = faults(audit([tree.package("pkg", code, requires=requires)]))
    assert [each.partition(":")[0] for each in found] == severities


platforms = st.from_regex(
    r"((many|musl)?linux(_\d{1,2}_\d{1,2}|1|2014)?_(x86_64|aarch64|mips)|any|win32|macosx_11_0_arm64)",
    fullmatch=True,
)
tags = st.builds(
    Tag, st.sampled_from(["cp38", "cp313"]), st.sampled_from(["abi3", "none"]), platforms
)


@given(tags, tags)
def test_any_tags(one, other):
    assert are_compatible(one, one)
    assert are_compatible(one, other) == are_compatible(other, one)
    policy = policy_of([one, other])
    assert policy.allows("libc.so.6") or policy.is_musl
    assert not policy.allows("libssl.so.3")
