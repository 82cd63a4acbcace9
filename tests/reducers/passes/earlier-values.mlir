// RUN: %run-pass %s 'erf.*tan.*load' | %filecheck %s

// CHECK: %0 = math.erf
// CHECK-NEXT: math.tan %0

func.func @main(%x: f32) -> f32 {
  %0 = math.erf %x : f32
  %1 = arith.fptosi %0 : f32 to i32
  %2 = arith.sitofp %1 : i32 to f32
  %3 = math.tan %2 : f32
  return %3 : f32
}

// An index may become zero, but not the larger constant that is nearer.
// CHECK: memref.load %arg0[%c0]

func.func @index(%m: memref<4xf32>) -> (index, index, f32) {
  %c0 = arith.constant 0 : index
  %c9 = arith.constant 9 : index
  %c3 = arith.constant 3 : index
  %0 = memref.load %m[%c3] : memref<4xf32>
  return %c0, %c9, %0 : index, index, f32
}
