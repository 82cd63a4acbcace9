func.func @checked(%m: memref<5xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %c8 = arith.constant 8 : index
  scf.for %i = %c0 to %c8 step %c1 {
    %inside = arith.cmpi slt, %i, %c5 : index
    scf.if %inside {
      memref.store %x, %m[%i] : memref<5xf32>
    }
  }
  return
}
