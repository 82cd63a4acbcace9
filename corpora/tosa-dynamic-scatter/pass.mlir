util.func public @main(%arg0: index, %arg1: tensor<?x2x1xf32>) -> index {
  %dim = tensor.dim %arg1, %arg0 : tensor<?x2x1xf32>
  util.return %dim : index
}

{-#
  external_resources: {
    mlir_reproducer: {
      pipeline: "builtin.module(util.func(iree-flow-cleanup-tensor-shapes))",
      disable_threading: true,
      verify_each: true
    }
  }
#-}
