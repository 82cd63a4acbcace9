util.func public @main() -> complex<f64> {
  %cst = complex.constant [0.000000e+00, 0.000000e+00] : complex<f64>
  util.return %cst : complex<f64>
}

{-#
  external_resources: {
    mlir_reproducer: {
      pipeline: "builtin.module(iree-input-conversion-demote-f64-to-f32)",
      disable_threading: true,
      verify_each: true
    }
  }
#-}
