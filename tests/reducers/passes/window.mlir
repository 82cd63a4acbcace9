// RUN: %run-pass %s 'sin.*tanh.*math.erf.*math.erf.*subspan' | %filecheck %s

// CHECK: func.func @main(%arg0: tensor<4xf32>) -> tensor<4xf32>
// CHECK-NEXT: math.sin %arg0
// CHECK-NEXT: math.tanh
// CHECK-NEXT: return %1

func.func @main(%a: tensor<4xf32>) -> tensor<4xf32> {
  %0 = math.exp %a : tensor<4xf32>
  %1 = math.sin %0 : tensor<4xf32>
  %2 = math.tanh %1 {suspect} : tensor<4xf32>
  %3 = math.cos %2 : tensor<4xf32>
  %4 = math.log %3 : tensor<4xf32>
  return %4 : tensor<4xf32>
}

// A function inside an executable is cut too, unless it is exported.
// CHECK: func.func @free(%arg0: f32) -> f32
// CHECK: func.func @exported() {

hal.executable private @executable {
  hal.executable.variant public @cpu target(<"llvm-cpu", "embedded-elf-x86_64">) {
    hal.executable.export public @exported layout(#hal.pipeline.layout<bindings = []>)
    builtin.module {
      func.func @free(%m: memref<f32>) {
        %0 = memref.load %m[] : memref<f32>
        %1 = math.erf %0 : f32
        memref.store %1, %m[] : memref<f32>
        return
      }
      func.func @exported() {
        %m = memref.alloca() : memref<f32>
        %0 = memref.load %m[] : memref<f32>
        %1 = math.erf %0 : f32
        return
      }
    }
  }
}

// A binding is not returned.
// CHECK: func.func @binding() {
// CHECK-NOT: dispatch.tensor.load

#layout = #hal.pipeline.layout<bindings = [#hal.pipeline.binding<storage_buffer>]>
!binding = !iree_tensor_ext.dispatch.tensor<readonly:tensor<f32>>
func.func @binding() {
  %c0 = arith.constant 0 : index
  %0 = hal.interface.binding.subspan layout(#layout) binding(0) offset(%c0) : !binding
  %1 = iree_tensor_ext.dispatch.tensor.load %0, offsets = [], sizes = [], strides = [] : !binding -> tensor<f32>
  return
}
