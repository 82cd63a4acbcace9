module {
  module {
    flow.executable private @jit_eval_dispatch_0 {
      flow.executable.export public @jit_eval_dispatch_0 workgroups() -> (index, index, index) {
        %c1 = arith.constant 1 : index
        flow.return %c1, %c1, %c1 : index, index, index
      }
      builtin.module {
        func.func @jit_eval_dispatch_0(%arg0: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<f32>>) {
          %0 = tensor.empty() : tensor<f32>
          %1 = tensor.empty() : tensor<0xf32>
          %2 = linalg.dot ins(%1, %1 : tensor<0xf32>, tensor<0xf32>) outs(%0 : tensor<f32>) -> tensor<f32>
          iree_tensor_ext.dispatch.tensor.store %2, %arg0, offsets = [], sizes = [], strides = [] : tensor<f32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<f32>>
          return
        }
      }
    }
  }
}


{-#
  external_resources: {
    mlir_reproducer: {
      pipeline: "builtin.module(builtin.module(iree-flow-annotate-dispatches))",
      disable_threading: true,
      verify_each: true
    }
  }
#-}
