; ModuleID = 'main_dispatch_0'
source_filename = "main_dispatch_0"
target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"

@__dynamic_shared_memory__ = external local_unnamed_addr addrspace(3) global [0 x i8], align 16

; Function Attrs: alwaysinline
define amdgpu_kernel void @main_dispatch_0_matmul_16x16x16_f16(ptr addrspace(1) noalias readonly align 16 %0, ptr addrspace(1) noalias align 16 %1) local_unnamed_addr #0 {
  %3 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %4 = sext i32 %3 to i64
  %5 = ptrtoint ptr addrspace(1) %0 to i64
  %6 = and i64 %5, 48
  %7 = icmp eq i64 %6, 0
  tail call void @llvm.assume(i1 %7)
  %8 = ptrtoint ptr addrspace(1) %1 to i64
  %9 = and i64 %8, 48
  %10 = icmp eq i64 %9, 0
  tail call void @llvm.assume(i1 %10)
  %11 = lshr i64 %4, 1
  %12 = and i64 %11, 15
  %13 = shl nsw i64 %4, 3
  %14 = and i64 %13, 8
  %15 = shl nuw nsw i64 %12, 4
  %16 = or disjoint i64 %15, %14
  %17 = getelementptr half, ptr addrspace(1) %0, i64 %16
  %18 = load <8 x half>, ptr addrspace(1) %17, align 16
  %19 = and i64 %4, 31
  %20 = getelementptr half, ptr addrspace(1) %1, i64 %19
  %21 = load half, ptr addrspace(1) %20, align 2
  %22 = or disjoint i64 %19, 32
  %23 = getelementptr half, ptr addrspace(1) %1, i64 %22
  %24 = load half, ptr addrspace(1) %23, align 2
  %25 = or disjoint i64 %19, 64
  %26 = getelementptr half, ptr addrspace(1) %1, i64 %25
  %27 = load half, ptr addrspace(1) %26, align 2
  %28 = or disjoint i64 %19, 96
  %29 = getelementptr half, ptr addrspace(1) %1, i64 %28
  %30 = load half, ptr addrspace(1) %29, align 2
  %31 = or disjoint i64 %19, 128
  %32 = getelementptr half, ptr addrspace(1) %1, i64 %31
  %33 = load half, ptr addrspace(1) %32, align 2
  %34 = or disjoint i64 %19, 160
  %35 = getelementptr half, ptr addrspace(1) %1, i64 %34
  %36 = load half, ptr addrspace(1) %35, align 2
  %37 = or disjoint i64 %19, 192
  %38 = getelementptr half, ptr addrspace(1) %1, i64 %37
  %39 = load half, ptr addrspace(1) %38, align 2
  %40 = or disjoint i64 %19, 224
  %41 = getelementptr half, ptr addrspace(1) %1, i64 %40
  %42 = load half, ptr addrspace(1) %41, align 2
  tail call void asm sideeffect ";;;WARNING: BREAKS DEBUG WATCHES\0As_waitcnt lgkmcnt(0)\0As_barrier", ""() #4
  %43 = mul nuw nsw i64 %12, 20
  %44 = add nuw nsw i64 %43, %14
  %45 = trunc nuw nsw i64 %44 to i32
  %46 = getelementptr half, ptr addrspace(3) @__dynamic_shared_memory__, i32 %45
  store <8 x half> %18, ptr addrspace(3) %46, align 8
  tail call void asm sideeffect ";;;WARNING: BREAKS DEBUG WATCHES\0As_waitcnt lgkmcnt(0)\0As_barrier", ""() #4
  %47 = getelementptr half, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @__dynamic_shared_memory__, i32 640), i32 %45
  store <8 x half> %18, ptr addrspace(3) %47, align 8
  tail call void asm sideeffect ";;;WARNING: BREAKS DEBUG WATCHES\0As_waitcnt lgkmcnt(0)\0As_barrier", ""() #4
  %48 = and i32 %3, 15
  %49 = mul nuw nsw i32 %48, 20
  %50 = getelementptr half, ptr addrspace(3) @__dynamic_shared_memory__, i32 %49
  %51 = load <16 x half>, ptr addrspace(3) %50, align 8
  %52 = getelementptr half, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @__dynamic_shared_memory__, i32 640), i32 %48
  %53 = load half, ptr addrspace(3) %52, align 2
  %54 = getelementptr i8, ptr addrspace(3) %52, i32 40
  %55 = load half, ptr addrspace(3) %54, align 2
  %56 = getelementptr i8, ptr addrspace(3) %52, i32 80
  %57 = load half, ptr addrspace(3) %56, align 2
  %58 = getelementptr i8, ptr addrspace(3) %52, i32 120
  %59 = load half, ptr addrspace(3) %58, align 2
  %60 = or disjoint i32 %48, 80
  %61 = getelementptr half, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @__dynamic_shared_memory__, i32 640), i32 %60
  %62 = load half, ptr addrspace(3) %61, align 2
  %63 = getelementptr i8, ptr addrspace(3) %52, i32 200
  %64 = load half, ptr addrspace(3) %63, align 2
  %65 = getelementptr i8, ptr addrspace(3) %52, i32 240
  %66 = load half, ptr addrspace(3) %65, align 2
  %67 = getelementptr i8, ptr addrspace(3) %52, i32 280
  %68 = load half, ptr addrspace(3) %67, align 2
  %69 = or disjoint i32 %48, 160
  %70 = getelementptr half, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @__dynamic_shared_memory__, i32 640), i32 %69
  %71 = load half, ptr addrspace(3) %70, align 2
  %72 = getelementptr i8, ptr addrspace(3) %52, i32 360
  %73 = load half, ptr addrspace(3) %72, align 2
  %74 = getelementptr i8, ptr addrspace(3) %52, i32 400
  %75 = load half, ptr addrspace(3) %74, align 2
  %76 = getelementptr i8, ptr addrspace(3) %52, i32 440
  %77 = load half, ptr addrspace(3) %76, align 2
  %78 = or disjoint i32 %48, 240
  %79 = getelementptr half, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @__dynamic_shared_memory__, i32 640), i32 %78
  %80 = load half, ptr addrspace(3) %79, align 2
  %81 = getelementptr i8, ptr addrspace(3) %52, i32 520
  %82 = load half, ptr addrspace(3) %81, align 2
  %83 = getelementptr i8, ptr addrspace(3) %52, i32 560
  %84 = load half, ptr addrspace(3) %83, align 2
  %85 = getelementptr i8, ptr addrspace(3) %52, i32 600
  %86 = load half, ptr addrspace(3) %85, align 2
  %87 = insertelement <16 x half> <half poison, half poison, half poison, half poison, half poison, half poison, half poison, half poison, half poison, half poison, half 0xH0000, half 0xH0000, half 0xH0000, half 0xH0000, half 0xH0000, half 0xH0000>, half %53, i64 0
  %88 = insertelement <16 x half> %87, half %55, i64 1
  %89 = insertelement <16 x half> %88, half %57, i64 2
  %90 = insertelement <16 x half> %89, half %59, i64 3
  %91 = insertelement <16 x half> %90, half %62, i64 4
  %92 = insertelement <16 x half> %91, half %64, i64 5
  %93 = insertelement <16 x half> %92, half %66, i64 6
  %94 = insertelement <16 x half> %93, half %68, i64 7
  %95 = insertelement <16 x half> %94, half %71, i64 8
  %96 = insertelement <16 x half> %95, half %73, i64 9
  %97 = insertelement <16 x half> %96, half %75, i64 10
  %98 = insertelement <16 x half> %97, half %77, i64 11
  %99 = insertelement <16 x half> %98, half %80, i64 12
  %100 = insertelement <16 x half> %99, half %82, i64 13
  %101 = insertelement <16 x half> %100, half %84, i64 14
  %102 = insertelement <16 x half> %101, half %86, i64 15
  %103 = insertelement <8 x half> poison, half %21, i64 0
  %104 = insertelement <8 x half> %103, half %24, i64 1
  %105 = insertelement <8 x half> %104, half %27, i64 2
  %106 = insertelement <8 x half> %105, half %30, i64 3
  %107 = insertelement <8 x half> %106, half %33, i64 4
  %108 = insertelement <8 x half> %107, half %36, i64 5
  %109 = insertelement <8 x half> %108, half %39, i64 6
  %110 = insertelement <8 x half> %109, half %42, i64 7
  %111 = tail call <8 x half> @llvm.amdgcn.wmma.f16.16x16x16.f16.v8f16.v16f16(<16 x half> %51, <16 x half> %102, <8 x half> %110, i1 false)
  %112 = extractelement <8 x half> %111, i64 0
  %113 = extractelement <8 x half> %111, i64 1
  %114 = extractelement <8 x half> %111, i64 2
  %115 = extractelement <8 x half> %111, i64 3
  %116 = extractelement <8 x half> %111, i64 4
  %117 = extractelement <8 x half> %111, i64 5
  %118 = extractelement <8 x half> %111, i64 6
  %119 = extractelement <8 x half> %111, i64 7
  store half %112, ptr addrspace(1) %20, align 2
  store half %113, ptr addrspace(1) %23, align 2
  store half %114, ptr addrspace(1) %26, align 2
  store half %115, ptr addrspace(1) %29, align 2
  store half %116, ptr addrspace(1) %32, align 2
  store half %117, ptr addrspace(1) %35, align 2
  store half %118, ptr addrspace(1) %38, align 2
  store half %119, ptr addrspace(1) %41, align 2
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
