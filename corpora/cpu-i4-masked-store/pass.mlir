#executable_target_embedded_elf_x86_64 = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu = "", cpu_features = "", data_layout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128", iree.encoding.resolver = #iree_cpu.cpu_encoding_resolver<>, max_stack_allocation_size = 32768 : i64, native_vector_size = 16 : i64, target_triple = "x86_64-unknown-unknown-eabi-elf"}>
#pipeline_layout = #hal.pipeline.layout<constants = 2, bindings = [#hal.pipeline.binding<storage_buffer, "ReadOnly|Indirect">, #hal.pipeline.binding<storage_buffer, Indirect>], flags = Indirect>
hal.executable private @main_dispatch_0 {
  hal.executable.variant public @embedded_elf_x86_64 target(#executable_target_embedded_elf_x86_64) {
    hal.executable.export public @main_dispatch_0_elementwise_D_f32xi4 layout(#pipeline_layout) count(%arg0: !hal.device, %arg1: index) -> (index, index, index) {
      hal.return %arg1, %arg1, %arg1 : index, index, index
    }
    builtin.module {
      func.func @main_dispatch_0_elementwise_D_f32xi4() {
        %0 = ub.poison : vector<4xf32>
        %cst = arith.constant dense<[0, 1, 2, 3]> : vector<4xi32>
        %c0 = arith.constant 0 : index
        %1 = hal.interface.constant.load layout(#pipeline_layout) ordinal(0) : i32
        %2 = arith.extui %1 : i32 to i64
        %3 = arith.index_castui %2 : i64 to index
        %4 = hal.interface.binding.subspan layout(#pipeline_layout) binding(1) alignment(64) offset(%c0) flags(Indirect) : memref<?xi4>{%3}
        %workgroup_id_x = hal.interface.workgroup.id[0] : index
        cf.br ^bb1(%c0 : index)
      ^bb1(%5: index):  // 2 preds: ^bb0, ^bb2
        %6 = arith.cmpi slt, %5, %workgroup_id_x : index
        cf.cond_br %6, ^bb2, ^bb3
      ^bb2:  // pred: ^bb1
        %7 = arith.index_cast %workgroup_id_x : index to i32
        %8 = vector.broadcast %7 : i32 to vector<4xi32>
        %9 = arith.cmpi sgt, %8, %cst : vector<4xi32>
        %10 = arith.fptosi %0 : vector<4xf32> to vector<4xi4>
        vector.maskedstore %4[%workgroup_id_x], %9, %10 : memref<?xi4>, vector<4xi1>, vector<4xi4>
        cf.br ^bb1(%5 : index)
      ^bb3:  // pred: ^bb1
        return
      }
    }
  }
}
util.func public @main(%arg0: index, %arg1: index, %arg2: index, %arg3: index, %arg4: i32, %arg5: i32, %arg6: !stream.resource<external>, %arg7: !stream.resource<external>) {
  stream.cmd.dispatch @main_dispatch_0::@embedded_elf_x86_64::@main_dispatch_0_elementwise_D_f32xi4[%arg1](%arg4, %arg5 : i32, i32) {
    ro %arg6[%arg0 for %arg2] : !stream.resource<external>{%arg2},
    wo %arg7[%arg0 for %arg3] : !stream.resource<external>{%arg3}
  }
  util.return
}

{-#
  external_resources: {
    mlir_reproducer: {
      pipeline: "builtin.module(hal.executable(hal.executable.variant(builtin.module(func.func(iree-codegen-emulate-narrow-type{disable-atomic-rmw=false})))))",
      disable_threading: true,
      verify_each: true
    }
  }
#-}
