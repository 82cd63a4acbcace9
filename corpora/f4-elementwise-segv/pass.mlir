util.func public @main(%arg0: tensor<f4E2M1FN>) -> tensor<f4E2M1FN> {
  %0 = flow.dispatch.workgroups(%arg0) : (tensor<f4E2M1FN>) -> tensor<f4E2M1FN> =
      (%arg1: !iree_tensor_ext.dispatch.tensor<readonly:tensor<f4E2M1FN>>, %arg2: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<f4E2M1FN>>) {
    flow.return
  } count() -> (index, index, index) {
    %c1 = arith.constant 1 : index
    flow.return %c1, %c1, %c1 : index, index, index
  }
  util.return %0 : tensor<f4E2M1FN>
}

{-#
  external_resources: {
    mlir_reproducer: {
      pipeline: "builtin.module(util.func(iree-dispatch-creation-bitcast-unsupported-element-types))",
      disable_threading: true,
      verify_each: true
    }
  }
#-}
