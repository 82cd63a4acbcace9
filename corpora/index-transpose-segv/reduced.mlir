func.func @main(%arg0: tensor<1x0xindex>, %arg1: tensor<0x1xindex>) -> tensor<0x1xindex> {
  %transposed = linalg.transpose ins(%arg0 : tensor<1x0xindex>) outs(%arg1 : tensor<0x1xindex>) permutation = [1, 0] 
  return %transposed : tensor<0x1xindex>
}
