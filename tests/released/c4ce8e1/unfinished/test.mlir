// RUN: iree-compile '%s' --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=generic -o '%t'
// END.

func.func @main(%arg0: tensor<8xf32>, %arg1: tensor<8xf32>) -> tensor<8xf32> {
  %0 = arith.mulf %arg0, %arg1 : tensor<8xf32>
  %1 = arith.addf %0, %arg1 : tensor<8xf32>
  %2 = arith.mulf %1, %arg1 : tensor<8xf32>
  %3 = arith.addf %2, %arg1 : tensor<8xf32>
  %4 = arith.mulf %3, %arg1 : tensor<8xf32>
  %5 = arith.addf %4, %arg1 : tensor<8xf32>
  %6 = arith.mulf %5, %arg1 : tensor<8xf32>
  %7 = arith.addf %6, %arg1 : tensor<8xf32>
  %8 = arith.mulf %7, %arg1 : tensor<8xf32>
  %9 = arith.addf %8, %arg1 : tensor<8xf32>
  %10 = arith.mulf %9, %arg1 : tensor<8xf32>
  %11 = arith.addf %10, %arg1 : tensor<8xf32>
  %12 = arith.mulf %11, %arg1 : tensor<8xf32>
  %13 = arith.addf %12, %arg1 : tensor<8xf32>
  %14 = arith.mulf %13, %arg1 : tensor<8xf32>
  %15 = arith.addf %14, %arg1 : tensor<8xf32>
  %16 = arith.mulf %15, %arg1 : tensor<8xf32>
  %17 = arith.addf %16, %arg1 : tensor<8xf32>
  %18 = arith.mulf %17, %arg1 : tensor<8xf32>
  %19 = math.erfc %18 : tensor<8xf32>
  %20 = arith.mulf %19, %arg1 : tensor<8xf32>
  %21 = arith.addf %20, %arg1 : tensor<8xf32>
  %22 = arith.mulf %21, %arg1 : tensor<8xf32>
  %23 = arith.addf %22, %arg1 : tensor<8xf32>
  %24 = arith.mulf %23, %arg1 : tensor<8xf32>
  %25 = arith.addf %24, %arg1 : tensor<8xf32>
  %26 = arith.mulf %25, %arg1 : tensor<8xf32>
  %27 = arith.addf %26, %arg1 : tensor<8xf32>
  %28 = arith.mulf %27, %arg1 : tensor<8xf32>
  %29 = arith.addf %28, %arg1 : tensor<8xf32>
  %30 = arith.mulf %29, %arg1 : tensor<8xf32>
  %31 = arith.addf %30, %arg1 : tensor<8xf32>
  %32 = arith.mulf %31, %arg1 : tensor<8xf32>
  %33 = arith.addf %32, %arg1 : tensor<8xf32>
  %34 = arith.mulf %33, %arg1 : tensor<8xf32>
  %35 = arith.addf %34, %arg1 : tensor<8xf32>
  %36 = arith.mulf %35, %arg1 : tensor<8xf32>
  %37 = arith.addf %36, %arg1 : tensor<8xf32>
  %38 = arith.mulf %37, %arg1 : tensor<8xf32>
  %39 = arith.addf %38, %arg1 : tensor<8xf32>
  return %39 : tensor<8xf32>
}
