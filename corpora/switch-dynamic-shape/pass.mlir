util.func public @main(%arg0: i32, %arg1: !hal.buffer_view, %arg2: index, %arg3: !hal.buffer_view) -> !hal.buffer_view {
  %0 = hal.tensor.import %arg1 "input1" : !hal.buffer_view -> tensor<?xf32>{%arg2}
  cf.switch %arg0 : i32, [
    default: ^bb1(%0 : tensor<?xf32>)]
^bb1(%1: tensor<?xf32>):  // pred: ^bb0
  util.return %arg3 : !hal.buffer_view
}

{-#
  external_resources: {
    mlir_reproducer: {
      pipeline: "builtin.module(iree-global-opt-expand-tensor-shapes)",
      disable_threading: true,
      verify_each: true
    }
  }
#-}
