"""Exports a library with a prefix, and then asks it for a kernel by the plain name."""

import tvm
from tvm import relax
from tvm.script import ir as I
from tvm.script import relax as R
from tvm.script import tirx as T


@I.ir_module
class Kernels:
    I.module_attrs({"system_lib_prefix": "hello_"})

    @T.prim_func
    def tir_zeros(out: T.Buffer((2,), "float32")):
        out[0] = T.float32(0)

    @R.function
    def main():
        return R.call_dps_packed("tir_zeros", (), R.Tensor((2,), "float32"))


relax.build(Kernels, target="llvm").export_library("kernels.so")
relax.VirtualMachine(tvm.runtime.load_module("kernels.so"), tvm.cpu())
