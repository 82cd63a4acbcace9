util.global private mutable @scale = 1.0 : f16
util.global private mutable @steps = 0 : i32
util.global private mutable @memory = dense<0.0> : tensor<16x32xf32>
func.func @calibrate(%arg0: tensor<16x8xf32>) -> tensor<16x32xf32> {
  %0 = stablehlo.constant dense<0.0372> : tensor<8x32xf32>
  %1 = stablehlo.dot_general %arg0, %0, contracting_dims = [1] x [0] : (tensor<16x8xf32>, tensor<8x32xf32>) -> tensor<16x32xf32>
  %2 = stablehlo.constant dense<[0.46, -0.73, 0.65, 0.12, 0.50, 0.20, 0.32, -0.27, 0.03, 0.73, 0.08, 0.72, 0.26, 0.29, 0.36, -0.61, -0.24, 0.69, 0.22, -0.49, -0.74, 0.58, 0.31, 0.80, -0.49, 0.70, -0.07, 0.48, 0.35, 0.21, -0.12, -0.76]> : tensor<32xf32>
  %3 = stablehlo.broadcast_in_dim %2, dims = [1] : (tensor<32xf32>) -> tensor<16x32xf32>
  %4 = stablehlo.add %1, %3 : tensor<16x32xf32>
  %5 = stablehlo.multiply %4, %4 : tensor<16x32xf32>
  %6 = stablehlo.constant dense<0.0> : tensor<f32>
  %7 = stablehlo.reduce(%5 init: %6) applies stablehlo.add across dimensions = [1] : (tensor<16x32xf32>, tensor<f32>) -> tensor<16xf32>
  %8 = stablehlo.broadcast_in_dim %7, dims = [0] : (tensor<16xf32>) -> tensor<16x32xf32>
  %9 = stablehlo.constant dense<32.0> : tensor<16x32xf32>
  %10 = stablehlo.divide %8, %9 : tensor<16x32xf32>
  %11 = stablehlo.constant dense<1.0e-05> : tensor<16x32xf32>
  %12 = stablehlo.add %10, %11 : tensor<16x32xf32>
  %13 = stablehlo.rsqrt %12 : tensor<16x32xf32>
  %14 = stablehlo.multiply %4, %13 : tensor<16x32xf32>
  %15 = stablehlo.constant dense<0.0283> : tensor<32x32xf32>
  %16 = stablehlo.dot_general %14, %15, contracting_dims = [1] x [0] : (tensor<16x32xf32>, tensor<32x32xf32>) -> tensor<16x32xf32>
  %17 = stablehlo.constant dense<[0.25, 0.18, 0.08, -0.40, 0.55, -1.02, -0.05, 0.33, 0.14, -0.30, 0.35, 0.80, 0.74, -0.14, 0.75, -0.48, 0.09, 0.41, 0.11, 0.21, 0.50, -0.05, -0.07, -0.59, -0.21, -0.65, 0.13, -0.14, -0.22, 0.72, -0.63, -0.30]> : tensor<32xf32>
  %18 = stablehlo.broadcast_in_dim %17, dims = [1] : (tensor<32xf32>) -> tensor<16x32xf32>
  %19 = stablehlo.add %16, %18 : tensor<16x32xf32>
  %20 = stablehlo.logistic %19 : tensor<16x32xf32>
  %21 = stablehlo.multiply %19, %20 : tensor<16x32xf32>
  %22 = stablehlo.constant dense<0.0148> : tensor<32x32xf32>
  %23 = stablehlo.dot_general %21, %22, contracting_dims = [1] x [0] : (tensor<16x32xf32>, tensor<32x32xf32>) -> tensor<16x32xf32>
  %24 = stablehlo.constant dense<[-0.25, 0.63, 0.20, 0.01, -0.37, -0.02, -0.18, 0.37, 0.26, 0.36, -0.13, 0.48, -0.36, 0.02, 0.09, -0.50, -0.80, 0.27, 0.12, -0.56, 0.19, -0.12, -0.39, -0.06, -0.35, -0.01, -0.03, 0.53, 0.65, -0.26, 0.20, 0.06]> : tensor<32xf32>
  %25 = stablehlo.broadcast_in_dim %24, dims = [1] : (tensor<32xf32>) -> tensor<16x32xf32>
  %26 = stablehlo.add %23, %25 : tensor<16x32xf32>
  %27 = stablehlo.add %4, %26 : tensor<16x32xf32>
  %28 = stablehlo.multiply %27, %27 : tensor<16x32xf32>
  %29 = stablehlo.constant dense<0.0> : tensor<f32>
  %30 = stablehlo.reduce(%28 init: %29) applies stablehlo.add across dimensions = [1] : (tensor<16x32xf32>, tensor<f32>) -> tensor<16xf32>
  %31 = stablehlo.broadcast_in_dim %30, dims = [0] : (tensor<16xf32>) -> tensor<16x32xf32>
  %32 = stablehlo.constant dense<32.0> : tensor<16x32xf32>
  %33 = stablehlo.divide %31, %32 : tensor<16x32xf32>
  %34 = stablehlo.constant dense<1.0e-05> : tensor<16x32xf32>
  %35 = stablehlo.add %33, %34 : tensor<16x32xf32>
  %36 = stablehlo.rsqrt %35 : tensor<16x32xf32>
  %37 = stablehlo.multiply %27, %36 : tensor<16x32xf32>
  %38 = stablehlo.constant dense<0.0879> : tensor<32x32xf32>
  %39 = stablehlo.dot_general %37, %38, contracting_dims = [1] x [0] : (tensor<16x32xf32>, tensor<32x32xf32>) -> tensor<16x32xf32>
  %40 = stablehlo.constant dense<[0.28, -0.14, 0.47, -0.63, 0.06, -0.26, -0.03, -0.05, -0.89, 0.36, 0.12, -0.18, 0.14, -0.20, -0.16, -0.19, -0.94, -0.37, -0.28, -0.68, -0.73, -0.43, 0.53, 1.34, 0.50, 0.05, -0.39, -0.04, -0.68, -0.11, -0.12, -0.12]> : tensor<32xf32>
  %41 = stablehlo.broadcast_in_dim %40, dims = [1] : (tensor<32xf32>) -> tensor<16x32xf32>
  %42 = stablehlo.add %39, %41 : tensor<16x32xf32>
  %43 = stablehlo.logistic %42 : tensor<16x32xf32>
  %44 = stablehlo.multiply %42, %43 : tensor<16x32xf32>
  %45 = stablehlo.constant dense<0.0292> : tensor<32x32xf32>
  %46 = stablehlo.dot_general %44, %45, contracting_dims = [1] x [0] : (tensor<16x32xf32>, tensor<32x32xf32>) -> tensor<16x32xf32>
  %47 = stablehlo.constant dense<[-0.11, -0.02, -0.38, 0.75, 0.70, -0.22, -0.52, -0.03, -0.03, 0.74, 0.32, -0.44, 0.71, -0.26, -0.39, 0.27, 0.13, 0.14, 0.23, 0.35, -0.20, -0.37, 0.41, -0.19, -0.99, -0.59, 0.29, 0.30, 0.43, -0.15, 0.16, -0.32]> : tensor<32xf32>
  %48 = stablehlo.broadcast_in_dim %47, dims = [1] : (tensor<32xf32>) -> tensor<16x32xf32>
  %49 = stablehlo.add %46, %48 : tensor<16x32xf32>
  %50 = stablehlo.add %27, %49 : tensor<16x32xf32>
  %51 = stablehlo.abs %50 : tensor<16x32xf32>
  %52 = stablehlo.reshape %51 : (tensor<16x32xf32>) -> tensor<1x512xf32>
  %53 = stablehlo.constant dense<0.0> : tensor<f32>
  %54 = stablehlo.reduce(%52 init: %53) applies stablehlo.maximum across dimensions = [1] : (tensor<1x512xf32>, tensor<f32>) -> tensor<1xf32>
  %55 = stablehlo.reshape %54 : (tensor<1xf32>) -> tensor<f32>
  %56 = stablehlo.convert %55 : (tensor<f32>) -> tensor<f16>
  %57 = tensor.extract %56[] : tensor<f16>
  util.global.store %57, @scale : f16
  %58 = stablehlo.multiply %50, %50 : tensor<16x32xf32>
  %59 = stablehlo.constant dense<0.0> : tensor<f32>
  %60 = stablehlo.reduce(%58 init: %59) applies stablehlo.add across dimensions = [1] : (tensor<16x32xf32>, tensor<f32>) -> tensor<16xf32>
  %61 = stablehlo.broadcast_in_dim %60, dims = [0] : (tensor<16xf32>) -> tensor<16x32xf32>
  %62 = stablehlo.constant dense<32.0> : tensor<16x32xf32>
  %63 = stablehlo.divide %61, %62 : tensor<16x32xf32>
  %64 = stablehlo.constant dense<1.0e-05> : tensor<16x32xf32>
  %65 = stablehlo.add %63, %64 : tensor<16x32xf32>
  %66 = stablehlo.rsqrt %65 : tensor<16x32xf32>
  %67 = stablehlo.multiply %50, %66 : tensor<16x32xf32>
  %68 = stablehlo.constant dense<0.0491> : tensor<32x32xf32>
  %69 = stablehlo.dot_general %67, %68, contracting_dims = [1] x [0] : (tensor<16x32xf32>, tensor<32x32xf32>) -> tensor<16x32xf32>
  %70 = stablehlo.constant dense<[0.01, -0.07, -0.50, -0.19, 0.24, 0.13, 0.20, 0.25, 0.11, 0.42, -0.37, -0.06, 0.17, 0.19, 0.59, -0.78, -0.20, -0.49, 1.12, 0.14, -0.26, 0.37, -0.30, -0.59, 0.11, -0.08, -0.01, -0.57, -0.16, -0.31, 0.65, 0.24]> : tensor<32xf32>
  %71 = stablehlo.broadcast_in_dim %70, dims = [1] : (tensor<32xf32>) -> tensor<16x32xf32>
  %72 = stablehlo.add %69, %71 : tensor<16x32xf32>
  %73 = stablehlo.logistic %72 : tensor<16x32xf32>
  %74 = stablehlo.multiply %72, %73 : tensor<16x32xf32>
  %75 = stablehlo.constant dense<0.0644> : tensor<32x32xf32>
  %76 = stablehlo.dot_general %74, %75, contracting_dims = [1] x [0] : (tensor<16x32xf32>, tensor<32x32xf32>) -> tensor<16x32xf32>
  %77 = stablehlo.constant dense<[0.16, -0.21, 0.12, 0.29, -0.16, 0.10, 0.35, -0.15, 0.05, -0.54, -0.57, -0.32, 0.18, 0.34, -0.15, 0.71, 0.23, 0.48, -0.24, -0.27, 0.20, -0.09, 0.13, 0.40, 0.19, 0.32, -0.12, 0.13, 0.28, -0.53, -0.21, -0.25]> : tensor<32xf32>
  %78 = stablehlo.broadcast_in_dim %77, dims = [1] : (tensor<32xf32>) -> tensor<16x32xf32>
  %79 = stablehlo.add %76, %78 : tensor<16x32xf32>
  %80 = stablehlo.add %50, %79 : tensor<16x32xf32>
  %81 = stablehlo.multiply %80, %80 : tensor<16x32xf32>
  %82 = stablehlo.constant dense<0.0> : tensor<f32>
  %83 = stablehlo.reduce(%81 init: %82) applies stablehlo.add across dimensions = [1] : (tensor<16x32xf32>, tensor<f32>) -> tensor<16xf32>
  %84 = stablehlo.broadcast_in_dim %83, dims = [0] : (tensor<16xf32>) -> tensor<16x32xf32>
  %85 = stablehlo.constant dense<32.0> : tensor<16x32xf32>
  %86 = stablehlo.divide %84, %85 : tensor<16x32xf32>
  %87 = stablehlo.constant dense<1.0e-05> : tensor<16x32xf32>
  %88 = stablehlo.add %86, %87 : tensor<16x32xf32>
  %89 = stablehlo.rsqrt %88 : tensor<16x32xf32>
  %90 = stablehlo.multiply %80, %89 : tensor<16x32xf32>
  %91 = stablehlo.constant dense<0.0606> : tensor<32x32xf32>
  %92 = stablehlo.dot_general %90, %91, contracting_dims = [1] x [0] : (tensor<16x32xf32>, tensor<32x32xf32>) -> tensor<16x32xf32>
  %93 = stablehlo.constant dense<[-0.55, -0.11, -0.44, 0.22, 0.28, 0.43, -0.28, -0.50, 1.07, -0.77, -0.18, -0.65, -0.18, -0.14, -0.40, 1.59, -0.25, 0.10, 0.13, 0.64, -0.14, 0.45, 0.39, -0.08, 0.18, 0.19, 0.26, 0.53, 0.06, -0.09, 0.25, 0.10]> : tensor<32xf32>
  %94 = stablehlo.broadcast_in_dim %93, dims = [1] : (tensor<32xf32>) -> tensor<16x32xf32>
  %95 = stablehlo.add %92, %94 : tensor<16x32xf32>
  %96 = stablehlo.logistic %95 : tensor<16x32xf32>
  %97 = stablehlo.multiply %95, %96 : tensor<16x32xf32>
  %98 = stablehlo.constant dense<0.0427> : tensor<32x32xf32>
  %99 = stablehlo.dot_general %97, %98, contracting_dims = [1] x [0] : (tensor<16x32xf32>, tensor<32x32xf32>) -> tensor<16x32xf32>
  %100 = stablehlo.constant dense<[-0.31, -0.29, -0.17, 0.58, 0.15, -0.10, 0.00, 0.23, 0.76, 0.63, 0.71, -0.20, 0.07, 0.45, -0.10, 0.17, 0.25, -0.34, -0.44, 0.48, -0.86, 0.33, -0.31, -0.29, -0.46, 0.19, 0.33, -0.44, -0.03, 0.25, -0.10, -0.16]> : tensor<32xf32>
  %101 = stablehlo.broadcast_in_dim %100, dims = [1] : (tensor<32xf32>) -> tensor<16x32xf32>
  %102 = stablehlo.add %99, %101 : tensor<16x32xf32>
  %103 = stablehlo.add %80, %102 : tensor<16x32xf32>
  %104 = stablehlo.multiply %103, %103 : tensor<16x32xf32>
  %105 = stablehlo.constant dense<0.0> : tensor<f32>
  %106 = stablehlo.reduce(%104 init: %105) applies stablehlo.add across dimensions = [1] : (tensor<16x32xf32>, tensor<f32>) -> tensor<16xf32>
  %107 = stablehlo.broadcast_in_dim %106, dims = [0] : (tensor<16xf32>) -> tensor<16x32xf32>
  %108 = stablehlo.constant dense<32.0> : tensor<16x32xf32>
  %109 = stablehlo.divide %107, %108 : tensor<16x32xf32>
  %110 = stablehlo.constant dense<1.0e-05> : tensor<16x32xf32>
  %111 = stablehlo.add %109, %110 : tensor<16x32xf32>
  %112 = stablehlo.rsqrt %111 : tensor<16x32xf32>
  %113 = stablehlo.multiply %103, %112 : tensor<16x32xf32>
  %114 = stablehlo.constant dense<0.0767> : tensor<32x32xf32>
  %115 = stablehlo.dot_general %113, %114, contracting_dims = [1] x [0] : (tensor<16x32xf32>, tensor<32x32xf32>) -> tensor<16x32xf32>
  %116 = stablehlo.constant dense<[0.08, -0.66, 0.08, 0.54, 0.20, -0.24, -0.44, 0.55, 0.73, -0.07, 0.26, 0.63, -0.01, -0.19, 0.28, 0.28, 0.21, 0.78, 0.48, 0.21, -0.25, -0.17, 0.10, -0.65, -0.30, -0.26, 0.14, 0.10, -0.22, -0.31, 0.15, 0.39]> : tensor<32xf32>
  %117 = stablehlo.broadcast_in_dim %116, dims = [1] : (tensor<32xf32>) -> tensor<16x32xf32>
  %118 = stablehlo.add %115, %117 : tensor<16x32xf32>
  %119 = stablehlo.logistic %118 : tensor<16x32xf32>
  %120 = stablehlo.multiply %118, %119 : tensor<16x32xf32>
  %121 = stablehlo.constant dense<0.0168> : tensor<32x32xf32>
  %122 = stablehlo.dot_general %120, %121, contracting_dims = [1] x [0] : (tensor<16x32xf32>, tensor<32x32xf32>) -> tensor<16x32xf32>
  %123 = stablehlo.constant dense<[-0.39, -0.18, 0.00, 0.03, 0.06, 0.48, 0.67, 0.14, 0.16, -0.13, 0.23, 0.00, 0.46, -0.24, 0.19, -0.14, -0.23, 0.10, 0.18, 0.03, 0.55, -0.29, 0.87, -0.36, 0.06, -0.48, -0.73, -0.69, 0.34, -0.25, 0.32, -0.76]> : tensor<32xf32>
  %124 = stablehlo.broadcast_in_dim %123, dims = [1] : (tensor<32xf32>) -> tensor<16x32xf32>
  %125 = stablehlo.add %122, %124 : tensor<16x32xf32>
  %126 = stablehlo.add %103, %125 : tensor<16x32xf32>
  util.global.store %126, @memory : tensor<16x32xf32>
  %127 = util.global.load @steps : i32
  %128 = arith.constant 1 : i32
  %129 = arith.addi %127, %128 : i32
  util.global.store %129, @steps : i32
  return %126 : tensor<16x32xf32>
}
func.func @predict(%arg0: tensor<16x8xf32>) -> tensor<16x4xf32> {
  %0 = stablehlo.constant dense<0.0191> : tensor<8x32xf32>
  %1 = stablehlo.dot_general %arg0, %0, contracting_dims = [1] x [0] : (tensor<16x8xf32>, tensor<8x32xf32>) -> tensor<16x32xf32>
  %2 = stablehlo.constant dense<[0.01, 0.93, -0.04, -0.42, -0.37, -0.03, -0.01, 0.32, -0.08, 0.35, 0.19, 0.31, 0.38, -0.01, -1.18, -0.22, 0.20, -0.12, 0.26, 0.26, 0.11, 0.40, -0.30, 0.14, 0.25, 0.34, -0.15, 0.90, -0.92, 0.15, -0.10, 0.34]> : tensor<32xf32>
  %3 = stablehlo.broadcast_in_dim %2, dims = [1] : (tensor<32xf32>) -> tensor<16x32xf32>
  %4 = stablehlo.add %1, %3 : tensor<16x32xf32>
  %5 = util.global.load @memory : tensor<16x32xf32>
  %6 = stablehlo.add %4, %5 : tensor<16x32xf32>
  %7 = stablehlo.multiply %6, %6 : tensor<16x32xf32>
  %8 = stablehlo.constant dense<0.0> : tensor<f32>
  %9 = stablehlo.reduce(%7 init: %8) applies stablehlo.add across dimensions = [1] : (tensor<16x32xf32>, tensor<f32>) -> tensor<16xf32>
  %10 = stablehlo.broadcast_in_dim %9, dims = [0] : (tensor<16xf32>) -> tensor<16x32xf32>
  %11 = stablehlo.constant dense<32.0> : tensor<16x32xf32>
  %12 = stablehlo.divide %10, %11 : tensor<16x32xf32>
  %13 = stablehlo.constant dense<1.0e-05> : tensor<16x32xf32>
  %14 = stablehlo.add %12, %13 : tensor<16x32xf32>
  %15 = stablehlo.rsqrt %14 : tensor<16x32xf32>
  %16 = stablehlo.multiply %6, %15 : tensor<16x32xf32>
  %17 = stablehlo.constant dense<0.0499> : tensor<32x32xf32>
  %18 = stablehlo.dot_general %16, %17, contracting_dims = [1] x [0] : (tensor<16x32xf32>, tensor<32x32xf32>) -> tensor<16x32xf32>
  %19 = stablehlo.constant dense<[-0.22, -0.31, 0.30, -0.89, 0.20, 0.08, -0.38, -0.23, -0.31, 0.78, 0.15, -0.22, -0.35, -0.40, -0.06, 0.52, -0.23, -0.72, 0.06, -0.99, 0.08, -0.04, -0.17, -0.26, -0.37, 0.25, 0.37, -0.21, 0.12, -0.61, -0.14, -0.23]> : tensor<32xf32>
  %20 = stablehlo.broadcast_in_dim %19, dims = [1] : (tensor<32xf32>) -> tensor<16x32xf32>
  %21 = stablehlo.add %18, %20 : tensor<16x32xf32>
  %22 = stablehlo.logistic %21 : tensor<16x32xf32>
  %23 = stablehlo.multiply %21, %22 : tensor<16x32xf32>
  %24 = stablehlo.constant dense<0.0524> : tensor<32x32xf32>
  %25 = stablehlo.dot_general %23, %24, contracting_dims = [1] x [0] : (tensor<16x32xf32>, tensor<32x32xf32>) -> tensor<16x32xf32>
  %26 = stablehlo.constant dense<[-0.81, 0.21, 0.70, 0.19, -0.01, 0.02, 0.27, 0.71, 0.31, 0.58, 0.30, 0.41, -0.20, -1.13, 0.26, -0.17, -0.07, -0.56, 0.33, -0.13, -0.34, 0.38, 0.01, 0.54, -0.10, 0.41, -0.57, 0.14, 0.01, -0.56, -1.10, -0.09]> : tensor<32xf32>
  %27 = stablehlo.broadcast_in_dim %26, dims = [1] : (tensor<32xf32>) -> tensor<16x32xf32>
  %28 = stablehlo.add %25, %27 : tensor<16x32xf32>
  %29 = stablehlo.add %6, %28 : tensor<16x32xf32>
  %30 = stablehlo.multiply %29, %29 : tensor<16x32xf32>
  %31 = stablehlo.constant dense<0.0> : tensor<f32>
  %32 = stablehlo.reduce(%30 init: %31) applies stablehlo.add across dimensions = [1] : (tensor<16x32xf32>, tensor<f32>) -> tensor<16xf32>
  %33 = stablehlo.broadcast_in_dim %32, dims = [0] : (tensor<16xf32>) -> tensor<16x32xf32>
  %34 = stablehlo.constant dense<32.0> : tensor<16x32xf32>
  %35 = stablehlo.divide %33, %34 : tensor<16x32xf32>
  %36 = stablehlo.constant dense<1.0e-05> : tensor<16x32xf32>
  %37 = stablehlo.add %35, %36 : tensor<16x32xf32>
  %38 = stablehlo.rsqrt %37 : tensor<16x32xf32>
  %39 = stablehlo.multiply %29, %38 : tensor<16x32xf32>
  %40 = stablehlo.constant dense<0.0339> : tensor<32x32xf32>
  %41 = stablehlo.dot_general %39, %40, contracting_dims = [1] x [0] : (tensor<16x32xf32>, tensor<32x32xf32>) -> tensor<16x32xf32>
  %42 = stablehlo.constant dense<[0.08, -0.05, -0.66, -0.49, 0.26, -0.06, -0.02, 0.60, -0.43, -0.32, -0.55, 0.69, -0.47, 0.25, -0.08, 0.17, -0.34, -0.11, 0.04, 0.11, 0.06, 0.21, -0.21, 0.09, -0.17, 0.03, -0.23, 0.16, -0.40, 0.11, 0.35, 0.82]> : tensor<32xf32>
  %43 = stablehlo.broadcast_in_dim %42, dims = [1] : (tensor<32xf32>) -> tensor<16x32xf32>
  %44 = stablehlo.add %41, %43 : tensor<16x32xf32>
  %45 = stablehlo.logistic %44 : tensor<16x32xf32>
  %46 = stablehlo.multiply %44, %45 : tensor<16x32xf32>
  %47 = stablehlo.constant dense<0.0247> : tensor<32x32xf32>
  %48 = stablehlo.dot_general %46, %47, contracting_dims = [1] x [0] : (tensor<16x32xf32>, tensor<32x32xf32>) -> tensor<16x32xf32>
  %49 = stablehlo.constant dense<[0.44, -0.42, -0.21, -0.02, -0.03, -0.31, 0.91, 0.35, -0.25, 0.13, 0.10, 0.37, 0.14, 0.84, -0.09, -0.12, -0.37, -0.40, -0.22, 0.31, 0.78, 0.80, 0.45, 0.01, -0.24, 0.07, 0.08, -0.29, 0.57, -0.52, -0.20, 0.27]> : tensor<32xf32>
  %50 = stablehlo.broadcast_in_dim %49, dims = [1] : (tensor<32xf32>) -> tensor<16x32xf32>
  %51 = stablehlo.add %48, %50 : tensor<16x32xf32>
  %52 = stablehlo.add %29, %51 : tensor<16x32xf32>
  %53 = stablehlo.multiply %52, %52 : tensor<16x32xf32>
  %54 = stablehlo.constant dense<0.0> : tensor<f32>
  %55 = stablehlo.reduce(%53 init: %54) applies stablehlo.add across dimensions = [1] : (tensor<16x32xf32>, tensor<f32>) -> tensor<16xf32>
  %56 = stablehlo.broadcast_in_dim %55, dims = [0] : (tensor<16xf32>) -> tensor<16x32xf32>
  %57 = stablehlo.constant dense<32.0> : tensor<16x32xf32>
  %58 = stablehlo.divide %56, %57 : tensor<16x32xf32>
  %59 = stablehlo.constant dense<1.0e-05> : tensor<16x32xf32>
  %60 = stablehlo.add %58, %59 : tensor<16x32xf32>
  %61 = stablehlo.rsqrt %60 : tensor<16x32xf32>
  %62 = stablehlo.multiply %52, %61 : tensor<16x32xf32>
  %63 = stablehlo.constant dense<0.0304> : tensor<32x32xf32>
  %64 = stablehlo.dot_general %62, %63, contracting_dims = [1] x [0] : (tensor<16x32xf32>, tensor<32x32xf32>) -> tensor<16x32xf32>
  %65 = stablehlo.constant dense<[-0.42, 0.21, 0.20, -0.58, 0.57, -0.53, 0.23, -0.47, 0.47, 0.57, -0.86, 0.16, -0.62, 0.37, 0.22, 0.00, 0.85, -0.22, 0.22, -0.31, -0.06, 0.26, 0.28, -0.26, -0.42, 0.30, 0.46, 0.42, -0.48, -0.12, 0.19, 0.09]> : tensor<32xf32>
  %66 = stablehlo.broadcast_in_dim %65, dims = [1] : (tensor<32xf32>) -> tensor<16x32xf32>
  %67 = stablehlo.add %64, %66 : tensor<16x32xf32>
  %68 = stablehlo.logistic %67 : tensor<16x32xf32>
  %69 = stablehlo.multiply %67, %68 : tensor<16x32xf32>
  %70 = stablehlo.constant dense<0.0300> : tensor<32x32xf32>
  %71 = stablehlo.dot_general %69, %70, contracting_dims = [1] x [0] : (tensor<16x32xf32>, tensor<32x32xf32>) -> tensor<16x32xf32>
  %72 = stablehlo.constant dense<[0.40, 0.29, 0.09, -0.07, -0.64, 0.41, -0.27, 0.33, -0.31, 0.56, -0.22, -0.10, -0.05, -0.05, 0.41, -0.22, -0.18, 0.64, 0.38, 0.06, -0.02, -0.07, 0.23, -0.54, -0.56, -0.43, 0.32, -0.42, -0.41, 0.03, 0.24, -0.12]> : tensor<32xf32>
  %73 = stablehlo.broadcast_in_dim %72, dims = [1] : (tensor<32xf32>) -> tensor<16x32xf32>
  %74 = stablehlo.add %71, %73 : tensor<16x32xf32>
  %75 = stablehlo.add %52, %74 : tensor<16x32xf32>
  %76 = stablehlo.multiply %75, %75 : tensor<16x32xf32>
  %77 = stablehlo.constant dense<0.0> : tensor<f32>
  %78 = stablehlo.reduce(%76 init: %77) applies stablehlo.add across dimensions = [1] : (tensor<16x32xf32>, tensor<f32>) -> tensor<16xf32>
  %79 = stablehlo.broadcast_in_dim %78, dims = [0] : (tensor<16xf32>) -> tensor<16x32xf32>
  %80 = stablehlo.constant dense<32.0> : tensor<16x32xf32>
  %81 = stablehlo.divide %79, %80 : tensor<16x32xf32>
  %82 = stablehlo.constant dense<1.0e-05> : tensor<16x32xf32>
  %83 = stablehlo.add %81, %82 : tensor<16x32xf32>
  %84 = stablehlo.rsqrt %83 : tensor<16x32xf32>
  %85 = stablehlo.multiply %75, %84 : tensor<16x32xf32>
  %86 = stablehlo.constant dense<0.0402> : tensor<32x32xf32>
  %87 = stablehlo.dot_general %85, %86, contracting_dims = [1] x [0] : (tensor<16x32xf32>, tensor<32x32xf32>) -> tensor<16x32xf32>
  %88 = stablehlo.constant dense<[-0.01, -0.17, -0.29, -0.35, -0.91, -0.47, -0.53, -0.16, 0.35, -0.49, 0.01, 0.17, -0.04, 0.30, 0.91, 0.22, -0.11, -0.25, -0.24, 0.23, -0.16, -0.50, 0.78, -0.01, -0.16, -0.33, 0.63, -0.31, -0.04, 0.31, 0.41, -0.05]> : tensor<32xf32>
  %89 = stablehlo.broadcast_in_dim %88, dims = [1] : (tensor<32xf32>) -> tensor<16x32xf32>
  %90 = stablehlo.add %87, %89 : tensor<16x32xf32>
  %91 = stablehlo.logistic %90 : tensor<16x32xf32>
  %92 = stablehlo.multiply %90, %91 : tensor<16x32xf32>
  %93 = stablehlo.constant dense<0.0854> : tensor<32x32xf32>
  %94 = stablehlo.dot_general %92, %93, contracting_dims = [1] x [0] : (tensor<16x32xf32>, tensor<32x32xf32>) -> tensor<16x32xf32>
  %95 = stablehlo.constant dense<[0.17, 0.02, 0.74, -0.52, -0.06, -0.22, -0.06, 0.83, 0.21, 0.15, 0.07, 0.59, 0.66, 0.74, -0.22, -0.24, -0.45, 0.70, -0.14, -0.47, 0.23, 0.69, -0.12, 0.12, -0.47, -0.27, 0.35, 0.37, -0.25, 0.20, 0.18, -0.29]> : tensor<32xf32>
  %96 = stablehlo.broadcast_in_dim %95, dims = [1] : (tensor<32xf32>) -> tensor<16x32xf32>
  %97 = stablehlo.add %94, %96 : tensor<16x32xf32>
  %98 = stablehlo.add %75, %97 : tensor<16x32xf32>
  %99 = util.global.load @scale : f16
  %100 = tensor.from_elements %99 : tensor<f16>
  %101 = stablehlo.convert %100 : (tensor<f16>) -> tensor<f32>
  %102 = stablehlo.broadcast_in_dim %101, dims = [] : (tensor<f32>) -> tensor<16x32xf32>
  %103 = stablehlo.divide %98, %102 : tensor<16x32xf32>
  %104 = stablehlo.multiply %103, %103 : tensor<16x32xf32>
  %105 = stablehlo.constant dense<0.0> : tensor<f32>
  %106 = stablehlo.reduce(%104 init: %105) applies stablehlo.add across dimensions = [1] : (tensor<16x32xf32>, tensor<f32>) -> tensor<16xf32>
  %107 = stablehlo.broadcast_in_dim %106, dims = [0] : (tensor<16xf32>) -> tensor<16x32xf32>
  %108 = stablehlo.constant dense<32.0> : tensor<16x32xf32>
  %109 = stablehlo.divide %107, %108 : tensor<16x32xf32>
  %110 = stablehlo.constant dense<1.0e-05> : tensor<16x32xf32>
  %111 = stablehlo.add %109, %110 : tensor<16x32xf32>
  %112 = stablehlo.rsqrt %111 : tensor<16x32xf32>
  %113 = stablehlo.multiply %103, %112 : tensor<16x32xf32>
  %114 = stablehlo.constant dense<0.0339> : tensor<32x32xf32>
  %115 = stablehlo.dot_general %113, %114, contracting_dims = [1] x [0] : (tensor<16x32xf32>, tensor<32x32xf32>) -> tensor<16x32xf32>
  %116 = stablehlo.constant dense<[-0.28, -0.59, 0.07, 0.93, 0.58, 0.09, 0.34, 0.18, 0.65, -0.36, -0.63, 0.19, -0.21, -0.28, -0.55, -0.15, -0.39, 0.42, -0.02, 0.38, 0.59, 0.24, 0.56, 0.15, -0.95, -0.15, -0.15, -0.24, 0.13, -0.05, 0.58, 0.28]> : tensor<32xf32>
  %117 = stablehlo.broadcast_in_dim %116, dims = [1] : (tensor<32xf32>) -> tensor<16x32xf32>
  %118 = stablehlo.add %115, %117 : tensor<16x32xf32>
  %119 = stablehlo.logistic %118 : tensor<16x32xf32>
  %120 = stablehlo.multiply %118, %119 : tensor<16x32xf32>
  %121 = stablehlo.constant dense<0.0160> : tensor<32x32xf32>
  %122 = stablehlo.dot_general %120, %121, contracting_dims = [1] x [0] : (tensor<16x32xf32>, tensor<32x32xf32>) -> tensor<16x32xf32>
  %123 = stablehlo.constant dense<[0.37, -0.40, 0.40, -0.50, -0.03, 0.12, 0.25, -0.41, 0.22, 0.30, 0.25, -0.09, 0.02, -0.19, -0.14, 0.12, -0.37, -0.20, -0.35, 0.33, 0.00, 0.39, 0.21, 0.05, -0.26, 0.05, 0.24, 0.45, 0.06, -0.25, -0.12, 0.53]> : tensor<32xf32>
  %124 = stablehlo.broadcast_in_dim %123, dims = [1] : (tensor<32xf32>) -> tensor<16x32xf32>
  %125 = stablehlo.add %122, %124 : tensor<16x32xf32>
  %126 = stablehlo.add %103, %125 : tensor<16x32xf32>
  %127 = stablehlo.constant dense<0.0637> : tensor<32x4xf32>
  %128 = stablehlo.dot_general %126, %127, contracting_dims = [1] x [0] : (tensor<16x32xf32>, tensor<32x4xf32>) -> tensor<16x4xf32>
  %129 = stablehlo.constant dense<[0.60, 0.38, -0.17, 0.46]> : tensor<4xf32>
  %130 = stablehlo.broadcast_in_dim %129, dims = [1] : (tensor<4xf32>) -> tensor<16x4xf32>
  %131 = stablehlo.add %128, %130 : tensor<16x4xf32>
  return %131 : tensor<16x4xf32>
}
