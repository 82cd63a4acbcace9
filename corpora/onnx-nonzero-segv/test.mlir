// RUN: iree-compile '%s' --iree-hal-target-device=vulkan -o '%t'
// END.

func.func @main(%arg0: !torch.vtensor<[],i1>) -> !torch.vtensor<[0,?],si64> attributes {torch.onnx_meta.opset_version = 20 : si64} {
  %0 = torch.operator "onnx.NonZero"(%arg0) : (!torch.vtensor<[],i1>) -> !torch.vtensor<[0,?],si64> 
  return %0 : !torch.vtensor<[0,?],si64>
}
