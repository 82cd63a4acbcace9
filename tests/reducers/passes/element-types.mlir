// RUN: %run-pass %s 'bf16' | %filecheck %s

// CHECK: tensor<4xi32> to tensor<4xbf16>

func.func @main(%a: tensor<4xi8>) -> tensor<4xbf16> {
  %0 = arith.sitofp %a : tensor<4xi8> to tensor<4xbf16>
  return %0 : tensor<4xbf16>
}

// A cast goes once both its sides have one type.
// CHECK: math.exp %arg0 : f32

func.func @cast(%a: f16) -> f32 {
  %0 = arith.extf %a : f16 to f32
  %1 = math.exp %0 : f32
  return %1 : f32
}

// The cast in the body that a named op implies goes too.
// CHECK: linalg.matmul ins(%arg0, %arg0 : tensor<2x2xf32>, tensor<2x2xf32>)

func.func @mixed(%a: tensor<2x2xf16>, %c: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %0 = linalg.matmul ins(%a, %a : tensor<2x2xf16>, tensor<2x2xf16>) outs(%c : tensor<2x2xf32>)
      -> tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}
