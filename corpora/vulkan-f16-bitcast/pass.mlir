#executable_target_vulkan_spirv_fb = #hal.executable.target<"vulkan-spirv", "vulkan-spirv-fb", {iree_codegen.target_info = #iree_gpu.target<arch = "vp_android_baseline_2022", features = "spirv:v1.3,cap:Shader", wgp = <compute = fp32|int32, storage = b32, subgroup = none, subgroup_size_choices = [64], max_workgroup_sizes = [128, 128, 64], max_thread_count_per_workgroup = 128, max_workgroup_memory_bytes = 16384, max_workgroup_counts = [65535, 65535, 65535]>>}>
#pipeline_layout = #hal.pipeline.layout<bindings = [#hal.pipeline.binding<storage_buffer, "ReadOnly|Indirect">, #hal.pipeline.binding<storage_buffer, "ReadOnly|Indirect">, #hal.pipeline.binding<storage_buffer, Indirect>], flags = Indirect>
hal.executable private @main_dispatch_0 {
  hal.executable.variant public @vulkan_spirv_fb target(#executable_target_vulkan_spirv_fb) {
    hal.executable.export public @main_dispatch_0_matmul_2x16x16_f16 layout(#pipeline_layout) count(%arg0: !hal.device) -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      hal.return %x, %y, %z : index, index, index
    }
    builtin.module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<subgroup_size = 64, min_subgroup_size = 64, max_subgroup_size = 64, cooperative_matrix_properties_khr = []>>} {
      func.func @main_dispatch_0_matmul_2x16x16_f16() {
        %c4_i32 = arith.constant 4 : i32
        %c14_i32 = arith.constant 14 : i32
        %c12_i32 = arith.constant 12 : i32
        %c10_i32 = arith.constant 10 : i32
        %c6_i32 = arith.constant 6 : i32
        %c8_i32 = arith.constant 8 : i32
        %c16_i32 = arith.constant 16 : i32
        %c0_i32 = arith.constant 0 : i32
        %c2_i32 = arith.constant 2 : i32
        %c32 = arith.constant 32 : index
        %cst = arith.constant dense<0.000000e+00> : vector<4xf16>
        %cst_0 = arith.constant dense<0> : vector<4xi32>
        %c0 = arith.constant 0 : index
        %c4 = arith.constant 4 : index
        %0 = hal.interface.binding.subspan layout(#pipeline_layout) binding(0) alignment(64) offset(%c0) flags("ReadOnly|Indirect") : memref<?xvector<4xf32>, #spirv.storage_class<StorageBuffer>>{%c4}
        %1 = hal.interface.binding.subspan layout(#pipeline_layout) binding(1) alignment(64) offset(%c0) flags("ReadOnly|Indirect") : memref<?xvector<4xf32>, #spirv.storage_class<StorageBuffer>>{%c32}
        %2 = hal.interface.binding.subspan layout(#pipeline_layout) binding(2) alignment(64) offset(%c0) flags(Indirect) : memref<?xvector<4xf32>, #spirv.storage_class<StorageBuffer>>{%c4}
        %thread_id_y = gpu.thread_id y upper_bound 2
        %thread_id_x = gpu.thread_id x upper_bound 2
        %3 = vector.bitcast %cst : vector<4xf16> to vector<2xi32>
        %4 = vector.insert_strided_slice %3, %cst_0 offsets = [0], strides = [1] : vector<2xi32> into vector<4xi32>
        %5 = vector.insert_strided_slice %3, %4 offsets = [2], strides = [1] : vector<2xi32> into vector<4xi32>
        %6 = arith.index_castui %thread_id_y : index to i32
        %7 = arith.muli %6, %c2_i32 overflow<nsw> : i32
        %8 = arith.index_castui %thread_id_x : index to i32
        %9 = arith.addi %7, %8 : i32
        %10 = arith.index_castui %9 : i32 to index
        %11 = memref.load %2[%10] : memref<?xvector<4xf32>, #spirv.storage_class<StorageBuffer>>
        %12 = vector.bitcast %11 : vector<4xf32> to vector<4xi32>
        %13 = scf.for %arg0 = %c0_i32 to %c16_i32 step %c8_i32 iter_args(%arg1 = %12) -> (vector<4xi32>)  : i32 {
          %15 = arith.divui %arg0, %c8_i32 : i32
          %16 = arith.addi %7, %15 : i32
          %17 = arith.index_castui %16 : i32 to index
          %18 = memref.load %0[%17] : memref<?xvector<4xf32>, #spirv.storage_class<StorageBuffer>>
          %19 = arith.muli %arg0, %c2_i32 overflow<nsw> : i32
          %20 = arith.addi %19, %8 : i32
          %21 = arith.index_castui %20 : i32 to index
          %22 = memref.load %1[%21] : memref<?xvector<4xf32>, #spirv.storage_class<StorageBuffer>>
          %23 = arith.addi %20, %c2_i32 : i32
          %24 = arith.index_castui %23 : i32 to index
          %25 = memref.load %1[%24] : memref<?xvector<4xf32>, #spirv.storage_class<StorageBuffer>>
          %26 = arith.addi %20, %c4_i32 : i32
          %27 = arith.index_castui %26 : i32 to index
          %28 = memref.load %1[%27] : memref<?xvector<4xf32>, #spirv.storage_class<StorageBuffer>>
          %29 = arith.addi %20, %c6_i32 : i32
          %30 = arith.index_castui %29 : i32 to index
          %31 = memref.load %1[%30] : memref<?xvector<4xf32>, #spirv.storage_class<StorageBuffer>>
          %32 = arith.addi %20, %c8_i32 : i32
          %33 = arith.index_castui %32 : i32 to index
          %34 = memref.load %1[%33] : memref<?xvector<4xf32>, #spirv.storage_class<StorageBuffer>>
          %35 = arith.addi %20, %c10_i32 : i32
          %36 = arith.index_castui %35 : i32 to index
          %37 = memref.load %1[%36] : memref<?xvector<4xf32>, #spirv.storage_class<StorageBuffer>>
          %38 = arith.addi %20, %c12_i32 : i32
          %39 = arith.index_castui %38 : i32 to index
          %40 = memref.load %1[%39] : memref<?xvector<4xf32>, #spirv.storage_class<StorageBuffer>>
          %41 = arith.addi %20, %c14_i32 : i32
          %42 = arith.index_castui %41 : i32 to index
          %43 = memref.load %1[%42] : memref<?xvector<4xf32>, #spirv.storage_class<StorageBuffer>>
          %44 = vector.extract_strided_slice %22 offsets = [0], sizes = [2], strides = [1] : vector<4xf32> to vector<2xf32>
          %45 = vector.bitcast %44 : vector<2xf32> to vector<4xf16>
          %46 = vector.extract_strided_slice %arg1 offsets = [0], sizes = [2], strides = [1] : vector<4xi32> to vector<2xi32>
          %47 = vector.bitcast %46 : vector<2xi32> to vector<4xf16>
          %48 = vector.extract %18[0] : f32 from vector<4xf32>
          %49 = vector.broadcast %48 : f32 to vector<1xf32>
          %50 = vector.bitcast %49 : vector<1xf32> to vector<2xf16>
          %51 = vector.extract %50[0] : f16 from vector<2xf16>
          %52 = vector.broadcast %51 : f16 to vector<4xf16>
          %53 = vector.fma %52, %45, %47 : vector<4xf16>
          %54 = vector.extract_strided_slice %25 offsets = [0], sizes = [2], strides = [1] : vector<4xf32> to vector<2xf32>
          %55 = vector.bitcast %54 : vector<2xf32> to vector<4xf16>
          %56 = vector.extract %50[1] : f16 from vector<2xf16>
          %57 = vector.broadcast %56 : f16 to vector<4xf16>
          %58 = vector.fma %57, %55, %53 : vector<4xf16>
          %59 = vector.extract_strided_slice %28 offsets = [0], sizes = [2], strides = [1] : vector<4xf32> to vector<2xf32>
          %60 = vector.bitcast %59 : vector<2xf32> to vector<4xf16>
          %61 = vector.extract %18[1] : f32 from vector<4xf32>
          %62 = vector.broadcast %61 : f32 to vector<1xf32>
          %63 = vector.bitcast %62 : vector<1xf32> to vector<2xf16>
          %64 = vector.extract %63[0] : f16 from vector<2xf16>
          %65 = vector.broadcast %64 : f16 to vector<4xf16>
          %66 = vector.fma %65, %60, %58 : vector<4xf16>
          %67 = vector.extract_strided_slice %31 offsets = [0], sizes = [2], strides = [1] : vector<4xf32> to vector<2xf32>
          %68 = vector.bitcast %67 : vector<2xf32> to vector<4xf16>
          %69 = vector.extract %63[1] : f16 from vector<2xf16>
          %70 = vector.broadcast %69 : f16 to vector<4xf16>
          %71 = vector.fma %70, %68, %66 : vector<4xf16>
          %72 = vector.extract_strided_slice %34 offsets = [0], sizes = [2], strides = [1] : vector<4xf32> to vector<2xf32>
          %73 = vector.bitcast %72 : vector<2xf32> to vector<4xf16>
          %74 = vector.extract %18[2] : f32 from vector<4xf32>
          %75 = vector.broadcast %74 : f32 to vector<1xf32>
          %76 = vector.bitcast %75 : vector<1xf32> to vector<2xf16>
          %77 = vector.extract %76[0] : f16 from vector<2xf16>
          %78 = vector.broadcast %77 : f16 to vector<4xf16>
          %79 = vector.fma %78, %73, %71 : vector<4xf16>
          %80 = vector.extract_strided_slice %37 offsets = [0], sizes = [2], strides = [1] : vector<4xf32> to vector<2xf32>
          %81 = vector.bitcast %80 : vector<2xf32> to vector<4xf16>
          %82 = vector.extract %76[1] : f16 from vector<2xf16>
          %83 = vector.broadcast %82 : f16 to vector<4xf16>
          %84 = vector.fma %83, %81, %79 : vector<4xf16>
          %85 = vector.extract_strided_slice %40 offsets = [0], sizes = [2], strides = [1] : vector<4xf32> to vector<2xf32>
          %86 = vector.bitcast %85 : vector<2xf32> to vector<4xf16>
          %87 = vector.extract %18[3] : f32 from vector<4xf32>
          %88 = vector.broadcast %87 : f32 to vector<1xf32>
          %89 = vector.bitcast %88 : vector<1xf32> to vector<2xf16>
          %90 = vector.extract %89[0] : f16 from vector<2xf16>
          %91 = vector.broadcast %90 : f16 to vector<4xf16>
          %92 = vector.fma %91, %86, %84 : vector<4xf16>
          %93 = vector.extract_strided_slice %43 offsets = [0], sizes = [2], strides = [1] : vector<4xf32> to vector<2xf32>
          %94 = vector.bitcast %93 : vector<2xf32> to vector<4xf16>
          %95 = vector.extract %89[1] : f16 from vector<2xf16>
          %96 = vector.broadcast %95 : f16 to vector<4xf16>
          %97 = vector.fma %96, %94, %92 : vector<4xf16>
          %98 = vector.extract_strided_slice %22 offsets = [2], sizes = [2], strides = [1] : vector<4xf32> to vector<2xf32>
          %99 = vector.bitcast %98 : vector<2xf32> to vector<4xf16>
          %100 = vector.extract_strided_slice %arg1 offsets = [2], sizes = [2], strides = [1] : vector<4xi32> to vector<2xi32>
          %101 = vector.bitcast %100 : vector<2xi32> to vector<4xf16>
          %102 = vector.fma %52, %99, %101 : vector<4xf16>
          %103 = vector.extract_strided_slice %25 offsets = [2], sizes = [2], strides = [1] : vector<4xf32> to vector<2xf32>
          %104 = vector.bitcast %103 : vector<2xf32> to vector<4xf16>
          %105 = vector.fma %57, %104, %102 : vector<4xf16>
          %106 = vector.extract_strided_slice %28 offsets = [2], sizes = [2], strides = [1] : vector<4xf32> to vector<2xf32>
          %107 = vector.bitcast %106 : vector<2xf32> to vector<4xf16>
          %108 = vector.fma %65, %107, %105 : vector<4xf16>
          %109 = vector.extract_strided_slice %31 offsets = [2], sizes = [2], strides = [1] : vector<4xf32> to vector<2xf32>
          %110 = vector.bitcast %109 : vector<2xf32> to vector<4xf16>
          %111 = vector.fma %70, %110, %108 : vector<4xf16>
          %112 = vector.extract_strided_slice %34 offsets = [2], sizes = [2], strides = [1] : vector<4xf32> to vector<2xf32>
          %113 = vector.bitcast %112 : vector<2xf32> to vector<4xf16>
          %114 = vector.fma %78, %113, %111 : vector<4xf16>
          %115 = vector.extract_strided_slice %37 offsets = [2], sizes = [2], strides = [1] : vector<4xf32> to vector<2xf32>
          %116 = vector.bitcast %115 : vector<2xf32> to vector<4xf16>
          %117 = vector.fma %83, %116, %114 : vector<4xf16>
          %118 = vector.extract_strided_slice %40 offsets = [2], sizes = [2], strides = [1] : vector<4xf32> to vector<2xf32>
          %119 = vector.bitcast %118 : vector<2xf32> to vector<4xf16>
          %120 = vector.fma %91, %119, %117 : vector<4xf16>
          %121 = vector.extract_strided_slice %43 offsets = [2], sizes = [2], strides = [1] : vector<4xf32> to vector<2xf32>
          %122 = vector.bitcast %121 : vector<2xf32> to vector<4xf16>
          %123 = vector.fma %96, %122, %120 : vector<4xf16>
          %124 = vector.bitcast %123 : vector<4xf16> to vector<2xi32>
          %125 = vector.bitcast %97 : vector<4xf16> to vector<2xi32>
          %126 = vector.insert_strided_slice %125, %5 offsets = [0], strides = [1] : vector<2xi32> into vector<4xi32>
          %127 = vector.insert_strided_slice %124, %126 offsets = [2], strides = [1] : vector<2xi32> into vector<4xi32>
          scf.yield %127 : vector<4xi32>
        }
        %14 = vector.bitcast %13 : vector<4xi32> to vector<4xf32>
        memref.store %14, %2[%10] : memref<?xvector<4xf32>, #spirv.storage_class<StorageBuffer>>
        return
      }
    }
  }
}
util.func public @main(%arg0: index, %arg1: index, %arg2: index, %arg3: !stream.resource<external>, %arg4: !stream.resource<external>, %arg5: !stream.resource<external>) {
  stream.cmd.dispatch @main_dispatch_0::@vulkan_spirv_fb::@main_dispatch_0_matmul_2x16x16_f16 {
    ro %arg3[%arg0 for %arg2] : !stream.resource<external>{%arg2},
    ro %arg4[%arg0 for %arg1] : !stream.resource<external>{%arg1},
    rw %arg5[%arg0 for %arg2] : !stream.resource<external>{%arg2}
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
