func.func @main(%arg0: !torch.vtensor<[],i1>) -> !torch.vtensor<[?,0],si64> attributes {torch.onnx_meta.opset_version = 20 : si64} {
  %0 = torch.aten.nonzero %arg0 : !torch.vtensor<[],i1> -> !torch.vtensor<[?,0],si64>
  return %0 : !torch.vtensor<[?,0],si64>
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
