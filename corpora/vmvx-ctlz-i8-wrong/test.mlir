// RUN: iree-compile '%s' --iree-hal-target-device=local --iree-hal-local-target-device-backends=vmvx -o '%t'
// RUN: iree-run-module --module='%t' --device=local-sync --function=main '--input=@%S/inputs/0.npy' '--expected_output=i8=@%S/expected/0.bin'
// END.

func.func @main(%arg0: tensor<i8>) -> tensor<i8> {
  %0 = math.ctlz %arg0 : tensor<i8>
  return %0 : tensor<i8>
}
