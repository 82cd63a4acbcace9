func.func @main(%arg0: i32, %arg1: tensor<?xf32>, %arg2: tensor<?xf32>) -> tensor<?xf32> {
  cf.switch %arg0 : i32, [
    default: ^bb1(%arg1 : tensor<?xf32>),
    0: ^bb1(%arg2 : tensor<?xf32>)
  ]
^bb1(%0: tensor<?xf32>):  // 2 preds: ^bb0, ^bb0
  return %0 : tensor<?xf32>
}
