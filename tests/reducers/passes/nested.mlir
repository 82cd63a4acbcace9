// RUN: %run-pass %s 'scf.for.*tanh.*linalg.generic.*%in, ' | %filecheck %s

// CHECK: %arg2: index, %arg3: tensor<4xf32>)
// CHECK-NEXT: scf.for
// CHECK-NEXT: %1 = math.tanh
// CHECK-NEXT: scf.yield %1, %arg3

func.func @main(%a: tensor<4xf32>, %b: tensor<4xf32>, %n: index) -> tensor<4xf32> {
  %0:2 = scf.for %i = %n to %n step %n iter_args(%x = %a, %y = %b) -> (tensor<4xf32>, tensor<4xf32>) {
    %1 = math.exp %y : tensor<4xf32>
    %2 = math.tanh %x : tensor<4xf32>
    scf.yield %2, %1 : tensor<4xf32>, tensor<4xf32>
  }
  return %0#0 : tensor<4xf32>
}

// CHECK: @body(%arg0: tensor<f32>, %arg1: f32)
// CHECK: arith.addf %in, %arg1

#none = affine_map<() -> ()>
func.func @body(%t: tensor<f32>) -> tensor<f32> {
  %0 = linalg.generic {indexing_maps = [#none, #none], iterator_types = []} ins(%t : tensor<f32>) outs(%t : tensor<f32>) {
  ^bb0(%in: f32, %out: f32):
    %two = arith.constant 2.0 : f32
    %1 = arith.addf %in, %two : f32
    linalg.yield %1 : f32
  } -> tensor<f32>
  return %0 : tensor<f32>
}
