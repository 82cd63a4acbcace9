#executable_target_cuda_nvptx_fb = #hal.executable.target<"cuda", "cuda-nvptx-fb", {iree_codegen.target_info = #iree_gpu.target<arch = "sm_60", features = "+ptx76", wgp = <compute = fp64|fp32|fp16|int64|int32|int16|int8, storage = b64|b32|b16|b8, subgroup = shuffle|arithmetic, subgroup_size_choices = [32], max_workgroup_sizes = [1024, 1024, 1024], max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 49152, max_workgroup_counts = [2147483647, 65535, 65535]>>}>
#pipeline_layout = #hal.pipeline.layout<bindings = [#hal.pipeline.binding<storage_buffer, "ReadOnly|Indirect">, #hal.pipeline.binding<storage_buffer, "ReadOnly|Indirect">, #hal.pipeline.binding<storage_buffer, Indirect>], flags = Indirect>
hal.executable private @main_dispatch_0 {
  hal.executable.variant public @cuda_nvptx_fb target(#executable_target_cuda_nvptx_fb) {
    hal.executable.export public @main_dispatch_0_pack_complex_f32_ layout(#pipeline_layout) count(%arg0: !hal.device) -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      hal.return %x, %y, %z : index, index, index
    }
    builtin.module {
      func.func @main_dispatch_0_pack_complex_f32_() {
        %c0 = arith.constant 0 : index
        %0 = hal.interface.binding.subspan layout(#pipeline_layout) binding(0) alignment(64) offset(%c0) flags("ReadOnly|Indirect") : memref<8x16xcomplex<f32>, #hal.descriptor_type<storage_buffer>>
        %1 = hal.interface.binding.subspan layout(#pipeline_layout) binding(1) alignment(64) offset(%c0) flags("ReadOnly|Indirect") : memref<4x4x2x4xcomplex<f32>, #hal.descriptor_type<storage_buffer>>
        %2 = hal.interface.binding.subspan layout(#pipeline_layout) binding(2) alignment(64) offset(%c0) flags(Indirect) : memref<4x4x2x4xcomplex<f32>, #hal.descriptor_type<storage_buffer>>
        %3 = iree_codegen.load_from_buffer %0 : memref<8x16xcomplex<f32>, #hal.descriptor_type<storage_buffer>> -> tensor<8x16xcomplex<f32>>
        %4 = iree_codegen.load_from_buffer %1 : memref<4x4x2x4xcomplex<f32>, #hal.descriptor_type<storage_buffer>> -> tensor<4x4x2x4xcomplex<f32>>
        %pack = linalg.pack %3 inner_dims_pos = [0, 1] inner_tiles = [2, 4] into %4 : tensor<8x16xcomplex<f32>> -> tensor<4x4x2x4xcomplex<f32>>
        iree_codegen.store_to_buffer %pack, %2 : tensor<4x4x2x4xcomplex<f32>> into memref<4x4x2x4xcomplex<f32>, #hal.descriptor_type<storage_buffer>>
        return
      }
    }
  }
}
util.func public @main(%arg0: index, %arg1: index, %arg2: !stream.resource<external>, %arg3: !stream.resource<external>, %arg4: !stream.resource<external>) {
  stream.cmd.dispatch @main_dispatch_0::@cuda_nvptx_fb::@main_dispatch_0_pack_complex_f32_ {
    ro %arg2[%arg0 for %arg1] : !stream.resource<external>{%arg1},
    ro %arg3[%arg0 for %arg1] : !stream.resource<external>{%arg1},
    wo %arg4[%arg0 for %arg1] : !stream.resource<external>{%arg1}
  }
  util.return
}

{-#
  external_resources: {
    mlir_reproducer: {
      pipeline: "builtin.module(hal.executable(hal.executable.variant(builtin.module(func.func(iree-codegen-gpu-combine-layout-transformation)))))",
      disable_threading: true,
      verify_each: true
    }
  }
#-}
