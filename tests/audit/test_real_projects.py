"""nanobind, LLVM, TVM and published wheels."""

import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

from tests.audit.build_tree import EXT, BuildTree, faults, only, tool
from triage.workflows.audit import audit

pytestmark = pytest.mark.slow

PASS_PLUGIN = """
#include "llvm/Passes/PassPlugin.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Debug.h"
static llvm::cl::opt<bool> Loud("hello-loud");
extern "C" llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  if (Loud) llvm::dbgs() << "hello";
  return {LLVM_PLUGIN_API_VERSION, "hello", "1", [](llvm::PassBuilder &) {}};
}
extern "C" void *keep() { return (void *)&llvm::PassPlugin::Load; }
"""
MLIR = Path("/usr/lib/llvm-19")
DIALECT_PLUGIN = """
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
struct Toy : mlir::Dialect {
  static llvm::StringRef getDialectNamespace() { return "toy"; }
  Toy(mlir::MLIRContext *context) : Dialect("toy", context, mlir::TypeID::get<Toy>()) {
    mlir::Type byte = mlir::IntegerType::get(context, 8);
    allowUnknownOperations(llvm::isa<mlir::IntegerType>(byte));
  }
};
extern "C" mlir::DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "toy", "1", [](mlir::DialectRegistry *r) { r->insert<Toy>(); }};
}
"""
TVM_EXPORT = """
import tvm
from tvm import relax
from tvm.script import ir as I, relax as R

@I.ir_module
class Model:
    @R.function
    def main(x: R.Tensor((8,), "float32")):
        return R.zeros((8,), "float32")

relax.build(Model, target="llvm").export_library("plain.so")
prefixed = Model.with_attr("system_lib_prefix", "hello_")
relax.build(prefixed, target="llvm").export_library("prefixed.so")
"""


def test_nanobind_module_with_gcc_lto_and_lld(tree):
    nanobind = Path(pytest.importorskip("nanobind").__file__).parent
    folders = [
        sysconfig.get_path("include"),
        nanobind / "include",
        nanobind / "ext/robin_map/include",
    ]
    flags = " ".join(f"-I{each}" for each in folders) + " -flto -fno-fat-lto-objects"
    flags += " -fvisibility=hidden -c"
    code = "#include <nanobind/nanobind.h>\n"
    code += 'NB_MODULE(_runtime, m) { m.def("run", [] { return 42; }); }'
    tree.compile("module.o", code, flags, cxx=True)
    tree.compile("nanobind.o", f'#include "{nanobind}/src/nb_combined.cpp"', flags, cxx=True)
    link = f"g++ -shared -s -flto module.o nanobind.o -o _runtime{EXT}"
    tree.run(f"{link} -fuse-ld=lld")
    assert "module export function (PyInit__runtime)" in tree.imported("_runtime")
    error = only(audit([tree.folder / f"_runtime{EXT}"]))
    assert error.symbols == ("PyInit__runtime", "__gnu_lto_slim")
    assert "lld" in error.cause
    tree.run(f"{link} -fuse-ld=bfd")
    assert tree.imported("_runtime") == "42"
    assert faults(audit([tree.folder / f"_runtime{EXT}"])) == []


def test_pass_plugin_with_and_without_static_llvm(tree):
    flags = tree.run("llvm-config-14 --cxxflags")
    static = " ".join(tree.run("llvm-config-14 --link-static --ldflags --libs core").split())
    tree.compile("hello.o", PASS_PLUGIN, f"-c {flags}", cxx=True)
    tree.write("empty.ll", "")

    def plugin(flags):
        path = tree.library("hello.so", "", f"hello.o {flags}", cxx=True)
        ran = tree.output("opt-14 -load-pass-plugin=./hello.so -passes=verify -S empty.ll")
        return ran, audit([path], host="opt-14")

    static = f"-Wl,-u,_ZN4llvm6ModuleD1Ev {static} -l:libtinfo.so.6"
    (_, output), result = plugin(static)
    assert "registered more than once" in output
    assert only(result).rule == "second-llvm"
    assert "libLLVM-14" in only(result).cause
    (status, _), result = plugin(f"{static} -s -Wl,--exclude-libs,ALL")
    assert (status, result.errors, only(result, "warning").rule) == (0, (), "second-llvm")
    (status, _), result = plugin("")
    assert (status, faults(result)) == (0, [])
    tree.library("hello.so", "", "hello.o -lLLVM-14", cxx=True)
    assert faults(audit([tree.folder / "hello.so"], host="opt-14")) == []
    other = only(audit([tree.folder / "hello.so"], host=tool("opt-19")))
    assert "libLLVM-14" in other.cause and "libLLVM.so.19" in other.cause
    plugin("")
    against_iree = audit([tree.folder / "hello.so"], host="iree-compile")
    assert "libIREECompiler.so defines but does not export" in against_iree.errors[0].cause


