#executable_target_cuda_nvptx_fb = #hal.executable.target<"cuda", "cuda-nvptx-fb", {iree.gpu.target = #iree_gpu.target<arch = "sm_80", features = "+ptx76", wgp = <compute =  fp64|fp32|fp16|int64|int32|int16|int8, storage =  b64|b32|b16|b8, subgroup =  shuffle|arithmetic, dot =  dp4xi8toi32, mma = [<NV_WMMA_F32_16x16x16_F16>, <NV_WMMA_F16_16x16x16_F16>], subgroup_size_choices = [32], max_workgroup_sizes = [1024, 1024, 1024], max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 166912, max_workgroup_counts = [2147483647, 65535, 65535]>>}>
#pipeline_layout = #hal.pipeline.layout<bindings = [#hal.pipeline.binding<storage_buffer, "ReadOnly|Indirect">, #hal.pipeline.binding<storage_buffer, "ReadOnly|Indirect">, #hal.pipeline.binding<storage_buffer, Indirect>], flags = Indirect>
util.global private @__device_0 : !hal.device
hal.executable private @main_dispatch_0 {
  hal.executable.variant public @cuda_nvptx_fb target(#executable_target_cuda_nvptx_fb) {
    hal.executable.export public @main_dispatch_0_matmul_2048x1536x32_f32 layout(#pipeline_layout) {
    ^bb0(%arg0: !hal.device):
      %c6 = arith.constant 6 : index
      %c16 = arith.constant 16 : index
      %c1 = arith.constant 1 : index
      hal.return %c6, %c16, %c1 : index, index, index
    }
    builtin.module {
      func.func @main_dispatch_0_matmul_2048x1536x32_f32() {
        %c63_i32 = arith.constant 63 : i32
        %c1_i32 = arith.constant 1 : i32
        %c6_i32 = arith.constant 6 : i32
        %c2_i32 = arith.constant 2 : i32
        %c124_i32 = arith.constant 124 : i32
        %c120_i32 = arith.constant 120 : i32
        %c116_i32 = arith.constant 116 : i32
        %c112_i32 = arith.constant 112 : i32
        %c108_i32 = arith.constant 108 : i32
        %c104_i32 = arith.constant 104 : i32
        %c100_i32 = arith.constant 100 : i32
        %c96_i32 = arith.constant 96 : i32
        %c92_i32 = arith.constant 92 : i32
        %c88_i32 = arith.constant 88 : i32
        %c84_i32 = arith.constant 84 : i32
        %c80_i32 = arith.constant 80 : i32
        %c76_i32 = arith.constant 76 : i32
        %c72_i32 = arith.constant 72 : i32
        %c68_i32 = arith.constant 68 : i32
        %c60_i32 = arith.constant 60 : i32
        %c56_i32 = arith.constant 56 : i32
        %c52_i32 = arith.constant 52 : i32
        %c48_i32 = arith.constant 48 : i32
        %c44_i32 = arith.constant 44 : i32
        %c40_i32 = arith.constant 40 : i32
        %c36_i32 = arith.constant 36 : i32
        %c28_i32 = arith.constant 28 : i32
        %c24_i32 = arith.constant 24 : i32
        %c20_i32 = arith.constant 20 : i32
        %c16_i32 = arith.constant 16 : i32
        %c12_i32 = arith.constant 12 : i32
        %c8_i32 = arith.constant 8 : i32
        %c256_i32 = arith.constant 256 : i32
        %c4_i32 = arith.constant 4 : i32
        %c64_i32 = arith.constant 64 : i32
        %c32_i32 = arith.constant 32 : i32
        %c128_i32 = arith.constant 128 : i32
        %c0 = arith.constant 0 : index
        %thread_id_x = gpu.thread_id  x upper_bound 128
        %thread_id_y = gpu.thread_id  y upper_bound 2
        %0 = arith.index_castui %thread_id_y : index to i32
        %1 = arith.muli %0, %c128_i32 : i32
        %2 = arith.index_castui %thread_id_x : index to i32
        %3 = arith.addi %1, %2 : i32
        %4 = hal.interface.binding.subspan layout(#pipeline_layout) binding(0) offset(%c0) flags("ReadOnly|Indirect") : memref<2048x32xf32, #gpu.address_space<global>>
        %5 = hal.interface.binding.subspan layout(#pipeline_layout) binding(1) alignment(64) offset(%c0) flags("ReadOnly|Indirect") : memref<32x1536xf32, #gpu.address_space<global>>
        %6 = hal.interface.binding.subspan layout(#pipeline_layout) binding(2) alignment(64) offset(%c0) flags(Indirect) : memref<2048x1536xf32, #gpu.address_space<global>>
        %alloc = memref.alloc() : memref<128x256xf32, #gpu.address_space<workgroup>>
        %alloc_0 = memref.alloc() : memref<4x128x16xf32, #gpu.address_space<workgroup>>
        %alloc_1 = memref.alloc() : memref<4x16x256xf32, #gpu.address_space<workgroup>>
        %workgroup_id_x = hal.interface.workgroup.id[0] upper_bound 6 : index
        %workgroup_id_y = hal.interface.workgroup.id[1] upper_bound 16 : index
        %7 = arith.divui %3, %c64_i32 : i32
        %8 = arith.index_castui %7 : i32 to index
        %9 = arith.remui %3, %c64_i32 : i32
        %10 = arith.index_castui %workgroup_id_y : index to i32
        %11 = arith.muli %10, %c128_i32 overflow<nsw> : i32
        %12 = arith.addi %7, %11 : i32
        %13 = arith.index_castui %12 : i32 to index
        %14 = arith.muli %9, %c4_i32 overflow<nsw> : i32
        %15 = arith.index_castui %14 : i32 to index
        %16 = arith.index_castui %workgroup_id_x : index to i32
        %17 = arith.muli %16, %c256_i32 overflow<nsw> : i32
        %18 = arith.addi %14, %17 : i32
        %19 = arith.index_castui %18 : i32 to index
        %20 = nvgpu.device_async_copy %6[%13, %19], %alloc[%8, %15], 4 {bypassL1} : memref<2048x1536xf32, #gpu.address_space<global>> to memref<128x256xf32, #gpu.address_space<workgroup>>
        %21 = arith.addi %12, %c4_i32 : i32
        %22 = arith.index_castui %21 : i32 to index
        %23 = arith.addi %7, %c4_i32 : i32
        %24 = arith.index_castui %23 : i32 to index
        %25 = nvgpu.device_async_copy %6[%22, %19], %alloc[%24, %15], 4 {bypassL1} : memref<2048x1536xf32, #gpu.address_space<global>> to memref<128x256xf32, #gpu.address_space<workgroup>>
        %26 = arith.addi %12, %c8_i32 : i32
        %27 = arith.index_castui %26 : i32 to index
        %28 = arith.addi %7, %c8_i32 : i32
        %29 = arith.index_castui %28 : i32 to index
        %30 = nvgpu.device_async_copy %6[%27, %19], %alloc[%29, %15], 4 {bypassL1} : memref<2048x1536xf32, #gpu.address_space<global>> to memref<128x256xf32, #gpu.address_space<workgroup>>
        %31 = arith.addi %12, %c12_i32 : i32
        %32 = arith.index_castui %31 : i32 to index
        %33 = arith.addi %7, %c12_i32 : i32
        %34 = arith.index_castui %33 : i32 to index
        %35 = nvgpu.device_async_copy %6[%32, %19], %alloc[%34, %15], 4 {bypassL1} : memref<2048x1536xf32, #gpu.address_space<global>> to memref<128x256xf32, #gpu.address_space<workgroup>>
        %36 = arith.addi %12, %c16_i32 : i32
        %37 = arith.index_castui %36 : i32 to index
        %38 = arith.addi %7, %c16_i32 : i32
        %39 = arith.index_castui %38 : i32 to index
        %40 = nvgpu.device_async_copy %6[%37, %19], %alloc[%39, %15], 4 {bypassL1} : memref<2048x1536xf32, #gpu.address_space<global>> to memref<128x256xf32, #gpu.address_space<workgroup>>
        %41 = arith.addi %12, %c20_i32 : i32
        %42 = arith.index_castui %41 : i32 to index
        %43 = arith.addi %7, %c20_i32 : i32
        %44 = arith.index_castui %43 : i32 to index
        %45 = nvgpu.device_async_copy %6[%42, %19], %alloc[%44, %15], 4 {bypassL1} : memref<2048x1536xf32, #gpu.address_space<global>> to memref<128x256xf32, #gpu.address_space<workgroup>>
        %46 = arith.addi %12, %c24_i32 : i32
        %47 = arith.index_castui %46 : i32 to index
        %48 = arith.addi %7, %c24_i32 : i32
        %49 = arith.index_castui %48 : i32 to index
        %50 = nvgpu.device_async_copy %6[%47, %19], %alloc[%49, %15], 4 {bypassL1} : memref<2048x1536xf32, #gpu.address_space<global>> to memref<128x256xf32, #gpu.address_space<workgroup>>
        %51 = arith.addi %12, %c28_i32 : i32
        %52 = arith.index_castui %51 : i32 to index
        %53 = arith.addi %7, %c28_i32 : i32
        %54 = arith.index_castui %53 : i32 to index
        %55 = nvgpu.device_async_copy %6[%52, %19], %alloc[%54, %15], 4 {bypassL1} : memref<2048x1536xf32, #gpu.address_space<global>> to memref<128x256xf32, #gpu.address_space<workgroup>>
        %56 = arith.addi %12, %c32_i32 : i32
        %57 = arith.index_castui %56 : i32 to index
        %58 = arith.addi %7, %c32_i32 : i32
        %59 = arith.index_castui %58 : i32 to index
        %60 = nvgpu.device_async_copy %6[%57, %19], %alloc[%59, %15], 4 {bypassL1} : memref<2048x1536xf32, #gpu.address_space<global>> to memref<128x256xf32, #gpu.address_space<workgroup>>
        %61 = arith.addi %12, %c36_i32 : i32
        %62 = arith.index_castui %61 : i32 to index
        %63 = arith.addi %7, %c36_i32 : i32
        %64 = arith.index_castui %63 : i32 to index
        %65 = nvgpu.device_async_copy %6[%62, %19], %alloc[%64, %15], 4 {bypassL1} : memref<2048x1536xf32, #gpu.address_space<global>> to memref<128x256xf32, #gpu.address_space<workgroup>>
        %66 = arith.addi %12, %c40_i32 : i32
        %67 = arith.index_castui %66 : i32 to index
        %68 = arith.addi %7, %c40_i32 : i32
        %69 = arith.index_castui %68 : i32 to index
        %70 = nvgpu.device_async_copy %6[%67, %19], %alloc[%69, %15], 4 {bypassL1} : memref<2048x1536xf32, #gpu.address_space<global>> to memref<128x256xf32, #gpu.address_space<workgroup>>
        %71 = arith.addi %12, %c44_i32 : i32
        %72 = arith.index_castui %71 : i32 to index
        %73 = arith.addi %7, %c44_i32 : i32
        %74 = arith.index_castui %73 : i32 to index
        %75 = nvgpu.device_async_copy %6[%72, %19], %alloc[%74, %15], 4 {bypassL1} : memref<2048x1536xf32, #gpu.address_space<global>> to memref<128x256xf32, #gpu.address_space<workgroup>>
        %76 = arith.addi %12, %c48_i32 : i32
        %77 = arith.index_castui %76 : i32 to index
        %78 = arith.addi %7, %c48_i32 : i32
        %79 = arith.index_castui %78 : i32 to index
        %80 = nvgpu.device_async_copy %6[%77, %19], %alloc[%79, %15], 4 {bypassL1} : memref<2048x1536xf32, #gpu.address_space<global>> to memref<128x256xf32, #gpu.address_space<workgroup>>
        %81 = arith.addi %12, %c52_i32 : i32
        %82 = arith.index_castui %81 : i32 to index
        %83 = arith.addi %7, %c52_i32 : i32
        %84 = arith.index_castui %83 : i32 to index
        %85 = nvgpu.device_async_copy %6[%82, %19], %alloc[%84, %15], 4 {bypassL1} : memref<2048x1536xf32, #gpu.address_space<global>> to memref<128x256xf32, #gpu.address_space<workgroup>>
        %86 = arith.addi %12, %c56_i32 : i32
        %87 = arith.index_castui %86 : i32 to index
        %88 = arith.addi %7, %c56_i32 : i32
        %89 = arith.index_castui %88 : i32 to index
        %90 = nvgpu.device_async_copy %6[%87, %19], %alloc[%89, %15], 4 {bypassL1} : memref<2048x1536xf32, #gpu.address_space<global>> to memref<128x256xf32, #gpu.address_space<workgroup>>
        %91 = arith.addi %12, %c60_i32 : i32
        %92 = arith.index_castui %91 : i32 to index
        %93 = arith.addi %7, %c60_i32 : i32
        %94 = arith.index_castui %93 : i32 to index
        %95 = nvgpu.device_async_copy %6[%92, %19], %alloc[%94, %15], 4 {bypassL1} : memref<2048x1536xf32, #gpu.address_space<global>> to memref<128x256xf32, #gpu.address_space<workgroup>>
        %96 = arith.addi %12, %c64_i32 : i32
        %97 = arith.index_castui %96 : i32 to index
        %98 = arith.addi %7, %c64_i32 : i32
        %99 = arith.index_castui %98 : i32 to index
        %100 = nvgpu.device_async_copy %6[%97, %19], %alloc[%99, %15], 4 {bypassL1} : memref<2048x1536xf32, #gpu.address_space<global>> to memref<128x256xf32, #gpu.address_space<workgroup>>
        %101 = arith.addi %12, %c68_i32 : i32
        %102 = arith.index_castui %101 : i32 to index
        %103 = arith.addi %7, %c68_i32 : i32
        %104 = arith.index_castui %103 : i32 to index
        %105 = nvgpu.device_async_copy %6[%102, %19], %alloc[%104, %15], 4 {bypassL1} : memref<2048x1536xf32, #gpu.address_space<global>> to memref<128x256xf32, #gpu.address_space<workgroup>>
        %106 = arith.addi %12, %c72_i32 : i32
        %107 = arith.index_castui %106 : i32 to index
        %108 = arith.addi %7, %c72_i32 : i32
        %109 = arith.index_castui %108 : i32 to index
        %110 = nvgpu.device_async_copy %6[%107, %19], %alloc[%109, %15], 4 {bypassL1} : memref<2048x1536xf32, #gpu.address_space<global>> to memref<128x256xf32, #gpu.address_space<workgroup>>
        %111 = arith.addi %12, %c76_i32 : i32
        %112 = arith.index_castui %111 : i32 to index
        %113 = arith.addi %7, %c76_i32 : i32
        %114 = arith.index_castui %113 : i32 to index
        %115 = nvgpu.device_async_copy %6[%112, %19], %alloc[%114, %15], 4 {bypassL1} : memref<2048x1536xf32, #gpu.address_space<global>> to memref<128x256xf32, #gpu.address_space<workgroup>>
        %116 = arith.addi %12, %c80_i32 : i32
        %117 = arith.index_castui %116 : i32 to index
        %118 = arith.addi %7, %c80_i32 : i32
        %119 = arith.index_castui %118 : i32 to index
        %120 = nvgpu.device_async_copy %6[%117, %19], %alloc[%119, %15], 4 {bypassL1} : memref<2048x1536xf32, #gpu.address_space<global>> to memref<128x256xf32, #gpu.address_space<workgroup>>
        %121 = arith.addi %12, %c84_i32 : i32
        %122 = arith.index_castui %121 : i32 to index
        %123 = arith.addi %7, %c84_i32 : i32
        %124 = arith.index_castui %123 : i32 to index
        %125 = nvgpu.device_async_copy %6[%122, %19], %alloc[%124, %15], 4 {bypassL1} : memref<2048x1536xf32, #gpu.address_space<global>> to memref<128x256xf32, #gpu.address_space<workgroup>>
        %126 = arith.addi %12, %c88_i32 : i32
        %127 = arith.index_castui %126 : i32 to index
        %128 = arith.addi %7, %c88_i32 : i32
        %129 = arith.index_castui %128 : i32 to index
        %130 = nvgpu.device_async_copy %6[%127, %19], %alloc[%129, %15], 4 {bypassL1} : memref<2048x1536xf32, #gpu.address_space<global>> to memref<128x256xf32, #gpu.address_space<workgroup>>
        %131 = arith.addi %12, %c92_i32 : i32
        %132 = arith.index_castui %131 : i32 to index
        %133 = arith.addi %7, %c92_i32 : i32
        %134 = arith.index_castui %133 : i32 to index
        %135 = nvgpu.device_async_copy %6[%132, %19], %alloc[%134, %15], 4 {bypassL1} : memref<2048x1536xf32, #gpu.address_space<global>> to memref<128x256xf32, #gpu.address_space<workgroup>>
        %136 = arith.addi %12, %c96_i32 : i32
        %137 = arith.index_castui %136 : i32 to index
        %138 = arith.addi %7, %c96_i32 : i32
        %139 = arith.index_castui %138 : i32 to index
        %140 = nvgpu.device_async_copy %6[%137, %19], %alloc[%139, %15], 4 {bypassL1} : memref<2048x1536xf32, #gpu.address_space<global>> to memref<128x256xf32, #gpu.address_space<workgroup>>
        %141 = arith.addi %12, %c100_i32 : i32
        %142 = arith.index_castui %141 : i32 to index
        %143 = arith.addi %7, %c100_i32 : i32
        %144 = arith.index_castui %143 : i32 to index
        %145 = nvgpu.device_async_copy %6[%142, %19], %alloc[%144, %15], 4 {bypassL1} : memref<2048x1536xf32, #gpu.address_space<global>> to memref<128x256xf32, #gpu.address_space<workgroup>>
        %146 = arith.addi %12, %c104_i32 : i32
        %147 = arith.index_castui %146 : i32 to index
        %148 = arith.addi %7, %c104_i32 : i32
        %149 = arith.index_castui %148 : i32 to index
        %150 = nvgpu.device_async_copy %6[%147, %19], %alloc[%149, %15], 4 {bypassL1} : memref<2048x1536xf32, #gpu.address_space<global>> to memref<128x256xf32, #gpu.address_space<workgroup>>
        %151 = arith.addi %12, %c108_i32 : i32
        %152 = arith.index_castui %151 : i32 to index
        %153 = arith.addi %7, %c108_i32 : i32
        %154 = arith.index_castui %153 : i32 to index
        %155 = nvgpu.device_async_copy %6[%152, %19], %alloc[%154, %15], 4 {bypassL1} : memref<2048x1536xf32, #gpu.address_space<global>> to memref<128x256xf32, #gpu.address_space<workgroup>>
        %156 = arith.addi %12, %c112_i32 : i32
        %157 = arith.index_castui %156 : i32 to index
        %158 = arith.addi %7, %c112_i32 : i32
        %159 = arith.index_castui %158 : i32 to index
        %160 = nvgpu.device_async_copy %6[%157, %19], %alloc[%159, %15], 4 {bypassL1} : memref<2048x1536xf32, #gpu.address_space<global>> to memref<128x256xf32, #gpu.address_space<workgroup>>
        %161 = arith.addi %12, %c116_i32 : i32
        %162 = arith.index_castui %161 : i32 to index
        %163 = arith.addi %7, %c116_i32 : i32
        %164 = arith.index_castui %163 : i32 to index
        %165 = nvgpu.device_async_copy %6[%162, %19], %alloc[%164, %15], 4 {bypassL1} : memref<2048x1536xf32, #gpu.address_space<global>> to memref<128x256xf32, #gpu.address_space<workgroup>>
        %166 = arith.addi %12, %c120_i32 : i32
        %167 = arith.index_castui %166 : i32 to index
        %168 = arith.addi %7, %c120_i32 : i32
        %169 = arith.index_castui %168 : i32 to index
        %170 = nvgpu.device_async_copy %6[%167, %19], %alloc[%169, %15], 4 {bypassL1} : memref<2048x1536xf32, #gpu.address_space<global>> to memref<128x256xf32, #gpu.address_space<workgroup>>
        %171 = arith.addi %12, %c124_i32 : i32
        %172 = arith.index_castui %171 : i32 to index
        %173 = arith.addi %7, %c124_i32 : i32
        %174 = arith.index_castui %173 : i32 to index
        %175 = nvgpu.device_async_copy %6[%172, %19], %alloc[%174, %15], 4 {bypassL1} : memref<2048x1536xf32, #gpu.address_space<global>> to memref<128x256xf32, #gpu.address_space<workgroup>>
        %176 = nvgpu.device_async_create_group %20, %25, %30, %35, %40, %45, %50, %55, %60, %65, %70, %75, %80, %85, %90, %95, %100, %105, %110, %115, %120, %125, %130, %135, %140, %145, %150, %155, %160, %165, %170, %175
        nvgpu.device_async_wait %176
        %177 = arith.divui %3, %c4_i32 : i32
        %178 = arith.index_castui %177 : i32 to index
        %179 = arith.remui %3, %c4_i32 : i32
        %180 = arith.addi %177, %11 : i32
        %181 = arith.index_castui %180 : i32 to index
        %182 = arith.muli %179, %c4_i32 overflow<nsw> : i32
        %183 = arith.index_castui %182 : i32 to index
        %184 = arith.andi %177, %c6_i32 : i32
        %185 = arith.shli %184, %c1_i32 : i32
        %186 = arith.xori %182, %185 : i32
        %187 = arith.index_castui %186 : i32 to index
        %188 = arith.addi %180, %c64_i32 : i32
        %189 = arith.index_castui %188 : i32 to index
        %190 = arith.addi %177, %c64_i32 : i32
        %191 = arith.index_castui %190 : i32 to index
        %192 = arith.andi %190, %c6_i32 : i32
        %193 = arith.shli %192, %c1_i32 : i32
        %194 = arith.xori %182, %193 : i32
        %195 = arith.index_castui %194 : i32 to index
        %196 = arith.andi %7, %c63_i32 : i32
        %197 = arith.shli %196, %c2_i32 : i32
        %198 = arith.xori %14, %197 : i32
        %199 = arith.index_castui %198 : i32 to index
        %200 = arith.andi %23, %c63_i32 : i32
        %201 = arith.shli %200, %c2_i32 : i32
        %202 = arith.xori %14, %201 : i32
        %203 = arith.index_castui %202 : i32 to index
        %204 = arith.andi %28, %c63_i32 : i32
        %205 = arith.shli %204, %c2_i32 : i32
        %206 = arith.xori %14, %205 : i32
        %207 = arith.index_castui %206 : i32 to index
        %208 = arith.andi %33, %c63_i32 : i32
        %209 = arith.shli %208, %c2_i32 : i32
        %210 = arith.xori %14, %209 : i32
        %211 = arith.index_castui %210 : i32 to index
        %212 = nvgpu.device_async_copy %4[%181, %183], %alloc_0[%c0, %178, %187], 4 {bypassL1} : memref<2048x32xf32, #gpu.address_space<global>> to memref<4x128x16xf32, #gpu.address_space<workgroup>>
        %213 = nvgpu.device_async_copy %4[%189, %183], %alloc_0[%c0, %191, %195], 4 {bypassL1} : memref<2048x32xf32, #gpu.address_space<global>> to memref<4x128x16xf32, #gpu.address_space<workgroup>>
        %214 = nvgpu.device_async_copy %5[%8, %19], %alloc_1[%c0, %8, %199], 4 {bypassL1} : memref<32x1536xf32, #gpu.address_space<global>> to memref<4x16x256xf32, #gpu.address_space<workgroup>>
        %215 = nvgpu.device_async_copy %5[%24, %19], %alloc_1[%c0, %24, %203], 4 {bypassL1} : memref<32x1536xf32, #gpu.address_space<global>> to memref<4x16x256xf32, #gpu.address_space<workgroup>>
        %216 = nvgpu.device_async_copy %5[%29, %19], %alloc_1[%c0, %29, %207], 4 {bypassL1} : memref<32x1536xf32, #gpu.address_space<global>> to memref<4x16x256xf32, #gpu.address_space<workgroup>>
        %217 = nvgpu.device_async_copy %5[%34, %19], %alloc_1[%c0, %34, %211], 4 {bypassL1} : memref<32x1536xf32, #gpu.address_space<global>> to memref<4x16x256xf32, #gpu.address_space<workgroup>>
        %218 = nvgpu.device_async_create_group %212, %213, %214, %215, %216, %217
        nvgpu.device_async_wait %218 {numGroups = 2 : i32}
        return
      }
    }
  }
}
util.func public @main(%arg0: !hal.buffer_view, %arg1: !hal.buffer_view, %arg2: !hal.buffer_view) -> !hal.buffer_view {
  %c0 = arith.constant 0 : index
  %c12582912 = arith.constant 12582912 : index
  %c262144 = arith.constant 262144 : index
  %c196608 = arith.constant 196608 : index
  %0 = stream.tensor.import on(#hal.device.affinity<@__device_0>) %arg0 : !hal.buffer_view -> tensor<32x1536xf32> in !stream.resource<external>{%c196608}
  %1 = stream.tensor.import on(#hal.device.affinity<@__device_0>) %arg1 : !hal.buffer_view -> tensor<2048x32xf32> in !stream.resource<external>{%c262144}
  %2 = stream.tensor.import on(#hal.device.affinity<@__device_0>) %arg2 : !hal.buffer_view -> tensor<2048x1536xf32> in !stream.resource<external>{%c12582912}
  %3 = stream.cmd.execute on(#hal.device.affinity<@__device_0>) with(%1 as %arg3: !stream.resource<external>{%c262144}, %0 as %arg4: !stream.resource<external>{%c196608}, %2 as %arg5: !stream.resource<external>{%c12582912}) {
    stream.cmd.dispatch @main_dispatch_0::@cuda_nvptx_fb::@main_dispatch_0_matmul_2048x1536x32_f32 {
      ro %arg3[%c0 for %c262144] : !stream.resource<external>{%c262144},
      ro %arg4[%c0 for %c196608] : !stream.resource<external>{%c196608},
      rw %arg5[%c0 for %c12582912] : !stream.resource<external>{%c12582912}
    }
  } => !stream.timepoint
  %4 = stream.timepoint.await %3 => %2 : !stream.resource<external>{%c12582912}
  %5 = stream.tensor.export on(#hal.device.affinity<@__device_0>) %4 : tensor<2048x1536xf32> in !stream.resource<external>{%c12582912} -> !hal.buffer_view
  util.return %5 : !hal.buffer_view
}

{-#
  external_resources: {
    mlir_reproducer: {
      pipeline: "builtin.module(hal.executable(hal.executable.variant(builtin.module(func.func(iree-codegen-gpu-check-resource-usage)))))",
      disable_threading: true,
      verify_each: true
    }
  }
#-}
