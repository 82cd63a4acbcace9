// RUN: %run-pass %s 'coalesced_gather_dma' | %filecheck %s

// No rule explains this op's sizes, but it has nothing to copy.
// CHECK: memref<0x1xf32>, memref<0x1xf32>, index

func.func @main(%from: memref<0x128xf32>, %to: memref<0x128xf32>) {
  scf.forall (%lane) in (32) {
    iree_gpu.coalesced_gather_dma %from into %to lane(%lane)
        : memref<0x128xf32>, memref<0x128xf32>, index
  } {mapping = [#gpu.thread<linear_dim_0>]}
  return
}
