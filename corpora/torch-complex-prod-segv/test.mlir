// RUN: iree-compile '%s' --iree-hal-target-device=local --iree-hal-local-target-device-backends=llvm-cpu -o '%t'
// END.

func.func @main(%arg0: !torch.vtensor<[1],complex<f32>>) -> !torch.vtensor<[1],complex<f32>> {
  %int0 = torch.constant.int 0
  %true = torch.constant.bool true
  %none = torch.constant.none
  %0 = torch.aten.prod.dim_int %arg0, %int0, %true, %none : !torch.vtensor<[1],complex<f32>>, !torch.int, !torch.bool, !torch.none -> !torch.vtensor<[1],complex<f32>>
  return %0 : !torch.vtensor<[1],complex<f32>>
}