def test_dialect_plugin_with_a_static_copy_of_its_hosts_mlir(tree):
    """As MLIR's standalone example links it. That works, unless the copy is hidden."""
    tool("mlir-opt-19")
    if not (MLIR / "lib/libMLIRIR.a").exists():
        pytest.skip("needs libmlir-19-dev")
    tree.compile("toy.o", DIALECT_PLUGIN, f"-c -I{MLIR}/include", cxx=True)
    tree.write("toy.mlir", '"toy.op"() : () -> ()')
    for hiding in ("", "-Wl,--exclude-libs,ALL"):
        flags = f"toy.o -L{MLIR}/lib -lMLIRIR -lMLIRSupport -lLLVM {hiding}"
        plugin = tree.library("toy.so", "", flags, cxx=True)
        status, _ = tree.output("mlir-opt-19 --load-dialect-plugin=./toy.so toy.mlir")
        result = audit([plugin], host="mlir-opt-19")
        assert bool(status) == bool(hiding) == result.fails(strict=True)
    assert "hidden copy of MLIR" in only(result).fix


@pytest.fixture(scope="module")
def tvm_libraries(tmp_path_factory):
    pytest.importorskip("tvm_ffi")
    tree = BuildTree(tmp_path_factory.mktemp("tvm"))
    tree.run(f"{sys.executable} {tree.write('export.py', TVM_EXPORT)}")
    return tree.folder / "plain.so", tree.folder / "prefixed.so"


def test_tvm_prefix_is_named(tvm_libraries):
    plain, prefixed = tvm_libraries
    assert faults(audit([plain], require=["zeros"])) == faults(audit([prefixed])) == []
    assert faults(audit([prefixed], require=["hello_zeros"])) == []
    for name in ("zeros", "__tvm_ffi_zeros", "__tvm_ffi__library_bin"):
        assert "system_lib_prefix hello_" in only(audit([prefixed], require=[name])).cause
    assert "without the prefix hello_" in only(audit([plain], require=["hello_zeros"])).cause
    assert "kernels are zeros" in only(audit([plain], require=["fill_ones"])).cause


