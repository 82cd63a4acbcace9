func.func @main(%arg0: !torch.vtensor<[],f32>) -> !torch.vtensor<[],f32> {
  %int-1 = torch.constant.int -1
  %false = torch.constant.bool false
  %0 = torch.prim.ListConstruct %int-1 : (!torch.int) -> !torch.list<int>
  %1 = torch.aten.var.dim %arg0, %0, %false, %false : !torch.vtensor<[],f32>, !torch.list<int>, !torch.bool, !torch.bool -> !torch.vtensor<[],f32>
  return %1 : !torch.vtensor<[],f32>
}

{-#
  external_resources: {
    mlir_reproducer: {
      pipeline: "builtin.module(func.func(torch-decompose-complex-ops{legal-ops={aten.flatten.using_ints,aten.unflatten.int,aten.adaptive_avg_pool1d,aten.adaptive_avg_pool2d,aten.adaptive_max_pool1d,aten.fft_rfft,aten.convolution_backward,aten.scaled_dot_product_attention,aten.argmax,aten.argmin}}))",
      disable_threading: true,
      verify_each: true
    }
  }
#-}
