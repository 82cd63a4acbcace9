#executable_target_embedded_elf_x86_64 = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu = "", cpu_features = "", data_layout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128", iree.encoding.resolver = #iree_cpu.cpu_encoding_resolver<>, max_stack_allocation_size = 32768 : i64, native_vector_size = 16 : i64, target_triple = "x86_64-unknown-unknown-eabi-elf"}>
#pipeline_layout = #hal.pipeline.layout<bindings = [#hal.pipeline.binding<storage_buffer, "ReadOnly|Indirect">, #hal.pipeline.binding<storage_buffer, Indirect>], flags = Indirect>
util.global private @__device_0 : !hal.device
util.global private @__device_0_executable_0_main_dispatch_0 : !hal.executable
hal.executable private @main_dispatch_0 {
  hal.executable.variant public @embedded_elf_x86_64 target(#executable_target_embedded_elf_x86_64) {
    hal.executable.export public @main_dispatch_0_elementwise layout(#pipeline_layout)
    builtin.module {
      llvm.func @main_dispatch_0_elementwise(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: !llvm.ptr) -> i32 {
        %0 = llvm.mlir.constant(0 : i32) : i32
        %1 = llvm.load %arg1 : !llvm.ptr -> !llvm.struct<"iree_hal_executable_dispatch_state_v0_t", (i32, i32, i16, i16, i32, i32, i16, i8, i8, ptr, ptr, ptr)>
        %2 = llvm.extractvalue %1[10] : !llvm.struct<"iree_hal_executable_dispatch_state_v0_t", (i32, i32, i16, i16, i32, i32, i16, i8, i8, ptr, ptr, ptr)> 
        %3 = llvm.load %2 : !llvm.ptr -> f64
        %4 = llvm.intr.sin(%3) : (f64) -> f64
        llvm.store %4, %2 : f64, !llvm.ptr
        llvm.return %0 : i32
      }
    }
  }
}
%c-1_i64 = arith.constant -1 : i64
%__device_0 = util.global.load immutable @__device_0 : !hal.device
%c8 = arith.constant 8 : index
%c1 = arith.constant 1 : index
%c0 = arith.constant 0 : index
%c2 = arith.constant 2 : index
%__device_0_executable_0_main_dispatch_0 = util.global.load immutable @__device_0_executable_0_main_dispatch_0 : !hal.executable
%cmd = hal.command_buffer.create device(%__device_0 : !hal.device) mode("None") categories("Transfer|Dispatch") affinity(%c-1_i64) bindings(%c2) : !hal.command_buffer
%function_id = hal.executable.lookup.function target(%__device_0_executable_0_main_dispatch_0 : !hal.executable) function(@main_dispatch_0::@embedded_elf_x86_64::@main_dispatch_0_elementwise) : i64
hal.command_buffer.dispatch<%cmd : !hal.command_buffer> target(%__device_0_executable_0_main_dispatch_0 : !hal.executable)[%function_id] workgroups([%c1, %c1, %c1]) bindings([
  (%c0 : index)[%c0, %c8], 
  (%c1 : index)[%c0, %c8]
]) flags("None")

{-#
  external_resources: {
    mlir_reproducer: {
      pipeline: "builtin.module(hal.executable(iree-hal-serialize-target-executables{debug-level=2 dump-binaries-path= dump-intermediates-path= target=llvm-cpu target-registry=unknown}))",
      disable_threading: true,
      verify_each: true
    }
  }
#-}
