"""Builds a two-kernel model as a TVM system library. Fails on apache-tvm 0.27."""

import time

import numpy as np
import tvm
from tvm import relax
from tvm.script import ir as I
from tvm.script import relax as R

WIDTH = 16
rng = np.random.default_rng(0)


def describe(name, array):
    print(f"{name}: shape {array.shape}, mean {array.mean():.3f}")


@I.ir_module
class Model:
    I.module_attrs({"system_lib_prefix": "net_"})

    @R.function
    def scale(x: R.Tensor((4, 16), "float32")) -> R.Tensor((4, 16), "float32"):
        y = R.multiply(x, x)
        z = R.add(y, x)
        return z

    @R.function
    def main(x: R.Tensor((4, 16), "float32"), w: R.Tensor((16, 16), "float32")):
        h = R.matmul(x, w)
        a = R.nn.relu(h)
        out = R.add(a, x)
        return out


x = rng.normal(size=(4, WIDTH)).astype("float32")
w = rng.normal(size=(WIDTH, WIDTH)).astype("float32")
describe("x", x)
describe("w", w)
expected = np.maximum(x @ w, 0) + x

started = time.time()
library = relax.build(Model, target="llvm", system_lib=True)
print(f"built in {time.time() - started:.1f} s")
describe("expected", expected)
