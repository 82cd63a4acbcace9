func.func @main(%arg0: !torch.vtensor<[],complex<f32>>) -> !torch.vtensor<[],f32> {
  %0 = torch.aten.abs %arg0 : !torch.vtensor<[],complex<f32>> -> !torch.vtensor<[],f32>
  return %0 : !torch.vtensor<[],f32>
}
