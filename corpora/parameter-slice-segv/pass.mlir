util.global private @__hoisted_tensor_2xf32 : tensor<2xf32>
util.initializer {
  %0 = flow.tensor.constant #flow.parameter.named<"weights"::"pos_embed"> : tensor<2x2xf32>
  %extracted_slice = tensor.extract_slice %0[1, 0] [1, 2] [1, 1] : tensor<2x2xf32> to tensor<2xf32>
  util.global.store %extracted_slice, @__hoisted_tensor_2xf32 : tensor<2xf32>
  util.return
}

{-#
  external_resources: {
    mlir_reproducer: {
      pipeline: "builtin.module(util.initializer(iree-dispatch-creation-convert-tensor-to-flow))",
      disable_threading: true,
      verify_each: true
    }
  }
#-}
