// RUN: iree-compile '%s' --iree-hal-target-device=hip --iree-rocm-target=gfx942 -o '%t'
// END.

func.func @main(%arg0: !torch.vtensor<[1],i1>) -> !torch.vtensor<[1],si64> {
  %int0 = torch.constant.int 0
  %true = torch.constant.bool true
  %0 = torch.aten.argmax %arg0, %int0, %true : !torch.vtensor<[1],i1>, !torch.int, !torch.bool -> !torch.vtensor<[1],si64>
  return %0 : !torch.vtensor<[1],si64>
}
