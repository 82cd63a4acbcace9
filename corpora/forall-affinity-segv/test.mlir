// RUN: iree-compile '%s' --iree-hal-target-device=local --iree-hal-local-target-device-backends=llvm-cpu -o '%t'
// END.

func.func @main(%arg0: tensor<1xi32>) -> tensor<1xi32> {
  %0 = scf.forall (%arg1) in (3) shared_outs(%arg2 = %arg0) -> (tensor<1xi32>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %arg0 into %arg2[%arg1] [1] [1] : tensor<1xi32> into tensor<1xi32>
    }
  }
  return %0 : tensor<1xi32>
}
