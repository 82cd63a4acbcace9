// RUN: %run-pass %s 'tanh' | %filecheck %s

// CHECK: func.func @main
// CHECK-NEXT: math.tanh %arg0
// CHECK-NEXT: return

func.func @main(%0: tensor<4xf32>) -> tensor<4xf32> {
  %1 = math.exp %0 : tensor<4xf32>
  %2 = math.sin %1 : tensor<4xf32>
  %3 = math.exp %2 : tensor<4xf32>
  %4 = math.sin %3 : tensor<4xf32>
  %5 = math.exp %4 : tensor<4xf32>
  %6 = math.sin %5 : tensor<4xf32>
  %7 = math.exp %6 : tensor<4xf32>
  %8 = math.sin %7 : tensor<4xf32>
  %9 = math.exp %8 : tensor<4xf32>
  %10 = math.sin %9 : tensor<4xf32>
  %11 = math.exp %10 : tensor<4xf32>
  %12 = math.sin %11 : tensor<4xf32>
  %13 = math.exp %12 : tensor<4xf32>
  %14 = math.sin %13 : tensor<4xf32>
  %15 = math.tanh %14 : tensor<4xf32>
  %16 = math.sin %15 : tensor<4xf32>
  %17 = math.exp %16 : tensor<4xf32>
  %18 = math.sin %17 : tensor<4xf32>
  %19 = math.exp %18 : tensor<4xf32>
  %20 = math.sin %19 : tensor<4xf32>
  %21 = math.exp %20 : tensor<4xf32>
  %22 = math.sin %21 : tensor<4xf32>
  %23 = math.exp %22 : tensor<4xf32>
  %24 = math.sin %23 : tensor<4xf32>
  %25 = math.exp %24 : tensor<4xf32>
  %26 = math.sin %25 : tensor<4xf32>
  return %26 : tensor<4xf32>
}
