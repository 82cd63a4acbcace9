#map = affine_map<(d0) -> (d0)>
func.func @main(%arg0: tensor<1xui16>) -> tensor<1xui16> {
  %0 = linalg.generic {indexing_maps = [#map], iterator_types = ["parallel"]} outs(%arg0 : tensor<1xui16>) {
  ^bb0(%out: ui16):
    linalg.yield %out : ui16
  } -> tensor<1xui16>
  return %0 : tensor<1xui16>
}

{-#
  external_resources: {
    mlir_reproducer: {
      pipeline: "builtin.module(iree-stablehlo-to-iree-input)",
      disable_threading: true,
      verify_each: true
    }
  }
#-}
