// RUN: %run-pass %s 'func' | %filecheck %s

// CHECK: dense<-5> : tensor<si64>
// CHECK-NEXT: dense<[1, 65535]> : tensor<2xui16>
// CHECK-NEXT: dense<[true, false]> : tensor<2xi1>
// CHECK-NEXT: dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf32>
// CHECK-NOT: dialect_resources

func.func @main() {
  %0 = util.unfoldable_constant dense_resource<axis> : tensor<si64>
  %1 = util.unfoldable_constant dense_resource<"pads/0"> : tensor<2xui16>
  %2 = util.unfoldable_constant dense_resource<mask> : tensor<2xi1>
  %3 = util.unfoldable_constant dense_resource<scales> : tensor<2xf32>
  return
}

{-#
  dialect_resources: {
    builtin: {
      axis: "0x08000000FBFFFFFFFFFFFFFF",
      "pads/0": "0x080000000100FFFF",
      mask: "0x080000000100",
      scales: "0x080000000000803F00000040"
    }
  }
#-}
