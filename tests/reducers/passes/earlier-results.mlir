// RUN: %run-pass %s 'cf.br.*tanh' | %filecheck %s

// CHECK: -> f32 {
// CHECK: %1 = math.tanh
// CHECK-NEXT: return %1

func.func @main(%a: f32) -> i64 {
  cf.br ^end(%a : f32)
^end(%x: f32):
  %0 = math.tanh %x : f32
  %1 = arith.fptosi %0 : f32 to i32
  %2 = arith.extsi %1 : i32 to i64
  return %2 : i64
}
