// RUN: %run-pass %s 'switch.*2: .bb\d.%arg1.*cond_br' | %filecheck %s

// CHECK: default: ^bb1(%arg0 : f32),
// CHECK-NEXT: 2: ^bb1(%arg1 : f32)
// CHECK-NEXT: ]
// CHECK-NEXT: ^bb1
// CHECK-NEXT: return

func.func @main(%a: f32, %b: f32, %n: i32) -> f32 {
  cf.switch %n : i32, [default: ^end(%a : f32), 1: ^one, 2: ^two(%b : f32)]
^one:
  %0 = math.exp %a : f32
  cf.br ^end(%0 : f32)
^two(%x: f32):
  cf.br ^end(%x : f32)
^end(%r: f32):
  return %r : f32
}

// Both edges come to share one block.
// CHECK: cf.cond_br %arg0, ^bb1, ^bb1
// CHECK-NOT: ^bb2

func.func @merged(%p: i1) {
  cf.cond_br %p, ^left, ^right
^left:
  return
^right:
  return
}
