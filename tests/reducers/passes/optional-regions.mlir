// RUN: %run-pass %s 'scf.if.*store' | %filecheck %s

// CHECK: hal.executable.export public @kernel layout({{.*}}){{$}}
// CHECK: scf.if
// CHECK-NOT: else

hal.executable.source private @executable {
  hal.executable.export public @kernel layout(#hal.pipeline.layout<bindings = []>) count(%device: !hal.device) -> (index, index, index) {
    %c1 = arith.constant 1 : index
    hal.return %c1, %c1, %c1 : index, index, index
  }
}
func.func @main(%p: i1, %m: memref<f32>, %x: f32) {
  scf.if %p {
    memref.store %x, %m[] : memref<f32>
  } else {
    %0 = math.exp %x : f32
  }
  return
}
