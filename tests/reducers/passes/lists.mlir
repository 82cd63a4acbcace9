// RUN: %run-pass %s 'tanh.*erf.*udiv = 48.*stream.async.clone' | %filecheck %s

// CHECK: iter_args(%arg4 = %arg0) -> (tensor<4xf32>)
// CHECK-NEXT: math.tanh
// CHECK-NEXT: scf.yield

func.func @main(%a: tensor<4xf32>, %b: tensor<4xf32>, %n: index) -> tensor<4xf32> {
  %0:2 = scf.for %i = %n to %n step %n iter_args(%x = %a, %y = %b) -> (tensor<4xf32>, tensor<4xf32>) {
    %1 = math.exp %y : tensor<4xf32>
    %2 = math.tanh %x : tensor<4xf32>
    scf.yield %2, %1 : tensor<4xf32>, tensor<4xf32>
  }
  return %0#0 : tensor<4xf32>
}

// A generic loses inputs and results, with their maps, block arguments and yielded values.
// CHECK: ins(%arg0 : tensor<6xf32>) outs(%arg2 : tensor<6xf32>)
// CHECK-NEXT: ^bb0(%in: f32, %out: f32):

#id = affine_map<(i) -> (i)>
func.func @generic(%x: tensor<6xf32>, %n: tensor<6xi8>, %y: tensor<6xf32>, %z: tensor<6xi8>) -> tensor<6xi8> {
  %0:2 = linalg.generic {indexing_maps = [#id, #id, #id, #id], iterator_types = ["parallel"]}
      ins(%x, %n : tensor<6xf32>, tensor<6xi8>) outs(%y, %z : tensor<6xf32>, tensor<6xi8>) {
  ^bb0(%a: f32, %b: i8, %c: f32, %d: i8):
    %1 = math.erf %a : f32
    linalg.yield %1, %b : f32, i8
  } -> (tensor<6xf32>, tensor<6xi8>)
  return %0#1 : tensor<6xi8>
}

// CHECK: util.assume.int %arg1<udiv = 48> : index

func.func @assume(%a: index, %b: index) -> index {
  %0:2 = util.assume.int %a<umax = 640>, %b<udiv = 48> : index, index
  %1 = arith.addi %0#0, %0#1 : index
  return %1 : index
}

// Resources go with their sizes, and the tie of a result follows its operand.
// CHECK: stream.async.execute with(%arg1 as %arg4: !stream.resource<*>{%arg2}) -> %arg1{%arg2} {

util.func @execute(%a: !stream.resource<*>, %b: !stream.resource<*>, %n: index, %ready: !stream.timepoint) -> !stream.resource<*> {
  %0:3 = stream.async.execute await(%ready) => with(%a as %x: !stream.resource<*>{%n}, %b as %y: !stream.resource<*>{%n}) -> (%a{%n}, %b{%n}) {
    %1 = stream.async.clone %y : !stream.resource<*>{%n} -> !stream.resource<*>{%n}
    stream.yield %x, %1 : !stream.resource<*>{%n}, !stream.resource<*>{%n}
  } => !stream.timepoint
  util.return %0#1 : !stream.resource<*>
}

// CHECK: stablehlo.reduce(%arg{{.}} init: %arg{{.}}) applies

func.func @reduce(%a: tensor<4xf32>, %b: tensor<4xi32>, %x: tensor<f32>, %y: tensor<i32>) -> tensor<f32> {
  %0:2 = stablehlo.reduce(%a init: %x), (%b init: %y) across dimensions = [0] : (tensor<4xf32>, tensor<4xi32>, tensor<f32>, tensor<i32>) -> (tensor<f32>, tensor<i32>)
   reducer(%p: tensor<f32>, %q: tensor<f32>) (%r: tensor<i32>, %s: tensor<i32>) {
    %1 = stablehlo.add %p, %q : tensor<f32>
    stablehlo.return %1, %r : tensor<f32>, tensor<i32>
  }
  return %0#0 : tensor<f32>
}

// CHECK: scf.forall (%arg2) in (8)
// CHECK: mapping = [#gpu.thread<x>]

func.func @forall(%m: memref<8xf32>, %x: f32) {
  scf.forall (%i, %j) in (8, 1) {
    memref.store %x, %m[%i] : memref<8xf32>
  } {mapping = [#gpu.thread<y>, #gpu.thread<x>]}
  return
}
