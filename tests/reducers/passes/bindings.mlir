// RUN: %run-pass %s 'subspan' | %filecheck %s

// CHECK: bindings = [#hal.pipeline.binding<storage_buffer, ReadOnly>]>) binding(0)

#layout = #hal.pipeline.layout<bindings = [#hal.pipeline.binding<storage_buffer>, #hal.pipeline.binding<storage_buffer, ReadOnly>, #hal.pipeline.binding<uniform_buffer>]>
func.func @main() -> memref<4xf32> {
  %0 = hal.interface.binding.subspan layout(#layout) binding(1) : memref<4xf32>
  return %0 : memref<4xf32>
}
