// RUN: %run-pass %s 'tanh' | %filecheck %s

// An unused argument goes, and so does one that is only ever passed one value.
// CHECK: cf.switch %arg0
// CHECK-NEXT: default: ^bb1,
// CHECK-NEXT: 1: ^bb2
// CHECK: math.tanh %arg1

func.func @main(%n: i32, %a: f32, %b: i64) -> f32 {
  cf.switch %n : i32, [default: ^left(%a, %b : f32, i64), 1: ^right(%b : i64)]
^left(%x: f32, %y: i64):
  %0 = math.tanh %x : f32
  return %0 : f32
^right(%z: i64):
  return %a : f32
}
