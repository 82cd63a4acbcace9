// RUN: %run-pass %s 'needed' | %filecheck %s

// CHECK: module {
// CHECK-NEXT: func.func @main(%arg0: f32) -> f32 attributes {needed} {
// CHECK-NOT: note

module @model attributes {x.note = "a"} {
  func.func @main(%a: f32 {x.note = "b"}) -> f32 attributes {needed, note = "c"} {
    %0 = arith.addf %a, %a fastmath<fast> {note = "d"} : f32
    return %0 : f32
  }
}
