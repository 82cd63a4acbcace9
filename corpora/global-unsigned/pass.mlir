util.global private @__device_0 : !hal.device
util.global private @g : !stream.resource<constant>
util.initializer {
  %cst = stream.tensor.constant on(#hal.device.affinity<@__device_0>) : tensor<4xui8> in !stream.resource<constant> = dense<0> : tensor<4xui8>
  util.global.store %cst, @g : !stream.resource<constant>
  util.return
}

{-#
  external_resources: {
    mlir_reproducer: {
      pipeline: "builtin.module(util.initializer(canonicalize{cse-between-iterations=false    max-iterations=10 max-num-rewrites=-1 region-simplify=normal test-convergence=false top-down=true}))",
      disable_threading: true,
      verify_each: true
    }
  }
#-}
