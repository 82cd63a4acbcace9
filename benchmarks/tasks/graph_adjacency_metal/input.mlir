func.func @main(%arg0: tensor<64x16xf32>, %arg1: tensor<64x64xi1>) -> tensor<64x8xf32> {
  %0 = stablehlo.convert %arg1 : (tensor<64x64xi1>) -> tensor<64x64xf32>
  %1 = stablehlo.constant dense<0.0518> : tensor<16x32xf32>
  %2 = stablehlo.dot_general %arg0, %1, contracting_dims = [1] x [0] : (tensor<64x16xf32>, tensor<16x32xf32>) -> tensor<64x32xf32>
  %3 = stablehlo.constant dense<[0.24, -0.51, 0.52, -0.27, 0.54, -0.01, -0.11, -0.16, 0.17, 0.74, -0.02, -0.48, 0.05, 0.23, -0.48, -0.24, 0.19, -0.01, -0.12, -0.21, -0.36, -0.53, 0.55, 0.09, -0.24, -0.18, 0.52, -0.26, 0.40, -0.27, -0.22, -0.58]> : tensor<32xf32>
  %4 = stablehlo.broadcast_in_dim %3, dims = [1] : (tensor<32xf32>) -> tensor<64x32xf32>
  %5 = stablehlo.add %2, %4 : tensor<64x32xf32>
  %6 = stablehlo.multiply %5, %5 : tensor<64x32xf32>
  %7 = stablehlo.constant dense<0.0> : tensor<f32>
  %8 = stablehlo.reduce(%6 init: %7) applies stablehlo.add across dimensions = [1] : (tensor<64x32xf32>, tensor<f32>) -> tensor<64xf32>
  %9 = stablehlo.broadcast_in_dim %8, dims = [0] : (tensor<64xf32>) -> tensor<64x32xf32>
  %10 = stablehlo.constant dense<32.0> : tensor<64x32xf32>
  %11 = stablehlo.divide %9, %10 : tensor<64x32xf32>
  %12 = stablehlo.constant dense<1.0e-05> : tensor<64x32xf32>
  %13 = stablehlo.add %11, %12 : tensor<64x32xf32>
  %14 = stablehlo.rsqrt %13 : tensor<64x32xf32>
  %15 = stablehlo.multiply %5, %14 : tensor<64x32xf32>
  %16 = stablehlo.constant dense<0.0262> : tensor<32x64xf32>
  %17 = stablehlo.dot_general %15, %16, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x64xf32>) -> tensor<64x64xf32>
  %18 = stablehlo.constant dense<[-0.04, -0.30, 0.71, 0.02, 0.11, -0.10, 0.41, -0.07, 0.13, -0.09, -0.24, -0.16, -0.21, -0.23, -0.50, 0.41, 0.42, 0.39, -0.46, 0.03, -0.46, 0.02, 0.45, 0.03, -0.30, -0.60, 0.73, 0.81, 0.10, 0.25, 0.05, -0.45, 0.74, 0.02, 0.73, -0.66, 0.28, 0.02, 0.05, -0.24, 0.28, 0.94, -0.12, -0.40, -0.29, 0.00, 0.44, 0.46, 0.28, 0.31, -0.00, -0.56, 0.22, -1.08, -0.06, -0.09, 0.37, 0.39, 0.13, 0.31, 0.20, 0.05, 0.25, 0.31]> : tensor<64xf32>
  %19 = stablehlo.broadcast_in_dim %18, dims = [1] : (tensor<64xf32>) -> tensor<64x64xf32>
  %20 = stablehlo.add %17, %19 : tensor<64x64xf32>
  %21 = stablehlo.logistic %20 : tensor<64x64xf32>
  %22 = stablehlo.multiply %20, %21 : tensor<64x64xf32>
  %23 = stablehlo.constant dense<0.0326> : tensor<64x32xf32>
  %24 = stablehlo.dot_general %22, %23, contracting_dims = [1] x [0] : (tensor<64x64xf32>, tensor<64x32xf32>) -> tensor<64x32xf32>
  %25 = stablehlo.constant dense<[0.42, -0.23, -0.17, 0.18, 0.34, 0.06, -0.12, -0.08, -0.10, -0.39, 0.13, 0.29, 0.01, 0.50, 0.10, 1.07, 0.05, 0.18, -0.21, -0.28, -0.11, -0.69, -0.10, -0.03, -0.46, -0.38, 0.01, -0.25, -0.47, 0.44, -0.07, 0.61]> : tensor<32xf32>
  %26 = stablehlo.broadcast_in_dim %25, dims = [1] : (tensor<32xf32>) -> tensor<64x32xf32>
  %27 = stablehlo.add %24, %26 : tensor<64x32xf32>
  %28 = stablehlo.add %5, %27 : tensor<64x32xf32>
  %29 = stablehlo.multiply %28, %28 : tensor<64x32xf32>
  %30 = stablehlo.constant dense<0.0> : tensor<f32>
  %31 = stablehlo.reduce(%29 init: %30) applies stablehlo.add across dimensions = [1] : (tensor<64x32xf32>, tensor<f32>) -> tensor<64xf32>
  %32 = stablehlo.broadcast_in_dim %31, dims = [0] : (tensor<64xf32>) -> tensor<64x32xf32>
  %33 = stablehlo.constant dense<32.0> : tensor<64x32xf32>
  %34 = stablehlo.divide %32, %33 : tensor<64x32xf32>
  %35 = stablehlo.constant dense<1.0e-05> : tensor<64x32xf32>
  %36 = stablehlo.add %34, %35 : tensor<64x32xf32>
  %37 = stablehlo.rsqrt %36 : tensor<64x32xf32>
  %38 = stablehlo.multiply %28, %37 : tensor<64x32xf32>
  %39 = stablehlo.constant dense<0.0684> : tensor<32x64xf32>
  %40 = stablehlo.dot_general %38, %39, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x64xf32>) -> tensor<64x64xf32>
  %41 = stablehlo.constant dense<[-0.16, -0.18, -0.52, -0.98, -0.25, 0.83, 0.73, -0.83, 0.11, -1.28, 0.14, 0.31, 0.38, -0.61, -0.28, 0.12, 0.39, -0.51, -0.26, -0.63, -0.63, 0.27, -0.56, -0.60, 0.21, 0.23, 0.13, -0.52, 0.03, -0.07, -0.21, 0.13, 0.88, -0.44, -0.27, 0.36, 0.35, 0.26, -0.09, 0.01, 0.54, -0.35, 0.21, 0.39, -0.20, -0.15, 0.29, -0.42, -0.18, -0.70, -0.65, -0.58, 0.31, 0.00, 0.46, 0.01, 0.35, 0.07, 0.53, 0.89, 0.32, -0.28, 0.08, 0.43]> : tensor<64xf32>
  %42 = stablehlo.broadcast_in_dim %41, dims = [1] : (tensor<64xf32>) -> tensor<64x64xf32>
  %43 = stablehlo.add %40, %42 : tensor<64x64xf32>
  %44 = stablehlo.logistic %43 : tensor<64x64xf32>
  %45 = stablehlo.multiply %43, %44 : tensor<64x64xf32>
  %46 = stablehlo.constant dense<0.0575> : tensor<64x32xf32>
  %47 = stablehlo.dot_general %45, %46, contracting_dims = [1] x [0] : (tensor<64x64xf32>, tensor<64x32xf32>) -> tensor<64x32xf32>
  %48 = stablehlo.constant dense<[0.12, -0.20, 0.14, 0.05, -0.23, -0.13, 0.10, 0.52, -0.28, -0.04, 0.59, -0.31, 0.07, 0.18, -0.02, -0.01, 0.38, 0.26, 0.10, -0.24, 0.68, 0.50, 0.60, 0.13, -0.12, 0.07, -0.26, -0.83, 0.33, -0.37, 0.03, 0.55]> : tensor<32xf32>
  %49 = stablehlo.broadcast_in_dim %48, dims = [1] : (tensor<32xf32>) -> tensor<64x32xf32>
  %50 = stablehlo.add %47, %49 : tensor<64x32xf32>
  %51 = stablehlo.add %28, %50 : tensor<64x32xf32>
  %52 = stablehlo.multiply %51, %51 : tensor<64x32xf32>
  %53 = stablehlo.constant dense<0.0> : tensor<f32>
  %54 = stablehlo.reduce(%52 init: %53) applies stablehlo.add across dimensions = [1] : (tensor<64x32xf32>, tensor<f32>) -> tensor<64xf32>
  %55 = stablehlo.broadcast_in_dim %54, dims = [0] : (tensor<64xf32>) -> tensor<64x32xf32>
  %56 = stablehlo.constant dense<32.0> : tensor<64x32xf32>
  %57 = stablehlo.divide %55, %56 : tensor<64x32xf32>
  %58 = stablehlo.constant dense<1.0e-05> : tensor<64x32xf32>
  %59 = stablehlo.add %57, %58 : tensor<64x32xf32>
  %60 = stablehlo.rsqrt %59 : tensor<64x32xf32>
  %61 = stablehlo.multiply %51, %60 : tensor<64x32xf32>
  %62 = stablehlo.constant dense<0.0717> : tensor<32x64xf32>
  %63 = stablehlo.dot_general %61, %62, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x64xf32>) -> tensor<64x64xf32>
  %64 = stablehlo.constant dense<[0.22, 0.32, -0.16, 0.47, -0.26, 0.00, 0.06, 0.16, -0.06, -0.42, -0.15, 0.48, -0.32, -0.26, 0.20, 0.28, -0.20, -0.64, -0.18, -0.47, -0.05, -0.20, -0.50, 0.01, -0.25, -0.01, 0.19, 0.57, -0.48, -0.20, 0.20, -0.05, -0.11, -0.01, 0.16, 0.42, -0.25, -0.26, -0.15, -1.12, 0.00, -0.48, -0.49, -0.31, 0.34, 0.83, 0.01, 0.05, -0.54, 0.42, 0.17, 0.36, -0.01, -0.28, -0.72, 0.25, 0.30, -0.65, 0.28, 0.18, -0.26, 0.48, 0.22, 0.19]> : tensor<64xf32>
  %65 = stablehlo.broadcast_in_dim %64, dims = [1] : (tensor<64xf32>) -> tensor<64x64xf32>
  %66 = stablehlo.add %63, %65 : tensor<64x64xf32>
  %67 = stablehlo.logistic %66 : tensor<64x64xf32>
  %68 = stablehlo.multiply %66, %67 : tensor<64x64xf32>
  %69 = stablehlo.constant dense<0.0556> : tensor<64x32xf32>
  %70 = stablehlo.dot_general %68, %69, contracting_dims = [1] x [0] : (tensor<64x64xf32>, tensor<64x32xf32>) -> tensor<64x32xf32>
  %71 = stablehlo.constant dense<[0.40, -0.18, -0.91, -0.43, -0.38, -0.26, 0.05, 0.06, 0.97, -0.50, 0.21, 0.40, 0.50, -0.40, -0.47, -0.20, 0.02, 0.68, -0.70, 0.20, 0.07, 0.91, -0.19, 0.09, -0.22, -0.47, -0.10, -0.87, -0.15, 0.29, -0.29, -0.13]> : tensor<32xf32>
  %72 = stablehlo.broadcast_in_dim %71, dims = [1] : (tensor<32xf32>) -> tensor<64x32xf32>
  %73 = stablehlo.add %70, %72 : tensor<64x32xf32>
  %74 = stablehlo.add %51, %73 : tensor<64x32xf32>
  %75 = stablehlo.multiply %74, %74 : tensor<64x32xf32>
  %76 = stablehlo.constant dense<0.0> : tensor<f32>
  %77 = stablehlo.reduce(%75 init: %76) applies stablehlo.add across dimensions = [1] : (tensor<64x32xf32>, tensor<f32>) -> tensor<64xf32>
  %78 = stablehlo.broadcast_in_dim %77, dims = [0] : (tensor<64xf32>) -> tensor<64x32xf32>
  %79 = stablehlo.constant dense<32.0> : tensor<64x32xf32>
  %80 = stablehlo.divide %78, %79 : tensor<64x32xf32>
  %81 = stablehlo.constant dense<1.0e-05> : tensor<64x32xf32>
  %82 = stablehlo.add %80, %81 : tensor<64x32xf32>
  %83 = stablehlo.rsqrt %82 : tensor<64x32xf32>
  %84 = stablehlo.multiply %74, %83 : tensor<64x32xf32>
  %85 = stablehlo.constant dense<0.0101> : tensor<32x32xf32>
  %86 = stablehlo.dot_general %84, %85, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x32xf32>) -> tensor<64x32xf32>
  %87 = stablehlo.constant dense<[-0.10, -0.29, 0.17, 0.28, 0.16, -0.05, -0.03, 0.93, -0.52, -0.16, 0.00, 0.59, -0.24, -0.18, 0.63, 0.12, 0.08, -0.01, 0.62, -0.39, 0.66, 0.76, -0.47, 0.48, -0.64, -0.60, 0.48, 0.74, 0.22, -0.19, 0.07, 0.15]> : tensor<32xf32>
  %88 = stablehlo.broadcast_in_dim %87, dims = [1] : (tensor<32xf32>) -> tensor<64x32xf32>
  %89 = stablehlo.add %86, %88 : tensor<64x32xf32>
  %90 = stablehlo.constant dense<0.0848> : tensor<32x32xf32>
  %91 = stablehlo.dot_general %84, %90, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x32xf32>) -> tensor<64x32xf32>
  %92 = stablehlo.constant dense<[-0.05, 0.49, 0.18, -0.08, 0.55, -0.20, 0.52, 0.30, 0.05, -0.28, 0.04, -0.05, 0.75, 0.24, -0.20, 0.66, 0.44, -0.28, -0.20, -0.15, 0.29, -0.09, -0.71, -0.16, 0.47, 0.35, 0.21, 0.99, 0.18, 0.88, -0.16, 0.22]> : tensor<32xf32>
  %93 = stablehlo.broadcast_in_dim %92, dims = [1] : (tensor<32xf32>) -> tensor<64x32xf32>
  %94 = stablehlo.add %91, %93 : tensor<64x32xf32>
  %95 = stablehlo.constant dense<0.0706> : tensor<32x32xf32>
  %96 = stablehlo.dot_general %84, %95, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x32xf32>) -> tensor<64x32xf32>
  %97 = stablehlo.constant dense<[0.23, -0.19, -0.22, -0.43, 0.01, -0.81, -0.23, 0.05, 0.51, -0.07, -0.24, 0.52, -0.51, 0.04, 0.45, 0.01, -0.31, -0.26, 0.02, 0.23, 0.36, -0.43, 0.12, 0.13, -0.27, 0.60, 0.14, 0.16, 0.69, 0.01, 0.37, -0.17]> : tensor<32xf32>
  %98 = stablehlo.broadcast_in_dim %97, dims = [1] : (tensor<32xf32>) -> tensor<64x32xf32>
  %99 = stablehlo.add %96, %98 : tensor<64x32xf32>
  %100 = stablehlo.transpose %94, dims = [1, 0] : (tensor<64x32xf32>) -> tensor<32x64xf32>
  %101 = stablehlo.dot_general %89, %100, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x64xf32>) -> tensor<64x64xf32>
  %102 = stablehlo.constant dense<0xFF800000> : tensor<f32>
  %103 = stablehlo.reduce(%101 init: %102) applies stablehlo.maximum across dimensions = [1] : (tensor<64x64xf32>, tensor<f32>) -> tensor<64xf32>
  %104 = stablehlo.broadcast_in_dim %103, dims = [0] : (tensor<64xf32>) -> tensor<64x64xf32>
  %105 = stablehlo.subtract %101, %104 : tensor<64x64xf32>
  %106 = stablehlo.exponential %105 : tensor<64x64xf32>
  %107 = stablehlo.constant dense<0.0> : tensor<f32>
  %108 = stablehlo.reduce(%106 init: %107) applies stablehlo.add across dimensions = [1] : (tensor<64x64xf32>, tensor<f32>) -> tensor<64xf32>
  %109 = stablehlo.broadcast_in_dim %108, dims = [0] : (tensor<64xf32>) -> tensor<64x64xf32>
  %110 = stablehlo.divide %106, %109 : tensor<64x64xf32>
  %111 = stablehlo.dot_general %110, %99, contracting_dims = [1] x [0] : (tensor<64x64xf32>, tensor<64x32xf32>) -> tensor<64x32xf32>
  %112 = stablehlo.constant dense<0.0797> : tensor<32x32xf32>
  %113 = stablehlo.dot_general %111, %112, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x32xf32>) -> tensor<64x32xf32>
  %114 = stablehlo.constant dense<[-0.12, 0.21, 0.72, 0.62, 0.61, -0.83, -0.02, -1.00, -0.11, 0.17, -0.58, -0.28, -0.59, 0.06, 0.11, 0.28, -0.43, 0.24, 0.42, 0.38, -0.39, 0.35, -0.42, 0.24, -0.07, -0.28, -0.19, 0.36, 0.14, -1.03, -0.30, -0.59]> : tensor<32xf32>
  %115 = stablehlo.broadcast_in_dim %114, dims = [1] : (tensor<32xf32>) -> tensor<64x32xf32>
  %116 = stablehlo.add %113, %115 : tensor<64x32xf32>
  %117 = stablehlo.add %74, %116 : tensor<64x32xf32>
  %118 = stablehlo.multiply %117, %117 : tensor<64x32xf32>
  %119 = stablehlo.constant dense<0.0> : tensor<f32>
  %120 = stablehlo.reduce(%118 init: %119) applies stablehlo.add across dimensions = [1] : (tensor<64x32xf32>, tensor<f32>) -> tensor<64xf32>
  %121 = stablehlo.broadcast_in_dim %120, dims = [0] : (tensor<64xf32>) -> tensor<64x32xf32>
  %122 = stablehlo.constant dense<32.0> : tensor<64x32xf32>
  %123 = stablehlo.divide %121, %122 : tensor<64x32xf32>
  %124 = stablehlo.constant dense<1.0e-05> : tensor<64x32xf32>
  %125 = stablehlo.add %123, %124 : tensor<64x32xf32>
  %126 = stablehlo.rsqrt %125 : tensor<64x32xf32>
  %127 = stablehlo.multiply %117, %126 : tensor<64x32xf32>
  %128 = stablehlo.constant dense<0.0220> : tensor<32x64xf32>
  %129 = stablehlo.dot_general %127, %128, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x64xf32>) -> tensor<64x64xf32>
  %130 = stablehlo.constant dense<[0.43, 0.12, -0.24, -0.40, -0.28, 0.16, -0.35, -0.21, -0.18, -0.48, 0.32, -0.12, -0.51, 0.76, 0.07, 0.33, 0.05, -0.18, 0.70, -0.26, -0.01, 0.40, 0.64, -0.36, 0.19, 0.38, 0.38, -0.15, -0.24, 0.05, 0.59, 0.46, -0.31, 0.35, -0.24, -0.01, -0.09, 0.30, -0.05, 0.22, -0.13, 0.70, -0.07, 0.04, 0.28, 0.61, -0.07, -0.45, -0.18, -0.01, 0.09, -0.30, 0.41, 0.30, -0.05, -0.29, 0.55, 0.10, 0.54, -0.14, 0.15, -0.11, -0.46, -0.62]> : tensor<64xf32>
  %131 = stablehlo.broadcast_in_dim %130, dims = [1] : (tensor<64xf32>) -> tensor<64x64xf32>
  %132 = stablehlo.add %129, %131 : tensor<64x64xf32>
  %133 = stablehlo.logistic %132 : tensor<64x64xf32>
  %134 = stablehlo.multiply %132, %133 : tensor<64x64xf32>
  %135 = stablehlo.constant dense<0.0440> : tensor<64x32xf32>
  %136 = stablehlo.dot_general %134, %135, contracting_dims = [1] x [0] : (tensor<64x64xf32>, tensor<64x32xf32>) -> tensor<64x32xf32>
  %137 = stablehlo.constant dense<[0.28, -0.24, -0.29, 0.72, -0.05, 0.63, 0.77, 0.05, 0.58, 0.11, -0.25, -0.09, -0.29, 0.17, 0.70, 0.01, -0.57, 0.29, 0.12, -0.54, -0.47, -0.26, -0.30, -0.18, -0.40, 0.22, -0.18, 0.94, -0.12, -0.02, -0.43, 0.35]> : tensor<32xf32>
  %138 = stablehlo.broadcast_in_dim %137, dims = [1] : (tensor<32xf32>) -> tensor<64x32xf32>
  %139 = stablehlo.add %136, %138 : tensor<64x32xf32>
  %140 = stablehlo.add %117, %139 : tensor<64x32xf32>
  %141 = stablehlo.multiply %140, %140 : tensor<64x32xf32>
  %142 = stablehlo.constant dense<0.0> : tensor<f32>
  %143 = stablehlo.reduce(%141 init: %142) applies stablehlo.add across dimensions = [1] : (tensor<64x32xf32>, tensor<f32>) -> tensor<64xf32>
  %144 = stablehlo.broadcast_in_dim %143, dims = [0] : (tensor<64xf32>) -> tensor<64x32xf32>
  %145 = stablehlo.constant dense<32.0> : tensor<64x32xf32>
  %146 = stablehlo.divide %144, %145 : tensor<64x32xf32>
  %147 = stablehlo.constant dense<1.0e-05> : tensor<64x32xf32>
  %148 = stablehlo.add %146, %147 : tensor<64x32xf32>
  %149 = stablehlo.rsqrt %148 : tensor<64x32xf32>
  %150 = stablehlo.multiply %140, %149 : tensor<64x32xf32>
  %151 = stablehlo.constant dense<0.0359> : tensor<32x64xf32>
  %152 = stablehlo.dot_general %150, %151, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x64xf32>) -> tensor<64x64xf32>
  %153 = stablehlo.constant dense<[0.12, -0.06, 0.03, -0.12, 0.66, -0.14, -0.27, 0.53, 0.78, 0.07, -0.45, 0.19, 0.11, 0.13, -0.77, -0.39, 0.18, -0.06, -0.43, 0.22, -0.09, -0.02, -0.38, 0.01, 0.48, 0.36, 0.51, -0.01, -0.30, -0.56, -0.26, 0.05, -0.16, -0.10, 0.11, 0.00, 0.09, 0.56, -0.41, -0.69, 1.00, 0.09, 0.04, 0.31, 0.21, -0.15, -0.38, 0.10, -0.76, -0.43, -0.08, -0.07, -0.50, 0.20, -0.87, -0.51, -0.08, -0.25, 0.33, -0.88, 0.08, -0.20, -0.11, -0.18]> : tensor<64xf32>
  %154 = stablehlo.broadcast_in_dim %153, dims = [1] : (tensor<64xf32>) -> tensor<64x64xf32>
  %155 = stablehlo.add %152, %154 : tensor<64x64xf32>
  %156 = stablehlo.logistic %155 : tensor<64x64xf32>
  %157 = stablehlo.multiply %155, %156 : tensor<64x64xf32>
  %158 = stablehlo.constant dense<0.0599> : tensor<64x32xf32>
  %159 = stablehlo.dot_general %157, %158, contracting_dims = [1] x [0] : (tensor<64x64xf32>, tensor<64x32xf32>) -> tensor<64x32xf32>
  %160 = stablehlo.constant dense<[0.24, -0.09, 0.06, 0.29, -0.60, -0.24, -0.56, 0.24, 0.07, 0.33, 0.77, 0.22, 0.13, 0.33, 0.66, -0.16, -0.08, -0.33, -0.05, 0.10, -0.07, 0.25, -0.17, 0.04, 0.10, -0.70, 0.67, 0.30, 0.53, -0.18, 0.42, -0.07]> : tensor<32xf32>
  %161 = stablehlo.broadcast_in_dim %160, dims = [1] : (tensor<32xf32>) -> tensor<64x32xf32>
  %162 = stablehlo.add %159, %161 : tensor<64x32xf32>
  %163 = stablehlo.add %140, %162 : tensor<64x32xf32>
  %164 = stablehlo.multiply %163, %163 : tensor<64x32xf32>
  %165 = stablehlo.constant dense<0.0> : tensor<f32>
  %166 = stablehlo.reduce(%164 init: %165) applies stablehlo.add across dimensions = [1] : (tensor<64x32xf32>, tensor<f32>) -> tensor<64xf32>
  %167 = stablehlo.broadcast_in_dim %166, dims = [0] : (tensor<64xf32>) -> tensor<64x32xf32>
  %168 = stablehlo.constant dense<32.0> : tensor<64x32xf32>
  %169 = stablehlo.divide %167, %168 : tensor<64x32xf32>
  %170 = stablehlo.constant dense<1.0e-05> : tensor<64x32xf32>
  %171 = stablehlo.add %169, %170 : tensor<64x32xf32>
  %172 = stablehlo.rsqrt %171 : tensor<64x32xf32>
  %173 = stablehlo.multiply %163, %172 : tensor<64x32xf32>
  %174 = stablehlo.constant dense<0.0249> : tensor<32x64xf32>
  %175 = stablehlo.dot_general %173, %174, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x64xf32>) -> tensor<64x64xf32>
  %176 = stablehlo.constant dense<[0.33, -0.39, -0.37, -0.04, 0.74, -0.09, 0.35, 0.32, 0.64, 0.38, -0.45, -0.70, -0.24, 0.32, 0.17, -0.62, 0.51, -0.58, 0.22, 0.03, -0.08, -0.47, 0.15, 0.86, -0.25, 0.71, -0.52, 0.06, -0.21, 0.18, 0.16, 1.09, 0.45, 0.05, -0.33, 0.35, -0.07, -0.69, 0.88, 0.02, -0.03, -0.58, 0.01, 0.30, 0.72, -0.12, -0.17, 0.62, -0.17, 0.05, 0.13, 0.34, -0.24, 0.33, 0.26, -0.55, 0.39, 0.32, -0.15, -0.76, 0.24, -0.18, -0.72, -0.47]> : tensor<64xf32>
  %177 = stablehlo.broadcast_in_dim %176, dims = [1] : (tensor<64xf32>) -> tensor<64x64xf32>
  %178 = stablehlo.add %175, %177 : tensor<64x64xf32>
  %179 = stablehlo.logistic %178 : tensor<64x64xf32>
  %180 = stablehlo.multiply %178, %179 : tensor<64x64xf32>
  %181 = stablehlo.constant dense<0.0366> : tensor<64x32xf32>
  %182 = stablehlo.dot_general %180, %181, contracting_dims = [1] x [0] : (tensor<64x64xf32>, tensor<64x32xf32>) -> tensor<64x32xf32>
  %183 = stablehlo.constant dense<[0.45, -0.42, 0.63, 0.10, 0.23, 0.16, 0.27, -0.27, -0.17, -0.74, -0.15, 0.20, 0.08, -0.42, -0.58, 0.30, -0.01, -0.45, -0.22, -0.86, 0.76, -0.05, 0.53, -1.22, 0.59, -0.04, -0.13, -0.96, -0.30, 0.11, -0.26, -1.18]> : tensor<32xf32>
  %184 = stablehlo.broadcast_in_dim %183, dims = [1] : (tensor<32xf32>) -> tensor<64x32xf32>
  %185 = stablehlo.add %182, %184 : tensor<64x32xf32>
  %186 = stablehlo.add %163, %185 : tensor<64x32xf32>
  %187 = stablehlo.multiply %186, %186 : tensor<64x32xf32>
  %188 = stablehlo.constant dense<0.0> : tensor<f32>
  %189 = stablehlo.reduce(%187 init: %188) applies stablehlo.add across dimensions = [1] : (tensor<64x32xf32>, tensor<f32>) -> tensor<64xf32>
  %190 = stablehlo.broadcast_in_dim %189, dims = [0] : (tensor<64xf32>) -> tensor<64x32xf32>
  %191 = stablehlo.constant dense<32.0> : tensor<64x32xf32>
  %192 = stablehlo.divide %190, %191 : tensor<64x32xf32>
  %193 = stablehlo.constant dense<1.0e-05> : tensor<64x32xf32>
  %194 = stablehlo.add %192, %193 : tensor<64x32xf32>
  %195 = stablehlo.rsqrt %194 : tensor<64x32xf32>
  %196 = stablehlo.multiply %186, %195 : tensor<64x32xf32>
  %197 = stablehlo.constant dense<0.0630> : tensor<32x64xf32>
  %198 = stablehlo.dot_general %196, %197, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x64xf32>) -> tensor<64x64xf32>
  %199 = stablehlo.constant dense<[0.20, -0.21, -0.79, -0.08, -0.53, -0.50, 0.52, 0.27, 0.19, -0.26, -0.29, 0.09, 0.00, -0.18, 0.35, 0.09, -0.11, 0.28, -0.17, 0.78, 0.04, 0.05, -0.99, -0.37, -0.24, -0.29, -0.16, 0.38, -0.47, -0.23, -0.12, -0.40, -0.00, 0.10, -0.21, -0.02, 0.24, 0.28, 0.15, -0.64, 0.18, -0.35, -0.97, -0.08, 0.52, 0.47, -0.79, 0.42, -0.08, -0.36, 0.53, -0.17, 0.06, -0.82, 0.11, 1.07, -0.25, -0.57, -0.23, -0.28, -0.03, -0.64, 0.13, -0.39]> : tensor<64xf32>
  %200 = stablehlo.broadcast_in_dim %199, dims = [1] : (tensor<64xf32>) -> tensor<64x64xf32>
  %201 = stablehlo.add %198, %200 : tensor<64x64xf32>
  %202 = stablehlo.logistic %201 : tensor<64x64xf32>
  %203 = stablehlo.multiply %201, %202 : tensor<64x64xf32>
  %204 = stablehlo.constant dense<0.0445> : tensor<64x32xf32>
  %205 = stablehlo.dot_general %203, %204, contracting_dims = [1] x [0] : (tensor<64x64xf32>, tensor<64x32xf32>) -> tensor<64x32xf32>
  %206 = stablehlo.constant dense<[0.28, 0.12, -0.31, 0.25, -0.16, 0.04, 0.57, -0.65, -0.18, -0.35, -0.49, 0.04, 0.05, 0.20, 0.30, -0.24, 0.04, -0.28, 0.26, -0.06, -0.16, -0.02, -0.06, -0.21, 0.58, -0.74, -0.13, 0.23, -0.09, 0.24, -0.03, -0.35]> : tensor<32xf32>
  %207 = stablehlo.broadcast_in_dim %206, dims = [1] : (tensor<32xf32>) -> tensor<64x32xf32>
  %208 = stablehlo.add %205, %207 : tensor<64x32xf32>
  %209 = stablehlo.add %186, %208 : tensor<64x32xf32>
  %210 = stablehlo.multiply %209, %209 : tensor<64x32xf32>
  %211 = stablehlo.constant dense<0.0> : tensor<f32>
  %212 = stablehlo.reduce(%210 init: %211) applies stablehlo.add across dimensions = [1] : (tensor<64x32xf32>, tensor<f32>) -> tensor<64xf32>
  %213 = stablehlo.broadcast_in_dim %212, dims = [0] : (tensor<64xf32>) -> tensor<64x32xf32>
  %214 = stablehlo.constant dense<32.0> : tensor<64x32xf32>
  %215 = stablehlo.divide %213, %214 : tensor<64x32xf32>
  %216 = stablehlo.constant dense<1.0e-05> : tensor<64x32xf32>
  %217 = stablehlo.add %215, %216 : tensor<64x32xf32>
  %218 = stablehlo.rsqrt %217 : tensor<64x32xf32>
  %219 = stablehlo.multiply %209, %218 : tensor<64x32xf32>
  %220 = stablehlo.constant dense<0.0300> : tensor<32x64xf32>
  %221 = stablehlo.dot_general %219, %220, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x64xf32>) -> tensor<64x64xf32>
  %222 = stablehlo.constant dense<[0.07, -0.74, -0.30, 0.60, -0.67, 0.21, -0.68, -0.18, -0.24, -0.15, 0.39, -0.90, 0.03, 0.06, 0.07, -0.08, -0.02, 0.50, -0.57, 0.23, -0.22, -0.13, 0.31, -0.67, 0.33, -0.22, 0.26, -0.47, -0.22, 0.01, -0.10, 0.01, -0.36, -0.83, -0.14, 0.15, 0.35, 0.04, -0.23, -0.45, -0.03, -0.64, -0.46, 0.27, -0.10, -0.25, 0.36, -0.20, 0.65, -0.14, 0.37, 0.18, -0.17, -0.45, 0.49, 0.24, 0.32, 0.10, -0.43, -0.46, 0.41, -0.11, -0.08, -0.15]> : tensor<64xf32>
  %223 = stablehlo.broadcast_in_dim %222, dims = [1] : (tensor<64xf32>) -> tensor<64x64xf32>
  %224 = stablehlo.add %221, %223 : tensor<64x64xf32>
  %225 = stablehlo.logistic %224 : tensor<64x64xf32>
  %226 = stablehlo.multiply %224, %225 : tensor<64x64xf32>
  %227 = stablehlo.constant dense<0.0550> : tensor<64x32xf32>
  %228 = stablehlo.dot_general %226, %227, contracting_dims = [1] x [0] : (tensor<64x64xf32>, tensor<64x32xf32>) -> tensor<64x32xf32>
  %229 = stablehlo.constant dense<[-0.26, -0.71, -0.24, -0.28, 0.02, 0.37, -0.55, 0.22, -0.65, 0.63, -0.00, 0.44, 0.23, 0.43, 0.53, 0.18, 0.44, 0.29, -0.20, 0.62, 0.25, -0.02, -0.74, -0.29, 0.72, 0.10, -0.10, 0.26, -0.15, 0.51, 0.10, -0.47]> : tensor<32xf32>
  %230 = stablehlo.broadcast_in_dim %229, dims = [1] : (tensor<32xf32>) -> tensor<64x32xf32>
  %231 = stablehlo.add %228, %230 : tensor<64x32xf32>
  %232 = stablehlo.add %209, %231 : tensor<64x32xf32>
  %233 = stablehlo.multiply %232, %232 : tensor<64x32xf32>
  %234 = stablehlo.constant dense<0.0> : tensor<f32>
  %235 = stablehlo.reduce(%233 init: %234) applies stablehlo.add across dimensions = [1] : (tensor<64x32xf32>, tensor<f32>) -> tensor<64xf32>
  %236 = stablehlo.broadcast_in_dim %235, dims = [0] : (tensor<64xf32>) -> tensor<64x32xf32>
  %237 = stablehlo.constant dense<32.0> : tensor<64x32xf32>
  %238 = stablehlo.divide %236, %237 : tensor<64x32xf32>
  %239 = stablehlo.constant dense<1.0e-05> : tensor<64x32xf32>
  %240 = stablehlo.add %238, %239 : tensor<64x32xf32>
  %241 = stablehlo.rsqrt %240 : tensor<64x32xf32>
  %242 = stablehlo.multiply %232, %241 : tensor<64x32xf32>
  %243 = stablehlo.constant dense<0.0324> : tensor<32x32xf32>
  %244 = stablehlo.dot_general %242, %243, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x32xf32>) -> tensor<64x32xf32>
  %245 = stablehlo.constant dense<[0.17, -0.15, -0.09, -0.11, -0.26, 0.51, 0.19, 0.21, 0.16, -0.71, -0.97, 0.12, -1.06, 0.94, 0.35, -0.66, 0.55, 0.01, 0.07, -0.39, -0.36, 0.61, 0.59, 0.55, -0.34, -0.00, -0.03, -0.37, 0.57, -0.48, 0.77, 0.31]> : tensor<32xf32>
  %246 = stablehlo.broadcast_in_dim %245, dims = [1] : (tensor<32xf32>) -> tensor<64x32xf32>
  %247 = stablehlo.add %244, %246 : tensor<64x32xf32>
  %248 = stablehlo.constant dense<0.0798> : tensor<32x32xf32>
  %249 = stablehlo.dot_general %242, %248, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x32xf32>) -> tensor<64x32xf32>
  %250 = stablehlo.constant dense<[-0.06, 0.31, 0.69, -0.54, 0.11, -0.45, 0.29, -0.68, -0.39, 0.58, 0.28, 0.03, 0.77, -0.08, 0.10, 0.33, -0.00, 0.64, -0.76, 0.24, -0.27, 0.76, -0.46, -0.25, 0.73, 0.22, -0.23, 0.04, -0.18, -0.24, -0.55, -0.71]> : tensor<32xf32>
  %251 = stablehlo.broadcast_in_dim %250, dims = [1] : (tensor<32xf32>) -> tensor<64x32xf32>
  %252 = stablehlo.add %249, %251 : tensor<64x32xf32>
  %253 = stablehlo.constant dense<0.0619> : tensor<32x32xf32>
  %254 = stablehlo.dot_general %242, %253, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x32xf32>) -> tensor<64x32xf32>
  %255 = stablehlo.constant dense<[-0.42, 0.15, 0.52, 0.05, 0.03, -0.44, -0.20, -0.31, -0.53, 0.02, -0.46, 0.23, 0.16, 0.01, -0.21, 0.10, -0.68, -0.04, 0.80, 0.70, 0.28, 0.12, -0.17, -0.37, -0.11, 0.55, 0.14, -0.79, 0.20, 0.15, -0.67, 0.28]> : tensor<32xf32>
  %256 = stablehlo.broadcast_in_dim %255, dims = [1] : (tensor<32xf32>) -> tensor<64x32xf32>
  %257 = stablehlo.add %254, %256 : tensor<64x32xf32>
  %258 = stablehlo.transpose %252, dims = [1, 0] : (tensor<64x32xf32>) -> tensor<32x64xf32>
  %259 = stablehlo.dot_general %247, %258, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x64xf32>) -> tensor<64x64xf32>
  %260 = stablehlo.constant dense<0xFF800000> : tensor<f32>
  %261 = stablehlo.reduce(%259 init: %260) applies stablehlo.maximum across dimensions = [1] : (tensor<64x64xf32>, tensor<f32>) -> tensor<64xf32>
  %262 = stablehlo.broadcast_in_dim %261, dims = [0] : (tensor<64xf32>) -> tensor<64x64xf32>
  %263 = stablehlo.subtract %259, %262 : tensor<64x64xf32>
  %264 = stablehlo.exponential %263 : tensor<64x64xf32>
  %265 = stablehlo.constant dense<0.0> : tensor<f32>
  %266 = stablehlo.reduce(%264 init: %265) applies stablehlo.add across dimensions = [1] : (tensor<64x64xf32>, tensor<f32>) -> tensor<64xf32>
  %267 = stablehlo.broadcast_in_dim %266, dims = [0] : (tensor<64xf32>) -> tensor<64x64xf32>
  %268 = stablehlo.divide %264, %267 : tensor<64x64xf32>
  %269 = stablehlo.dot_general %268, %257, contracting_dims = [1] x [0] : (tensor<64x64xf32>, tensor<64x32xf32>) -> tensor<64x32xf32>
  %270 = stablehlo.constant dense<0.0153> : tensor<32x32xf32>
  %271 = stablehlo.dot_general %269, %270, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x32xf32>) -> tensor<64x32xf32>
  %272 = stablehlo.constant dense<[-0.17, -0.07, -0.14, -0.73, -0.04, 0.12, 0.27, -0.47, 0.42, 0.32, -1.06, -0.37, 0.49, 0.05, -1.02, -0.07, 0.15, 0.21, -0.01, -0.14, -0.12, 0.42, 0.95, -0.13, 0.25, 0.24, -0.38, 0.14, -0.62, -0.96, -0.65, 0.05]> : tensor<32xf32>
  %273 = stablehlo.broadcast_in_dim %272, dims = [1] : (tensor<32xf32>) -> tensor<64x32xf32>
  %274 = stablehlo.add %271, %273 : tensor<64x32xf32>
  %275 = stablehlo.add %232, %274 : tensor<64x32xf32>
  %276 = stablehlo.multiply %275, %275 : tensor<64x32xf32>
  %277 = stablehlo.constant dense<0.0> : tensor<f32>
  %278 = stablehlo.reduce(%276 init: %277) applies stablehlo.add across dimensions = [1] : (tensor<64x32xf32>, tensor<f32>) -> tensor<64xf32>
  %279 = stablehlo.broadcast_in_dim %278, dims = [0] : (tensor<64xf32>) -> tensor<64x32xf32>
  %280 = stablehlo.constant dense<32.0> : tensor<64x32xf32>
  %281 = stablehlo.divide %279, %280 : tensor<64x32xf32>
  %282 = stablehlo.constant dense<1.0e-05> : tensor<64x32xf32>
  %283 = stablehlo.add %281, %282 : tensor<64x32xf32>
  %284 = stablehlo.rsqrt %283 : tensor<64x32xf32>
  %285 = stablehlo.multiply %275, %284 : tensor<64x32xf32>
  %286 = stablehlo.constant dense<0.0164> : tensor<32x64xf32>
  %287 = stablehlo.dot_general %285, %286, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x64xf32>) -> tensor<64x64xf32>
  %288 = stablehlo.constant dense<[-0.19, -0.17, -0.14, -0.21, -0.09, 0.45, 0.35, 0.50, 0.32, 0.16, 0.71, 0.00, -0.14, 0.65, 0.33, -0.54, -0.89, 0.03, -0.43, 0.04, 0.35, -0.25, 0.34, -0.09, -0.10, -0.46, 0.26, 0.15, 0.59, 0.32, -0.28, -0.08, 0.45, 0.44, 0.26, -0.20, -0.64, 0.15, 0.40, 1.16, -0.04, -0.50, -0.08, 0.24, -0.18, -0.23, -0.38, -0.83, -0.74, -0.37, -0.13, 0.02, -0.38, 0.08, 0.28, 0.08, -0.00, -0.62, -0.68, 0.07, 0.26, 0.45, -0.86, -0.08]> : tensor<64xf32>
  %289 = stablehlo.broadcast_in_dim %288, dims = [1] : (tensor<64xf32>) -> tensor<64x64xf32>
  %290 = stablehlo.add %287, %289 : tensor<64x64xf32>
  %291 = stablehlo.logistic %290 : tensor<64x64xf32>
  %292 = stablehlo.multiply %290, %291 : tensor<64x64xf32>
  %293 = stablehlo.constant dense<0.0738> : tensor<64x32xf32>
  %294 = stablehlo.dot_general %292, %293, contracting_dims = [1] x [0] : (tensor<64x64xf32>, tensor<64x32xf32>) -> tensor<64x32xf32>
  %295 = stablehlo.constant dense<[-0.18, 0.31, 0.57, 0.77, 0.13, -0.17, 0.07, 0.18, -0.68, 0.11, -0.33, -0.67, -0.44, -0.20, -0.20, 0.97, 0.19, -1.12, 0.52, -0.56, 0.50, -0.00, 0.02, -0.22, -0.11, 0.23, -0.49, 0.39, 0.46, -0.77, -0.62, 0.38]> : tensor<32xf32>
  %296 = stablehlo.broadcast_in_dim %295, dims = [1] : (tensor<32xf32>) -> tensor<64x32xf32>
  %297 = stablehlo.add %294, %296 : tensor<64x32xf32>
  %298 = stablehlo.add %275, %297 : tensor<64x32xf32>
  %299 = stablehlo.multiply %298, %298 : tensor<64x32xf32>
  %300 = stablehlo.constant dense<0.0> : tensor<f32>
  %301 = stablehlo.reduce(%299 init: %300) applies stablehlo.add across dimensions = [1] : (tensor<64x32xf32>, tensor<f32>) -> tensor<64xf32>
  %302 = stablehlo.broadcast_in_dim %301, dims = [0] : (tensor<64xf32>) -> tensor<64x32xf32>
  %303 = stablehlo.constant dense<32.0> : tensor<64x32xf32>
  %304 = stablehlo.divide %302, %303 : tensor<64x32xf32>
  %305 = stablehlo.constant dense<1.0e-05> : tensor<64x32xf32>
  %306 = stablehlo.add %304, %305 : tensor<64x32xf32>
  %307 = stablehlo.rsqrt %306 : tensor<64x32xf32>
  %308 = stablehlo.multiply %298, %307 : tensor<64x32xf32>
  %309 = stablehlo.constant dense<0.0580> : tensor<32x64xf32>
  %310 = stablehlo.dot_general %308, %309, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x64xf32>) -> tensor<64x64xf32>
  %311 = stablehlo.constant dense<[0.21, 0.36, -0.07, 0.39, -0.27, -0.05, 0.22, -0.16, -0.56, -0.97, -0.47, -0.04, 0.02, -0.66, -0.32, -0.16, -0.24, 0.35, -0.44, 0.53, -0.10, -0.16, 0.64, -0.82, -0.00, 0.53, 0.24, -0.42, 0.04, 0.52, 0.11, 0.10, -0.53, -0.22, -0.45, 0.01, 0.29, -0.09, -0.35, -0.08, -0.25, 0.26, 0.10, -0.80, -0.18, 0.48, -0.38, -0.41, -0.12, -0.30, -0.09, -0.03, 0.55, -0.52, -0.01, 0.66, 0.21, -0.04, -0.14, -0.03, 0.68, -0.25, 0.15, 0.40]> : tensor<64xf32>
  %312 = stablehlo.broadcast_in_dim %311, dims = [1] : (tensor<64xf32>) -> tensor<64x64xf32>
  %313 = stablehlo.add %310, %312 : tensor<64x64xf32>
  %314 = stablehlo.logistic %313 : tensor<64x64xf32>
  %315 = stablehlo.multiply %313, %314 : tensor<64x64xf32>
  %316 = stablehlo.constant dense<0.0839> : tensor<64x32xf32>
  %317 = stablehlo.dot_general %315, %316, contracting_dims = [1] x [0] : (tensor<64x64xf32>, tensor<64x32xf32>) -> tensor<64x32xf32>
  %318 = stablehlo.constant dense<[-0.46, 0.04, 0.34, 0.50, 0.17, -0.54, -0.22, -0.05, -0.11, 0.18, -0.02, -0.31, 0.43, 0.18, 0.46, -0.47, 0.27, 0.19, -0.21, 1.29, -0.01, -0.54, -0.76, -0.09, -0.48, -0.79, -0.33, -0.40, -0.01, 0.35, -0.73, 0.07]> : tensor<32xf32>
  %319 = stablehlo.broadcast_in_dim %318, dims = [1] : (tensor<32xf32>) -> tensor<64x32xf32>
  %320 = stablehlo.add %317, %319 : tensor<64x32xf32>
  %321 = stablehlo.add %298, %320 : tensor<64x32xf32>
  %322 = stablehlo.multiply %321, %321 : tensor<64x32xf32>
  %323 = stablehlo.constant dense<0.0> : tensor<f32>
  %324 = stablehlo.reduce(%322 init: %323) applies stablehlo.add across dimensions = [1] : (tensor<64x32xf32>, tensor<f32>) -> tensor<64xf32>
  %325 = stablehlo.broadcast_in_dim %324, dims = [0] : (tensor<64xf32>) -> tensor<64x32xf32>
  %326 = stablehlo.constant dense<32.0> : tensor<64x32xf32>
  %327 = stablehlo.divide %325, %326 : tensor<64x32xf32>
  %328 = stablehlo.constant dense<1.0e-05> : tensor<64x32xf32>
  %329 = stablehlo.add %327, %328 : tensor<64x32xf32>
  %330 = stablehlo.rsqrt %329 : tensor<64x32xf32>
  %331 = stablehlo.multiply %321, %330 : tensor<64x32xf32>
  %332 = stablehlo.constant dense<0.0155> : tensor<32x64xf32>
  %333 = stablehlo.dot_general %331, %332, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x64xf32>) -> tensor<64x64xf32>
  %334 = stablehlo.constant dense<[-0.38, 0.08, 0.49, 0.47, 0.42, -0.33, -0.81, -1.38, 0.07, -0.32, 0.06, -0.36, -0.13, 0.40, 0.03, -0.37, -0.09, -0.66, -0.33, 0.62, -0.23, -0.32, -0.19, -0.08, 0.32, 0.29, -0.41, 0.13, -0.62, 0.50, 0.41, 0.43, 0.35, 0.24, 0.65, -0.86, -0.38, 0.54, 0.45, 0.49, 0.38, -0.56, -0.18, 0.58, -0.84, 0.15, 0.12, 0.19, 1.02, -0.11, -0.07, 0.53, 0.84, -0.45, 0.14, -0.13, -0.38, 0.07, 0.02, -0.21, -1.23, 0.04, -0.18, -0.89]> : tensor<64xf32>
  %335 = stablehlo.broadcast_in_dim %334, dims = [1] : (tensor<64xf32>) -> tensor<64x64xf32>
  %336 = stablehlo.add %333, %335 : tensor<64x64xf32>
  %337 = stablehlo.logistic %336 : tensor<64x64xf32>
  %338 = stablehlo.multiply %336, %337 : tensor<64x64xf32>
  %339 = stablehlo.constant dense<0.0781> : tensor<64x32xf32>
  %340 = stablehlo.dot_general %338, %339, contracting_dims = [1] x [0] : (tensor<64x64xf32>, tensor<64x32xf32>) -> tensor<64x32xf32>
  %341 = stablehlo.constant dense<[0.36, -0.51, -0.36, -0.33, -0.02, 0.48, -0.30, -0.73, -0.51, -0.46, -0.03, 0.03, -0.40, 0.05, -0.31, -0.10, -0.29, -0.38, -0.15, -0.24, 0.64, 0.17, 0.03, -0.62, 0.02, 0.22, 0.85, -0.01, 0.16, 0.16, -0.19, -0.45]> : tensor<32xf32>
  %342 = stablehlo.broadcast_in_dim %341, dims = [1] : (tensor<32xf32>) -> tensor<64x32xf32>
  %343 = stablehlo.add %340, %342 : tensor<64x32xf32>
  %344 = stablehlo.add %321, %343 : tensor<64x32xf32>
  %345 = stablehlo.multiply %344, %344 : tensor<64x32xf32>
  %346 = stablehlo.constant dense<0.0> : tensor<f32>
  %347 = stablehlo.reduce(%345 init: %346) applies stablehlo.add across dimensions = [1] : (tensor<64x32xf32>, tensor<f32>) -> tensor<64xf32>
  %348 = stablehlo.broadcast_in_dim %347, dims = [0] : (tensor<64xf32>) -> tensor<64x32xf32>
  %349 = stablehlo.constant dense<32.0> : tensor<64x32xf32>
  %350 = stablehlo.divide %348, %349 : tensor<64x32xf32>
  %351 = stablehlo.constant dense<1.0e-05> : tensor<64x32xf32>
  %352 = stablehlo.add %350, %351 : tensor<64x32xf32>
  %353 = stablehlo.rsqrt %352 : tensor<64x32xf32>
  %354 = stablehlo.multiply %344, %353 : tensor<64x32xf32>
  %355 = stablehlo.constant dense<0.0438> : tensor<32x64xf32>
  %356 = stablehlo.dot_general %354, %355, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x64xf32>) -> tensor<64x64xf32>
  %357 = stablehlo.constant dense<[-0.39, 0.32, 0.49, -0.04, 0.33, 0.32, 0.74, -0.47, -0.59, -0.62, 0.72, -0.19, -0.35, 0.33, 0.70, 0.81, 0.70, 0.08, -0.21, -0.06, 0.12, -0.22, 0.00, 0.04, -0.03, -0.72, 0.05, -0.18, -0.03, -0.06, -0.18, 0.42, 0.31, 0.05, 0.27, -0.10, 0.23, -0.35, 0.19, -0.06, -0.74, 0.02, 0.10, -0.12, -0.08, -0.14, -0.05, 0.53, -0.52, -0.24, 0.14, -0.33, -0.26, 0.06, 0.04, -0.07, -0.63, -0.48, 0.20, -0.14, -0.03, 0.66, -0.69, -0.15]> : tensor<64xf32>
  %358 = stablehlo.broadcast_in_dim %357, dims = [1] : (tensor<64xf32>) -> tensor<64x64xf32>
  %359 = stablehlo.add %356, %358 : tensor<64x64xf32>
  %360 = stablehlo.logistic %359 : tensor<64x64xf32>
  %361 = stablehlo.multiply %359, %360 : tensor<64x64xf32>
  %362 = stablehlo.constant dense<0.0620> : tensor<64x32xf32>
  %363 = stablehlo.dot_general %361, %362, contracting_dims = [1] x [0] : (tensor<64x64xf32>, tensor<64x32xf32>) -> tensor<64x32xf32>
  %364 = stablehlo.constant dense<[-0.70, -0.62, 0.06, 0.36, 0.21, 0.06, 0.48, 0.63, 0.03, -0.05, 0.85, -0.40, -0.13, 0.29, -0.01, 0.09, 0.29, -0.34, -0.23, 0.03, 0.07, -0.35, -0.26, 0.28, 0.31, 0.04, -0.11, 0.00, 0.06, -0.55, 0.03, 0.02]> : tensor<32xf32>
  %365 = stablehlo.broadcast_in_dim %364, dims = [1] : (tensor<32xf32>) -> tensor<64x32xf32>
  %366 = stablehlo.add %363, %365 : tensor<64x32xf32>
  %367 = stablehlo.add %344, %366 : tensor<64x32xf32>
  %368 = stablehlo.multiply %367, %367 : tensor<64x32xf32>
  %369 = stablehlo.constant dense<0.0> : tensor<f32>
  %370 = stablehlo.reduce(%368 init: %369) applies stablehlo.add across dimensions = [1] : (tensor<64x32xf32>, tensor<f32>) -> tensor<64xf32>
  %371 = stablehlo.broadcast_in_dim %370, dims = [0] : (tensor<64xf32>) -> tensor<64x32xf32>
  %372 = stablehlo.constant dense<32.0> : tensor<64x32xf32>
  %373 = stablehlo.divide %371, %372 : tensor<64x32xf32>
  %374 = stablehlo.constant dense<1.0e-05> : tensor<64x32xf32>
  %375 = stablehlo.add %373, %374 : tensor<64x32xf32>
  %376 = stablehlo.rsqrt %375 : tensor<64x32xf32>
  %377 = stablehlo.multiply %367, %376 : tensor<64x32xf32>
  %378 = stablehlo.dot_general %0, %377, contracting_dims = [1] x [0] : (tensor<64x64xf32>, tensor<64x32xf32>) -> tensor<64x32xf32>
  %379 = stablehlo.constant dense<0.0883> : tensor<32x32xf32>
  %380 = stablehlo.dot_general %378, %379, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x32xf32>) -> tensor<64x32xf32>
  %381 = stablehlo.constant dense<[-0.12, 0.67, 0.37, -0.06, -0.26, 0.13, -0.49, 0.89, -0.17, -0.21, -0.51, -0.33, 0.18, -0.48, 0.05, -0.56, -0.44, 0.27, -0.66, -0.10, 0.32, 0.11, 0.45, -0.14, 0.16, 0.10, 0.63, -0.37, -0.24, -0.36, -0.61, 0.06]> : tensor<32xf32>
  %382 = stablehlo.broadcast_in_dim %381, dims = [1] : (tensor<32xf32>) -> tensor<64x32xf32>
  %383 = stablehlo.add %380, %382 : tensor<64x32xf32>
  %384 = stablehlo.add %367, %383 : tensor<64x32xf32>
  %385 = stablehlo.multiply %384, %384 : tensor<64x32xf32>
  %386 = stablehlo.constant dense<0.0> : tensor<f32>
  %387 = stablehlo.reduce(%385 init: %386) applies stablehlo.add across dimensions = [1] : (tensor<64x32xf32>, tensor<f32>) -> tensor<64xf32>
  %388 = stablehlo.broadcast_in_dim %387, dims = [0] : (tensor<64xf32>) -> tensor<64x32xf32>
  %389 = stablehlo.constant dense<32.0> : tensor<64x32xf32>
  %390 = stablehlo.divide %388, %389 : tensor<64x32xf32>
  %391 = stablehlo.constant dense<1.0e-05> : tensor<64x32xf32>
  %392 = stablehlo.add %390, %391 : tensor<64x32xf32>
  %393 = stablehlo.rsqrt %392 : tensor<64x32xf32>
  %394 = stablehlo.multiply %384, %393 : tensor<64x32xf32>
  %395 = stablehlo.constant dense<0.0688> : tensor<32x64xf32>
  %396 = stablehlo.dot_general %394, %395, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x64xf32>) -> tensor<64x64xf32>
  %397 = stablehlo.constant dense<[-0.04, -0.76, -0.80, 0.49, 0.23, 0.83, 0.34, -0.01, -0.11, -0.08, 0.57, 0.38, -0.22, 0.09, 0.30, 0.61, 0.46, -0.23, 0.19, -0.75, -0.30, 0.89, -0.10, -0.62, -0.27, 0.25, 0.09, -0.56, 0.17, 0.39, -0.20, -0.39, -0.45, 0.74, 0.33, -0.37, -0.65, -0.21, 0.90, 0.11, -0.89, 0.43, -0.62, -0.06, -0.21, -1.01, -0.27, 0.09, 0.31, 0.11, 0.50, -0.16, -0.04, -0.01, -0.13, -0.55, 0.04, 0.34, -0.34, -0.58, -0.14, -0.21, -0.23, -0.02]> : tensor<64xf32>
  %398 = stablehlo.broadcast_in_dim %397, dims = [1] : (tensor<64xf32>) -> tensor<64x64xf32>
  %399 = stablehlo.add %396, %398 : tensor<64x64xf32>
  %400 = stablehlo.logistic %399 : tensor<64x64xf32>
  %401 = stablehlo.multiply %399, %400 : tensor<64x64xf32>
  %402 = stablehlo.constant dense<0.0293> : tensor<64x32xf32>
  %403 = stablehlo.dot_general %401, %402, contracting_dims = [1] x [0] : (tensor<64x64xf32>, tensor<64x32xf32>) -> tensor<64x32xf32>
  %404 = stablehlo.constant dense<[-0.04, 0.12, 0.47, -0.36, 0.19, 0.99, -0.19, 0.33, -0.02, 0.38, 0.20, 0.10, 0.30, -1.05, 0.20, -0.24, 0.24, -0.54, -0.08, 0.44, 0.36, 0.28, -0.19, -0.32, -0.28, 0.30, -0.77, 0.59, 1.02, -0.17, 0.16, 0.10]> : tensor<32xf32>
  %405 = stablehlo.broadcast_in_dim %404, dims = [1] : (tensor<32xf32>) -> tensor<64x32xf32>
  %406 = stablehlo.add %403, %405 : tensor<64x32xf32>
  %407 = stablehlo.add %384, %406 : tensor<64x32xf32>
  %408 = stablehlo.multiply %407, %407 : tensor<64x32xf32>
  %409 = stablehlo.constant dense<0.0> : tensor<f32>
  %410 = stablehlo.reduce(%408 init: %409) applies stablehlo.add across dimensions = [1] : (tensor<64x32xf32>, tensor<f32>) -> tensor<64xf32>
  %411 = stablehlo.broadcast_in_dim %410, dims = [0] : (tensor<64xf32>) -> tensor<64x32xf32>
  %412 = stablehlo.constant dense<32.0> : tensor<64x32xf32>
  %413 = stablehlo.divide %411, %412 : tensor<64x32xf32>
  %414 = stablehlo.constant dense<1.0e-05> : tensor<64x32xf32>
  %415 = stablehlo.add %413, %414 : tensor<64x32xf32>
  %416 = stablehlo.rsqrt %415 : tensor<64x32xf32>
  %417 = stablehlo.multiply %407, %416 : tensor<64x32xf32>
  %418 = stablehlo.constant dense<0.0858> : tensor<32x32xf32>
  %419 = stablehlo.dot_general %417, %418, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x32xf32>) -> tensor<64x32xf32>
  %420 = stablehlo.constant dense<[-0.33, 0.87, -0.12, 0.21, -0.05, 0.61, 0.02, 0.45, -0.15, -0.33, -0.50, -0.76, -0.18, 0.22, 0.01, 0.26, 0.45, 0.50, 0.06, 0.21, -0.39, -0.22, -0.21, -0.42, 0.39, -0.29, 0.32, -0.13, -0.66, 0.07, -0.12, -0.18]> : tensor<32xf32>
  %421 = stablehlo.broadcast_in_dim %420, dims = [1] : (tensor<32xf32>) -> tensor<64x32xf32>
  %422 = stablehlo.add %419, %421 : tensor<64x32xf32>
  %423 = stablehlo.constant dense<0.0482> : tensor<32x32xf32>
  %424 = stablehlo.dot_general %417, %423, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x32xf32>) -> tensor<64x32xf32>
  %425 = stablehlo.constant dense<[-0.35, -0.45, 0.04, -0.23, 0.54, -0.77, -0.30, 0.63, 0.43, 0.06, 0.88, 0.48, -0.53, 0.08, 0.92, 0.07, 0.46, -0.46, -0.27, -0.11, -0.20, 0.43, 0.15, -1.04, -0.04, -0.33, -0.19, -0.33, 0.06, 0.02, 0.10, -0.30]> : tensor<32xf32>
  %426 = stablehlo.broadcast_in_dim %425, dims = [1] : (tensor<32xf32>) -> tensor<64x32xf32>
  %427 = stablehlo.add %424, %426 : tensor<64x32xf32>
  %428 = stablehlo.constant dense<0.0412> : tensor<32x32xf32>
  %429 = stablehlo.dot_general %417, %428, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x32xf32>) -> tensor<64x32xf32>
  %430 = stablehlo.constant dense<[0.74, -0.54, -0.03, -0.28, -0.32, -0.05, -0.10, -0.18, 0.36, -0.43, 0.88, 0.19, 0.44, -0.32, -0.08, -0.36, -0.08, -0.96, 0.12, 0.96, 0.21, 0.07, -0.20, -0.11, 0.36, -0.20, 0.12, -0.04, -0.59, -0.26, 0.32, 0.14]> : tensor<32xf32>
  %431 = stablehlo.broadcast_in_dim %430, dims = [1] : (tensor<32xf32>) -> tensor<64x32xf32>
  %432 = stablehlo.add %429, %431 : tensor<64x32xf32>
  %433 = stablehlo.transpose %427, dims = [1, 0] : (tensor<64x32xf32>) -> tensor<32x64xf32>
  %434 = stablehlo.dot_general %422, %433, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x64xf32>) -> tensor<64x64xf32>
  %435 = stablehlo.constant dense<0xFF800000> : tensor<f32>
  %436 = stablehlo.reduce(%434 init: %435) applies stablehlo.maximum across dimensions = [1] : (tensor<64x64xf32>, tensor<f32>) -> tensor<64xf32>
  %437 = stablehlo.broadcast_in_dim %436, dims = [0] : (tensor<64xf32>) -> tensor<64x64xf32>
  %438 = stablehlo.subtract %434, %437 : tensor<64x64xf32>
  %439 = stablehlo.exponential %438 : tensor<64x64xf32>
  %440 = stablehlo.constant dense<0.0> : tensor<f32>
  %441 = stablehlo.reduce(%439 init: %440) applies stablehlo.add across dimensions = [1] : (tensor<64x64xf32>, tensor<f32>) -> tensor<64xf32>
  %442 = stablehlo.broadcast_in_dim %441, dims = [0] : (tensor<64xf32>) -> tensor<64x64xf32>
  %443 = stablehlo.divide %439, %442 : tensor<64x64xf32>
  %444 = stablehlo.dot_general %443, %432, contracting_dims = [1] x [0] : (tensor<64x64xf32>, tensor<64x32xf32>) -> tensor<64x32xf32>
  %445 = stablehlo.constant dense<0.0663> : tensor<32x32xf32>
  %446 = stablehlo.dot_general %444, %445, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x32xf32>) -> tensor<64x32xf32>
  %447 = stablehlo.constant dense<[-0.24, -0.10, 0.15, 0.09, -0.78, -0.31, 0.62, -0.04, 0.04, -0.39, 0.17, -0.03, -0.19, 0.12, -0.04, 0.46, -0.71, -0.22, 0.05, -0.02, 0.11, -0.59, -0.40, 0.07, 0.14, 0.63, 0.25, -0.42, -0.19, 0.15, -0.66, 0.31]> : tensor<32xf32>
  %448 = stablehlo.broadcast_in_dim %447, dims = [1] : (tensor<32xf32>) -> tensor<64x32xf32>
  %449 = stablehlo.add %446, %448 : tensor<64x32xf32>
  %450 = stablehlo.add %407, %449 : tensor<64x32xf32>
  %451 = stablehlo.multiply %450, %450 : tensor<64x32xf32>
  %452 = stablehlo.constant dense<0.0> : tensor<f32>
  %453 = stablehlo.reduce(%451 init: %452) applies stablehlo.add across dimensions = [1] : (tensor<64x32xf32>, tensor<f32>) -> tensor<64xf32>
  %454 = stablehlo.broadcast_in_dim %453, dims = [0] : (tensor<64xf32>) -> tensor<64x32xf32>
  %455 = stablehlo.constant dense<32.0> : tensor<64x32xf32>
  %456 = stablehlo.divide %454, %455 : tensor<64x32xf32>
  %457 = stablehlo.constant dense<1.0e-05> : tensor<64x32xf32>
  %458 = stablehlo.add %456, %457 : tensor<64x32xf32>
  %459 = stablehlo.rsqrt %458 : tensor<64x32xf32>
  %460 = stablehlo.multiply %450, %459 : tensor<64x32xf32>
  %461 = stablehlo.constant dense<0.0541> : tensor<32x64xf32>
  %462 = stablehlo.dot_general %460, %461, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x64xf32>) -> tensor<64x64xf32>
  %463 = stablehlo.constant dense<[-0.44, -0.02, -0.08, 0.31, 0.05, -0.08, -0.25, 0.52, -0.38, 0.45, -0.00, -0.01, 0.72, 0.20, 0.22, 0.62, -0.73, 0.09, -0.33, 0.19, 0.15, -0.12, 0.60, -0.45, -0.43, -0.08, 0.18, -0.33, -0.52, -0.61, -0.64, 0.36, -0.14, 0.48, 0.51, -0.78, 0.54, -0.43, 0.14, -0.09, -0.01, 0.56, 0.05, -0.40, 0.61, -0.48, 0.03, 0.05, 0.39, -0.83, -0.31, 0.59, 0.02, 0.34, -0.60, -0.38, 0.55, 0.58, -0.41, -0.60, -0.06, -0.61, 0.20, 0.73]> : tensor<64xf32>
  %464 = stablehlo.broadcast_in_dim %463, dims = [1] : (tensor<64xf32>) -> tensor<64x64xf32>
  %465 = stablehlo.add %462, %464 : tensor<64x64xf32>
  %466 = stablehlo.logistic %465 : tensor<64x64xf32>
  %467 = stablehlo.multiply %465, %466 : tensor<64x64xf32>
  %468 = stablehlo.constant dense<0.0166> : tensor<64x32xf32>
  %469 = stablehlo.dot_general %467, %468, contracting_dims = [1] x [0] : (tensor<64x64xf32>, tensor<64x32xf32>) -> tensor<64x32xf32>
  %470 = stablehlo.constant dense<[-0.46, 0.13, 0.16, -0.20, 0.76, 0.93, -0.54, 0.11, -0.18, 0.08, 0.49, 0.37, -0.20, -0.09, 0.74, 0.16, 0.11, 0.43, -0.12, 0.26, 0.42, 0.73, 0.02, -0.49, -0.17, 0.00, 0.30, -0.30, 0.40, -0.28, 0.35, 0.03]> : tensor<32xf32>
  %471 = stablehlo.broadcast_in_dim %470, dims = [1] : (tensor<32xf32>) -> tensor<64x32xf32>
  %472 = stablehlo.add %469, %471 : tensor<64x32xf32>
  %473 = stablehlo.add %450, %472 : tensor<64x32xf32>
  %474 = stablehlo.constant dense<0.0168> : tensor<32x8xf32>
  %475 = stablehlo.dot_general %473, %474, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x8xf32>) -> tensor<64x8xf32>
  %476 = stablehlo.constant dense<[-0.50, -0.08, 0.52, -0.35, 0.83, -0.40, 0.31, -0.39]> : tensor<8xf32>
  %477 = stablehlo.broadcast_in_dim %476, dims = [1] : (tensor<8xf32>) -> tensor<64x8xf32>
  %478 = stablehlo.add %475, %477 : tensor<64x8xf32>
  return %478 : tensor<64x8xf32>
}
