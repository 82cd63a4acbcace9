util.global private @__device_0 : !hal.device
util.func public @main(%arg0: tensor<1xi32>) -> tensor<1xi32> {
  %0 = scf.forall (%arg1) in (3) shared_outs(%arg2 = %arg0) -> (tensor<1xi32>) {
    scf.forall.in_parallel {
    }
  }
  util.return %0 : tensor<1xi32>
}

{-#
  external_resources: {
    mlir_reproducer: {
      pipeline: "builtin.module(iree-stream-clone-to-consumers)",
      disable_threading: true,
      verify_each: true
    }
  }
#-}
