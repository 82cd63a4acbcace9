func.func @main(%arg0: !torch.vtensor<[1,1,1,2],f32>) -> !torch.vtensor<[1,1,1,1],f32> attributes {torch.onnx_meta.opset_version = 20 : si64} {
  %0 = torch.operator "onnx.GridSample"(%arg0, %arg0) {torch.onnx.mode = "nearest"} : (!torch.vtensor<[1,1,1,2],f32>, !torch.vtensor<[1,1,1,2],f32>) -> !torch.vtensor<[1,1,1,1],f32> 
  return %0 : !torch.vtensor<[1,1,1,1],f32>
}
