// RUN: iree-compile '%s' --iree-hal-target-device=local --iree-hal-local-target-device-backends=vmvx -o '%t'
// END.

func.func @main(%arg0: i1, %arg1: !torch.vtensor<[],f32>) -> !torch.vtensor<[],f32> {
  cf.cond_br %arg0, ^bb1, ^bb2(%arg1 : !torch.vtensor<[],f32>)
^bb1:  // pred: ^bb0
  %0 = torch.aten.tanh %arg1 : !torch.vtensor<[],f32> -> !torch.vtensor<[],f32>
  cf.br ^bb2(%0 : !torch.vtensor<[],f32>)
^bb2(%1: !torch.vtensor<[],f32>):  // 2 preds: ^bb0, ^bb1
  return %1 : !torch.vtensor<[],f32>
}
