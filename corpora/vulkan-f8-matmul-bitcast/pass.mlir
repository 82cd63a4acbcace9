#executable_target_vulkan_spirv_fb = #hal.executable.target<"vulkan-spirv", "vulkan-spirv-fb", {iree_codegen.target_info = #iree_gpu.target<arch = "vp_android_baseline_2022", features = "spirv:v1.3,cap:Shader", wgp = <compute = fp32|int32, storage = b32, subgroup = none, subgroup_size_choices = [64], max_workgroup_sizes = [128, 128, 64], max_thread_count_per_workgroup = 128, max_workgroup_memory_bytes = 16384, max_workgroup_counts = [65535, 65535, 65535]>>}>
#pipeline_layout = #hal.pipeline.layout<bindings = [#hal.pipeline.binding<storage_buffer, "ReadOnly|Indirect">, #hal.pipeline.binding<storage_buffer, "ReadOnly|Indirect">, #hal.pipeline.binding<storage_buffer, Indirect>], flags = Indirect>
hal.executable private @main_dispatch_0 {
  hal.executable.variant public @vulkan_spirv_fb target(#executable_target_vulkan_spirv_fb) {
    hal.executable.export public @main_dispatch_0_matmul_2x16x2_f8E4M3FNxf8E4M3FNxf32 layout(#pipeline_layout) count(%arg0: !hal.device) -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      hal.return %x, %y, %z : index, index, index
    }
    builtin.module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<subgroup_size = 64, min_subgroup_size = 64, max_subgroup_size = 64, cooperative_matrix_properties_khr = []>>} {
      func.func @main_dispatch_0_matmul_2x16x2_f8E4M3FNxf8E4M3FNxf32() {
        %c1_i32 = arith.constant 1 : i32
        %c4_i32 = arith.constant 4 : i32
        %c2_i32 = arith.constant 2 : i32
        %c8 = arith.constant 8 : index
        %cst = arith.constant dense<0.001953125> : vector<4xf32>
        %cst_0 = arith.constant dense<127> : vector<4xi32>
        %cst_1 = arith.constant dense<31> : vector<4xi32>
        %cst_2 = arith.constant dense<7> : vector<4xi32>
        %cst_3 = arith.constant dense<3> : vector<4xi32>
        %cst_4 = arith.constant dense<23> : vector<4xi32>
        %cst_5 = arith.constant dense<2143289344> : vector<4xi32>
        %cst_6 = arith.constant dense<15> : vector<4xi32>
        %cst_7 = arith.constant dense<20> : vector<4xi32>
        %cst_8 = arith.constant dense<120> : vector<4xi32>
        %cst_9 = arith.constant dense<0> : vector<4xi32>
        %cst_10 = arith.constant dense<0.001953125> : vector<2xf32>
        %cst_11 = arith.constant dense<127> : vector<2xi32>
        %cst_12 = arith.constant dense<31> : vector<2xi32>
        %cst_13 = arith.constant dense<7> : vector<2xi32>
        %cst_14 = arith.constant dense<3> : vector<2xi32>
        %cst_15 = arith.constant dense<23> : vector<2xi32>
        %cst_16 = arith.constant dense<2143289344> : vector<2xi32>
        %cst_17 = arith.constant dense<15> : vector<2xi32>
        %cst_18 = arith.constant dense<20> : vector<2xi32>
        %cst_19 = arith.constant dense<120> : vector<2xi32>
        %cst_20 = arith.constant dense<0> : vector<2xi32>
        %c0 = arith.constant 0 : index
        %c4 = arith.constant 4 : index
        %0 = hal.interface.binding.subspan layout(#pipeline_layout) binding(0) alignment(64) offset(%c0) flags("ReadOnly|Indirect") : memref<?xi8, #spirv.storage_class<StorageBuffer>>{%c4}
        %1 = hal.interface.binding.subspan layout(#pipeline_layout) binding(1) alignment(64) offset(%c0) flags("ReadOnly|Indirect") : memref<?xvector<2xf32>, #spirv.storage_class<StorageBuffer>>{%c4}
        %2 = hal.interface.binding.subspan layout(#pipeline_layout) binding(2) alignment(64) offset(%c0) flags(Indirect) : memref<?xvector<4xf32>, #spirv.storage_class<StorageBuffer>>{%c8}
        %thread_id_y = gpu.thread_id y upper_bound 2
        %thread_id_x = gpu.thread_id x upper_bound 2
        %3 = arith.index_castui %thread_id_y : index to i32
        %4 = arith.muli %3, %c2_i32 overflow<nsw> : i32
        %5 = arith.index_castui %4 : i32 to index
        %6 = memref.load %0[%5] : memref<?xi8, #spirv.storage_class<StorageBuffer>>
        %7 = arith.addi %4, %c1_i32 : i32
        %8 = arith.index_castui %7 : i32 to index
        %9 = memref.load %0[%8] : memref<?xi8, #spirv.storage_class<StorageBuffer>>
        %10 = vector.from_elements %6, %9 : vector<2xi8>
        %11 = arith.extui %10 : vector<2xi8> to vector<2xi32>
        %12 = arith.shrui %11, %cst_13 : vector<2xi32>
        %13 = arith.shrui %11, %cst_14 : vector<2xi32>
        %14 = arith.andi %13, %cst_17 : vector<2xi32>
        %15 = arith.andi %11, %cst_13 : vector<2xi32>
        %16 = arith.shli %12, %cst_12 : vector<2xi32>
        %17 = arith.cmpi eq, %15, %cst_20 : vector<2xi32>
        %18 = arith.cmpi ne, %15, %cst_20 : vector<2xi32>
        %19 = arith.cmpi eq, %11, %cst_11 : vector<2xi32>
        %20 = arith.cmpi eq, %14, %cst_20 : vector<2xi32>
        %21 = arith.andi %20, %17 : vector<2xi1>
        %22 = arith.andi %20, %18 : vector<2xi1>
        %23 = arith.addi %14, %cst_19 : vector<2xi32>
        %24 = arith.shli %15, %cst_18 : vector<2xi32>
        %25 = arith.shli %23, %cst_15 : vector<2xi32>
        %26 = arith.ori %25, %24 : vector<2xi32>
        %27 = arith.ori %16, %26 : vector<2xi32>
        %28 = arith.uitofp %15 : vector<2xi32> to vector<2xf32>
        %29 = arith.mulf %28, %cst_10 : vector<2xf32>
        %30 = arith.bitcast %29 : vector<2xf32> to vector<2xi32>
        %31 = arith.ori %16, %30 : vector<2xi32>
        %32 = arith.select %22, %31, %27 : vector<2xi1>, vector<2xi32>
        %33 = arith.select %21, %16, %32 : vector<2xi1>, vector<2xi32>
        %34 = arith.select %19, %cst_16, %33 : vector<2xi1>, vector<2xi32>
        %35 = arith.bitcast %34 : vector<2xi32> to vector<2xf32>
        %36 = vector.extract %35[0] : f32 from vector<2xf32>
        %37 = vector.broadcast %36 : f32 to vector<4xf32>
        %38 = vector.extract %35[1] : f32 from vector<2xf32>
        %39 = vector.broadcast %38 : f32 to vector<4xf32>
        %40 = memref.load %1[%thread_id_x] : memref<?xvector<2xf32>, #spirv.storage_class<StorageBuffer>>
        %41 = arith.index_castui %thread_id_x : index to i32
        %42 = arith.addi %41, %c2_i32 : i32
        %43 = arith.index_castui %42 : i32 to index
        %44 = memref.load %1[%43] : memref<?xvector<2xf32>, #spirv.storage_class<StorageBuffer>>
        %45 = arith.muli %41, %c2_i32 overflow<nsw> : i32
        %46 = arith.muli %3, %c4_i32 overflow<nsw> : i32
        %47 = arith.addi %45, %46 : i32
        %48 = arith.index_castui %47 : i32 to index
        %49 = memref.load %2[%48] : memref<?xvector<4xf32>, #spirv.storage_class<StorageBuffer>>
        %50 = vector.extract_strided_slice %40 offsets = [0], sizes = [1], strides = [1] : vector<2xf32> to vector<1xf32>
        %51 = vector.bitcast %50 : vector<1xf32> to vector<4xf8E4M3FN>
        %52 = arith.bitcast %51 : vector<4xf8E4M3FN> to vector<4xi8>
        %53 = arith.extui %52 : vector<4xi8> to vector<4xi32>
        %54 = arith.shrui %53, %cst_2 : vector<4xi32>
        %55 = arith.shrui %53, %cst_3 : vector<4xi32>
        %56 = arith.andi %55, %cst_6 : vector<4xi32>
        %57 = arith.andi %53, %cst_2 : vector<4xi32>
        %58 = arith.shli %54, %cst_1 : vector<4xi32>
        %59 = arith.cmpi eq, %57, %cst_9 : vector<4xi32>
        %60 = arith.cmpi ne, %57, %cst_9 : vector<4xi32>
        %61 = arith.cmpi eq, %53, %cst_0 : vector<4xi32>
        %62 = arith.cmpi eq, %56, %cst_9 : vector<4xi32>
        %63 = arith.andi %62, %59 : vector<4xi1>
        %64 = arith.andi %62, %60 : vector<4xi1>
        %65 = arith.addi %56, %cst_8 : vector<4xi32>
        %66 = arith.shli %57, %cst_7 : vector<4xi32>
        %67 = arith.shli %65, %cst_4 : vector<4xi32>
        %68 = arith.ori %67, %66 : vector<4xi32>
        %69 = arith.ori %58, %68 : vector<4xi32>
        %70 = arith.uitofp %57 : vector<4xi32> to vector<4xf32>
        %71 = arith.mulf %70, %cst : vector<4xf32>
        %72 = arith.bitcast %71 : vector<4xf32> to vector<4xi32>
        %73 = arith.ori %58, %72 : vector<4xi32>
        %74 = arith.select %64, %73, %69 : vector<4xi1>, vector<4xi32>
        %75 = arith.select %63, %58, %74 : vector<4xi1>, vector<4xi32>
        %76 = arith.select %61, %cst_5, %75 : vector<4xi1>, vector<4xi32>
        %77 = arith.bitcast %76 : vector<4xi32> to vector<4xf32>
        %78 = vector.extract_strided_slice %44 offsets = [0], sizes = [1], strides = [1] : vector<2xf32> to vector<1xf32>
        %79 = vector.bitcast %78 : vector<1xf32> to vector<4xf8E4M3FN>
        %80 = arith.bitcast %79 : vector<4xf8E4M3FN> to vector<4xi8>
        %81 = arith.extui %80 : vector<4xi8> to vector<4xi32>
        %82 = arith.shrui %81, %cst_2 : vector<4xi32>
        %83 = arith.shrui %81, %cst_3 : vector<4xi32>
        %84 = arith.andi %83, %cst_6 : vector<4xi32>
        %85 = arith.andi %81, %cst_2 : vector<4xi32>
        %86 = arith.shli %82, %cst_1 : vector<4xi32>
        %87 = arith.cmpi eq, %85, %cst_9 : vector<4xi32>
        %88 = arith.cmpi ne, %85, %cst_9 : vector<4xi32>
        %89 = arith.cmpi eq, %81, %cst_0 : vector<4xi32>
        %90 = arith.cmpi eq, %84, %cst_9 : vector<4xi32>
        %91 = arith.andi %90, %87 : vector<4xi1>
        %92 = arith.andi %90, %88 : vector<4xi1>
        %93 = arith.addi %84, %cst_8 : vector<4xi32>
        %94 = arith.shli %85, %cst_7 : vector<4xi32>
        %95 = arith.shli %93, %cst_4 : vector<4xi32>
        %96 = arith.ori %95, %94 : vector<4xi32>
        %97 = arith.ori %86, %96 : vector<4xi32>
        %98 = arith.uitofp %85 : vector<4xi32> to vector<4xf32>
        %99 = arith.mulf %98, %cst : vector<4xf32>
        %100 = arith.bitcast %99 : vector<4xf32> to vector<4xi32>
        %101 = arith.ori %86, %100 : vector<4xi32>
        %102 = arith.select %92, %101, %97 : vector<4xi1>, vector<4xi32>
        %103 = arith.select %91, %86, %102 : vector<4xi1>, vector<4xi32>
        %104 = arith.select %89, %cst_5, %103 : vector<4xi1>, vector<4xi32>
        %105 = arith.bitcast %104 : vector<4xi32> to vector<4xf32>
        %106 = vector.fma %37, %77, %49 : vector<4xf32>
        %107 = vector.fma %39, %105, %106 : vector<4xf32>
        memref.store %107, %2[%48] : memref<?xvector<4xf32>, #spirv.storage_class<StorageBuffer>>
        return
      }
    }
  }
}
util.func public @main(%arg0: index, %arg1: index, %arg2: index, %arg3: index, %arg4: !stream.resource<external>, %arg5: !stream.resource<external>, %arg6: !stream.resource<external>) {
  stream.cmd.dispatch @main_dispatch_0::@vulkan_spirv_fb::@main_dispatch_0_matmul_2x16x2_f8E4M3FNxf8E4M3FNxf32 {
    ro %arg4[%arg0 for %arg3] : !stream.resource<external>{%arg3},
    ro %arg5[%arg0 for %arg2] : !stream.resource<external>{%arg2},
    rw %arg6[%arg0 for %arg1] : !stream.resource<external>{%arg1}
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
