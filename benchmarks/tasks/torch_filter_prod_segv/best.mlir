func.func @main(%a: !torch.vtensor<[1],complex<f32>>) -> !torch.vtensor<[1],complex<f32>> {
  %i = torch.constant.int 0
  %t = torch.constant.bool true
  %n = torch.constant.none
  %0 = torch.aten.prod.dim_int %a, %i, %t, %n : !torch.vtensor<[1],complex<f32>>, !torch.int, !torch.bool, !torch.none -> !torch.vtensor<[1],complex<f32>>
  return %0 : !torch.vtensor<[1],complex<f32>>
}
