util.func public @main(%arg0: tensor<1xcomplex<f32>>) -> tensor<3xcomplex<f32>> {
  %cst = complex.constant [0.000000e+00 : f32, 0.000000e+00 : f32] : complex<f32>
  %padded = tensor.pad %arg0 low[1] high[1] {
  ^bb0(%arg1: index):
    tensor.yield %cst : complex<f32>
  } : tensor<1xcomplex<f32>> to tensor<3xcomplex<f32>>
  util.return %padded : tensor<3xcomplex<f32>>
}

{-#
  external_resources: {
    mlir_reproducer: {
      pipeline: "builtin.module(iree-dispatch-creation-tensor-pad-to-tensor-insert-slice{skip-one-linalg-use-case=false})",
      disable_threading: true,
      verify_each: true
    }
  }
#-}
