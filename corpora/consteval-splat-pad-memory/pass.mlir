#executable_target_embedded_elf_x86_64 = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu = "", cpu_features = "", data_layout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128", iree.encoding.resolver = #iree_cpu.cpu_encoding_resolver<>, max_stack_allocation_size = 32768 : i64, native_vector_size = 16 : i64, target_triple = "x86_64-unknown-unknown-eabi-elf"}>
#device_target_local = #hal.device.target<"local", [#executable_target_embedded_elf_x86_64]> : !hal.device
module attributes {stream.affinity.default = #hal.device.affinity<@__device_0>} {
  util.global private @__device_0 = #device_target_local
  util.global private @__hoisted_tensor_15000x30000xf32 {stream.affinity.default = #hal.device.affinity<@__device_0>} : tensor<15000x30000xf32>
  util.initializer attributes {stream.affinity.default = #hal.device.affinity<@__device_0>} {
    %cst = arith.constant dense<1.000000e+00> : tensor<15000x29999xf32>
    %cst_0 = arith.constant 0.000000e+00 : f32
    %padded = tensor.pad %cst low[0, 0] high[0, 1] {
    ^bb0(%arg0: index, %arg1: index):
      tensor.yield %cst_0 : f32
    } : tensor<15000x29999xf32> to tensor<15000x30000xf32>
    %0 = iree_tensor_ext.compute_barrier.end %padded : tensor<15000x30000xf32> -> tensor<15000x30000xf32>
    util.global.store %0, @__hoisted_tensor_15000x30000xf32 : tensor<15000x30000xf32>
    util.return
  }
  util.func public @main() -> !hal.buffer_view attributes {iree.abi.stub, iree.reflection = {iree.abi.declaration = "sync func @main() -> (%output0: tensor<15000x30000xf32>)"}} {
    %__hoisted_tensor_15000x30000xf32 = util.global.load immutable @__hoisted_tensor_15000x30000xf32 : tensor<15000x30000xf32>
    %0 = hal.tensor.export %__hoisted_tensor_15000x30000xf32 "output0" : tensor<15000x30000xf32> -> !hal.buffer_view
    util.return %0 : !hal.buffer_view
  }
}

{-#
  external_resources: {
    mlir_reproducer: {
      pipeline: "builtin.module(iree-consteval-jit-globals{target-registry=unknown})",
      disable_threading: true,
      verify_each: true
    }
  }
#-}
