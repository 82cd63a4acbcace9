// RUN: %run-pass %s 'global.load.*global.store' | %filecheck %s

// CHECK: func.func @get(%arg0: f32) -> f32
// CHECK-NEXT: %g = util.global.load
// CHECK-NEXT: util.global.store %arg0
// CHECK-NEXT: return %g
// CHECK-NOT: func.func

util.global private mutable @g : f32

func.func @set(%a: f32) {
  util.global.store %a, @g : f32
  return
}

func.func @get() -> f32 {
  %0 = util.global.load @g : f32
  return %0 : f32
}
