func.func @main(%arg0: i32, %arg1: tensor<1xi32>) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = arith.index_cast %arg0 : i32 to index
  %1 = flow.tensor.dynamic_constant dense<> : tensor<0xi32> -> tensor<?xi32>
  %2 = scf.for %arg2 = %c0 to %0 step %c1 iter_args(%arg3 = %1) -> (tensor<?xi32>) {
    %concat = tensor.concat dim(0) %arg3, %arg1 : (tensor<?xi32>, tensor<1xi32>) -> tensor<?xi32>
    scf.yield %concat : tensor<?xi32>
  }
  return %2 : tensor<?xi32>
}
