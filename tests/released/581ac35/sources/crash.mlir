!image = tensor<1x4x2xcomplex<f32>>
func.func @model(%a: !image, %k: tensor<3x2x2xcomplex<f32>>) -> !image {
  %0 = stablehlo.add %a, %a : !image
  %1 = stablehlo.convolution(%0, %k) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {pad = [[1, 1]]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (!image, tensor<3x2x2xcomplex<f32>>) -> !image
  %2 = stablehlo.multiply %1, %a : !image
  %3 = stablehlo.negate %2 : !image
  return %3 : !image
}
