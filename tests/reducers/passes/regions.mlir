// RUN: %run-pass %s 'tanh' | %filecheck %s

// CHECK-NOT: scf.for
// CHECK: math.tanh %arg0
// CHECK-NEXT: return

func.func @main(%a: tensor<4xf32>, %b: tensor<4xf32>, %n: index) -> tensor<4xf32> {
  %0:2 = scf.for %i = %n to %n step %n iter_args(%x = %a, %y = %b) -> (tensor<4xf32>, tensor<4xf32>) {
    %1 = math.exp %y : tensor<4xf32>
    %2 = math.tanh %x : tensor<4xf32>
    scf.yield %2, %1 : tensor<4xf32>, tensor<4xf32>
  }
  return %0#0 : tensor<4xf32>
}
