func.func @main(%arg0: !torch.vtensor<[],complex<f32>>) -> !torch.vtensor<[],f32> {
  %0 = torch.aten.abs %arg0 : !torch.vtensor<[],complex<f32>> -> !torch.vtensor<[],f32>
  return %0 : !torch.vtensor<[],f32>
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
