// RUN: timeout 5 iree-compile '%s' --iree-hal-target-device=local --iree-hal-local-target-device-backends=llvm-cpu -o '%t'
// END.

func.func @main(%arg0: !torch.vtensor<[1,1,1],f32>) -> !torch.vtensor<[1,1,3],f32> attributes {torch.onnx_meta.opset_version = 19 : si64} {
  %0 = torch.vtensor.literal(dense<[0, 0, 1, 0, 0, 1]> : tensor<6xsi64>) : !torch.vtensor<[6],si64>
  %1 = torch.operator "onnx.Pad"(%arg0, %0) {torch.onnx.mode = "wrap"} : (!torch.vtensor<[1,1,1],f32>, !torch.vtensor<[6],si64>) -> !torch.vtensor<[1,1,3],f32> 
  return %1 : !torch.vtensor<[1,1,3],f32>
}
