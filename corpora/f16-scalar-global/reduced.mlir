util.global private mutable @g = 1.000000e+00 : f16
func.func @main(%arg0: f16) -> tensor<f16> {
  %g = util.global.load @g : f16
  util.global.store %arg0, @g : f16
  %from_elements = tensor.from_elements %g : tensor<f16>
  return %from_elements : tensor<f16>
}
