// RUN: iree-compile '%s' --iree-hal-target-device=local --iree-hal-local-target-device-backends=llvm-cpu -o '%t'
// END.

func.func @main(%arg0: tensor<2x2x1xcomplex<f64>>, %arg1: tensor<2x1x1xcomplex<f64>>) -> tensor<2x1x1xcomplex<f64>> {
  %0 = stablehlo.convolution(%arg0, %arg1) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<2x2x1xcomplex<f64>>, tensor<2x1x1xcomplex<f64>>) -> tensor<2x1x1xcomplex<f64>>
  return %0 : tensor<2x1x1xcomplex<f64>>
}
