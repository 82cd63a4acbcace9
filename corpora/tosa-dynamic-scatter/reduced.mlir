func.func @main(%arg0: tensor<?x2x1xf32>, %arg1: tensor<?x2xi32>) -> tensor<?x2x1xf32> {
  %0 = tosa.scatter %arg0, %arg1, %arg0 : (tensor<?x2x1xf32>, tensor<?x2xi32>, tensor<?x2x1xf32>) -> tensor<?x2x1xf32>
  return %0 : tensor<?x2x1xf32>
}
