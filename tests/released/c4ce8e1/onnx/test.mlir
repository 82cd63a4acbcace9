// RUN: iree-compile '%s' --iree-hal-target-device=local --iree-hal-local-target-device-backends=llvm-cpu -o '%t'
// RUN: iree-run-module --module='%t' --device=local-task --function=main '--input=@%S/inputs/0.npy' '--expected_output=1x1x1x1xf32=@%S/expected/0.bin' --expected_f32_threshold=9.5e-09
// END.

func.func @main(%arg0: !torch.vtensor<[1,1,1,2],f32>) -> !torch.vtensor<[1,1,1,1],f32> attributes {torch.onnx_meta.opset_version = 20 : si64} {
  %0 = torch.operator "onnx.GridSample"(%arg0, %arg0) {torch.onnx.mode = "nearest"} : (!torch.vtensor<[1,1,1,2],f32>, !torch.vtensor<[1,1,1,2],f32>) -> !torch.vtensor<[1,1,1,1],f32> 
  return %0 : !torch.vtensor<[1,1,1,1],f32>
}
