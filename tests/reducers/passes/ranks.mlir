// RUN: %run-pass %s 'transpose.*expand_shape.*vector<[\dx]*4x.*distribution = \[[^]]*8' | %filecheck %s

// CHECK: dims = [1, 0] : (tensor<2x3xf32>) -> tensor<3x2xf32>

func.func @main(%a: tensor<2x1x3xf32>) -> tensor<3x1x2xf32> {
  %0 = stablehlo.transpose %a, dims = [2, 1, 0] : (tensor<2x1x3xf32>) -> tensor<3x1x2xf32>
  return %0 : tensor<3x1x2xf32>
}

// The axis that an op works on stays.
// CHECK: stablehlo.reverse %arg0, dims = [0] : tensor<1xf32>

func.func @reverse(%a: tensor<1xf32>) -> tensor<1xf32> {
  %0 = stablehlo.reverse %a, dims = [0] : tensor<1xf32>
  return %0 : tensor<1xf32>
}

// CHECK: tensor.expand_shape %arg0 {{..}}0, 1]] output_shape [2, 3] : tensor<6xf32> into tensor<2x3xf32>

func.func @reshape(%a: tensor<1x6x1xf32>) -> tensor<1x1x2x1x3x1xf32> {
  %0 = tensor.expand_shape %a [[0, 1], [2, 3, 4], [5]] output_shape [1, 1, 2, 1, 3, 1] : tensor<1x6x1xf32> into tensor<1x1x2x1x3x1xf32>
  return %0 : tensor<1x1x2x1x3x1xf32>
}

// An attention loses its batch, and keeps a loop in each other role.
// CHECK: attention {{.*}}(d0, d1, d2, d3) -> (d0, d1)>

#q = affine_map<(b, m, k, l, n) -> (b, m, k)>
#k = affine_map<(b, m, k, l, n) -> (b, l, k)>
#v = affine_map<(b, m, k, l, n) -> (b, l, n)>
#s = affine_map<(b, m, k, l, n) -> ()>
#o = affine_map<(b, m, k, l, n) -> (b, m, n)>
!t = tensor<1x1x1xf32>
func.func @attention(%q: !t, %k: !t, %v: !t, %s: f32, %o: !t) -> !t {
  %0 = iree_linalg_ext.attention <indexing_maps = [#q, #k, #v, #s, #o]> ins(%q, %k, %v, %s : !t, !t, !t, f32) outs(%o : !t) {
  ^bb0(%score: f32):
    iree_linalg_ext.yield %score : f32
  } -> !t
  return %0 : !t
}

// A dynamic axis goes with its size, and the loop that linalg.index names is renumbered.
// CHECK: tensor.empty() : tensor<5xindex>
// CHECK: linalg.index 0

func.func @dynamic(%n: index) -> tensor<?x5xindex> {
  %0 = tensor.empty(%n) : tensor<?x5xindex>
  %1 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} outs(%0 : tensor<?x5xindex>) {
  ^bb0(%out: index):
    %2 = linalg.index 1 : index
    linalg.yield %2 : index
  } -> tensor<?x5xindex>
  return %1 : tensor<?x5xindex>
}

// An access loses the index of the axis.
// CHECK: vector.transfer_read %arg0[%arg2], %arg3 {{.*}}: memref<8xf32>, vector<4xf32>

func.func @read(%m: memref<1x8xf32>, %i: index, %j: index, %pad: f32) -> vector<1x4xf32> {
  %0 = vector.transfer_read %m[%i, %j], %pad : memref<1x8xf32>, vector<1x4xf32>
  return %0 : vector<1x4xf32>
}

// CHECK: memref.load %arg0[] : memref<f32, strided<[], offset: ?>>

func.func @indexed(%m: memref<9xf32, strided<[4], offset: ?>>) -> f32 {
  %c8 = arith.constant 8 : index
  %0 = memref.load %m[%c8] : memref<9xf32, strided<[4], offset: ?>>
  return %0 : f32
}

// An encoding describes the axes, so they stay.
// CHECK: @encoded(%arg0: tensor<1x1xf32, #

func.func @encoded(%t: tensor<1x1xf32, #iree_encoding.testing<>>) {
  return
}

// A loop goes together with its tile sizes.
// CHECK: lowering_config<distribution = [8]>

func.func @tiled(%a: tensor<1x4xf32>) -> tensor<1x4xf32> {
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      outs(%a : tensor<1x4xf32>)
      attrs = {lowering_config = #iree_cpu.lowering_config<distribution = [1, 8]>} {
  ^bb0(%x: f32):
    linalg.yield %x : f32
  } -> tensor<1x4xf32>
  return %0 : tensor<1x4xf32>
}
