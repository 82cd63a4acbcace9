func.func @main(%arg0: tensor<8x8xf32>) -> tensor<8x4xf32> {
  %0 = stablehlo.multiply %arg0, %arg0 : tensor<8x8xf32>
  %1 = stablehlo.constant dense<0.0> : tensor<f32>
  %2 = stablehlo.reduce(%0 init: %1) applies stablehlo.add across dimensions = [1] : (tensor<8x8xf32>, tensor<f32>) -> tensor<8xf32>
  %3 = stablehlo.broadcast_in_dim %2, dims = [0] : (tensor<8xf32>) -> tensor<8x8xf32>
  %4 = stablehlo.constant dense<8.0> : tensor<8x8xf32>
  %5 = stablehlo.divide %3, %4 : tensor<8x8xf32>
  %6 = stablehlo.constant dense<1.0e-05> : tensor<8x8xf32>
  %7 = stablehlo.add %5, %6 : tensor<8x8xf32>
  %8 = stablehlo.rsqrt %7 : tensor<8x8xf32>
  %9 = stablehlo.multiply %arg0, %8 : tensor<8x8xf32>
  %10 = stablehlo.constant dense<[[-0.09, -0.26, 0.30, -0.13, 0.33, 0.59, 0.16, -0.01], [0.21, 0.47, -0.35, -0.18, 0.62, 0.22, 0.09, -0.38], [0.19, -0.41, -0.18, -0.43, -0.29, -0.36, 0.35, 0.12], [-0.46, 0.83, 0.27, 0.09, 0.07, 0.68, 0.11, 0.33], [-0.07, -0.24, 0.30, 0.04, -0.04, -0.01, 0.52, 0.06], [0.46, -0.01, -0.58, 0.17, 0.85, 0.39, -0.50, 0.09], [0.38, -0.12, 0.27, 0.16, 0.03, 0.17, -0.07, -0.22], [0.08, -0.05, -0.13, 0.02, -0.41, 0.51, -0.13, -0.23]]> : tensor<8x8xf32>
  %11 = stablehlo.dot_general %9, %10, contracting_dims = [1] x [0] : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32>
  %12 = stablehlo.constant dense<[0.43, -0.22, -0.55, -0.50, 0.03, -0.19, -0.24, -0.41]> : tensor<8xf32>
  %13 = stablehlo.broadcast_in_dim %12, dims = [1] : (tensor<8xf32>) -> tensor<8x8xf32>
  %14 = stablehlo.add %11, %13 : tensor<8x8xf32>
  %15 = stablehlo.logistic %14 : tensor<8x8xf32>
  %16 = stablehlo.multiply %14, %15 : tensor<8x8xf32>
  %17 = stablehlo.constant dense<[[-0.28, -0.21, -0.31, -0.37, -0.48, 0.84, -0.53, -0.13], [0.02, 0.16, -0.63, 0.46, -0.34, 0.24, 0.98, -0.27], [-0.30, -0.02, 0.18, 0.02, 0.62, 0.58, 0.12, -0.53], [-0.15, 0.29, 0.30, 0.08, -0.03, 0.30, 0.17, 0.67], [0.08, -0.01, 0.12, 0.13, 0.66, 0.30, 0.11, -0.09], [-0.20, -0.30, -0.14, 0.13, -0.06, 0.63, -0.58, -0.32], [0.00, -0.44, 0.54, -0.78, 0.74, -0.23, 0.39, -0.27], [-0.15, 0.17, -0.40, 0.42, 0.22, 0.44, -0.53, -0.59]]> : tensor<8x8xf32>
  %18 = stablehlo.dot_general %16, %17, contracting_dims = [1] x [0] : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32>
  %19 = stablehlo.constant dense<[0.75, -1.22, -0.15, 0.76, -0.03, -0.37, 0.06, 0.01]> : tensor<8xf32>
  %20 = stablehlo.broadcast_in_dim %19, dims = [1] : (tensor<8xf32>) -> tensor<8x8xf32>
  %21 = stablehlo.add %18, %20 : tensor<8x8xf32>
  %22 = stablehlo.add %arg0, %21 : tensor<8x8xf32>
  %23 = stablehlo.multiply %22, %22 : tensor<8x8xf32>
  %24 = stablehlo.constant dense<0.0> : tensor<f32>
  %25 = stablehlo.reduce(%23 init: %24) applies stablehlo.add across dimensions = [1] : (tensor<8x8xf32>, tensor<f32>) -> tensor<8xf32>
  %26 = stablehlo.broadcast_in_dim %25, dims = [0] : (tensor<8xf32>) -> tensor<8x8xf32>
  %27 = stablehlo.constant dense<8.0> : tensor<8x8xf32>
  %28 = stablehlo.divide %26, %27 : tensor<8x8xf32>
  %29 = stablehlo.constant dense<1.0e-05> : tensor<8x8xf32>
  %30 = stablehlo.add %28, %29 : tensor<8x8xf32>
  %31 = stablehlo.rsqrt %30 : tensor<8x8xf32>
  %32 = stablehlo.multiply %22, %31 : tensor<8x8xf32>
  %33 = stablehlo.constant dense<[[-0.15, -0.14, -0.25, 0.30, -0.46, -0.56, 0.17, -0.27], [-0.01, -0.12, -0.45, 0.21, 0.40, -0.43, -0.06, -0.13], [0.24, -0.13, 0.62, -0.30, 0.29, -0.44, 0.01, 0.08], [0.10, -0.44, -0.03, -0.59, 0.25, -0.01, 0.36, 0.38], [-0.61, 0.11, 0.31, -0.03, -0.51, -0.51, 0.36, 0.25], [0.12, 0.34, -0.59, -0.03, 0.03, -0.41, 0.57, 0.08], [-0.12, -0.47, -0.13, -0.13, 0.48, 0.08, 0.19, 0.12], [0.53, -0.14, 0.24, 0.21, -0.25, 0.16, 0.50, 0.53]]> : tensor<8x8xf32>
  %34 = stablehlo.dot_general %32, %33, contracting_dims = [1] x [0] : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32>
  %35 = stablehlo.constant dense<[-0.06, -0.14, -0.19, -0.04, 0.13, -0.09, 0.12, -0.43]> : tensor<8xf32>
  %36 = stablehlo.broadcast_in_dim %35, dims = [1] : (tensor<8xf32>) -> tensor<8x8xf32>
  %37 = stablehlo.add %34, %36 : tensor<8x8xf32>
  %38 = stablehlo.logistic %37 : tensor<8x8xf32>
  %39 = stablehlo.multiply %37, %38 : tensor<8x8xf32>
  %40 = stablehlo.constant dense<[[0.58, -0.46, 0.05, -0.12, -0.11, -0.34, 0.53, -0.47], [0.07, 0.29, -0.44, 0.22, 0.03, 0.26, 0.15, -0.13], [0.25, -0.13, 0.38, -0.17, 0.81, -0.33, -0.42, -0.16], [-0.41, 0.65, -0.05, 0.67, -0.71, -0.77, 0.09, -0.28], [-0.06, -0.12, -0.31, -0.04, -0.48, 0.57, -0.21, -0.51], [0.19, 0.40, -0.31, -0.34, -0.06, 0.09, 0.33, -0.22], [-0.64, -0.75, -0.31, -0.78, -0.18, 0.60, 0.17, -0.15], [-0.29, -0.81, 0.54, -0.53, -0.38, 0.41, -0.37, 0.56]]> : tensor<8x8xf32>
  %41 = stablehlo.dot_general %39, %40, contracting_dims = [1] x [0] : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32>
  %42 = stablehlo.constant dense<[0.23, 0.32, -0.90, -0.58, 0.25, 0.29, 0.53, -0.19]> : tensor<8xf32>
  %43 = stablehlo.broadcast_in_dim %42, dims = [1] : (tensor<8xf32>) -> tensor<8x8xf32>
  %44 = stablehlo.add %41, %43 : tensor<8x8xf32>
  %45 = stablehlo.add %22, %44 : tensor<8x8xf32>
  %46 = stablehlo.multiply %45, %45 : tensor<8x8xf32>
  %47 = stablehlo.constant dense<0.0> : tensor<f32>
  %48 = stablehlo.reduce(%46 init: %47) applies stablehlo.add across dimensions = [1] : (tensor<8x8xf32>, tensor<f32>) -> tensor<8xf32>
  %49 = stablehlo.broadcast_in_dim %48, dims = [0] : (tensor<8xf32>) -> tensor<8x8xf32>
  %50 = stablehlo.constant dense<8.0> : tensor<8x8xf32>
  %51 = stablehlo.divide %49, %50 : tensor<8x8xf32>
  %52 = stablehlo.constant dense<1.0e-05> : tensor<8x8xf32>
  %53 = stablehlo.add %51, %52 : tensor<8x8xf32>
  %54 = stablehlo.rsqrt %53 : tensor<8x8xf32>
  %55 = stablehlo.multiply %45, %54 : tensor<8x8xf32>
  %56 = stablehlo.constant dense<[[-0.13, 0.42, 0.17, 0.44, 0.53, -0.16, 0.33, -0.72], [0.31, -0.21, 0.48, 0.44, -0.17, -0.22, -0.08, -0.22], [0.89, 0.33, 0.66, 0.10, -0.12, -0.28, -0.48, 0.33], [0.30, 0.10, -0.17, -0.13, -0.32, 0.43, 0.35, 0.21], [-0.49, -0.03, -0.63, -0.07, 0.19, 0.14, 0.36, 0.14], [0.49, 0.57, 0.45, -0.08, -0.32, -0.57, -0.10, -0.40], [0.01, -0.46, -0.40, -0.02, 0.39, -0.05, 0.15, -0.04], [-0.18, -0.15, 0.38, -0.63, 0.40, -0.29, -0.40, 0.08]]> : tensor<8x8xf32>
  %57 = stablehlo.dot_general %55, %56, contracting_dims = [1] x [0] : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32>
  %58 = stablehlo.constant dense<[0.47, -0.48, -0.19, 0.72, 0.64, 0.09, 0.13, 0.63]> : tensor<8xf32>
  %59 = stablehlo.broadcast_in_dim %58, dims = [1] : (tensor<8xf32>) -> tensor<8x8xf32>
  %60 = stablehlo.add %57, %59 : tensor<8x8xf32>
  %61 = stablehlo.logistic %60 : tensor<8x8xf32>
  %62 = stablehlo.multiply %60, %61 : tensor<8x8xf32>
  %63 = stablehlo.constant dense<[[0.09, -0.20, 0.02, -0.23, 0.05, 0.12, -0.01, -0.35], [-0.24, -0.39, 0.06, 0.12, -0.01, 0.25, 0.33, 0.15], [0.64, 0.26, -1.02, -0.35, 0.34, -0.27, 0.37, 1.03], [0.60, 0.27, 0.31, -0.33, 0.40, -0.06, -0.55, -0.39], [-0.13, -0.26, -0.35, 0.04, -0.06, 0.07, -0.10, -0.74], [-0.78, 0.11, 0.04, 0.47, -0.31, -0.26, -0.43, 0.09], [-0.78, 0.01, 0.57, -0.05, -0.46, -0.31, 0.08, -0.22], [-0.02, -0.54, 0.04, 0.64, -0.53, 0.61, -0.03, -0.05]]> : tensor<8x8xf32>
  %64 = stablehlo.dot_general %62, %63, contracting_dims = [1] x [0] : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32>
  %65 = stablehlo.constant dense<[-0.49, -0.03, -0.17, -0.09, 0.40, 0.69, -0.23, -0.21]> : tensor<8xf32>
  %66 = stablehlo.broadcast_in_dim %65, dims = [1] : (tensor<8xf32>) -> tensor<8x8xf32>
  %67 = stablehlo.add %64, %66 : tensor<8x8xf32>
  %68 = stablehlo.add %45, %67 : tensor<8x8xf32>
  %69 = stablehlo.multiply %68, %68 : tensor<8x8xf32>
  %70 = stablehlo.constant dense<0.0> : tensor<f32>
  %71 = stablehlo.reduce(%69 init: %70) applies stablehlo.add across dimensions = [1] : (tensor<8x8xf32>, tensor<f32>) -> tensor<8xf32>
  %72 = stablehlo.broadcast_in_dim %71, dims = [0] : (tensor<8xf32>) -> tensor<8x8xf32>
  %73 = stablehlo.constant dense<8.0> : tensor<8x8xf32>
  %74 = stablehlo.divide %72, %73 : tensor<8x8xf32>
  %75 = stablehlo.constant dense<1.0e-05> : tensor<8x8xf32>
  %76 = stablehlo.add %74, %75 : tensor<8x8xf32>
  %77 = stablehlo.rsqrt %76 : tensor<8x8xf32>
  %78 = stablehlo.multiply %68, %77 : tensor<8x8xf32>
  %79 = stablehlo.constant dense<[[-0.37, -0.25, -0.22, 0.64, -0.21, -0.04, 0.20, -0.03], [0.29, 0.38, 0.66, -0.59, -0.43, 0.32, -0.07, -0.83], [-0.11, -0.11, -0.29, 0.96, 0.07, 0.19, -0.49, 0.24], [0.32, 0.13, 0.12, -0.64, -0.68, 0.47, -0.71, 0.37], [-0.03, 0.10, -0.08, 0.25, 0.17, -0.07, 0.84, -0.45], [0.12, -0.19, -0.25, -0.70, -0.48, 0.37, 0.48, -0.09], [-0.09, -0.34, 0.18, -0.30, 0.48, 0.39, -0.17, 0.57], [-0.52, -0.40, -0.21, 0.45, -0.28, -0.21, 0.62, 0.04]]> : tensor<8x8xf32>
  %80 = stablehlo.dot_general %78, %79, contracting_dims = [1] x [0] : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32>
  %81 = stablehlo.constant dense<[0.11, 0.29, -0.07, 0.30, 0.33, 0.44, -0.32, -0.26]> : tensor<8xf32>
  %82 = stablehlo.broadcast_in_dim %81, dims = [1] : (tensor<8xf32>) -> tensor<8x8xf32>
  %83 = stablehlo.add %80, %82 : tensor<8x8xf32>
  %84 = stablehlo.constant dense<[[0.38, -0.34, 0.52, -0.49, -0.12, -0.41, -0.47, 0.32], [-0.35, 0.06, -0.51, 1.02, -0.02, 0.09, -0.03, -0.36], [0.08, 0.21, -0.29, 0.21, -1.13, 0.59, -0.04, 0.24], [0.09, -0.09, 0.08, 0.07, 0.32, 0.15, 0.14, 0.27], [0.17, -0.16, 0.35, 0.17, -0.67, -0.01, 0.01, -0.05], [-0.96, -0.25, 0.08, 0.38, 0.47, -0.19, -0.63, 0.73], [-0.41, -0.28, 0.61, -0.66, -0.42, -0.01, 0.09, 0.15], [0.43, 0.46, -0.54, 0.44, -0.79, 0.22, -0.19, 0.12]]> : tensor<8x8xf32>
  %85 = stablehlo.dot_general %78, %84, contracting_dims = [1] x [0] : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32>
  %86 = stablehlo.constant dense<[0.16, -0.45, -0.44, 0.38, 0.64, 0.20, 0.31, -0.32]> : tensor<8xf32>
  %87 = stablehlo.broadcast_in_dim %86, dims = [1] : (tensor<8xf32>) -> tensor<8x8xf32>
  %88 = stablehlo.add %85, %87 : tensor<8x8xf32>
  %89 = stablehlo.constant dense<[[0.18, -0.32, -0.14, -0.38, 0.20, 0.18, -0.62, 0.03], [-1.11, 0.47, -0.52, -0.00, -0.18, 0.51, 1.04, -0.88], [0.42, -0.37, -0.97, 0.02, -0.38, 0.41, -0.29, 0.28], [0.73, 0.29, -0.60, -0.54, 0.65, -0.46, -0.46, 0.49], [0.11, -0.60, -0.58, -0.26, -0.43, 0.55, 0.16, 0.02], [-0.30, -0.06, 0.50, -0.28, -0.79, -0.26, 0.46, -0.02], [0.49, -0.17, 0.55, 0.35, -0.20, 0.58, -0.15, 0.13], [-0.23, -0.37, -0.51, 0.18, 0.24, -0.27, 0.03, -0.03]]> : tensor<8x8xf32>
  %90 = stablehlo.dot_general %78, %89, contracting_dims = [1] x [0] : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32>
  %91 = stablehlo.constant dense<[-0.36, -0.87, 0.19, -0.30, -0.14, -0.52, -0.24, -0.27]> : tensor<8xf32>
  %92 = stablehlo.broadcast_in_dim %91, dims = [1] : (tensor<8xf32>) -> tensor<8x8xf32>
  %93 = stablehlo.add %90, %92 : tensor<8x8xf32>
  %94 = stablehlo.transpose %88, dims = [1, 0] : (tensor<8x8xf32>) -> tensor<8x8xf32>
  %95 = stablehlo.dot_general %83, %94, contracting_dims = [1] x [0] : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32>
  %96 = stablehlo.constant dense<0xFF800000> : tensor<f32>
  %97 = stablehlo.reduce(%95 init: %96) applies stablehlo.maximum across dimensions = [1] : (tensor<8x8xf32>, tensor<f32>) -> tensor<8xf32>
  %98 = stablehlo.broadcast_in_dim %97, dims = [0] : (tensor<8xf32>) -> tensor<8x8xf32>
  %99 = stablehlo.subtract %95, %98 : tensor<8x8xf32>
  %100 = stablehlo.exponential %99 : tensor<8x8xf32>
  %101 = stablehlo.constant dense<0.0> : tensor<f32>
  %102 = stablehlo.reduce(%100 init: %101) applies stablehlo.add across dimensions = [1] : (tensor<8x8xf32>, tensor<f32>) -> tensor<8xf32>
  %103 = stablehlo.broadcast_in_dim %102, dims = [0] : (tensor<8xf32>) -> tensor<8x8xf32>
  %104 = stablehlo.divide %100, %103 : tensor<8x8xf32>
  %105 = stablehlo.dot_general %104, %93, contracting_dims = [1] x [0] : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32>
  %106 = stablehlo.constant dense<[[-0.16, -0.31, -0.15, 0.35, 0.16, -0.25, 0.03, 0.62], [0.17, -0.16, 0.04, -0.11, -0.79, 0.33, -0.03, -0.03], [-0.02, -0.45, -0.12, 0.41, -0.63, -0.66, -0.13, -0.15], [-0.32, 0.32, 0.07, 0.05, -0.35, -0.79, -0.12, 0.23], [-0.60, 0.25, -0.22, 0.14, -0.45, 0.24, 0.03, 0.15], [0.42, 0.02, 0.15, -0.03, 0.57, -0.30, -0.50, -0.41], [-0.52, -0.08, -0.57, 0.02, 0.11, 1.01, 0.26, 0.35], [0.01, -0.14, 0.34, -0.28, -0.01, 0.49, 0.29, -0.16]]> : tensor<8x8xf32>
  %107 = stablehlo.dot_general %105, %106, contracting_dims = [1] x [0] : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32>
  %108 = stablehlo.constant dense<[0.23, -0.47, -0.26, -0.26, -0.47, 0.36, 0.01, -0.41]> : tensor<8xf32>
  %109 = stablehlo.broadcast_in_dim %108, dims = [1] : (tensor<8xf32>) -> tensor<8x8xf32>
  %110 = stablehlo.add %107, %109 : tensor<8x8xf32>
  %111 = stablehlo.add %68, %110 : tensor<8x8xf32>
  %112 = stablehlo.multiply %111, %111 : tensor<8x8xf32>
  %113 = stablehlo.constant dense<0.0> : tensor<f32>
  %114 = stablehlo.reduce(%112 init: %113) applies stablehlo.add across dimensions = [1] : (tensor<8x8xf32>, tensor<f32>) -> tensor<8xf32>
  %115 = stablehlo.broadcast_in_dim %114, dims = [0] : (tensor<8xf32>) -> tensor<8x8xf32>
  %116 = stablehlo.constant dense<8.0> : tensor<8x8xf32>
  %117 = stablehlo.divide %115, %116 : tensor<8x8xf32>
  %118 = stablehlo.constant dense<1.0e-05> : tensor<8x8xf32>
  %119 = stablehlo.add %117, %118 : tensor<8x8xf32>
  %120 = stablehlo.rsqrt %119 : tensor<8x8xf32>
  %121 = stablehlo.multiply %111, %120 : tensor<8x8xf32>
  %122 = stablehlo.constant dense<[[-0.19, -0.43, 0.21, 0.55, 0.62, -0.14, 0.46, -0.57], [0.18, 0.21, -0.25, -0.40, -0.36, 0.33, -0.08, 0.42], [0.21, -0.34, 0.21, -0.12, 0.23, 0.28, 0.06, 0.19], [-0.26, 0.45, -0.21, -0.38, 0.09, -0.10, 0.42, 0.90], [-0.28, 0.15, -0.11, -0.19, -0.09, 0.03, -0.88, 0.30], [0.09, 0.27, -0.36, 0.09, 0.02, 0.23, -0.15, -0.07], [-0.22, -0.29, -0.02, 0.16, 0.19, 0.32, 0.16, -0.03], [0.57, 0.59, 0.23, 0.31, -0.29, 0.65, 0.24, 0.20]]> : tensor<8x8xf32>
  %123 = stablehlo.dot_general %121, %122, contracting_dims = [1] x [0] : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32>
  %124 = stablehlo.constant dense<[0.18, 0.12, -0.10, -0.48, -0.69, -0.74, -0.21, 1.07]> : tensor<8xf32>
  %125 = stablehlo.broadcast_in_dim %124, dims = [1] : (tensor<8xf32>) -> tensor<8x8xf32>
  %126 = stablehlo.add %123, %125 : tensor<8x8xf32>
  %127 = stablehlo.logistic %126 : tensor<8x8xf32>
  %128 = stablehlo.multiply %126, %127 : tensor<8x8xf32>
  %129 = stablehlo.constant dense<[[-0.24, 0.34, -0.26, 0.16, 0.47, -0.22, -0.05, 0.41], [-0.06, 0.63, -0.36, -0.43, -0.05, 0.17, 0.27, -0.17], [-0.83, -0.13, 0.08, -0.55, 0.41, -0.58, -0.51, -0.40], [0.00, 0.31, -0.20, -0.44, -0.22, 0.45, -0.03, 0.04], [0.05, 0.09, -0.25, 0.18, -0.16, 0.53, -0.37, 0.34], [-0.63, 0.16, 0.25, 0.23, -0.66, -0.64, -0.13, -0.08], [0.17, 0.12, 0.59, 0.02, 0.06, -0.07, -0.12, -0.52], [-0.05, 0.83, 0.65, 0.24, 0.63, -0.13, -0.06, 0.14]]> : tensor<8x8xf32>
  %130 = stablehlo.dot_general %128, %129, contracting_dims = [1] x [0] : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32>
  %131 = stablehlo.constant dense<[-0.53, -0.31, -0.27, -0.37, 0.70, 0.69, 0.00, -0.35]> : tensor<8xf32>
  %132 = stablehlo.broadcast_in_dim %131, dims = [1] : (tensor<8xf32>) -> tensor<8x8xf32>
  %133 = stablehlo.add %130, %132 : tensor<8x8xf32>
  %134 = stablehlo.add %111, %133 : tensor<8x8xf32>
  %135 = stablehlo.multiply %134, %134 : tensor<8x8xf32>
  %136 = stablehlo.constant dense<0.0> : tensor<f32>
  %137 = stablehlo.reduce(%135 init: %136) applies stablehlo.add across dimensions = [1] : (tensor<8x8xf32>, tensor<f32>) -> tensor<8xf32>
  %138 = stablehlo.broadcast_in_dim %137, dims = [0] : (tensor<8xf32>) -> tensor<8x8xf32>
  %139 = stablehlo.constant dense<8.0> : tensor<8x8xf32>
  %140 = stablehlo.divide %138, %139 : tensor<8x8xf32>
  %141 = stablehlo.constant dense<1.0e-05> : tensor<8x8xf32>
  %142 = stablehlo.add %140, %141 : tensor<8x8xf32>
  %143 = stablehlo.rsqrt %142 : tensor<8x8xf32>
  %144 = stablehlo.multiply %134, %143 : tensor<8x8xf32>
  %145 = stablehlo.constant dense<[[-0.13, 0.72, -0.89, -0.10, 0.50, 0.83, -0.74, 0.54], [0.03, -0.12, -0.66, -0.37, -0.18, 0.34, 0.25, 0.26], [-0.01, 0.01, -0.14, 0.77, -0.79, 0.24, 0.56, -0.13], [0.68, -0.67, -0.49, 0.84, 0.36, 0.05, -0.03, 0.06], [-0.33, 0.25, -0.44, 0.54, 0.48, 0.80, -0.74, 0.37], [-0.18, -0.10, 0.14, -0.56, -0.18, 0.00, -0.08, 0.43], [0.04, 0.25, 0.28, 0.02, 0.19, 0.23, -1.50, 0.13], [0.11, 0.04, 0.44, -0.07, 0.34, 0.14, 0.30, 0.22]]> : tensor<8x8xf32>
  %146 = stablehlo.dot_general %144, %145, contracting_dims = [1] x [0] : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32>
  %147 = stablehlo.constant dense<[0.20, -0.38, 0.18, -0.14, 0.14, -0.30, -0.07, -0.06]> : tensor<8xf32>
  %148 = stablehlo.broadcast_in_dim %147, dims = [1] : (tensor<8xf32>) -> tensor<8x8xf32>
  %149 = stablehlo.add %146, %148 : tensor<8x8xf32>
  %150 = stablehlo.logistic %149 : tensor<8x8xf32>
  %151 = stablehlo.multiply %149, %150 : tensor<8x8xf32>
  %152 = stablehlo.constant dense<[[0.46, -0.40, -0.25, -0.45, -0.19, 0.11, -0.26, -0.56], [0.61, -1.13, -0.23, -0.68, 0.19, 0.37, -0.61, 0.17], [0.77, 0.11, -0.14, -0.30, 0.15, 0.39, -1.15, 0.13], [0.17, -0.63, -0.07, -0.02, -0.23, -0.03, 0.17, -0.42], [-0.62, 0.48, 0.19, -0.07, -0.32, -0.64, -0.59, 0.48], [0.70, -0.91, 0.03, -0.19, -0.27, 0.29, -0.24, -0.04], [0.08, -0.39, -0.33, 0.28, 0.41, 0.18, 0.39, -0.33], [-0.20, 0.61, 0.54, 0.48, -0.26, -0.55, 0.07, 0.23]]> : tensor<8x8xf32>
  %153 = stablehlo.dot_general %151, %152, contracting_dims = [1] x [0] : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32>
  %154 = stablehlo.constant dense<[-0.01, -0.43, 0.11, -0.58, -0.02, -0.14, 0.08, -0.36]> : tensor<8xf32>
  %155 = stablehlo.broadcast_in_dim %154, dims = [1] : (tensor<8xf32>) -> tensor<8x8xf32>
  %156 = stablehlo.add %153, %155 : tensor<8x8xf32>
  %157 = stablehlo.add %134, %156 : tensor<8x8xf32>
  %158 = stablehlo.multiply %157, %157 : tensor<8x8xf32>
  %159 = stablehlo.constant dense<0.0> : tensor<f32>
  %160 = stablehlo.reduce(%158 init: %159) applies stablehlo.add across dimensions = [1] : (tensor<8x8xf32>, tensor<f32>) -> tensor<8xf32>
  %161 = stablehlo.broadcast_in_dim %160, dims = [0] : (tensor<8xf32>) -> tensor<8x8xf32>
  %162 = stablehlo.constant dense<8.0> : tensor<8x8xf32>
  %163 = stablehlo.divide %161, %162 : tensor<8x8xf32>
  %164 = stablehlo.constant dense<1.0e-05> : tensor<8x8xf32>
  %165 = stablehlo.add %163, %164 : tensor<8x8xf32>
  %166 = stablehlo.rsqrt %165 : tensor<8x8xf32>
  %167 = stablehlo.multiply %157, %166 : tensor<8x8xf32>
  %168 = stablehlo.constant dense<[[-0.42, -0.06, 0.94, 0.34, -0.38, -0.23, 0.18, -0.21], [-0.39, -0.08, -0.23, -0.81, -0.10, 0.62, -0.50, 0.15], [-0.08, 0.17, -0.06, 0.35, 0.15, -0.05, 0.11, 0.12], [-0.48, 0.11, 0.53, -0.48, -0.36, 0.09, 0.34, -0.30], [-0.14, -0.18, 0.05, -0.53, -0.19, 0.22, 0.23, 0.80], [0.27, 0.34, -0.26, -0.17, 0.34, -0.24, 0.05, 0.48], [0.35, 0.49, 0.37, 0.73, -0.18, -0.52, 0.79, -0.61], [-0.09, -0.24, -0.25, 0.54, 0.55, 0.14, 0.29, 0.59]]> : tensor<8x8xf32>
  %169 = stablehlo.dot_general %167, %168, contracting_dims = [1] x [0] : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32>
  %170 = stablehlo.constant dense<[-0.53, -0.16, -0.35, 0.44, 0.53, -0.38, -0.17, 1.41]> : tensor<8xf32>
  %171 = stablehlo.broadcast_in_dim %170, dims = [1] : (tensor<8xf32>) -> tensor<8x8xf32>
  %172 = stablehlo.add %169, %171 : tensor<8x8xf32>
  %173 = stablehlo.logistic %172 : tensor<8x8xf32>
  %174 = stablehlo.multiply %172, %173 : tensor<8x8xf32>
  %175 = stablehlo.constant dense<[[0.05, 0.35, -0.25, 0.27, 0.13, 0.57, 0.53, -0.28], [-0.16, -0.54, 0.75, 0.36, -0.29, 0.01, -0.33, 0.50], [0.02, -0.54, -0.38, -0.06, -0.57, -0.00, 0.09, 0.04], [0.49, -0.45, 0.29, -0.03, -0.69, -0.46, -0.43, -0.17], [0.55, 0.23, 0.32, -0.56, -0.58, 0.86, 0.01, -0.12], [-0.03, 0.43, 0.25, 0.08, -0.04, 0.01, 0.45, -0.39], [-0.08, 0.54, -0.52, -0.08, 0.08, -0.31, -0.96, 1.10], [-0.57, 0.10, -0.22, -0.48, -0.16, 0.15, -0.22, -0.48]]> : tensor<8x8xf32>
  %176 = stablehlo.dot_general %174, %175, contracting_dims = [1] x [0] : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32>
  %177 = stablehlo.constant dense<[0.85, 0.05, 0.44, -0.54, 0.11, 0.10, -0.01, 0.59]> : tensor<8xf32>
  %178 = stablehlo.broadcast_in_dim %177, dims = [1] : (tensor<8xf32>) -> tensor<8x8xf32>
  %179 = stablehlo.add %176, %178 : tensor<8x8xf32>
  %180 = stablehlo.add %157, %179 : tensor<8x8xf32>
  %181 = stablehlo.multiply %180, %180 : tensor<8x8xf32>
  %182 = stablehlo.constant dense<0.0> : tensor<f32>
  %183 = stablehlo.reduce(%181 init: %182) applies stablehlo.add across dimensions = [1] : (tensor<8x8xf32>, tensor<f32>) -> tensor<8xf32>
  %184 = stablehlo.broadcast_in_dim %183, dims = [0] : (tensor<8xf32>) -> tensor<8x8xf32>
  %185 = stablehlo.constant dense<8.0> : tensor<8x8xf32>
  %186 = stablehlo.divide %184, %185 : tensor<8x8xf32>
  %187 = stablehlo.constant dense<1.0e-05> : tensor<8x8xf32>
  %188 = stablehlo.add %186, %187 : tensor<8x8xf32>
  %189 = stablehlo.rsqrt %188 : tensor<8x8xf32>
  %190 = stablehlo.multiply %180, %189 : tensor<8x8xf32>
  %191 = stablehlo.constant dense<[[-0.01, -0.70, -0.45, 0.39, -0.00, -0.27, 0.35, 0.25], [-0.44, -0.07, -0.02, 0.14, 0.67, -0.16, 0.29, 0.22], [0.16, 0.16, -0.13, 0.61, 0.16, 0.40, 0.13, 0.29], [-0.15, 0.57, 0.19, -0.16, 0.24, 0.01, 0.50, -0.33], [-0.19, -0.12, 0.10, 0.35, -0.65, 0.08, -0.42, 0.61], [-0.64, 0.01, 0.56, 0.44, -0.31, -0.13, 0.38, -0.37], [0.37, -0.32, -1.12, 0.01, 0.46, -0.01, 0.19, 0.37], [-0.15, -0.24, -0.29, 0.44, -0.19, 0.35, 0.24, -0.20]]> : tensor<8x8xf32>
  %192 = stablehlo.dot_general %190, %191, contracting_dims = [1] x [0] : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32>
  %193 = stablehlo.constant dense<[0.11, -0.49, -0.34, -0.16, -0.33, 0.03, 0.31, 0.01]> : tensor<8xf32>
  %194 = stablehlo.broadcast_in_dim %193, dims = [1] : (tensor<8xf32>) -> tensor<8x8xf32>
  %195 = stablehlo.add %192, %194 : tensor<8x8xf32>
  %196 = stablehlo.constant dense<1.0> : tensor<8x8xf32>
  %197 = stablehlo.remainder %195, %196 : tensor<8x8xf32>
  %198 = stablehlo.tanh %197 : tensor<8x8xf32>
  %199 = stablehlo.add %180, %198 : tensor<8x8xf32>
  %200 = stablehlo.multiply %199, %199 : tensor<8x8xf32>
  %201 = stablehlo.constant dense<0.0> : tensor<f32>
  %202 = stablehlo.reduce(%200 init: %201) applies stablehlo.add across dimensions = [1] : (tensor<8x8xf32>, tensor<f32>) -> tensor<8xf32>
  %203 = stablehlo.broadcast_in_dim %202, dims = [0] : (tensor<8xf32>) -> tensor<8x8xf32>
  %204 = stablehlo.constant dense<8.0> : tensor<8x8xf32>
  %205 = stablehlo.divide %203, %204 : tensor<8x8xf32>
  %206 = stablehlo.constant dense<1.0e-05> : tensor<8x8xf32>
  %207 = stablehlo.add %205, %206 : tensor<8x8xf32>
  %208 = stablehlo.rsqrt %207 : tensor<8x8xf32>
  %209 = stablehlo.multiply %199, %208 : tensor<8x8xf32>
  %210 = stablehlo.constant dense<[[-0.21, -0.61, -0.73, 0.04, -0.28, 0.82, 0.41, -0.51], [-0.19, -0.05, 0.45, -0.22, -0.43, 0.54, 0.05, -0.34], [0.45, -0.50, -0.97, -0.49, 0.67, -0.28, -0.03, 0.45], [-0.29, 0.28, 0.59, -0.36, 0.51, -0.43, -0.13, 0.00], [-0.48, 0.11, -0.12, 0.38, -0.27, 0.30, 0.33, 0.11], [0.29, 0.56, 0.23, -0.03, 0.11, 0.04, 0.09, 0.05], [0.07, 0.23, -0.64, -0.41, -0.01, 0.50, -0.54, -0.20], [0.17, 0.52, -0.42, -0.26, 0.36, -0.34, -0.17, -0.06]]> : tensor<8x8xf32>
  %211 = stablehlo.dot_general %209, %210, contracting_dims = [1] x [0] : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32>
  %212 = stablehlo.constant dense<[-0.04, 0.21, -0.05, -0.14, -0.50, 0.40, 0.24, 0.28]> : tensor<8xf32>
  %213 = stablehlo.broadcast_in_dim %212, dims = [1] : (tensor<8xf32>) -> tensor<8x8xf32>
  %214 = stablehlo.add %211, %213 : tensor<8x8xf32>
  %215 = stablehlo.logistic %214 : tensor<8x8xf32>
  %216 = stablehlo.multiply %214, %215 : tensor<8x8xf32>
  %217 = stablehlo.constant dense<[[-0.94, -0.74, -0.29, 0.52, -0.17, 0.59, -0.03, 0.45], [-0.49, 0.50, -0.28, -0.21, -0.13, 0.08, -0.57, 0.06], [-0.72, 0.20, -0.15, 0.22, 0.77, 0.80, -0.00, 0.62], [0.55, 0.09, -0.49, 0.15, 0.01, 0.08, 0.42, 0.48], [-0.00, 0.28, 0.25, 0.44, -0.20, -0.53, 0.11, -0.29], [0.12, 0.60, 0.39, -0.61, 0.05, -0.41, -0.02, 0.24], [-0.12, -0.28, -0.39, -0.32, -0.70, 0.16, -0.05, 0.16], [-0.06, 0.05, -0.35, -0.14, 0.09, 0.12, -0.73, 0.01]]> : tensor<8x8xf32>
  %218 = stablehlo.dot_general %216, %217, contracting_dims = [1] x [0] : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32>
  %219 = stablehlo.constant dense<[0.35, 0.48, 0.43, -0.60, 0.18, 0.02, -0.35, -0.06]> : tensor<8xf32>
  %220 = stablehlo.broadcast_in_dim %219, dims = [1] : (tensor<8xf32>) -> tensor<8x8xf32>
  %221 = stablehlo.add %218, %220 : tensor<8x8xf32>
  %222 = stablehlo.add %199, %221 : tensor<8x8xf32>
  %223 = stablehlo.multiply %222, %222 : tensor<8x8xf32>
  %224 = stablehlo.constant dense<0.0> : tensor<f32>
  %225 = stablehlo.reduce(%223 init: %224) applies stablehlo.add across dimensions = [1] : (tensor<8x8xf32>, tensor<f32>) -> tensor<8xf32>
  %226 = stablehlo.broadcast_in_dim %225, dims = [0] : (tensor<8xf32>) -> tensor<8x8xf32>
  %227 = stablehlo.constant dense<8.0> : tensor<8x8xf32>
  %228 = stablehlo.divide %226, %227 : tensor<8x8xf32>
  %229 = stablehlo.constant dense<1.0e-05> : tensor<8x8xf32>
  %230 = stablehlo.add %228, %229 : tensor<8x8xf32>
  %231 = stablehlo.rsqrt %230 : tensor<8x8xf32>
  %232 = stablehlo.multiply %222, %231 : tensor<8x8xf32>
  %233 = stablehlo.constant dense<[[0.33, -0.21, 0.51, 0.01, -0.24, -0.16, -0.40, 0.55], [-0.41, -0.01, 0.07, 0.26, 0.02, -0.31, -0.36, 0.46], [-0.17, -0.29, 0.20, -0.48, -0.45, 0.11, 0.05, -0.56], [0.20, -0.11, 0.66, 0.56, 0.04, 0.02, 0.48, 0.16], [0.37, -0.39, -0.37, -0.61, -0.90, -0.57, 0.26, -0.77], [0.13, -0.77, -0.23, 0.81, 0.85, 0.61, 0.04, 0.26], [-0.28, -0.37, -0.26, 0.90, 0.08, 0.39, -0.24, 0.39], [0.14, -0.28, -0.16, -0.61, -0.55, 0.04, 0.09, 0.30]]> : tensor<8x8xf32>
  %234 = stablehlo.dot_general %232, %233, contracting_dims = [1] x [0] : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32>
  %235 = stablehlo.constant dense<[0.56, 0.30, -0.11, 0.57, 0.36, -0.19, 0.39, -0.14]> : tensor<8xf32>
  %236 = stablehlo.broadcast_in_dim %235, dims = [1] : (tensor<8xf32>) -> tensor<8x8xf32>
  %237 = stablehlo.add %234, %236 : tensor<8x8xf32>
  %238 = stablehlo.logistic %237 : tensor<8x8xf32>
  %239 = stablehlo.multiply %237, %238 : tensor<8x8xf32>
  %240 = stablehlo.constant dense<[[0.83, 0.38, -0.15, 0.12, -0.06, 0.17, -0.74, 0.27], [-0.03, 0.16, -0.25, 0.24, 0.35, 0.49, 0.21, -0.47], [-0.53, 0.60, -0.61, 0.02, 0.25, -0.17, -0.06, 0.33], [-0.15, 1.25, 0.51, -0.46, -0.03, -0.54, -0.47, 0.40], [-0.60, -0.15, -0.33, 0.05, -0.11, -0.18, 0.54, -0.06], [-0.12, 0.41, -0.48, -0.51, 0.25, 0.13, -0.41, -0.08], [0.30, 0.43, -0.16, -0.28, -0.27, -0.30, -0.61, -0.64], [0.08, 0.34, 0.45, 0.06, -0.71, 0.23, -1.10, -0.48]]> : tensor<8x8xf32>
  %241 = stablehlo.dot_general %239, %240, contracting_dims = [1] x [0] : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32>
  %242 = stablehlo.constant dense<[0.17, 0.03, 0.39, 0.27, 0.23, -0.69, -0.07, 0.24]> : tensor<8xf32>
  %243 = stablehlo.broadcast_in_dim %242, dims = [1] : (tensor<8xf32>) -> tensor<8x8xf32>
  %244 = stablehlo.add %241, %243 : tensor<8x8xf32>
  %245 = stablehlo.add %222, %244 : tensor<8x8xf32>
  %246 = stablehlo.multiply %245, %245 : tensor<8x8xf32>
  %247 = stablehlo.constant dense<0.0> : tensor<f32>
  %248 = stablehlo.reduce(%246 init: %247) applies stablehlo.add across dimensions = [1] : (tensor<8x8xf32>, tensor<f32>) -> tensor<8xf32>
  %249 = stablehlo.broadcast_in_dim %248, dims = [0] : (tensor<8xf32>) -> tensor<8x8xf32>
  %250 = stablehlo.constant dense<8.0> : tensor<8x8xf32>
  %251 = stablehlo.divide %249, %250 : tensor<8x8xf32>
  %252 = stablehlo.constant dense<1.0e-05> : tensor<8x8xf32>
  %253 = stablehlo.add %251, %252 : tensor<8x8xf32>
  %254 = stablehlo.rsqrt %253 : tensor<8x8xf32>
  %255 = stablehlo.multiply %245, %254 : tensor<8x8xf32>
  %256 = stablehlo.constant dense<[[-0.46, -1.02, 0.66, 0.26, 0.13, 0.27, 0.76, 0.44], [-0.48, 0.01, -0.36, 0.51, -0.07, -0.19, 0.80, 0.50], [-0.08, -0.58, -0.67, 0.02, -0.38, -0.62, 0.13, 0.05], [0.11, 0.45, -0.10, -0.35, -0.07, 0.74, 0.09, -0.23], [0.35, 0.66, 0.95, 0.13, 0.11, 0.09, 0.50, -0.72], [0.93, -0.09, 1.16, 0.24, 0.18, -0.79, 0.92, -0.09], [0.58, 0.11, -0.32, 0.50, -0.31, 0.63, 0.91, -0.58], [-0.36, 0.29, 0.15, 0.68, -0.30, -0.02, -0.14, 0.10]]> : tensor<8x8xf32>
  %257 = stablehlo.dot_general %255, %256, contracting_dims = [1] x [0] : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32>
  %258 = stablehlo.constant dense<[0.37, 0.13, -0.01, -0.69, 0.10, -0.56, 1.21, -0.18]> : tensor<8xf32>
  %259 = stablehlo.broadcast_in_dim %258, dims = [1] : (tensor<8xf32>) -> tensor<8x8xf32>
  %260 = stablehlo.add %257, %259 : tensor<8x8xf32>
  %261 = stablehlo.logistic %260 : tensor<8x8xf32>
  %262 = stablehlo.multiply %260, %261 : tensor<8x8xf32>
  %263 = stablehlo.constant dense<[[0.14, 0.27, -0.56, 0.02, -0.39, -0.62, 0.70, 0.01], [-0.40, 0.16, 0.51, 0.33, -0.04, 0.87, -0.51, 0.32], [-0.15, 0.17, -0.29, -0.30, 0.29, 0.34, 0.15, -0.01], [0.73, -0.18, 0.08, -0.52, -0.35, -0.42, 0.25, 0.04], [1.37, 0.29, 0.35, -0.85, 0.15, 0.18, -0.04, 0.52], [0.11, -0.10, 0.59, 0.35, -0.34, 0.02, -0.29, -0.79], [0.40, 0.80, 0.07, 0.85, 0.23, -0.48, 0.02, -0.61], [0.80, 0.24, 0.32, 0.12, 0.14, -0.02, -0.44, -0.07]]> : tensor<8x8xf32>
  %264 = stablehlo.dot_general %262, %263, contracting_dims = [1] x [0] : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32>
  %265 = stablehlo.constant dense<[-0.03, 0.24, 0.68, -0.06, 0.99, -0.07, -0.26, 0.23]> : tensor<8xf32>
  %266 = stablehlo.broadcast_in_dim %265, dims = [1] : (tensor<8xf32>) -> tensor<8x8xf32>
  %267 = stablehlo.add %264, %266 : tensor<8x8xf32>
  %268 = stablehlo.add %245, %267 : tensor<8x8xf32>
  %269 = stablehlo.multiply %268, %268 : tensor<8x8xf32>
  %270 = stablehlo.constant dense<0.0> : tensor<f32>
  %271 = stablehlo.reduce(%269 init: %270) applies stablehlo.add across dimensions = [1] : (tensor<8x8xf32>, tensor<f32>) -> tensor<8xf32>
  %272 = stablehlo.broadcast_in_dim %271, dims = [0] : (tensor<8xf32>) -> tensor<8x8xf32>
  %273 = stablehlo.constant dense<8.0> : tensor<8x8xf32>
  %274 = stablehlo.divide %272, %273 : tensor<8x8xf32>
  %275 = stablehlo.constant dense<1.0e-05> : tensor<8x8xf32>
  %276 = stablehlo.add %274, %275 : tensor<8x8xf32>
  %277 = stablehlo.rsqrt %276 : tensor<8x8xf32>
  %278 = stablehlo.multiply %268, %277 : tensor<8x8xf32>
  %279 = stablehlo.constant dense<[[0.47, 0.64, 0.52, -0.29], [0.11, 0.38, -0.04, -0.24], [-0.10, -0.02, -0.41, 0.06], [-0.31, -0.94, 0.51, 0.09], [-0.63, -0.13, -0.04, 0.38], [-0.40, -0.42, -0.15, 0.71], [-0.35, -0.14, 0.65, 0.88], [-0.34, -0.14, -0.76, -0.33]]> : tensor<8x4xf32>
  %280 = stablehlo.dot_general %278, %279, contracting_dims = [1] x [0] : (tensor<8x8xf32>, tensor<8x4xf32>) -> tensor<8x4xf32>
  %281 = stablehlo.constant dense<[0.21, 0.36, -0.60, -0.08]> : tensor<4xf32>
  %282 = stablehlo.broadcast_in_dim %281, dims = [1] : (tensor<4xf32>) -> tensor<8x4xf32>
  %283 = stablehlo.add %280, %282 : tensor<8x4xf32>
  %284 = stablehlo.tanh %283 : tensor<8x4xf32>
  return %284 : tensor<8x4xf32>
}
