func.func @main(%arg0: !torch.vtensor<[1],complex<f32>>) -> !torch.vtensor<[1],complex<f32>> {
  %int0 = torch.constant.int 0
  %true = torch.constant.bool true
  %none = torch.constant.none
  %0 = torch.aten.prod.dim_int %arg0, %int0, %true, %none : !torch.vtensor<[1],complex<f32>>, !torch.int, !torch.bool, !torch.none -> !torch.vtensor<[1],complex<f32>>
  return %0 : !torch.vtensor<[1],complex<f32>>
}

{-#
  external_resources: {
    mlir_reproducer: {
      pipeline: "builtin.module(func.func(convert-torch-to-linalg{allow-non-finites=true}))",
      disable_threading: true,
      verify_each: true
    }
  }
#-}
