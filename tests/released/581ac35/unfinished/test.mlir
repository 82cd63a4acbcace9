// RUN: iree-compile '%s' --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=generic -o '%t'
// END.

"builtin.module"() ({
  "func.func"() <{function_type = (tensor<8xf32>) -> tensor<8xf32>, sym_name = "main"}> ({
  ^bb0(%0: tensor<8xf32>):
    %1 = "math.erfc"(%0) <{fastmath = #arith.fastmath<none>}> : (tensor<8xf32>) -> tensor<8xf32>
    "func.return"(%1) : (tensor<8xf32>) -> ()
  }) : () -> ()
}) : () -> ()
