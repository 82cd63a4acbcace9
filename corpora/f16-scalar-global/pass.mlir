util.global private @g : f16
util.initializer {
  %cst = arith.constant 1.000000e+00 : f16
  util.global.store %cst, @g : f16
  util.return
}

{-#
  external_resources: {
    mlir_reproducer: {
      pipeline: "builtin.module(iree-vm-conversion{f32-extension=true f64-extension=true index-bits=64 optimize-for-stack-size=false truncate-unsupported-floats=true})",
      disable_threading: true,
      verify_each: true
    }
  }
#-}
