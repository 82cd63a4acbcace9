util.func public @main(%arg0: !stream.resource<*>, %arg1: !stream.resource<*>, %arg2: i1) -> !stream.resource<*> {
  scf.while (%arg3 = %arg0) : (!stream.resource<*>) -> () {
    scf.condition(%arg2)
  } do {
    scf.yield %arg1 : !stream.resource<*>
  }
  util.return %arg0 : !stream.resource<*>
}

{-#
  external_resources: {
    mlir_reproducer: {
      pipeline: "builtin.module(iree-stream-refine-usage)",
      disable_threading: true,
      verify_each: true
    }
  }
#-}
