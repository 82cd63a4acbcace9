// RUN: %run-pass %s '[(]tensor<\d+x16x' | %filecheck %s

// CHECK: (tensor<1x16xf32>, tensor<16x1xf32>) -> tensor<1x1xf32>

func.func @main(%a: tensor<64x16xf32>, %b: tensor<16x48xf32>) -> tensor<64x48xf32> {
  %0 = stablehlo.dot %a, %b : (tensor<64x16xf32>, tensor<16x48xf32>) -> tensor<64x48xf32>
  return %0 : tensor<64x48xf32>
}

// A loop's bound follows the axis that it indexes.
// CHECK: memref<1x1x1xf32>
// CHECK: affine.for {{.*}} = 0 to 1 {
// CHECK-NEXT: scf.forall ({{.*}}) in (1) {
// CHECK-NEXT: scf.for {{.*}} = %c0 to %c1{{.*}} step

func.func @loops(%m: memref<24x5x7xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  affine.for %i = 0 to 24 {
    scf.forall (%j) in (5) {
      scf.for %k = %c0 to %c7 step %c1 {
        memref.store %x, %m[%i, %j, %k] : memref<24x5x7xf32>
      }
    }
  }
  return
}

// CHECK: vector.multi_reduction {{.*}} : vector<1x1xf32> to vector<1xf32>

func.func @lanes(%x: vector<4x16xf32>, %sum: vector<4xf32>) -> vector<4xf32> {
  %0 = vector.multi_reduction <add>, %x, %sum [1] : vector<4x16xf32> to vector<4xf32>
  return %0 : vector<4xf32>
}

// No verifier compares a dispatch with its executable, so both stay.
// CHECK: func.func @kernel(%arg0: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<12xf32>>)
// CHECK: flow.dispatch @executable::@kernel(%arg0) : (tensor<12xf32>) -> %arg0

flow.executable private @executable {
  flow.executable.export public @kernel
  builtin.module {
    func.func @kernel(%t: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<12xf32>>) {
      return
    }
  }
}
func.func @dispatch(%t: tensor<12xf32>) -> tensor<12xf32> {
  %0 = flow.dispatch @executable::@kernel(%t) : (tensor<12xf32>) -> %t
  return %0 : tensor<12xf32>
}

// An image loses what the loops of its window lose.
// CHECK: ins({{.*}} : tensor<1xf32>, tensor<1xf32>) outs({{.*}} : tensor<1xf32>)

func.func @window(%x: tensor<57xf32>, %k: tensor<3xf32>, %y: tensor<28xf32>) -> tensor<28xf32> {
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i * 2 + j)>, affine_map<(i, j) -> (j)>,
                       affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%x, %k : tensor<57xf32>, tensor<3xf32>) outs(%y : tensor<28xf32>) {
  ^bb0(%a: f32, %b: f32, %c: f32):
    linalg.yield %a : f32
  } -> tensor<28xf32>
  return %0 : tensor<28xf32>
}

// CHECK: length = [1] : (tensor<1x1xf32>) -> tensor<1x1xcomplex<f32>>

func.func @spectrum(%x: tensor<5x12xf32>) -> tensor<5x7xcomplex<f32>> {
  %0 = stablehlo.fft %x, type = RFFT, length = [12] : (tensor<5x12xf32>) -> tensor<5x7xcomplex<f32>>
  return %0 : tensor<5x7xcomplex<f32>>
}
