util.func public @main$async(%arg0: i1, %arg1: !hal.buffer_view, %arg2: !hal.fence, %arg3: !hal.fence) -> !hal.buffer_view {
  %0 = hal.tensor.import wait(%arg2) => %arg1 : !hal.buffer_view -> tensor<f32>
  %1 = torch_c.from_builtin_tensor %0 : tensor<f32> -> !torch.vtensor<[],f32>
  %2 = torch_c.to_builtin_tensor %1 : !torch.vtensor<[],f32> -> tensor<f32>
  cf.cond_br %arg0, ^bb1, ^bb2(%1 : !torch.vtensor<[],f32>)
^bb1:  // pred: ^bb0
  %3 = torch_c.from_builtin_tensor %2 : tensor<f32> -> !torch.vtensor<[],f32>
  cf.br ^bb2(%3 : !torch.vtensor<[],f32>)
^bb2(%4: !torch.vtensor<[],f32>):  // 2 preds: ^bb0, ^bb1
  %5 = torch_c.to_builtin_tensor %4 : !torch.vtensor<[],f32> -> tensor<f32>
  %6 = hal.tensor.export %5 : tensor<f32> -> !hal.buffer_view
  util.return %6 : !hal.buffer_view
}
util.func public @main(%arg0: i1, %arg1: !hal.buffer_view, %arg2: !hal.fence, %arg3: !hal.fence) -> !hal.buffer_view {
  %0 = util.call @main$async(%arg0, %arg1, %arg2, %arg3) : (i1, !hal.buffer_view, !hal.fence, !hal.fence) -> !hal.buffer_view
  util.return %0 : !hal.buffer_view
}

{-#
  external_resources: {
    mlir_reproducer: {
      pipeline: "builtin.module(util.func(torch-finalizing-backend-type-conversion))",
      disable_threading: true,
      verify_each: true
    }
  }
#-}
