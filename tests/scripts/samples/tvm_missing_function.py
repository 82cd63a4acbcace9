"""Calls a kernel by a name that the module does not define. Fails on apache-tvm 0.27."""

import tvm
from tvm import relax
from tvm.script import ir as I
from tvm.script import relax as R


@I.ir_module
class Model:
    @R.function
    def main(x: R.Tensor((8,), "float32")):
        y = R.add(x, x)
        z = R.call_dps_packed("fill_ones", (y,), R.Tensor((8,), "float32"))
        return z


vm = relax.VirtualMachine(relax.build(Model, target="llvm"), tvm.cpu())
