; ModuleID = 'main_dispatch_0'
source_filename = "main_dispatch_0"
target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"

@__dynamic_shared_memory__ = external local_unnamed_addr addrspace(3) global [0 x i8], align 16

; Function Attrs: alwaysinline
define amdgpu_kernel void @main_dispatch_0_matmul_16x16x16_f16(ptr addrspace(1) noalias align 16 %0) local_unnamed_addr #0 {
  %2 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %3 = zext i32 %2 to i64
  %4 = ptrtoint ptr addrspace(1) %0 to i64
  %5 = and i64 %4, 48
  %6 = icmp eq i64 %5, 0
  tail call void @llvm.assume(i1 %6)
  %7 = lshr i64 %3, 4
  %8 = and i64 %7, 1
  %9 = and i64 %3, 15
  %10 = and i64 %3, 31
  %11 = getelementptr half, ptr addrspace(1) %0, i64 %10
  %12 = load half, ptr addrspace(1) %11, align 2
  %13 = or disjoint i64 %8, 2
  %14 = shl nuw nsw i64 %13, 4
  %15 = or disjoint i64 %14, %9
  %16 = getelementptr half, ptr addrspace(1) %0, i64 %15
  %17 = load half, ptr addrspace(1) %16, align 2
  %18 = or disjoint i64 %8, 4
  %19 = shl nuw nsw i64 %18, 4
  %20 = or disjoint i64 %19, %9
  %21 = getelementptr half, ptr addrspace(1) %0, i64 %20
  %22 = load half, ptr addrspace(1) %21, align 2
  %23 = or disjoint i64 %8, 6
  %24 = shl nuw nsw i64 %23, 4
  %25 = or disjoint i64 %24, %9
  %26 = getelementptr half, ptr addrspace(1) %0, i64 %25
  %27 = load half, ptr addrspace(1) %26, align 2
  %28 = or disjoint i64 %8, 8
  %29 = shl nuw nsw i64 %28, 4
  %30 = or disjoint i64 %29, %9
  %31 = getelementptr half, ptr addrspace(1) %0, i64 %30
  %32 = load half, ptr addrspace(1) %31, align 2
  %33 = or disjoint i64 %8, 10
  %34 = shl nuw nsw i64 %33, 4
  %35 = or disjoint i64 %34, %9
  %36 = getelementptr half, ptr addrspace(1) %0, i64 %35
  %37 = load half, ptr addrspace(1) %36, align 2
  %38 = or disjoint i64 %8, 12
  %39 = shl nuw nsw i64 %38, 4
  %40 = or disjoint i64 %39, %9
  %41 = getelementptr half, ptr addrspace(1) %0, i64 %40
  %42 = load half, ptr addrspace(1) %41, align 2
  %43 = or disjoint i64 %8, 14
  %44 = shl nuw nsw i64 %43, 4
  %45 = or disjoint i64 %44, %9
  %46 = getelementptr half, ptr addrspace(1) %0, i64 %45
  %47 = load half, ptr addrspace(1) %46, align 2
  tail call void asm sideeffect ";;;WARNING: BREAKS DEBUG WATCHES\0As_waitcnt lgkmcnt(0)\0As_barrier", ""() #4
  %48 = mul nuw nsw i64 %8, 20
  %49 = add nuw nsw i64 %48, %9
  %50 = trunc nuw nsw i64 %49 to i32
  %51 = getelementptr half, ptr addrspace(3) @__dynamic_shared_memory__, i32 %50
  store half %12, ptr addrspace(3) %51, align 2
  %52 = mul nuw nsw i64 %13, 20
  %53 = add nuw nsw i64 %52, %9
  %54 = trunc nuw nsw i64 %53 to i32
  %55 = getelementptr half, ptr addrspace(3) @__dynamic_shared_memory__, i32 %54
  store half %17, ptr addrspace(3) %55, align 2
  %56 = mul nuw nsw i64 %18, 20
  %57 = add nuw nsw i64 %56, %9
  %58 = trunc nuw nsw i64 %57 to i32
  %59 = getelementptr half, ptr addrspace(3) @__dynamic_shared_memory__, i32 %58
  store half %22, ptr addrspace(3) %59, align 2
  %60 = mul nuw nsw i64 %23, 20
  %61 = add nuw nsw i64 %60, %9
  %62 = trunc nuw nsw i64 %61 to i32
  %63 = getelementptr half, ptr addrspace(3) @__dynamic_shared_memory__, i32 %62
  store half %27, ptr addrspace(3) %63, align 2
  %64 = mul nuw nsw i64 %28, 20
  %65 = add nuw nsw i64 %64, %9
  %66 = trunc nuw nsw i64 %65 to i32
  %67 = getelementptr half, ptr addrspace(3) @__dynamic_shared_memory__, i32 %66
  store half %32, ptr addrspace(3) %67, align 2
  %68 = mul nuw nsw i64 %33, 20
  %69 = add nuw nsw i64 %68, %9
  %70 = trunc nuw nsw i64 %69 to i32
  %71 = getelementptr half, ptr addrspace(3) @__dynamic_shared_memory__, i32 %70
  store half %37, ptr addrspace(3) %71, align 2
  %72 = mul nuw nsw i64 %38, 20
  %73 = add nuw nsw i64 %72, %9
  %74 = trunc nuw nsw i64 %73 to i32
  %75 = getelementptr half, ptr addrspace(3) @__dynamic_shared_memory__, i32 %74
  store half %42, ptr addrspace(3) %75, align 2
  %76 = mul nuw nsw i64 %43, 20
  %77 = add nuw nsw i64 %76, %9
  %78 = trunc nuw nsw i64 %77 to i32
  %79 = getelementptr half, ptr addrspace(3) @__dynamic_shared_memory__, i32 %78
  store half %47, ptr addrspace(3) %79, align 2
  tail call void asm sideeffect ";;;WARNING: BREAKS DEBUG WATCHES\0As_waitcnt lgkmcnt(0)\0As_barrier", ""() #4
  %80 = getelementptr half, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @__dynamic_shared_memory__, i32 640), i32 %50
  store half %12, ptr addrspace(3) %80, align 2
  %81 = getelementptr half, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @__dynamic_shared_memory__, i32 640), i32 %54
  store half %17, ptr addrspace(3) %81, align 2
  %82 = getelementptr half, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @__dynamic_shared_memory__, i32 640), i32 %58
  store half %22, ptr addrspace(3) %82, align 2
  %83 = getelementptr half, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @__dynamic_shared_memory__, i32 640), i32 %62
  store half %27, ptr addrspace(3) %83, align 2
  %84 = getelementptr half, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @__dynamic_shared_memory__, i32 640), i32 %66
  store half %32, ptr addrspace(3) %84, align 2
  %85 = getelementptr half, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @__dynamic_shared_memory__, i32 640), i32 %70
  store half %37, ptr addrspace(3) %85, align 2
  %86 = getelementptr half, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @__dynamic_shared_memory__, i32 640), i32 %74
  store half %42, ptr addrspace(3) %86, align 2
  %87 = getelementptr half, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @__dynamic_shared_memory__, i32 640), i32 %78
  store half %47, ptr addrspace(3) %87, align 2
  tail call void asm sideeffect ";;;WARNING: BREAKS DEBUG WATCHES\0As_waitcnt lgkmcnt(0)\0As_barrier", ""() #4
  %88 = trunc nuw nsw i64 %9 to i32
  %89 = mul nuw nsw i32 %88, 20
  %90 = getelementptr half, ptr addrspace(3) @__dynamic_shared_memory__, i32 %89
  %91 = load <16 x half>, ptr addrspace(3) %90, align 8
  %92 = getelementptr half, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @__dynamic_shared_memory__, i32 640), i32 %88
  %93 = load half, ptr addrspace(3) %92, align 2
  %94 = getelementptr i8, ptr addrspace(3) %92, i32 40
  %95 = load half, ptr addrspace(3) %94, align 2
  %96 = getelementptr i8, ptr addrspace(3) %92, i32 80
  %97 = load half, ptr addrspace(3) %96, align 2
  %98 = getelementptr i8, ptr addrspace(3) %92, i32 120
  %99 = load half, ptr addrspace(3) %98, align 2
  %100 = or disjoint i32 %88, 80
  %101 = getelementptr half, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @__dynamic_shared_memory__, i32 640), i32 %100
  %102 = load half, ptr addrspace(3) %101, align 2
  %103 = getelementptr i8, ptr addrspace(3) %92, i32 200
  %104 = load half, ptr addrspace(3) %103, align 2
  %105 = getelementptr i8, ptr addrspace(3) %92, i32 240
  %106 = load half, ptr addrspace(3) %105, align 2
  %107 = getelementptr i8, ptr addrspace(3) %92, i32 280
  %108 = load half, ptr addrspace(3) %107, align 2
  %109 = or disjoint i32 %88, 160
  %110 = getelementptr half, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @__dynamic_shared_memory__, i32 640), i32 %109
  %111 = load half, ptr addrspace(3) %110, align 2
  %112 = getelementptr i8, ptr addrspace(3) %92, i32 360
  %113 = load half, ptr addrspace(3) %112, align 2
  %114 = getelementptr i8, ptr addrspace(3) %92, i32 400
  %115 = load half, ptr addrspace(3) %114, align 2
  %116 = getelementptr i8, ptr addrspace(3) %92, i32 440
  %117 = load half, ptr addrspace(3) %116, align 2
  %118 = or disjoint i32 %88, 240
  %119 = getelementptr half, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @__dynamic_shared_memory__, i32 640), i32 %118
  %120 = load half, ptr addrspace(3) %119, align 2
  %121 = getelementptr i8, ptr addrspace(3) %92, i32 520
  %122 = load half, ptr addrspace(3) %121, align 2
  %123 = getelementptr i8, ptr addrspace(3) %92, i32 560
  %124 = load half, ptr addrspace(3) %123, align 2
  %125 = getelementptr i8, ptr addrspace(3) %92, i32 600
  %126 = load half, ptr addrspace(3) %125, align 2
  %127 = insertelement <16 x half> <half poison, half poison, half poison, half poison, half poison, half poison, half poison, half poison, half poison, half poison, half 0xH0000, half 0xH0000, half 0xH0000, half 0xH0000, half 0xH0000, half 0xH0000>, half %93, i64 0
  %128 = insertelement <16 x half> %127, half %95, i64 1
  %129 = insertelement <16 x half> %128, half %97, i64 2
  %130 = insertelement <16 x half> %129, half %99, i64 3
  %131 = insertelement <16 x half> %130, half %102, i64 4
  %132 = insertelement <16 x half> %131, half %104, i64 5
  %133 = insertelement <16 x half> %132, half %106, i64 6
  %134 = insertelement <16 x half> %133, half %108, i64 7
  %135 = insertelement <16 x half> %134, half %111, i64 8
  %136 = insertelement <16 x half> %135, half %113, i64 9
  %137 = insertelement <16 x half> %136, half %115, i64 10
  %138 = insertelement <16 x half> %137, half %117, i64 11
  %139 = insertelement <16 x half> %138, half %120, i64 12
  %140 = insertelement <16 x half> %139, half %122, i64 13
  %141 = insertelement <16 x half> %140, half %124, i64 14
  %142 = insertelement <16 x half> %141, half %126, i64 15
  %143 = insertelement <8 x half> poison, half %12, i64 0
  %144 = insertelement <8 x half> %143, half %17, i64 1
  %145 = insertelement <8 x half> %144, half %22, i64 2
  %146 = insertelement <8 x half> %145, half %27, i64 3
  %147 = insertelement <8 x half> %146, half %32, i64 4
  %148 = insertelement <8 x half> %147, half %37, i64 5
  %149 = insertelement <8 x half> %148, half %42, i64 6
  %150 = insertelement <8 x half> %149, half %47, i64 7
  %151 = tail call <8 x half> @llvm.amdgcn.wmma.f16.16x16x16.f16.v8f16.v16f16(<16 x half> %91, <16 x half> %142, <8 x half> %150, i1 false)
  %152 = extractelement <8 x half> %151, i64 0
  %153 = extractelement <8 x half> %151, i64 1
  %154 = extractelement <8 x half> %151, i64 2
  %155 = extractelement <8 x half> %151, i64 3
  %156 = extractelement <8 x half> %151, i64 4
  %157 = extractelement <8 x half> %151, i64 5
  %158 = extractelement <8 x half> %151, i64 6
  %159 = extractelement <8 x half> %151, i64 7
  store half %152, ptr addrspace(1) %11, align 2
  store half %153, ptr addrspace(1) %16, align 2
  store half %154, ptr addrspace(1) %21, align 2
  store half %155, ptr addrspace(1) %26, align 2
  store half %156, ptr addrspace(1) %31, align 2
  store half %157, ptr addrspace(1) %36, align 2
  store half %158, ptr addrspace(1) %41, align 2
  store half %159, ptr addrspace(1) %46, align 2
  ret void
}

; Function Attrs: alwaysinline mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workitem.id.x() #1

; Function Attrs: alwaysinline mustprogress nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write)
declare void @llvm.assume(i1 noundef) #2

; Function Attrs: alwaysinline convergent mustprogress nocallback nofree nounwind willreturn memory(none)
declare <8 x half> @llvm.amdgcn.wmma.f16.16x16x16.f16.v8f16.v16f16(<16 x half>, <16 x half>, <8 x half>, i1 immarg) #3

attributes #0 = { alwaysinline "amdgpu-flat-work-group-size"="1, 32" }
attributes #1 = { alwaysinline mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { alwaysinline mustprogress nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write) }
attributes #3 = { alwaysinline convergent mustprogress nocallback nofree nounwind willreturn memory(none) }
attributes #4 = { nounwind }
