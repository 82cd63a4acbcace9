util.global private mutable @g = 1.0 : f16
func.func @main(%a: tensor<f16>) -> tensor<f16> {
  %0 = util.global.load @g : f16
  %1 = tensor.extract %a[] : tensor<f16>
  util.global.store %1, @g : f16
  %2 = tensor.from_elements %0 : tensor<f16>
  return %2 : tensor<f16>
}
