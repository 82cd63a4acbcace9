#executable_target_rocm_hsaco_fb = #hal.executable.target<"rocm", "rocm-hsaco-fb", {abi = "hip", iree.encoding.resolver = #iree_gpu.gpu_encoding_resolver<>, iree_codegen.default_tuning_spec = #rocm.builtin.tuning_module<"iree_default_tuning_spec_gfx942.mlir">, iree_codegen.target_info = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp64|fp32|fp16|int64|int32|int16|int8, storage = b64|b32|b16|b8, subgroup = shuffle|arithmetic, dot = dp4xi8toi32, mma = [<MFMA_F32_16x16x16_BF16>, <MFMA_F32_32x32x8_BF16>, <MFMA_F32_16x16x32_F8E5M2FNUZ>, <MFMA_F32_16x16x32_F8E5M2FNUZ_F8E4M3FNUZ>, <MFMA_F32_16x16x32_F8E4M3FNUZ>, <MFMA_F32_16x16x32_F8E4M3FNUZ_F8E5M2FNUZ>, <MFMA_F32_32x32x16_F8E5M2FNUZ>, <MFMA_F32_32x32x16_F8E5M2FNUZ_F8E4M3FNUZ>, <MFMA_F32_32x32x16_F8E4M3FNUZ>, <MFMA_F32_32x32x16_F8E4M3FNUZ_F8E5M2FNUZ>, <MFMA_I32_16x16x32_I8>, <MFMA_I32_32x32x16_I8>, <MFMA_F64_16x16x4_F64>, <MFMA_F32_16x16x4_F32>, <MFMA_F32_16x16x16_F16>, <MFMA_F32_32x32x8_F16>, <MFMA_F32_4x4x4x16B_F16>, <MFMA_F32_16x16x4x4B_F16>, <MFMA_F32_32x32x4x2B_F16>, <MFMA_F32_4x4x4x16B_BF16>, <MFMA_F32_16x16x4x4B_BF16>, <MFMA_F32_32x32x4x2B_BF16>, <MFMA_F32_4x4x1x16B_F32>, <MFMA_F32_16x16x1x4B_F32>, <MFMA_F32_32x32x1x2B_F32>, <MFMA_F64_4x4x4x4B_F64>, <MFMA_I32_4x4x4x16B_I8>, <MFMA_I32_16x16x4x4B_I8>, <MFMA_I32_32x32x4x2B_I8>], subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024], max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [2147483647, 2147483647, 2147483647], max_load_instruction_bits = 128, simds_per_wgp = 4, vgpr_space_bits = 16384, dma_sizes = [32], workgroup_memory_bank_count = 32>>, ukernels = "none"}>
#pipeline_layout = #hal.pipeline.layout<constants = 1, bindings = [#hal.pipeline.binding<storage_buffer, "ReadOnly|Indirect">, #hal.pipeline.binding<storage_buffer, Indirect>], flags = Indirect>
hal.executable private @main_dispatch_0 {
  hal.executable.variant public @rocm_hsaco_fb target(#executable_target_rocm_hsaco_fb) {
    hal.executable.export public @main_dispatch_0_reduction_64_i8 layout(#pipeline_layout)
    builtin.module {
      llvm.func @main_dispatch_0_reduction_64_i8(%arg0: !llvm.ptr<1>, %arg1: !llvm.ptr<1>, %arg2: i32) {
        %0 = llvm.mlir.poison : vector<1xi8>
        %1 = llvm.mlir.undef : vector<4xi8>
        %2 = llvm.mlir.constant(159744 : i32) : i32
        %3 = llvm.mlir.constant(0 : i16) : i16
        %4 = llvm.mlir.constant(1 : i64) : i64
        %5 = llvm.mlir.constant(64 : i64) : i64
        %6 = llvm.mlir.constant(0 : i32) : i32
        %7 = llvm.mlir.constant(63 : i32) : i32
        %8 = llvm.mlir.constant(0 : i64) : i64
        %9 = rocdl.workitem.id.x range <i32, 0, 64> : i32
        %10 = llvm.sext %9 : i32 to i64
        %11 = llvm.trunc %arg2 : i32 to i8
        %12 = llvm.trunc %5 : i64 to i32
        %13 = rocdl.make.buffer.rsrc %arg0, %3, %12, %2 : <1>, i32 to <7>
        %14 = llvm.trunc %4 : i64 to i32
        %15 = rocdl.make.buffer.rsrc %arg1, %3, %14, %2 : <1>, i32 to <7>
        %16 = llvm.getelementptr %13[%10] : (!llvm.ptr<7>, i64) -> !llvm.ptr<7>, i8
        %17 = llvm.load %16 <alignment = 1> : !llvm.ptr<7> -> vector<1xi8>
        %18 = llvm.extractelement %17[%8 : i64] : vector<1xi8>
        %19 = llvm.insertelement %18, %1[%6 : i32] : vector<4xi8>
        %20 = llvm.bitcast %19 : vector<4xi8> to i32
        %21 = llvm.insertelement %18, %1[%6 : i32] : vector<4xi8>
        %22 = llvm.bitcast %21 : vector<4xi8> to i32
        %23 = rocdl.update.dpp %22, %20 with 177, 15, 15, true : i32
        %24 = llvm.trunc %23 : i32 to i8
        %25 = llvm.mul %18, %24 : i8
        %26 = llvm.insertelement %25, %1[%6 : i32] : vector<4xi8>
        %27 = llvm.bitcast %26 : vector<4xi8> to i32
        %28 = llvm.insertelement %25, %1[%6 : i32] : vector<4xi8>
        %29 = llvm.bitcast %28 : vector<4xi8> to i32
        %30 = rocdl.update.dpp %29, %27 with 78, 15, 15, true : i32
        %31 = llvm.trunc %30 : i32 to i8
        %32 = llvm.mul %25, %31 : i8
        %33 = llvm.insertelement %32, %1[%6 : i32] : vector<4xi8>
        %34 = llvm.bitcast %33 : vector<4xi8> to i32
        %35 = llvm.insertelement %32, %1[%6 : i32] : vector<4xi8>
        %36 = llvm.bitcast %35 : vector<4xi8> to i32
        %37 = rocdl.update.dpp %36, %34 with 321, 15, 15, true : i32
        %38 = llvm.trunc %37 : i32 to i8
        %39 = llvm.mul %32, %38 : i8
        %40 = llvm.insertelement %39, %1[%6 : i32] : vector<4xi8>
        %41 = llvm.bitcast %40 : vector<4xi8> to i32
        %42 = llvm.insertelement %39, %1[%6 : i32] : vector<4xi8>
        %43 = llvm.bitcast %42 : vector<4xi8> to i32
        %44 = rocdl.update.dpp %43, %41 with 320, 15, 15, true : i32
        %45 = llvm.trunc %44 : i32 to i8
        %46 = llvm.mul %39, %45 : i8
        %47 = llvm.insertelement %46, %1[%6 : i32] : vector<4xi8>
        %48 = llvm.bitcast %47 : vector<4xi8> to i32
        %49 = llvm.insertelement %46, %1[%6 : i32] : vector<4xi8>
        %50 = llvm.bitcast %49 : vector<4xi8> to i32
        %51 = rocdl.update.dpp %50, %48 with 322, 10, 15, false : i32
        %52 = llvm.trunc %51 : i32 to i8
        %53 = llvm.mul %46, %52 : i8
        %54 = llvm.insertelement %53, %1[%6 : i32] : vector<4xi8>
        %55 = llvm.bitcast %54 : vector<4xi8> to i32
        %56 = llvm.insertelement %53, %1[%6 : i32] : vector<4xi8>
        %57 = llvm.bitcast %56 : vector<4xi8> to i32
        %58 = rocdl.update.dpp %57, %55 with 323, 15, 15, true : i32
        %59 = llvm.trunc %58 : i32 to i8
        %60 = llvm.mul %59, %53 : i8
        %61 = rocdl.readlane %60, %7 : (i8, i32) -> i8
        %62 = llvm.mul %61, %11 : i8
        %63 = llvm.insertelement %62, %0[%6 : i32] : vector<1xi8>
        llvm.store %63, %15 <alignment = 1> : vector<1xi8>, !llvm.ptr<7>
        llvm.return
      }
    }
  }
}
util.func public @main(%arg0: !hal.executable) -> i64 {
  %function_id = hal.executable.lookup.function target(%arg0 : !hal.executable) function(@main_dispatch_0::@rocm_hsaco_fb::@main_dispatch_0_reduction_64_i8) : i64
  util.return %function_id : i64
}

{-#
  external_resources: {
    mlir_reproducer: {
      pipeline: "builtin.module(hal.executable(iree-hal-serialize-target-executables{debug-level=2 dump-binaries-path= dump-intermediates-path= target=rocm target-registry=unknown}))",
      disable_threading: true,
      verify_each: true
    }
  }
#-}
