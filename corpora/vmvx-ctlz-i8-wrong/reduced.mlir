func.func @main(%arg0: tensor<i8>) -> tensor<i8> {
  %0 = math.ctlz %arg0 : tensor<i8>
  return %0 : tensor<i8>
}
