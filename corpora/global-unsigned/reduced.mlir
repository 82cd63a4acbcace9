ml_program.global private mutable @g(dense<0> : tensor<4xui8>) : tensor<4xui8>
func.func @main() -> tensor<4xui8> {
  %g = ml_program.global_load @g : tensor<4xui8>
  return %g : tensor<4xui8>
}
