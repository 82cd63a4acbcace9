module {
  func.func @main(%arg0: !torch.vtensor<[1,1,1],f32>) -> !torch.vtensor<[1,1,3],f32> attributes {torch.onnx_meta.opset_version = 19 : si64} {
    %0 = torch.vtensor.literal(dense<[0, 0, 1, 0, 0, 1]> : tensor<6xsi64>) : !torch.vtensor<[6],si64>
    %int0 = torch.constant.int 0
    %int0_0 = torch.constant.int 0
    %1 = torch.aten.select.int %0, %int0, %int0_0 : !torch.vtensor<[6],si64>, !torch.int, !torch.int -> !torch.vtensor<[],si64>
    %2 = torch.aten.item %1 : !torch.vtensor<[],si64> -> !torch.int
    %int1 = torch.constant.int 1
    %3 = torch.aten.select.int %0, %int0, %int1 : !torch.vtensor<[6],si64>, !torch.int, !torch.int -> !torch.vtensor<[],si64>
    %4 = torch.aten.item %3 : !torch.vtensor<[],si64> -> !torch.int
    %int2 = torch.constant.int 2
    %5 = torch.aten.select.int %0, %int0, %int2 : !torch.vtensor<[6],si64>, !torch.int, !torch.int -> !torch.vtensor<[],si64>
    %6 = torch.aten.item %5 : !torch.vtensor<[],si64> -> !torch.int
    %int3 = torch.constant.int 3
    %7 = torch.aten.select.int %0, %int0, %int3 : !torch.vtensor<[6],si64>, !torch.int, !torch.int -> !torch.vtensor<[],si64>
    %8 = torch.aten.item %7 : !torch.vtensor<[],si64> -> !torch.int
    %int4 = torch.constant.int 4
    %9 = torch.aten.select.int %0, %int0, %int4 : !torch.vtensor<[6],si64>, !torch.int, !torch.int -> !torch.vtensor<[],si64>
    %10 = torch.aten.item %9 : !torch.vtensor<[],si64> -> !torch.int
    %int5 = torch.constant.int 5
    %11 = torch.aten.select.int %0, %int0, %int5 : !torch.vtensor<[6],si64>, !torch.int, !torch.int -> !torch.vtensor<[],si64>
    %12 = torch.aten.item %11 : !torch.vtensor<[],si64> -> !torch.int
    %none = torch.constant.none
    %13 = torch.prim.ListConstruct %6, %12, %4, %10, %2, %8 : (!torch.int, !torch.int, !torch.int, !torch.int, !torch.int, !torch.int) -> !torch.list<int>
    %str = torch.constant.str "circular"
    %14 = torch.aten.pad %arg0, %13, %str, %none : !torch.vtensor<[1,1,1],f32>, !torch.list<int>, !torch.str, !torch.none -> !torch.vtensor<[1,1,3],f32>
    return %14 : !torch.vtensor<[1,1,3],f32>
  }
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
