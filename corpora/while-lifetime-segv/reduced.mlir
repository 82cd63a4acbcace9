func.func @main(%arg0: tensor<1xi32>, %arg1: i32, %arg2: index, %arg3: tensor<1xi32>) -> tensor<1xi32> {
  %0 = scf.while (%arg4 = %arg0, %arg5 = %arg0) : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32> {
    %extracted = tensor.extract %arg5[%arg2] : tensor<1xi32>
    %1 = arith.cmpi slt, %extracted, %arg1 : i32
    scf.condition(%1) %arg4 : tensor<1xi32>
  } do {
  ^bb0(%arg4: tensor<1xi32>):
    scf.yield %arg3, %arg4 : tensor<1xi32>, tensor<1xi32>
  }
  return %0 : tensor<1xi32>
}
