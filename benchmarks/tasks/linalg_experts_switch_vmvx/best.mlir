func.func @main(%k: i32, %a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  cf.switch %k : i32, [
    default: ^x(%a : tensor<?xf32>),
    0: ^x(%b : tensor<?xf32>)
  ]
^x(%0: tensor<?xf32>):
  return %0 : tensor<?xf32>
}
