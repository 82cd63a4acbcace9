// RUN: iree-compile '%s' --iree-hal-target-device=local --iree-hal-local-target-device-backends=llvm-cpu -o '%t'
// END.

func.func @main(%arg0: !torch.vtensor<[],complex<f32>>) -> !torch.vtensor<[],f32> {
  %0 = torch.aten.abs %arg0 : !torch.vtensor<[],complex<f32>> -> !torch.vtensor<[],f32>
  return %0 : !torch.vtensor<[],f32>
}