def download(folder, requirement, platform):
    command = f"pip download -q --no-deps --only-binary :all: --python-version 3.11 -d {folder}"
    done = subprocess.run(
        [sys.executable, "-m", *command.split(), "--platform", platform, requirement],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return next(folder.glob("*.whl"))


@pytest.mark.parametrize(
    ("requirement", "platform"),
    [
        ("scipy==1.17.1", "manylinux_2_28_x86_64"),
        ("pyarrow==27.0.0", "manylinux_2_28_x86_64"),
        ("iree-base-runtime==3.14.0", "win_amd64"),
    ],
)
def test_published_wheel_has_no_fault(tmp_path, requirement, platform):
    result = audit([download(tmp_path, requirement, platform)])
    assert result.files
    assert faults(result) == []


def test_tvms_wheel_leaves_only_cuda_to_the_machine(tmp_path):
    result = audit([download(tmp_path, "apache-tvm==0.27.0.post1", "manylinux_2_28_x86_64")])
    assert faults(result) == [str(warning := only(result, "warning"))]
    assert warning.cause.startswith("libcudart.so.13 is needed by libtvm_runtime_cuda.so")


def test_iree_universal2_wheel_holds_only_arm64(tmp_path):
    wheel = download(tmp_path, "iree-base-runtime==3.14.0", "macosx_13_0_universal2")
    assert "only arm64" in only(audit([wheel])).cause


NUMPY_USER = """
#include <Python.h>
#include <numpy/arrayobject.h>
int work(void) { return _import_array() + 42; }
"""


def test_extension_built_against_numpy_1(tree, tmp_path):
    old, new = (
        tree.install(download(tmp_path / v, f"numpy=={v}", "manylinux2014_x86_64"), folder=f"e{v}")
        for v in ("1.26.4", "2.2.6")
    )

    def built(environment, requirement):
        headers = next(environment.site.glob("numpy/*core/include"))
        flags = f"-s -I{sysconfig.get_path('include')} -I{headers}"
        return tree.package("pkg", NUMPY_USER, flags, requires=[requirement])

    assert faults(audit([built(new, "numpy>=1.21")])) == []
    assert faults(audit([built(old, "numpy>=1.21,<2")])) == []
    wheel = built(old, "numpy>=1.21")
    assert only(audit([wheel])).rule == "numpy-abi"
    for environment, works in ((old, True), (new, False)):
        zipfile.ZipFile(wheel).extractall(environment.site)
        assert (
            (environment.imported("pkg") == "42") == works == (not environment.audit("pkg").errors)
        )


BINDINGS = {
    "maker": 'BIND::class_<geometry::Point>(m, "Point").def(BIND::init<>());',
    "user": 'm.def("read", [](const geometry::Point &point) { return point.x; });',
    "again": 'BIND::class_<geometry::Point>(m, "MyPoint");',
    "apart": 'm.def("twice", [](int value) { return 2 * value; });',
}


def test_pybind11_modules_that_share_a_type(tree, tmp_path):
    headers = tree.install(download(tmp_path / "wheel", "pybind11==2.13.6", "any")).site
    flags = f"-shared -s -fvisibility=hidden -I{sysconfig.get_path('include')} -DBIND=pybind11"
    for name, body in BINDINGS.items():
        code = "#include <pybind11/pybind11.h>\nnamespace geometry { struct Point { int x = 7; }; }"
        abi = "" if name in ("maker", "again") else "-fabi-version=11"
        code += f"PYBIND11_MODULE({name}, m) {{ {body} }}"
        tree.compile(f"{name}{EXT}", code, f"{flags} {abi} -I{headers}/pybind11/include", cxx=True)
    assert "Invoked with" in tree.python("import maker, user; user.read(maker.Point())")
    maker, user, again, apart = (tree.folder / f"{name}{EXT}" for name in BINDINGS)
    assert only(audit([maker, user]), "warning").symbols == ("geometry::Point",)
    assert faults(audit([maker, apart])) == []
    assert "is already registered" in tree.python("import maker, again")
    assert only(audit([maker, again]), "warning").rule == "bound-twice"


def test_nanobind_modules_with_other_internals(tree):
    nanobind = Path(pytest.importorskip("nanobind").__file__).parent
    folders = [
        sysconfig.get_path("include"),
        nanobind / "include",
        nanobind / "ext/robin_map/include",
    ]
    flags = " ".join(f"-I{each}" for each in folders) + " -shared -s -fvisibility=hidden"
    for name, abi in (("maker", 1), ("user", 0)):
        code = f'#include "{nanobind}/src/nb_combined.cpp"\n'
        code += f"namespace geometry {{ struct Point {{ int x = 7; }}; }} NB_MODULE({name}, m) {{"
        options = f"{flags} -DBIND=nanobind -D_GLIBCXX_USE_CXX11_ABI={abi}"
        tree.compile(f"{name}{EXT}", code + BINDINGS[name] + "}", options, cxx=True)
    assert "Invoked with" in tree.python("import maker, user; user.read(maker.Point())")
    assert only(audit([tree.folder]), "warning").symbols == ("geometry::Point",)
