// RUN: %run-pass %s 'scf.for' | %filecheck %s

// CHECK: scf.for
// CHECK-NEXT: scf.yield

func.func @main(%a: tensor<4xf32>, %b: tensor<4xf32>, %n: index) -> tensor<4xf32> {
  %0:2 = scf.for %i = %n to %n step %n iter_args(%x = %a, %y = %b) -> (tensor<4xf32>, tensor<4xf32>) {
    %1 = math.exp %y : tensor<4xf32>
    %2 = math.tanh %x : tensor<4xf32>
    scf.yield %2, %1 : tensor<4xf32>, tensor<4xf32>
  }
  return %0#0 : tensor<4xf32>
}

// A symbol is not lost with its block, even where the verifier would not miss it.
// CHECK: hal.executable.export public @kernel

hal.executable.source private @executable {
  hal.executable.export public @kernel layout(#hal.pipeline.layout<bindings = []>)
}
