#executable_target_vulkan_spirv_fb = #hal.executable.target<"vulkan-spirv", "vulkan-spirv-fb", {iree_codegen.target_info = #iree_gpu.target<arch = "vp_android_baseline_2022", features = "spirv:v1.3,cap:Shader", wgp = <compute = fp32|int32, storage = b32, subgroup = none, subgroup_size_choices = [64], max_workgroup_sizes = [128, 128, 64], max_thread_count_per_workgroup = 128, max_workgroup_memory_bytes = 16384, max_workgroup_counts = [65535, 65535, 65535]>>}>
#pipeline_layout = #hal.pipeline.layout<bindings = [#hal.pipeline.binding<storage_buffer, "ReadOnly|Indirect">, #hal.pipeline.binding<storage_buffer, "ReadOnly|Indirect">, #hal.pipeline.binding<storage_buffer, Indirect>], flags = Indirect>
hal.executable private @main_dispatch_0 {
  hal.executable.variant public @vulkan_spirv_fb target(#executable_target_vulkan_spirv_fb) {
    hal.executable.export public @main_dispatch_0_elementwise layout(#pipeline_layout) count(%arg0: !hal.device) -> (index, index, index) {
      %c1 = arith.constant 1 : index
      hal.return %c1, %c1, %c1 : index, index, index
    }
    builtin.module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<subgroup_size = 64, min_subgroup_size = 64, max_subgroup_size = 64, cooperative_matrix_properties_khr = []>>} {
      func.func @main_dispatch_0_elementwise() {
        %c0 = arith.constant 0 : index
        %0 = hal.interface.binding.subspan layout(#pipeline_layout) binding(0) alignment(64) offset(%c0) flags("ReadOnly|Indirect") : memref<i8, #spirv.storage_class<StorageBuffer>>
        %1 = hal.interface.binding.subspan layout(#pipeline_layout) binding(1) alignment(64) offset(%c0) flags("ReadOnly|Indirect") : memref<i8, #spirv.storage_class<StorageBuffer>>
        %2 = hal.interface.binding.subspan layout(#pipeline_layout) binding(2) alignment(64) offset(%c0) flags(Indirect) : memref<i8, #spirv.storage_class<StorageBuffer>>
        %3 = memref.load %0[] : memref<i8, #spirv.storage_class<StorageBuffer>>
        %4 = memref.load %1[] : memref<i8, #spirv.storage_class<StorageBuffer>>
        %5 = arith.cmpi ult, %3, %4 : i8
        %6 = arith.extui %5 : i1 to i8
        memref.store %6, %2[] : memref<i8, #spirv.storage_class<StorageBuffer>>
        return
      }
    }
  }
}
util.func public @main(%arg0: !stream.resource<external>, %arg1: !stream.resource<external>, %arg2: !stream.resource<external>, %arg3: index, %arg4: index) {
  stream.cmd.dispatch @main_dispatch_0::@vulkan_spirv_fb::@main_dispatch_0_elementwise {
    ro %arg0[%arg4 for %arg3] : !stream.resource<external>{%arg3},
    ro %arg1[%arg4 for %arg3] : !stream.resource<external>{%arg3},
    wo %arg2[%arg4 for %arg3] : !stream.resource<external>{%arg3}
  }
  util.return
}

{-#
  external_resources: {
    mlir_reproducer: {
      pipeline: "builtin.module(hal.executable(hal.executable.variant(builtin.module(iree-convert-to-spirv{index-bits=32}))))",
      disable_threading: true,
      verify_each: true
    }
  }
#-}
