// RUN: %run-pass %s 'transpose' | %filecheck %s

// CHECK: dims = [1, 0] : (tensor<2x3xf32>) -> tensor<3x2xf32>

func.func @main(%a: tensor<2x1x3xf32>) -> tensor<3x1x2xf32> {
  %0 = stablehlo.transpose %a, dims = [2, 1, 0] : (tensor<2x1x3xf32>) -> tensor<3x1x2xf32>
  return %0 : tensor<3x1x2xf32>
}

// The axis that an op works on stays.
// CHECK: stablehlo.reverse %arg0, dims = [0] : tensor<1xf32>

func.func @reverse(%a: tensor<1xf32>) -> tensor<1xf32> {
  %0 = stablehlo.reverse %a, dims = [0] : tensor<1xf32>
  return %0 : tensor<1xf32>
}
