"""VMVX gets the sign of `a - (a + b)` wrong."""

import numpy as np
from iree import compiler, runtime

OPS = ["arith.addf %a, %b", "arith.subf %a, %0", "arith.mulf %1, %a"]
body = "\n".join(f"%{at} = {op} : tensor<3xf32>" for at, op in enumerate(OPS))
source = f"""func.func @margin(%a: tensor<3xf32>, %b: tensor<3xf32>) -> tensor<3xf32> {{
{body}
return %2 : tensor<3xf32>
}}"""
module = runtime.load_vm_flatbuffer(
    compiler.compile_str(source, target_backends=["vmvx"]), driver="local-sync"
)
a, b = np.float32([1, 2, 4]), np.float32([5, 6, 7])
np.testing.assert_allclose(module.margin(a, b), (a - (a + b)) * a, rtol=1e-5)
