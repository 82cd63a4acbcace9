func.func @affine(%m: memref<24xf32>, %x: f32) {
  affine.for %i = 0 to 24 {
    affine.store %x, %m[%i] : memref<24xf32>
  }
  return
}

func.func @shifted(%m: memref<3x9xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c9 = arith.constant 9 : index
  scf.for %i = %c1 to %c9 step %c1 {
    %before = arith.subi %i, %c1 : index
    %x = memref.load %m[%c2, %before] : memref<3x9xf32>
    memref.store %x, %m[%c0, %i] : memref<3x9xf32>
  }
  return
}

func.func @one_trip(%m: memref<4xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %c4 step %c4 {
    memref.store %x, %m[%i] : memref<4xf32>
  }
  return
}
