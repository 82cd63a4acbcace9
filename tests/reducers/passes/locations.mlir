// RUN: %run-pass %s 'addf' | %filecheck %s

// CHECK: arith.addf
// CHECK-NOT: loc(

module @model attributes {x.note = "a"} {
  func.func @main(%a: f32 {x.note = "b"}) -> f32 attributes {needed, note = "c"} {
    %0 = arith.addf %a, %a fastmath<fast> {note = "d"} : f32
    return %0 : f32
  }
}
