"""`--allow-exec` really imports, and nothing else does."""

import pytest

from tests.audit.build_tree import EXT, faults, only
from triage.workflows.audit import audit

CALLS_HELPER = "int helper(void); int work(void) { return helper(); }"


def test_code_runs_only_with_consent(tree):
    mark = tree.folder / "ran"
    init = f"open({str(mark)!r}, 'w').write(open(__path__[0] + '/data.txt').read())"
    tree.write("pkg/data.txt", "data")
    wheel = tree.package("pkg", init=init)
    audit([wheel], imports=["pkg"])
    assert not mark.exists()
    result = audit([wheel], allow_exec=True)
    assert (mark.read_text(), faults(result)) == ("data", [])
    assert any("Imported pkg and pkg.demo" in each.cause for each in result.findings)


@pytest.mark.parametrize(("name", "works"), [("helper", True), ("other", False)])
def test_loading_settles_a_doubt(tree, name, works):
    library = tree.library("elsewhere/libhelp.so", f"int {name}(void) {{ return 42; }}")
    init = f"import ctypes; ctypes.CDLL({str(library)!r}, ctypes.RTLD_GLOBAL)"
    environment = tree.install(tree.package("pkg", CALLS_HELPER, init=init))
    assert only(environment.audit(), "warning").rule == "unresolved-import"
    result = environment.audit(allow_exec=True)
    assert faults(result) == [] if works else "undefined symbol: helper" in only(result).cause


def test_crash_of_one_extension_spares_the_others(tree):
    crash = "void abort(); __attribute__((constructor)) void start() { abort(); } int work() {}"
    tree.extension(crash, name=f"pkg/bad{EXT}", module="bad")
    result = audit([tree.package("pkg", init="")], allow_exec=True)
    assert "`import pkg.bad` failed: the process was killed by signal 6" in only(result).cause
    assert any("pkg.demo" in each.cause for each in result.findings)


@pytest.mark.parametrize(
    ("requires", "rules"),
    [([], ["trial-import"]), (["packaging"], []), (["packaging<1"], ["missing-requirement"])],
)
def test_wheel_is_imported_alone_with_its_requirements(tree, requires, rules):
    wheel = tree.package("pkg", init="import packaging", requires=requires)
    assert [each.rule for each in audit([wheel], allow_exec=True).errors] == rules


def test_given_order_is_imported(tree):
    alpha = tree.package("alpha")
    beta = tree.package("beta", init="import os, sys\nif 'alpha' in sys.modules: os.abort()")
    assert faults(audit([alpha, beta], imports=["beta", "alpha"], allow_exec=True)) == []
    error = only(audit([alpha, beta], imports=["alpha", "beta"], allow_exec=True))
    assert "failed at beta: the process was killed by signal 6" in error.cause
