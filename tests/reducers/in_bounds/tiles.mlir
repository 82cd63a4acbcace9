func.func @tiles(%t: tensor<6x10xf32>, %out: tensor<6x10xf32>) -> tensor<6x10xf32> {
  %c4 = arith.constant 4 : index
  %c10 = arith.constant 10 : index
  %0 = scf.forall (%row, %column) = (0, 0) to (6, 10) step (1, 4) shared_outs(%o = %out) -> tensor<6x10xf32> {
    %left = arith.subi %c10, %column : index
    %size = arith.minsi %left, %c4 : index
    %tile = tensor.extract_slice %t[%row, %column] [1, %size] [1, 1] : tensor<6x10xf32> to tensor<?xf32>
    %e = math.exp %tile : tensor<?xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %e into %o[%row, %column] [1, %size] [1, 1] : tensor<?xf32> into tensor<6x10xf32>
    }
  }
  return %0 : tensor<6x10xf32>
}
