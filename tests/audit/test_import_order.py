"""Packages that each work alone. The real interpreter says which order fails."""

import pytest

from tests.audit.build_tree import HERE, faults, only
from triage.system.errors import TriageError
from triage.workflows.audit import audit

OPTIONS = """
extern "C" void abort();
namespace llvm::cl {
int count;
struct Option { Option() { addArgument(); } void addArgument(); };
void Option::addArgument() { if (count++) abort(); }
static Option debug;
}
extern "C" int work() { return 42; }
"""
OPENS = "import ctypes; ctypes.CDLL(__path__[0] + '/libcore.so', ctypes.%s)"
FLAGS = "import os, sys; old = sys.getdlopenflags(); sys.setdlopenflags(old | os.RTLD_GLOBAL)\n"
FLAGS += "from . import demo\nsys.setdlopenflags(os.RTLD_NOW)"


def agrees_in_both_orders(environment):
    """Checks `--import` against the interpreter, and returns the orders that fail."""
    failing = []
    for order in (["alpha", "beta"], ["beta", "alpha"]):
        works = environment.run(f"import {', '.join(order)}; print(beta.demo.run())") == "42"
        errors = environment.audit(imports=order).errors
        assert [each.rule for each in errors] == ([] if works else ["import-order"])
        failing += [] if works else [", ".join(order)]
    return failing


@pytest.mark.parametrize(
    ("init", "failing"),
    [
        (OPENS % "RTLD_GLOBAL", ["alpha, beta"]),
        (OPENS % "RTLD_LOCAL", []),
        (FLAGS, ["alpha, beta"]),
    ],
)
def test_second_llvm_in_the_global_scope(tree, init, failing):
    tree.library("alpha/libcore.so", OPTIONS.replace("work", "other"), cxx=True)
    alpha = tree.package(
        "alpha", "int run() {} int work() {}", f"-Wl,-Bsymbolic {HERE} -Lalpha -lcore", init
    )
    beta = tree.package(
        "beta",
        OPTIONS,
        "-Wl,--version-script=" + str(tree.write("v.map", "{ local: work; };")),
        cxx=True,
    )
    environment = tree.install(alpha, beta)
    assert agrees_in_both_orders(environment) == failing
    for result in (environment.audit(), audit([alpha, beta])):
        assert [each.split("`")[1] for each in faults(result)] == [
            f"import {o}.demo" for o in failing
        ]


def test_two_libraries_with_one_soname(tree):
    tree.library("alpha/libcore.so", "int old(void) { return 42; }")
    tree.library("beta/libcore.so", "int old(void) { return 42; } int new(void) { return 42; }")
    environment = tree.install(
        tree.package("alpha", "int old(); int work() { return old(); }", f"{HERE} -Lalpha -lcore"),
        tree.package("beta", "int new(); int work() { return new(); }", f"{HERE} -Lbeta -lcore"),
    )
    assert agrees_in_both_orders(environment) == ["alpha, beta"]
    assert "`import alpha.demo, beta.demo`" in only(environment.audit(), "warning").cause


def test_static_tls_that_runs_out_together(tree):
    code = "static __thread char cache[1000]; int work(void) { return 41 + ++cache[1]; }"
    wheels = [tree.package(name, code, "-ftls-model=initial-exec") for name in ("alpha", "beta")]
    environment = tree.install(*wheels)
    assert len(agrees_in_both_orders(environment)) == 2
    assert "static TLS" in only(environment.audit(), "warning").cause


STREAM = """
#include <sstream>
extern "C" int work() { std::ostringstream text; text << 12ul; return 40 + text.str().size(); }
"""


def test_exported_static_libstdcxx(tree):
    tree.compile("stream.o", STREAM, "-c", cxx=True)
    beta = tree.package("beta", "", "stream.o", cxx=True)
    for hiding, works in (("", False), ("-Wl,--exclude-libs,ALL", True)):
        alpha = tree.package("alpha", "", f"stream.o -static-libstdc++ {hiding}", cxx=True)
        environment = tree.install(alpha, beta)
        code = "import alpha; alpha.demo.run(); import beta; print(beta.demo.run())"
        assert (environment.run(code) == "42") == works
        found = faults(environment.audit(imports=["alpha", "beta"]))
        assert ["`import alpha.demo, beta.demo`" in each for each in found] == [True] * (not works)


def test_piece_of_libstdcxx_in_the_global_scope(tree):
    """alpha has one function of std::random_device, as Red Hat's toolsets link it in."""
    piece = 'int seed(void) __asm__("_ZNSt13random_device9_M_getvalEv");'
    piece += "int seed(void) { return 0; }"
    tree.library("alpha/libcore.so", piece)
    alpha = tree.package("alpha", init=OPENS % "RTLD_GLOBAL")
    code = '#include <random>\nextern "C" int work() {'
    code += "std::random_device d; return d() | d() ? 42 : 0; }"
    environment = tree.install(alpha, tree.package("beta", code, cxx=True))
    assert environment.run("import beta; print(beta.demo.run())") == "42"
    assert environment.run("import alpha, beta; print(beta.demo.run())") == "0"
    [fault] = faults(environment.audit(imports=["alpha", "beta"]))
    assert "piece of libstdc++" in fault and "random_device" in fault


def test_modules_are_found_in_the_environment(cli, tree):
    environment = tree.install(tree.package("alpha"), tree.package("beta"))
    done = cli("audit", "--json", "--python", environment.python, "--import", "alpha, beta.demo")
    assert (done.returncode, len(done.json["files"])) == (0, 2)
    with pytest.raises(TriageError, match="gamma"):
        environment.audit(imports=["alpha", "gamma"])
