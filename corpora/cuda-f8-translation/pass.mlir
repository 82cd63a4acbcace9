#executable_target_cuda_nvptx_fb = #hal.executable.target<"cuda", "cuda-nvptx-fb", {iree_codegen.target_info = #iree_gpu.target<arch = "sm_60", features = "+ptx76", wgp = <compute = fp64|fp32|fp16|int64|int32|int16|int8, storage = b64|b32|b16|b8, subgroup = shuffle|arithmetic, subgroup_size_choices = [32], max_workgroup_sizes = [1024, 1024, 1024], max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 49152, max_workgroup_counts = [2147483647, 65535, 65535]>>}>
#pipeline_layout = #hal.pipeline.layout<bindings = [#hal.pipeline.binding<storage_buffer, "ReadOnly|Indirect">, #hal.pipeline.binding<storage_buffer, Indirect>], flags = Indirect>
util.global private @__device_0 : !hal.device
util.global private @__device_0_executable_0_main_dispatch_0 : !hal.executable
hal.executable private @main_dispatch_0 {
  hal.executable.variant public @cuda_nvptx_fb target(#executable_target_cuda_nvptx_fb) {
    hal.executable.export public @main_dispatch_0_elementwise layout(#pipeline_layout)
    builtin.module {
      llvm.func @__nv_fmaf(f32, f32, f32) -> f32
      llvm.func @__nv_floorf(f32) -> f32
      llvm.func @main_dispatch_0_elementwise(%arg0: !llvm.ptr<1>, %arg1: !llvm.ptr<1>) {
        %0 = llvm.load %arg0 : !llvm.ptr<1> -> i8
        %1 = builtin.unrealized_conversion_cast %0 : i8 to f8E5M2
        %2 = arith.extf %1 : f8E5M2 to f32
        %3 = arith.truncf %2 : f32 to f8E5M2
        %4 = builtin.unrealized_conversion_cast %3 : f8E5M2 to i8
        llvm.store %4, %arg1 : i8, !llvm.ptr<1>
        llvm.return
      }
    }
  }
}
%c-1_i64 = arith.constant -1 : i64
%__device_0 = util.global.load immutable @__device_0 : !hal.device
%c1 = arith.constant 1 : index
%c0 = arith.constant 0 : index
%c2 = arith.constant 2 : index
%__device_0_executable_0_main_dispatch_0 = util.global.load immutable @__device_0_executable_0_main_dispatch_0 : !hal.executable
%cmd = hal.command_buffer.create device(%__device_0 : !hal.device) mode("None") categories("Transfer|Dispatch") affinity(%c-1_i64) bindings(%c2) : !hal.command_buffer
%function_id = hal.executable.lookup.function target(%__device_0_executable_0_main_dispatch_0 : !hal.executable) function(@main_dispatch_0::@cuda_nvptx_fb::@main_dispatch_0_elementwise) : i64
hal.command_buffer.dispatch<%cmd : !hal.command_buffer> target(%__device_0_executable_0_main_dispatch_0 : !hal.executable)[%function_id] workgroups([%c1, %c1, %c1]) bindings([
  (%c0 : index)[%c0, %c1], 
  (%c1 : index)[%c0, %c1]
]) flags("None")

{-#
  external_resources: {
    mlir_reproducer: {
      pipeline: "builtin.module(hal.executable(iree-hal-serialize-target-executables{debug-level=2 dump-binaries-path= dump-intermediates-path= target=cuda target-registry=unknown}))",
      disable_threading: true,
      verify_each: true
    }
  }
#-}
