#config = #iree_codegen.lowering_config<tile_sizes = [[1, 32], [1, 1]]>
#executable_target_metal_msl_fb = #hal.executable.target<"metal-spirv", "metal-msl-fb", {iree_codegen.target_info = #iree_gpu.target<arch = "apple", features = "spirv:v1.3,cap:Shader", wgp = <compute = fp32|fp16|int64|int32|int16|int8, storage = b64|b32|b16|b8, subgroup = shuffle|arithmetic, dot = dp4xi8toi32, subgroup_size_choices = [32], max_workgroup_sizes = [1024, 1024, 1024], max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 32768, max_workgroup_counts = [65535, 65535, 65535]>>}>
#map = affine_map<(d0) -> (d0 * 2)>
#pipeline_layout = #hal.pipeline.layout<bindings = [#hal.pipeline.binding<storage_buffer, "ReadOnly|Indirect">, #hal.pipeline.binding<storage_buffer, "ReadOnly|Indirect">, #hal.pipeline.binding<storage_buffer, Indirect>], flags = Indirect>
util.global private @__device_0 : !hal.device
hal.executable private @main_dispatch_0 {
  hal.executable.variant public @metal_msl_fb target(#executable_target_metal_msl_fb) {
    hal.executable.export public @main_dispatch_0_pack_i32 layout(#pipeline_layout) count(%arg0: !hal.device) -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      hal.return %x, %y, %z : index, index, index
    }
    builtin.module {
      func.func @main_dispatch_0_pack_i32() {
        %c0 = arith.constant 0 : index
        %0 = hal.interface.binding.subspan layout(#pipeline_layout) binding(0) alignment(64) offset(%c0) flags("ReadOnly|Indirect") : memref<8x16xi32, #hal.descriptor_type<storage_buffer>>
        %assume_align = memref.assume_alignment %0, 64 : memref<8x16xi32, #hal.descriptor_type<storage_buffer>>
        %alloc = memref.alloc() alignment = 64 : memref<4x4x2x4xi32, #gpu.address_space<workgroup>>
        scf.forall (%arg0, %arg1) = (0, 0) to (4, 4) step (1, 32) {
          %1 = affine.apply #map(%arg0)
          %subview = memref.subview %assume_align[%1, 0] [2, 16] [1, 1] : memref<8x16xi32, #hal.descriptor_type<storage_buffer>> to memref<2x16xi32, strided<[16, 1], offset: ?>, #hal.descriptor_type<storage_buffer>>
          %subview_0 = memref.subview %alloc[%arg0, 0, 0, 0] [1, 4, 2, 4] [1, 1, 1, 1] : memref<4x4x2x4xi32, #gpu.address_space<workgroup>> to memref<1x4x2x4xi32, strided<[32, 8, 4, 1], offset: ?>, #gpu.address_space<workgroup>>
          linalg.pack %subview inner_dims_pos = [0, 1] inner_tiles = [2, 4] into %subview_0 {lowering_config = #config} : memref<2x16xi32, strided<[16, 1], offset: ?>, #hal.descriptor_type<storage_buffer>> -> memref<1x4x2x4xi32, strided<[32, 8, 4, 1], offset: ?>, #gpu.address_space<workgroup>>
        } {mapping = [#iree_codegen.workgroup_mapping<y>, #iree_codegen.workgroup_mapping<x>]}
        return
      }
    }
  }
}
util.func public @main(%arg0: !stream.resource<external>, %arg1: !stream.resource<external>, %arg2: !stream.resource<external>, %arg3: !stream.timepoint) -> !stream.timepoint {
  %c0 = arith.constant 0 : index
  %c512 = arith.constant 512 : index
  %0 = stream.cmd.execute on(#hal.device.affinity<@__device_0>) await(%arg3) => with(%arg0 as %arg4: !stream.resource<external>{%c512}, %arg1 as %arg5: !stream.resource<external>{%c512}, %arg2 as %arg6: !stream.resource<external>{%c512}) {
    stream.cmd.dispatch @main_dispatch_0::@metal_msl_fb::@main_dispatch_0_pack_i32 {
      ro %arg4[%c0 for %c512] : !stream.resource<external>{%c512},
      ro %arg5[%c0 for %c512] : !stream.resource<external>{%c512},
      wo %arg6[%c0 for %c512] : !stream.resource<external>{%c512}
    }
  } => !stream.timepoint
  util.return %0 : !stream.timepoint
}

{-#
  external_resources: {
    mlir_reproducer: {
      pipeline: "builtin.module(hal.executable(hal.executable.variant(builtin.module(func.func(iree-spirv-tile-and-distribute)))))",
      disable_threading: true,
      verify_each: true
    }
  }
#-}
