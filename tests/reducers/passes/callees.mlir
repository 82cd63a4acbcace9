// RUN: %run-pass %s 'complex.*erf.*call' | %filecheck %s

// CHECK: func.func private @declared(complex<f32>)
// CHECK-NEXT: func.func private @shape(%arg0: f32) -> f32 {
// CHECK: call @shape(%arg0) : (f32) -> f32

func.func private @declared(memref<4xf16>, complex<f32>, i1 {a.b}) -> (i64, tensor<5xbf16>)
func.func private @shape(%n: i64, %x: f32, %on: i1) -> (i64, f32) {
  %0 = math.erf %x : f32
  %1 = arith.addi %n, %n : i64
  return %1, %0 : i64, f32
}
func.func @main(%x: f32, %n: i64, %on: i1) -> i64 {
  %0:2 = call @shape(%n, %x, %on) : (i64, f32, i1) -> (i64, f32)
  return %0#0 : i64
}

// What a dispatch passes stays.
// CHECK: func.func @kernel(%arg0: index)

flow.executable private @executable {
  flow.executable.export public @kernel
  builtin.module {
    func.func @kernel(%unused: index) {
      return
    }
  }
}
