// RUN: timeout 10 iree-compile '%s' --iree-hal-target-device=hip --iree-hip-target=gfx942 -o '%t'
// END.

func.func @stem(%arg0: tensor<47x64x3x3xf32>, %arg1: tensor<3x64x4x26xf32>, %arg2: tensor<3x47x2x24xf32>) -> tensor<3x47x2x24xf32> {
  %0 = linalg.conv_2d_nchw_fchw {dilations = dense<1> : vector<2xi64>, strides = dense<1> : vector<2xi64>} ins(%arg1, %arg0 : tensor<3x64x4x26xf32>, tensor<47x64x3x3xf32>) outs(%arg2 : tensor<3x47x2x24xf32>) -> tensor<3x47x2x24xf32>
  return %0 : tensor<3x47x2x24xf32>
}
