// RUN: %run-pass %s 'tanh' | %filecheck %s

// CHECK: func.func private @used
// CHECK-NOT: @main

func.func private @used(%a: f32) -> f32 {
  %0 = math.tanh %a : f32
  return %0 : f32
}
func.func @main(%a: f32) -> f32 {
  %0 = call @used(%a) : (f32) -> f32
  return %0 : f32
}
