#executable_target_vmvx_bytecode_fb = #hal.executable.target<"vmvx", "vmvx-bytecode-fb", {iree.encoding.resolver = #iree_cpu.vmvx_encoding_resolver<>, ukernels = "none"}>
#pipeline_layout = #hal.pipeline.layout<bindings = [#hal.pipeline.binding<storage_buffer, "ReadOnly|Indirect">, #hal.pipeline.binding<storage_buffer, "ReadOnly|Indirect">, #hal.pipeline.binding<storage_buffer, Indirect>], flags = Indirect>
hal.executable private @main_dispatch_0 {
  hal.executable.variant public @vmvx_bytecode_fb target(#executable_target_vmvx_bytecode_fb) {
    hal.executable.export public @main_dispatch_0_elementwise layout(#pipeline_layout) count(%arg0: !hal.device) -> (index, index, index) {
      %c1 = arith.constant 1 : index
      hal.return %c1, %c1, %c1 : index, index, index
    }
    builtin.module {
      func.func @main_dispatch_0_elementwise(%arg0: !util.buffer, %arg1: !util.buffer, %arg2: !util.list<!util.buffer>, %arg3: i32, %arg4: i32, %arg5: i32, %arg6: i32, %arg7: i32, %arg8: i32, %arg9: i32, %arg10: i32, %arg11: i32) {
        %c4 = arith.constant 4 : index
        %c2 = arith.constant 2 : index
        %c1 = arith.constant 1 : index
        %c0 = arith.constant 0 : index
        %0 = util.list.get %arg2[%c0] : !util.list<!util.buffer>
        %1 = util.list.get %arg2[%c1] : !util.list<!util.buffer>
        %2 = util.list.get %arg2[%c2] : !util.list<!util.buffer>
        %buffer_size = util.buffer.size %0 : !util.buffer
        %3 = util.buffer.load %0[%c0 for %c4] : !util.buffer{%buffer_size} -> f32
        %buffer_size_0 = util.buffer.size %1 : !util.buffer
        %4 = util.buffer.load %1[%c0 for %c4] : !util.buffer{%buffer_size_0} -> i32
        %5 = math.fpowi %3, %4 : f32, i32
        %buffer_size_1 = util.buffer.size %2 : !util.buffer
        util.buffer.store %5, %2[%c0 for %c4] : f32 -> !util.buffer{%buffer_size_1}
        return
      }
    }
  }
}
util.func public @main(%arg0: index, %arg1: index, %arg2: !stream.resource<external>, %arg3: !stream.resource<external>, %arg4: !stream.resource<external>) {
  stream.cmd.dispatch @main_dispatch_0::@vmvx_bytecode_fb::@main_dispatch_0_elementwise {
    ro %arg2[%arg0 for %arg1] : !stream.resource<external>{%arg1},
    ro %arg3[%arg0 for %arg1] : !stream.resource<external>{%arg1},
    wo %arg4[%arg0 for %arg1] : !stream.resource<external>{%arg1}
  }
  util.return
}

{-#
  external_resources: {
    mlir_reproducer: {
      pipeline: "builtin.module(hal.executable(hal.executable.variant(builtin.module(iree-vm-conversion{f32-extension=true f64-extension=true index-bits=64 optimize-for-stack-size=false truncate-unsupported-floats=true}))))",
      disable_threading: true,
      verify_each: true
    }
  }
#-}
