#executable_target_metal_msl_fb = #hal.executable.target<"metal-spirv", "metal-msl-fb", {iree_codegen.target_info = #iree_gpu.target<arch = "apple", features = "spirv:v1.3,cap:Shader", wgp = <compute = fp32|fp16|int64|int32|int16|int8, storage = b64|b32|b16|b8, subgroup = shuffle|arithmetic, dot = dp4xi8toi32, subgroup_size_choices = [32], max_workgroup_sizes = [1024, 1024, 1024], max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 32768, max_workgroup_counts = [65535, 65535, 65535]>>}>
#pipeline_layout = #hal.pipeline.layout<bindings = [#hal.pipeline.binding<storage_buffer, "ReadOnly|Indirect">, #hal.pipeline.binding<storage_buffer, "ReadOnly|Indirect">, #hal.pipeline.binding<storage_buffer, Indirect>], flags = Indirect>
hal.executable private @main_dispatch_0 {
  hal.executable.variant public @metal_msl_fb target(#executable_target_metal_msl_fb) {
    hal.executable.export public @main_dispatch_0_matmul_2x2x2_i1xf32xf32 layout(#pipeline_layout) count(%arg0: !hal.device) -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      hal.return %x, %y, %z : index, index, index
    }
    builtin.module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, Float16, Int64, Int16, Int8, StorageBuffer16BitAccess, StorageUniform16, StoragePushConstant16, StorageBuffer8BitAccess, UniformAndStorageBuffer8BitAccess, StoragePushConstant8, GroupNonUniformShuffle, GroupNonUniformShuffleRelative, GroupNonUniformArithmetic, DotProduct, DotProductInput4x8BitPacked, DotProductInputAll, DotProductInput4x8Bit], [SPV_KHR_16bit_storage, SPV_KHR_8bit_storage, SPV_KHR_integer_dot_product]>, Apple, #spirv.resource_limits<max_compute_shared_memory_size = 32768, max_compute_workgroup_invocations = 1024, max_compute_workgroup_size = [1024 : i32, 1024 : i32, 1024 : i32], min_subgroup_size = 32, max_subgroup_size = 32, cooperative_matrix_properties_khr = []>>} {
      func.func @main_dispatch_0_matmul_2x2x2_i1xf32xf32() {
        %c1_i32 = arith.constant 1 : i32
        %c0_i32 = arith.constant 0 : i32
        %c2_i32 = arith.constant 2 : i32
        %c0 = arith.constant 0 : index
        %c4 = arith.constant 4 : index
        %0 = hal.interface.binding.subspan layout(#pipeline_layout) binding(0) alignment(64) offset(%c0) flags("ReadOnly|Indirect") : memref<?xi8, #spirv.storage_class<StorageBuffer>>{%c4}
        %1 = hal.interface.binding.subspan layout(#pipeline_layout) binding(1) alignment(64) offset(%c0) flags("ReadOnly|Indirect") : memref<?xf32, #spirv.storage_class<StorageBuffer>>{%c4}
        %2 = hal.interface.binding.subspan layout(#pipeline_layout) binding(2) alignment(64) offset(%c0) flags(Indirect) : memref<?xf32, #spirv.storage_class<StorageBuffer>>{%c4}
        %thread_id_x = gpu.thread_id x upper_bound 32
        %3 = arith.index_castui %thread_id_x : index to i32
        %4 = arith.cmpi slt, %3, %c2_i32 : i32
        %workgroup_id_x = hal.interface.workgroup.id[0] upper_bound 2 : index
        scf.if %4 {
          %5 = arith.index_castui %workgroup_id_x : index to i32
          %6 = arith.muli %5, %c2_i32 overflow<nsw> : i32
          %7 = arith.addi %3, %6 : i32
          %8 = arith.index_castui %7 : i32 to index
          scf.for %arg0 = %c0_i32 to %c2_i32 step %c1_i32  : i32 {
            %9 = arith.addi %arg0, %6 : i32
            %10 = arith.index_castui %9 : i32 to index
            %11 = memref.load %0[%10] : memref<?xi8, #spirv.storage_class<StorageBuffer>>
            %12 = arith.muli %arg0, %c2_i32 overflow<nsw> : i32
            %13 = arith.addi %12, %3 : i32
            %14 = arith.index_castui %13 : i32 to index
            %15 = memref.load %1[%14] : memref<?xf32, #spirv.storage_class<StorageBuffer>>
            %16 = memref.load %2[%8] : memref<?xf32, #spirv.storage_class<StorageBuffer>>
            %17 = arith.trunci %11 : i8 to i1
            %18 = arith.sitofp %17 : i1 to f32
            %19 = arith.mulf %18, %15 : f32
            %20 = arith.addf %16, %19 : f32
            memref.store %20, %2[%8] : memref<?xf32, #spirv.storage_class<StorageBuffer>>
          }
        }
        return
      }
    }
  }
}
util.func public @main(%arg0: !stream.resource<external>, %arg1: !stream.resource<external>, %arg2: !stream.resource<external>) {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %c4 = arith.constant 4 : index
  stream.cmd.dispatch @main_dispatch_0::@metal_msl_fb::@main_dispatch_0_matmul_2x2x2_i1xf32xf32 {
    ro %arg0[%c0 for %c4] : !stream.resource<external>{%c4},
    ro %arg1[%c0 for %c16] : !stream.resource<external>{%c16},
    wo %arg2[%c0 for %c16] : !stream.resource<external>{%c16}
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
