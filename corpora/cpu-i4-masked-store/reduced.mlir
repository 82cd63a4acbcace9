func.func @main(%arg0: tensor<?xf32>) -> tensor<?xi4> {
  %0 = stablehlo.convert %arg0 : (tensor<?xf32>) -> tensor<?xi4>
  return %0 : tensor<?xi4>
}
