func.func @main(%arg0: tensor<?xf32>) -> tensor<?xf32> {
  %0 = linalg.softmax dimension(0) ins(%arg0 : tensor<?xf32>) outs(%arg0 : tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
