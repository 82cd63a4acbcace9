"""VMVX rounds where it should truncate."""

import numpy as np
from iree import compiler, runtime

SIZE = 4
floats, integers = f"tensor<{SIZE}xf32>", f"tensor<{SIZE}xi32>"
source = f"""func.func @bucket(%a: {floats}, %b: {floats}) -> ({floats}, {integers}) {{
  %sum = stablehlo.add %a, %b : {floats}
  %whole = stablehlo.convert %sum : ({floats}) -> {integers}
  %twice = stablehlo.add %whole, %whole : {integers}
  return %sum, %twice : {floats}, {integers}
}}"""


def bucket(backend, *inputs):
    module = compiler.compile_str(source, target_backends=[backend])
    return runtime.load_vm_flatbuffer(module, driver="local-sync").bucket(*inputs)[1].to_host()


a, b = np.float32([0.25, 1.5, 2.0, 3.125]), np.float32([0.5, 0.25, 0.75, 0.125])
expected = 2 * (a + b).astype(np.int32)
np.testing.assert_array_equal(bucket("vmvx", a, b), expected)
