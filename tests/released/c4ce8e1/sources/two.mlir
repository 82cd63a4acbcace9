func.func @main(%a: tensor<4xui8>, %b: tensor<4xui8>, %c: tensor<1x4x2xcomplex<f32>>, %k: tensor<3x2x2xcomplex<f32>>) -> (tensor<4xi1>, tensor<1x4x2xcomplex<f32>>) {
  %0 = stablehlo.compare LT, %a, %b : (tensor<4xui8>, tensor<4xui8>) -> tensor<4xi1>
  %1 = stablehlo.convolution(%c, %k) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {pad = [[1, 1]]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x4x2xcomplex<f32>>, tensor<3x2x2xcomplex<f32>>) -> tensor<1x4x2xcomplex<f32>>
  return %0, %1 : tensor<4xi1>, tensor<1x4x2xcomplex<f32>>
}
