func.func @main(%arg0: tensor<f64>) -> tensor<f64> {
  %0 = math.sin %arg0 : tensor<f64>
  return %0 : tensor<f64>
}
