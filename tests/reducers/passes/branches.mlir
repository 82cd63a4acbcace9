// RUN: %run-pass %s 'tanh' | %filecheck %s

// CHECK: func.func @main
// CHECK-NEXT: %0 = math.tanh %arg0
// CHECK-NEXT: return %0

func.func @main(%a: tensor<4xf32>, %c: i1) -> tensor<4xf32> {
  cf.cond_br %c, ^left(%a : tensor<4xf32>), ^right
^left(%x: tensor<4xf32>):
  %0 = math.tanh %x : tensor<4xf32>
  cf.br ^end(%0 : tensor<4xf32>)
^right:
  %1 = math.exp %a : tensor<4xf32>
  cf.br ^end(%1 : tensor<4xf32>)
^end(%r: tensor<4xf32>):
  return %r : tensor<4xf32>
}
