#executable_target_metal_msl_fb = #hal.executable.target<"metal-spirv", "metal-msl-fb", {iree_codegen.target_info = #iree_gpu.target<arch = "apple", features = "spirv:v1.3,cap:Shader", wgp = <compute = fp32|fp16|int64|int32|int16|int8, storage = b64|b32|b16|b8, subgroup = shuffle|arithmetic, dot = dp4xi8toi32, subgroup_size_choices = [32], max_workgroup_sizes = [1024, 1024, 1024], max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 32768, max_workgroup_counts = [65535, 65535, 65535]>>}>
#map = affine_map<()[s0] -> (s0 * 4)>
#map1 = affine_map<()[s0] -> (s0 * -4 + 2, 4)>
#pipeline_layout = #hal.pipeline.layout<bindings = [#hal.pipeline.binding<storage_buffer, "ReadOnly|Indirect">, #hal.pipeline.binding<storage_buffer, Indirect>], flags = Indirect>
util.global private @__device_0 : !hal.device
hal.executable private @main_dispatch_0 {
  hal.executable.variant public @metal_msl_fb target(#executable_target_metal_msl_fb) {
    hal.executable.export public @main_dispatch_0_softmax_1x2xf32_dispatch_tensor_store layout(#pipeline_layout) count(%arg0: !hal.device) -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      hal.return %x, %y, %z : index, index, index
    }
    builtin.module {
      func.func @main_dispatch_0_softmax_1x2xf32_dispatch_tensor_store() {
        %c1 = arith.constant 1 : index
        %c0 = arith.constant 0 : index
        %c2 = arith.constant 2 : index
        %alloc = memref.alloc() alignment = 64 : memref<1x2xf32, #gpu.address_space<workgroup>>
        %0 = hal.interface.binding.subspan layout(#pipeline_layout) binding(1) alignment(64) offset(%c0) flags(Indirect) : memref<1x2xf32, #hal.descriptor_type<storage_buffer>>
        %assume_align = memref.assume_alignment %0, 64 : memref<1x2xf32, #hal.descriptor_type<storage_buffer>>
        %thread_id_x = gpu.thread_id x upper_bound 32
        %thread_id_y = gpu.thread_id y upper_bound 1
        %1 = affine.apply #map()[%thread_id_x]
        %2 = arith.cmpi slt, %1, %c2 : index
        scf.forall (%arg0) = (0) to (2) step (32) {
        } {mapping = [#iree_codegen.workgroup_mapping<x>]}
        scf.if %2 {
          %3 = affine.min #map1()[%thread_id_x]
          %subview = memref.subview %alloc[%thread_id_y, %1] [1, %3] [1, 1] : memref<1x2xf32, #gpu.address_space<workgroup>> to memref<1x?xf32, strided<[2, 1], offset: ?>, #gpu.address_space<workgroup>>
          %subview_0 = memref.subview %assume_align[%thread_id_y, %1] [1, %3] [1, 1] : memref<1x2xf32, #hal.descriptor_type<storage_buffer>> to memref<1x?xf32, strided<[2, 1], offset: ?>, #hal.descriptor_type<storage_buffer>>
          scf.for %arg0 = %c0 to %3 step %c1 {
            %4 = memref.load %subview[%c0, %arg0] : memref<1x?xf32, strided<[2, 1], offset: ?>, #gpu.address_space<workgroup>>
            memref.store %4, %subview_0[%c0, %arg0] : memref<1x?xf32, strided<[2, 1], offset: ?>, #hal.descriptor_type<storage_buffer>>
          }
        }
        return
      }
    }
  }
}
util.func public @main(%arg0: !hal.buffer_view) -> !hal.buffer_view {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %0 = stream.tensor.import on(#hal.device.affinity<@__device_0>) %arg0 : !hal.buffer_view -> tensor<1x2xf32> in !stream.resource<external>{%c8}
  %result, %result_timepoint = stream.resource.alloca uninitialized on(#hal.device.affinity<@__device_0>) : !stream.resource<external>{%c8} => !stream.timepoint
  %1 = stream.cmd.execute on(#hal.device.affinity<@__device_0>) await(%result_timepoint) => with(%0 as %arg1: !stream.resource<external>{%c8}, %result as %arg2: !stream.resource<external>{%c8}) {
    stream.cmd.dispatch @main_dispatch_0::@metal_msl_fb::@main_dispatch_0_softmax_1x2xf32_dispatch_tensor_store {
      ro %arg1[%c0 for %c8] : !stream.resource<external>{%c8},
      wo %arg2[%c0 for %c8] : !stream.resource<external>{%c8}
    }
  } => !stream.timepoint
  %2 = stream.timepoint.await %1 => %result : !stream.resource<external>{%c8}
  %3 = stream.tensor.export on(#hal.device.affinity<@__device_0>) %2 : tensor<1x2xf32> in !stream.resource<external>{%c8} -> !hal.buffer_view
  util.return %3 : !hal.buffer_view
}

{-#
  external_resources: {
    mlir_reproducer: {
      pipeline: "builtin.module(hal.executable(hal.executable.variant(builtin.module(func.func(iree-codegen-verify-workgroup-distribution)))))",
      disable_threading: true,
      verify_each: true
    }
  }
#-}
