#executable_target_rocm_hsaco_fb = #hal.executable.target<"rocm", "rocm-hsaco-fb", {abi = "hip", iree.encoding.resolver = #iree_gpu.gpu_encoding_resolver<>, iree_codegen.default_tuning_spec = #rocm.builtin.tuning_module<"iree_default_tuning_spec_gfx942.mlir">, iree_codegen.target_info = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp64|fp32|fp16|int64|int32|int16|int8, storage = b64|b32|b16|b8, subgroup = shuffle|arithmetic, dot = dp4xi8toi32, mma = [<MFMA_F32_16x16x16_BF16>, <MFMA_F32_32x32x8_BF16>, <MFMA_F32_16x16x32_F8E5M2FNUZ>, <MFMA_F32_16x16x32_F8E5M2FNUZ_F8E4M3FNUZ>, <MFMA_F32_16x16x32_F8E4M3FNUZ>, <MFMA_F32_16x16x32_F8E4M3FNUZ_F8E5M2FNUZ>, <MFMA_F32_32x32x16_F8E5M2FNUZ>, <MFMA_F32_32x32x16_F8E5M2FNUZ_F8E4M3FNUZ>, <MFMA_F32_32x32x16_F8E4M3FNUZ>, <MFMA_F32_32x32x16_F8E4M3FNUZ_F8E5M2FNUZ>, <MFMA_I32_16x16x32_I8>, <MFMA_I32_32x32x16_I8>, <MFMA_F64_16x16x4_F64>, <MFMA_F32_16x16x4_F32>, <MFMA_F32_16x16x16_F16>, <MFMA_F32_32x32x8_F16>, <MFMA_F32_4x4x4x16B_F16>, <MFMA_F32_16x16x4x4B_F16>, <MFMA_F32_32x32x4x2B_F16>, <MFMA_F32_4x4x4x16B_BF16>, <MFMA_F32_16x16x4x4B_BF16>, <MFMA_F32_32x32x4x2B_BF16>, <MFMA_F32_4x4x1x16B_F32>, <MFMA_F32_16x16x1x4B_F32>, <MFMA_F32_32x32x1x2B_F32>, <MFMA_F64_4x4x4x4B_F64>, <MFMA_I32_4x4x4x16B_I8>, <MFMA_I32_16x16x4x4B_I8>, <MFMA_I32_32x32x4x2B_I8>], subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024], max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [2147483647, 2147483647, 2147483647], max_load_instruction_bits = 128, simds_per_wgp = 4, vgpr_space_bits = 16384, dma_sizes = [32], workgroup_memory_bank_count = 32>>, ukernels = "none"}>
#map = affine_map<(d0)[s0] -> (d0 + s0)>
#map1 = affine_map<(d0) -> (-d0 + 2, 0)>
#map2 = affine_map<(d0) -> (4, d0)>
#map3 = affine_map<(d0) -> (1, d0)>
#pipeline_layout = #hal.pipeline.layout<bindings = [#hal.pipeline.binding<storage_buffer, "ReadOnly|Indirect">, #hal.pipeline.binding<storage_buffer, Indirect>], flags = Indirect>
util.global private @__device_0 : !hal.device
hal.executable private @main_dispatch_5 {
  hal.executable.variant public @rocm_hsaco_fb target(#executable_target_rocm_hsaco_fb) {
    hal.executable.export public @main_dispatch_5_matmul_2x2x2_f32 layout(#pipeline_layout) count(%arg0: !hal.device) -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      hal.return %x, %y, %z : index, index, index
    }
    builtin.module {
      func.func @main_dispatch_5_matmul_2x2x2_f32() {
        %thread_id_z = gpu.thread_id z
        %thread_id_y = gpu.thread_id y
        %thread_id_x = gpu.thread_id x
        %0 = affine.linearize_index disjoint [%thread_id_z, %thread_id_y, %thread_id_x] by (1, 1, 64) : index
        %c0 = arith.constant 0 : index
        %1 = hal.interface.binding.subspan layout(#pipeline_layout) binding(1) alignment(64) offset(%c0) flags(Indirect) : memref<2x2xcomplex<f32>, #hal.descriptor_type<storage_buffer>>
        %assume_align = memref.assume_alignment %1, 64 : memref<2x2xcomplex<f32>, #hal.descriptor_type<storage_buffer>>
        %2 = amdgpu.fat_raw_buffer_cast %assume_align resetOffset : memref<2x2xcomplex<f32>, #hal.descriptor_type<storage_buffer>> to memref<2x2xcomplex<f32>, #amdgpu.address_space<fat_raw_buffer>>
        scf.forall (%arg0, %arg1) in (1, 1) {
          %c0_0 = arith.constant 0 : index
          %c64 = arith.constant 64 : index
          %c64_1 = arith.constant 64 : index
          scf.for %arg2 = %c0_0 to %c64 step %c64_1 {
            %3 = affine.apply #map(%arg2)[%0]
            %4:3 = affine.delinearize_index %3 into (1, 1, 64) : index, index, index
            %5:3 = affine.delinearize_index %4#2 into (4, 16) : index, index, index
            %6 = iree_codegen.index_hint %5#1(#iree_gpu.lane_constant<16>) : index
            %7 = iree_codegen.index_hint %5#2(#iree_gpu.lane_increment<16, aligned>) : index
            %8 = affine.linearize_index disjoint [%6, %c0] by (4, 4) : index
            %9 = affine.max #map1(%8)
            %10 = affine.min #map2(%9)
            %11 = affine.max #map1(%7)
            %12 = affine.min #map3(%11)
            %subview = memref.subview %2[%8, %7] [%10, %12] [1, 1] : memref<2x2xcomplex<f32>, #amdgpu.address_space<fat_raw_buffer>> to memref<?x?xcomplex<f32>, strided<[2, 1], offset: ?>, #amdgpu.address_space<fat_raw_buffer>>
            %alloca = memref.alloca() : memref<1x4x1x1xcomplex<f32>, #gpu.address_space<private>>
            %collapse_shape = memref.collapse_shape %alloca [[0, 1], [2, 3]] : memref<1x4x1x1xcomplex<f32>, #gpu.address_space<private>> into memref<4x1xcomplex<f32>, #gpu.address_space<private>>
            %subview_2 = memref.subview %collapse_shape[0, 0] [%10, %12] [1, 1] : memref<4x1xcomplex<f32>, #gpu.address_space<private>> to memref<?x?xcomplex<f32>, strided<[1, 1]>, #gpu.address_space<private>>
            linalg.copy ins(%subview_2 : memref<?x?xcomplex<f32>, strided<[1, 1]>, #gpu.address_space<private>>) outs(%subview : memref<?x?xcomplex<f32>, strided<[2, 1], offset: ?>, #amdgpu.address_space<fat_raw_buffer>>)
          }
        } {mapping = [#iree_codegen.workgroup_mapping<y>, #iree_codegen.workgroup_mapping<x>]}
        return
      }
    }
  }
}
util.func public @main(%arg0: !stream.resource<external>, %arg1: !stream.resource<external>, %arg2: !stream.resource<transient>, %arg3: !stream.timepoint) -> !stream.timepoint {
  %c320 = arith.constant 320 : index
  %c0 = arith.constant 0 : index
  %c32 = arith.constant 32 : index
  %0 = stream.cmd.execute on(#hal.device.affinity<@__device_0>) await(%arg3) => with(%arg0 as %arg4: !stream.resource<external>{%c32}, %arg1 as %arg5: !stream.resource<external>{%c32}, %arg2 as %arg6: !stream.resource<transient>{%c320}) {
    stream.cmd.dispatch @main_dispatch_5::@rocm_hsaco_fb::@main_dispatch_5_matmul_2x2x2_f32 {
      ro %arg6[%c0 for %c320] : !stream.resource<transient>{%c320},
      wo %arg5[%c0 for %c32] : !stream.resource<external>{%c32}
    }
  } => !stream.timepoint
  util.return %0 : !stream.timepoint
}

{-#
  external_resources: {
    mlir_reproducer: {
      pipeline: "builtin.module(hal.executable(hal.executable.variant(builtin.module(func.func(iree-codegen-vectorize-memref-copy)))))",
      disable_threading: true,
      verify_each: true
    }
  }
#-}
