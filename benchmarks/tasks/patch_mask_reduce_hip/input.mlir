func.func @main(%arg0: tensor<64x128xui8>, %arg1: tensor<64x128xui8>) -> tensor<64x10xf32> {
  %0 = stablehlo.convert %arg0 : (tensor<64x128xui8>) -> tensor<64x128xf32>
  %1 = stablehlo.constant dense<0.0039> : tensor<64x128xf32>
  %2 = stablehlo.multiply %0, %1 : tensor<64x128xf32>
  %3 = stablehlo.constant dense<0.0273> : tensor<128x32xf32>
  %4 = stablehlo.dot_general %2, %3, contracting_dims = [1] x [0] : (tensor<64x128xf32>, tensor<128x32xf32>) -> tensor<64x32xf32>
  %5 = stablehlo.constant dense<[0.33, -0.37, 0.15, -0.12, -0.46, -0.27, 0.08, -0.61, 0.47, -1.08, 0.26, 0.49, 0.41, -0.26, 0.02, -0.35, -0.07, 0.07, 0.34, 0.43, -0.26, -0.21, -0.08, 0.26, -0.65, 0.97, -0.26, -0.15, 0.03, 0.97, 0.69, -0.18]> : tensor<32xf32>
  %6 = stablehlo.broadcast_in_dim %5, dims = [1] : (tensor<32xf32>) -> tensor<64x32xf32>
  %7 = stablehlo.add %4, %6 : tensor<64x32xf32>
  %8 = stablehlo.multiply %7, %7 : tensor<64x32xf32>
  %9 = stablehlo.constant dense<0.0> : tensor<f32>
  %10 = stablehlo.reduce(%8 init: %9) applies stablehlo.add across dimensions = [1] : (tensor<64x32xf32>, tensor<f32>) -> tensor<64xf32>
  %11 = stablehlo.broadcast_in_dim %10, dims = [0] : (tensor<64xf32>) -> tensor<64x32xf32>
  %12 = stablehlo.constant dense<32.0> : tensor<64x32xf32>
  %13 = stablehlo.divide %11, %12 : tensor<64x32xf32>
  %14 = stablehlo.constant dense<1.0e-05> : tensor<64x32xf32>
  %15 = stablehlo.add %13, %14 : tensor<64x32xf32>
  %16 = stablehlo.rsqrt %15 : tensor<64x32xf32>
  %17 = stablehlo.multiply %7, %16 : tensor<64x32xf32>
  %18 = stablehlo.constant dense<0.0892> : tensor<32x32xf32>
  %19 = stablehlo.dot_general %17, %18, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x32xf32>) -> tensor<64x32xf32>
  %20 = stablehlo.constant dense<[-0.22, 0.90, 0.11, 0.27, -0.58, -0.65, -0.73, 0.17, 0.53, 0.48, -0.01, 0.16, -0.17, 0.14, -0.19, 0.25, 0.37, -0.07, 0.53, -0.40, -0.38, -0.53, 0.24, -0.10, 0.08, 0.12, -0.55, 0.43, -0.62, 0.11, -0.29, 0.21]> : tensor<32xf32>
  %21 = stablehlo.broadcast_in_dim %20, dims = [1] : (tensor<32xf32>) -> tensor<64x32xf32>
  %22 = stablehlo.add %19, %21 : tensor<64x32xf32>
  %23 = stablehlo.logistic %22 : tensor<64x32xf32>
  %24 = stablehlo.multiply %22, %23 : tensor<64x32xf32>
  %25 = stablehlo.constant dense<0.0320> : tensor<32x32xf32>
  %26 = stablehlo.dot_general %24, %25, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x32xf32>) -> tensor<64x32xf32>
  %27 = stablehlo.constant dense<[-0.02, 0.43, -0.03, 0.20, -0.50, 0.45, 0.08, -0.49, 0.67, 0.30, 0.26, -0.63, 0.15, 0.41, 0.48, 0.24, -0.33, 0.25, -0.10, -0.19, -0.48, -0.52, -0.35, 0.49, -0.22, -0.44, 0.27, 0.38, 0.12, -0.21, -0.35, -0.01]> : tensor<32xf32>
  %28 = stablehlo.broadcast_in_dim %27, dims = [1] : (tensor<32xf32>) -> tensor<64x32xf32>
  %29 = stablehlo.add %26, %28 : tensor<64x32xf32>
  %30 = stablehlo.add %7, %29 : tensor<64x32xf32>
  %31 = stablehlo.multiply %30, %30 : tensor<64x32xf32>
  %32 = stablehlo.constant dense<0.0> : tensor<f32>
  %33 = stablehlo.reduce(%31 init: %32) applies stablehlo.add across dimensions = [1] : (tensor<64x32xf32>, tensor<f32>) -> tensor<64xf32>
  %34 = stablehlo.broadcast_in_dim %33, dims = [0] : (tensor<64xf32>) -> tensor<64x32xf32>
  %35 = stablehlo.constant dense<32.0> : tensor<64x32xf32>
  %36 = stablehlo.divide %34, %35 : tensor<64x32xf32>
  %37 = stablehlo.constant dense<1.0e-05> : tensor<64x32xf32>
  %38 = stablehlo.add %36, %37 : tensor<64x32xf32>
  %39 = stablehlo.rsqrt %38 : tensor<64x32xf32>
  %40 = stablehlo.multiply %30, %39 : tensor<64x32xf32>
  %41 = stablehlo.constant dense<0.0738> : tensor<32x32xf32>
  %42 = stablehlo.dot_general %40, %41, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x32xf32>) -> tensor<64x32xf32>
  %43 = stablehlo.constant dense<[-0.37, -0.81, -0.28, 0.15, -0.38, -0.45, 0.40, 0.26, -0.79, -0.50, 0.39, 0.49, 0.86, 0.42, 0.09, -0.46, 0.36, -0.69, 0.12, -0.29, -0.60, -0.02, 0.11, -0.20, 0.02, -0.06, 0.37, 0.34, 0.62, -0.20, -0.31, -0.15]> : tensor<32xf32>
  %44 = stablehlo.broadcast_in_dim %43, dims = [1] : (tensor<32xf32>) -> tensor<64x32xf32>
  %45 = stablehlo.add %42, %44 : tensor<64x32xf32>
  %46 = stablehlo.logistic %45 : tensor<64x32xf32>
  %47 = stablehlo.multiply %45, %46 : tensor<64x32xf32>
  %48 = stablehlo.constant dense<0.0142> : tensor<32x32xf32>
  %49 = stablehlo.dot_general %47, %48, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x32xf32>) -> tensor<64x32xf32>
  %50 = stablehlo.constant dense<[-0.56, -0.13, 0.29, 0.26, 0.10, 0.35, -0.28, 0.75, 0.38, -0.04, 0.30, 0.22, -0.14, 0.11, 0.64, 0.26, 0.45, -0.27, -0.05, 0.07, 0.28, -0.49, -0.20, 0.30, 0.39, -0.19, -0.60, 0.44, 0.23, -0.42, 0.06, 0.25]> : tensor<32xf32>
  %51 = stablehlo.broadcast_in_dim %50, dims = [1] : (tensor<32xf32>) -> tensor<64x32xf32>
  %52 = stablehlo.add %49, %51 : tensor<64x32xf32>
  %53 = stablehlo.add %30, %52 : tensor<64x32xf32>
  %54 = stablehlo.multiply %53, %53 : tensor<64x32xf32>
  %55 = stablehlo.constant dense<0.0> : tensor<f32>
  %56 = stablehlo.reduce(%54 init: %55) applies stablehlo.add across dimensions = [1] : (tensor<64x32xf32>, tensor<f32>) -> tensor<64xf32>
  %57 = stablehlo.broadcast_in_dim %56, dims = [0] : (tensor<64xf32>) -> tensor<64x32xf32>
  %58 = stablehlo.constant dense<32.0> : tensor<64x32xf32>
  %59 = stablehlo.divide %57, %58 : tensor<64x32xf32>
  %60 = stablehlo.constant dense<1.0e-05> : tensor<64x32xf32>
  %61 = stablehlo.add %59, %60 : tensor<64x32xf32>
  %62 = stablehlo.rsqrt %61 : tensor<64x32xf32>
  %63 = stablehlo.multiply %53, %62 : tensor<64x32xf32>
  %64 = stablehlo.constant dense<0.0776> : tensor<32x32xf32>
  %65 = stablehlo.dot_general %63, %64, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x32xf32>) -> tensor<64x32xf32>
  %66 = stablehlo.constant dense<[-0.19, -0.43, -0.56, -0.05, 0.70, -0.40, -0.17, 0.58, -0.05, 0.32, -0.24, 0.82, 0.13, -0.33, 0.22, 0.67, -0.09, -0.10, 0.05, 0.65, 0.22, 0.56, 0.46, -0.34, 0.41, 0.07, -0.14, -0.28, -0.40, -0.25, 0.11, -0.40]> : tensor<32xf32>
  %67 = stablehlo.broadcast_in_dim %66, dims = [1] : (tensor<32xf32>) -> tensor<64x32xf32>
  %68 = stablehlo.add %65, %67 : tensor<64x32xf32>
  %69 = stablehlo.logistic %68 : tensor<64x32xf32>
  %70 = stablehlo.multiply %68, %69 : tensor<64x32xf32>
  %71 = stablehlo.constant dense<0.0390> : tensor<32x32xf32>
  %72 = stablehlo.dot_general %70, %71, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x32xf32>) -> tensor<64x32xf32>
  %73 = stablehlo.constant dense<[0.57, 0.62, 0.24, -0.02, -0.13, 0.24, 0.30, -0.28, -0.46, -0.11, 0.20, -0.15, -0.25, -0.34, -0.31, -0.53, 0.09, 0.21, -0.33, -0.11, -0.17, 0.53, -0.50, -0.18, -0.11, 0.05, -0.43, -0.14, -0.70, -0.35, -0.15, -0.31]> : tensor<32xf32>
  %74 = stablehlo.broadcast_in_dim %73, dims = [1] : (tensor<32xf32>) -> tensor<64x32xf32>
  %75 = stablehlo.add %72, %74 : tensor<64x32xf32>
  %76 = stablehlo.add %53, %75 : tensor<64x32xf32>
  %77 = stablehlo.constant dense<1> : tensor<ui8>
  %78 = stablehlo.reduce(%arg1 init: %77) applies stablehlo.multiply across dimensions = [1] : (tensor<64x128xui8>, tensor<ui8>) -> tensor<64xui8>
  %79 = stablehlo.convert %78 : (tensor<64xui8>) -> tensor<64xf32>
  %80 = stablehlo.broadcast_in_dim %79, dims = [0] : (tensor<64xf32>) -> tensor<64x32xf32>
  %81 = stablehlo.multiply %76, %80 : tensor<64x32xf32>
  %82 = stablehlo.multiply %81, %81 : tensor<64x32xf32>
  %83 = stablehlo.constant dense<0.0> : tensor<f32>
  %84 = stablehlo.reduce(%82 init: %83) applies stablehlo.add across dimensions = [1] : (tensor<64x32xf32>, tensor<f32>) -> tensor<64xf32>
  %85 = stablehlo.broadcast_in_dim %84, dims = [0] : (tensor<64xf32>) -> tensor<64x32xf32>
  %86 = stablehlo.constant dense<32.0> : tensor<64x32xf32>
  %87 = stablehlo.divide %85, %86 : tensor<64x32xf32>
  %88 = stablehlo.constant dense<1.0e-05> : tensor<64x32xf32>
  %89 = stablehlo.add %87, %88 : tensor<64x32xf32>
  %90 = stablehlo.rsqrt %89 : tensor<64x32xf32>
  %91 = stablehlo.multiply %81, %90 : tensor<64x32xf32>
  %92 = stablehlo.constant dense<0.0165> : tensor<32x32xf32>
  %93 = stablehlo.dot_general %91, %92, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x32xf32>) -> tensor<64x32xf32>
  %94 = stablehlo.constant dense<[-0.04, -0.78, -0.15, 0.96, 0.39, -0.32, 0.50, -0.57, -0.27, -0.02, -0.47, -0.70, -0.39, 0.58, -0.07, -0.44, 0.00, -0.33, 0.30, -0.39, -0.40, -0.35, -0.36, 0.07, -0.32, -0.41, 0.65, 0.41, -0.02, -0.11, 0.03, 0.27]> : tensor<32xf32>
  %95 = stablehlo.broadcast_in_dim %94, dims = [1] : (tensor<32xf32>) -> tensor<64x32xf32>
  %96 = stablehlo.add %93, %95 : tensor<64x32xf32>
  %97 = stablehlo.logistic %96 : tensor<64x32xf32>
  %98 = stablehlo.multiply %96, %97 : tensor<64x32xf32>
  %99 = stablehlo.constant dense<0.0549> : tensor<32x32xf32>
  %100 = stablehlo.dot_general %98, %99, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x32xf32>) -> tensor<64x32xf32>
  %101 = stablehlo.constant dense<[-0.31, -0.49, 0.10, -0.16, 0.42, 0.07, 0.11, -0.66, 0.16, 0.56, -0.28, -0.62, 0.09, 0.60, 0.55, -0.08, -0.05, 0.08, -0.39, -0.45, 0.33, 0.10, 0.13, -0.45, 0.23, 0.19, 0.77, -0.14, 0.32, -0.15, -0.00, -0.55]> : tensor<32xf32>
  %102 = stablehlo.broadcast_in_dim %101, dims = [1] : (tensor<32xf32>) -> tensor<64x32xf32>
  %103 = stablehlo.add %100, %102 : tensor<64x32xf32>
  %104 = stablehlo.add %81, %103 : tensor<64x32xf32>
  %105 = stablehlo.multiply %104, %104 : tensor<64x32xf32>
  %106 = stablehlo.constant dense<0.0> : tensor<f32>
  %107 = stablehlo.reduce(%105 init: %106) applies stablehlo.add across dimensions = [1] : (tensor<64x32xf32>, tensor<f32>) -> tensor<64xf32>
  %108 = stablehlo.broadcast_in_dim %107, dims = [0] : (tensor<64xf32>) -> tensor<64x32xf32>
  %109 = stablehlo.constant dense<32.0> : tensor<64x32xf32>
  %110 = stablehlo.divide %108, %109 : tensor<64x32xf32>
  %111 = stablehlo.constant dense<1.0e-05> : tensor<64x32xf32>
  %112 = stablehlo.add %110, %111 : tensor<64x32xf32>
  %113 = stablehlo.rsqrt %112 : tensor<64x32xf32>
  %114 = stablehlo.multiply %104, %113 : tensor<64x32xf32>
  %115 = stablehlo.constant dense<0.0415> : tensor<32x32xf32>
  %116 = stablehlo.dot_general %114, %115, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x32xf32>) -> tensor<64x32xf32>
  %117 = stablehlo.constant dense<[-0.92, 0.37, -0.39, 0.14, 0.46, -0.01, -1.28, -0.57, 0.10, 0.46, 0.47, 0.10, 0.21, -0.59, 0.13, -0.29, 0.02, 0.34, -0.15, -0.13, 0.02, 0.08, 0.42, -0.23, -0.71, -0.14, -0.99, -0.68, -0.12, -0.87, 0.12, -0.05]> : tensor<32xf32>
  %118 = stablehlo.broadcast_in_dim %117, dims = [1] : (tensor<32xf32>) -> tensor<64x32xf32>
  %119 = stablehlo.add %116, %118 : tensor<64x32xf32>
  %120 = stablehlo.logistic %119 : tensor<64x32xf32>
  %121 = stablehlo.multiply %119, %120 : tensor<64x32xf32>
  %122 = stablehlo.constant dense<0.0152> : tensor<32x32xf32>
  %123 = stablehlo.dot_general %121, %122, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x32xf32>) -> tensor<64x32xf32>
  %124 = stablehlo.constant dense<[0.86, 0.23, 0.38, 0.27, -0.58, -0.25, -0.27, -0.14, 0.62, -0.56, 0.16, 0.34, -0.28, -0.98, 0.66, -0.12, 0.10, -0.06, 0.09, -0.32, -0.61, -0.00, -1.61, 0.66, 0.36, 0.50, -0.21, 0.41, 0.36, -0.27, 0.86, 0.16]> : tensor<32xf32>
  %125 = stablehlo.broadcast_in_dim %124, dims = [1] : (tensor<32xf32>) -> tensor<64x32xf32>
  %126 = stablehlo.add %123, %125 : tensor<64x32xf32>
  %127 = stablehlo.add %104, %126 : tensor<64x32xf32>
  %128 = stablehlo.multiply %127, %127 : tensor<64x32xf32>
  %129 = stablehlo.constant dense<0.0> : tensor<f32>
  %130 = stablehlo.reduce(%128 init: %129) applies stablehlo.add across dimensions = [1] : (tensor<64x32xf32>, tensor<f32>) -> tensor<64xf32>
  %131 = stablehlo.broadcast_in_dim %130, dims = [0] : (tensor<64xf32>) -> tensor<64x32xf32>
  %132 = stablehlo.constant dense<32.0> : tensor<64x32xf32>
  %133 = stablehlo.divide %131, %132 : tensor<64x32xf32>
  %134 = stablehlo.constant dense<1.0e-05> : tensor<64x32xf32>
  %135 = stablehlo.add %133, %134 : tensor<64x32xf32>
  %136 = stablehlo.rsqrt %135 : tensor<64x32xf32>
  %137 = stablehlo.multiply %127, %136 : tensor<64x32xf32>
  %138 = stablehlo.constant dense<0.0398> : tensor<32x32xf32>
  %139 = stablehlo.dot_general %137, %138, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x32xf32>) -> tensor<64x32xf32>
  %140 = stablehlo.constant dense<[0.29, -0.79, 0.18, -0.46, -0.37, -0.12, 0.30, -1.07, 0.55, 0.03, -0.53, -0.02, -0.25, 0.81, 0.38, 0.19, 0.62, -0.01, 0.33, 0.71, 0.22, 0.53, 0.21, -0.22, -0.05, 0.20, -0.06, 0.64, -0.12, 0.36, -0.38, 0.41]> : tensor<32xf32>
  %141 = stablehlo.broadcast_in_dim %140, dims = [1] : (tensor<32xf32>) -> tensor<64x32xf32>
  %142 = stablehlo.add %139, %141 : tensor<64x32xf32>
  %143 = stablehlo.constant dense<0.0269> : tensor<32x32xf32>
  %144 = stablehlo.dot_general %137, %143, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x32xf32>) -> tensor<64x32xf32>
  %145 = stablehlo.constant dense<[-0.23, -0.06, 0.16, 0.06, 0.69, 0.54, 0.04, -0.13, 0.11, -0.19, -0.32, 0.14, -0.44, -0.14, 0.51, -0.20, -0.35, 0.24, 0.19, 0.54, -0.16, 0.60, -0.21, -0.18, 0.77, -0.09, 0.01, 0.29, -0.30, 0.56, 0.37, 0.15]> : tensor<32xf32>
  %146 = stablehlo.broadcast_in_dim %145, dims = [1] : (tensor<32xf32>) -> tensor<64x32xf32>
  %147 = stablehlo.add %144, %146 : tensor<64x32xf32>
  %148 = stablehlo.constant dense<0.0230> : tensor<32x32xf32>
  %149 = stablehlo.dot_general %137, %148, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x32xf32>) -> tensor<64x32xf32>
  %150 = stablehlo.constant dense<[0.09, -0.60, 0.41, 0.09, -0.15, -0.50, 1.01, -0.12, -0.90, 0.08, -0.55, 0.20, -0.05, 0.75, -0.85, 0.02, -0.50, 0.01, 0.19, -0.16, -0.19, 0.18, -0.33, -0.00, -0.44, 0.44, 0.54, -0.15, -0.24, -0.33, -0.47, 0.02]> : tensor<32xf32>
  %151 = stablehlo.broadcast_in_dim %150, dims = [1] : (tensor<32xf32>) -> tensor<64x32xf32>
  %152 = stablehlo.add %149, %151 : tensor<64x32xf32>
  %153 = stablehlo.transpose %147, dims = [1, 0] : (tensor<64x32xf32>) -> tensor<32x64xf32>
  %154 = stablehlo.dot_general %142, %153, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x64xf32>) -> tensor<64x64xf32>
  %155 = stablehlo.constant dense<0xFF800000> : tensor<f32>
  %156 = stablehlo.reduce(%154 init: %155) applies stablehlo.maximum across dimensions = [1] : (tensor<64x64xf32>, tensor<f32>) -> tensor<64xf32>
  %157 = stablehlo.broadcast_in_dim %156, dims = [0] : (tensor<64xf32>) -> tensor<64x64xf32>
  %158 = stablehlo.subtract %154, %157 : tensor<64x64xf32>
  %159 = stablehlo.exponential %158 : tensor<64x64xf32>
  %160 = stablehlo.constant dense<0.0> : tensor<f32>
  %161 = stablehlo.reduce(%159 init: %160) applies stablehlo.add across dimensions = [1] : (tensor<64x64xf32>, tensor<f32>) -> tensor<64xf32>
  %162 = stablehlo.broadcast_in_dim %161, dims = [0] : (tensor<64xf32>) -> tensor<64x64xf32>
  %163 = stablehlo.divide %159, %162 : tensor<64x64xf32>
  %164 = stablehlo.dot_general %163, %152, contracting_dims = [1] x [0] : (tensor<64x64xf32>, tensor<64x32xf32>) -> tensor<64x32xf32>
  %165 = stablehlo.constant dense<0.0132> : tensor<32x32xf32>
  %166 = stablehlo.dot_general %164, %165, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x32xf32>) -> tensor<64x32xf32>
  %167 = stablehlo.constant dense<[0.42, 0.48, 0.47, 0.21, 0.06, -0.65, 0.06, -0.10, 0.70, -0.51, 0.20, -0.21, 0.18, -0.00, 1.08, -0.48, 0.05, 0.34, -0.22, 0.17, -0.24, -0.26, -0.37, -0.56, 1.01, 0.30, 0.28, 0.45, 1.00, -0.26, 0.47, 0.18]> : tensor<32xf32>
  %168 = stablehlo.broadcast_in_dim %167, dims = [1] : (tensor<32xf32>) -> tensor<64x32xf32>
  %169 = stablehlo.add %166, %168 : tensor<64x32xf32>
  %170 = stablehlo.add %127, %169 : tensor<64x32xf32>
  %171 = stablehlo.multiply %170, %170 : tensor<64x32xf32>
  %172 = stablehlo.constant dense<0.0> : tensor<f32>
  %173 = stablehlo.reduce(%171 init: %172) applies stablehlo.add across dimensions = [1] : (tensor<64x32xf32>, tensor<f32>) -> tensor<64xf32>
  %174 = stablehlo.broadcast_in_dim %173, dims = [0] : (tensor<64xf32>) -> tensor<64x32xf32>
  %175 = stablehlo.constant dense<32.0> : tensor<64x32xf32>
  %176 = stablehlo.divide %174, %175 : tensor<64x32xf32>
  %177 = stablehlo.constant dense<1.0e-05> : tensor<64x32xf32>
  %178 = stablehlo.add %176, %177 : tensor<64x32xf32>
  %179 = stablehlo.rsqrt %178 : tensor<64x32xf32>
  %180 = stablehlo.multiply %170, %179 : tensor<64x32xf32>
  %181 = stablehlo.constant dense<0.0815> : tensor<32x32xf32>
  %182 = stablehlo.dot_general %180, %181, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x32xf32>) -> tensor<64x32xf32>
  %183 = stablehlo.constant dense<[-0.37, -0.18, -0.76, -0.22, -0.10, 0.54, -0.27, -0.37, -0.12, 0.24, -0.13, -0.25, 0.00, 0.18, -0.27, -0.62, -0.45, -0.11, -0.11, -0.07, 0.03, -0.44, 0.45, -0.27, 0.29, 0.41, -0.07, 0.14, 0.10, -0.18, -0.60, 0.71]> : tensor<32xf32>
  %184 = stablehlo.broadcast_in_dim %183, dims = [1] : (tensor<32xf32>) -> tensor<64x32xf32>
  %185 = stablehlo.add %182, %184 : tensor<64x32xf32>
  %186 = stablehlo.logistic %185 : tensor<64x32xf32>
  %187 = stablehlo.multiply %185, %186 : tensor<64x32xf32>
  %188 = stablehlo.constant dense<0.0167> : tensor<32x32xf32>
  %189 = stablehlo.dot_general %187, %188, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x32xf32>) -> tensor<64x32xf32>
  %190 = stablehlo.constant dense<[0.21, -0.21, 0.42, -0.29, -0.19, -0.63, 0.30, 0.07, 0.35, -0.24, 0.09, -0.08, -0.21, -0.30, -0.14, -0.11, -0.33, 0.42, -0.02, -0.30, 0.49, 0.39, 0.26, 0.24, -0.22, -0.10, 0.40, 0.29, -0.09, -0.26, 1.15, 0.41]> : tensor<32xf32>
  %191 = stablehlo.broadcast_in_dim %190, dims = [1] : (tensor<32xf32>) -> tensor<64x32xf32>
  %192 = stablehlo.add %189, %191 : tensor<64x32xf32>
  %193 = stablehlo.add %170, %192 : tensor<64x32xf32>
  %194 = stablehlo.multiply %193, %193 : tensor<64x32xf32>
  %195 = stablehlo.constant dense<0.0> : tensor<f32>
  %196 = stablehlo.reduce(%194 init: %195) applies stablehlo.add across dimensions = [1] : (tensor<64x32xf32>, tensor<f32>) -> tensor<64xf32>
  %197 = stablehlo.broadcast_in_dim %196, dims = [0] : (tensor<64xf32>) -> tensor<64x32xf32>
  %198 = stablehlo.constant dense<32.0> : tensor<64x32xf32>
  %199 = stablehlo.divide %197, %198 : tensor<64x32xf32>
  %200 = stablehlo.constant dense<1.0e-05> : tensor<64x32xf32>
  %201 = stablehlo.add %199, %200 : tensor<64x32xf32>
  %202 = stablehlo.rsqrt %201 : tensor<64x32xf32>
  %203 = stablehlo.multiply %193, %202 : tensor<64x32xf32>
  %204 = stablehlo.constant dense<0.0841> : tensor<32x32xf32>
  %205 = stablehlo.dot_general %203, %204, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x32xf32>) -> tensor<64x32xf32>
  %206 = stablehlo.constant dense<[0.20, 0.55, 0.31, 0.55, 0.30, -0.53, -0.12, -0.37, 0.50, -0.08, 0.15, 0.15, 0.19, -0.50, 0.50, -0.26, -0.32, 0.49, 0.36, -0.01, 0.14, -0.43, -0.09, 0.03, 0.24, -0.59, -0.03, 0.59, 0.00, -0.78, -0.38, -0.57]> : tensor<32xf32>
  %207 = stablehlo.broadcast_in_dim %206, dims = [1] : (tensor<32xf32>) -> tensor<64x32xf32>
  %208 = stablehlo.add %205, %207 : tensor<64x32xf32>
  %209 = stablehlo.logistic %208 : tensor<64x32xf32>
  %210 = stablehlo.multiply %208, %209 : tensor<64x32xf32>
  %211 = stablehlo.constant dense<0.0722> : tensor<32x32xf32>
  %212 = stablehlo.dot_general %210, %211, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x32xf32>) -> tensor<64x32xf32>
  %213 = stablehlo.constant dense<[-0.20, -0.54, -0.01, 0.68, 0.09, 0.17, -0.33, -0.07, -0.40, 0.90, -0.79, 0.05, -0.18, -0.57, 0.12, 0.94, -0.24, 0.14, -0.27, -0.70, 0.35, 0.09, -0.61, -0.49, 0.02, 0.03, -0.21, 0.62, 0.03, -0.18, -0.95, -0.32]> : tensor<32xf32>
  %214 = stablehlo.broadcast_in_dim %213, dims = [1] : (tensor<32xf32>) -> tensor<64x32xf32>
  %215 = stablehlo.add %212, %214 : tensor<64x32xf32>
  %216 = stablehlo.add %193, %215 : tensor<64x32xf32>
  %217 = stablehlo.multiply %216, %216 : tensor<64x32xf32>
  %218 = stablehlo.constant dense<0.0> : tensor<f32>
  %219 = stablehlo.reduce(%217 init: %218) applies stablehlo.add across dimensions = [1] : (tensor<64x32xf32>, tensor<f32>) -> tensor<64xf32>
  %220 = stablehlo.broadcast_in_dim %219, dims = [0] : (tensor<64xf32>) -> tensor<64x32xf32>
  %221 = stablehlo.constant dense<32.0> : tensor<64x32xf32>
  %222 = stablehlo.divide %220, %221 : tensor<64x32xf32>
  %223 = stablehlo.constant dense<1.0e-05> : tensor<64x32xf32>
  %224 = stablehlo.add %222, %223 : tensor<64x32xf32>
  %225 = stablehlo.rsqrt %224 : tensor<64x32xf32>
  %226 = stablehlo.multiply %216, %225 : tensor<64x32xf32>
  %227 = stablehlo.constant dense<0.0502> : tensor<32x32xf32>
  %228 = stablehlo.dot_general %226, %227, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x32xf32>) -> tensor<64x32xf32>
  %229 = stablehlo.constant dense<[-0.01, -0.19, -0.29, 0.27, -0.23, 0.47, 0.57, -0.13, -0.04, -0.27, -0.71, -0.46, -0.41, 0.16, 0.09, 0.61, -0.05, 0.22, 0.63, -0.24, 0.18, 0.06, 0.25, 0.25, 0.10, -0.46, 0.31, 0.28, -0.51, -0.01, 0.15, 0.05]> : tensor<32xf32>
  %230 = stablehlo.broadcast_in_dim %229, dims = [1] : (tensor<32xf32>) -> tensor<64x32xf32>
  %231 = stablehlo.add %228, %230 : tensor<64x32xf32>
  %232 = stablehlo.logistic %231 : tensor<64x32xf32>
  %233 = stablehlo.multiply %231, %232 : tensor<64x32xf32>
  %234 = stablehlo.constant dense<0.0492> : tensor<32x32xf32>
  %235 = stablehlo.dot_general %233, %234, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x32xf32>) -> tensor<64x32xf32>
  %236 = stablehlo.constant dense<[0.55, -0.06, -0.27, 0.40, 0.43, 0.23, 0.14, -0.03, 0.02, 0.03, 0.24, 0.18, 0.21, 0.14, 0.19, 0.61, -0.35, -0.62, 0.38, -0.14, -0.07, -0.03, -0.18, -0.13, -0.23, -0.02, -0.32, 0.22, -0.57, -0.18, 0.04, -0.21]> : tensor<32xf32>
  %237 = stablehlo.broadcast_in_dim %236, dims = [1] : (tensor<32xf32>) -> tensor<64x32xf32>
  %238 = stablehlo.add %235, %237 : tensor<64x32xf32>
  %239 = stablehlo.add %216, %238 : tensor<64x32xf32>
  %240 = stablehlo.constant dense<0.0213> : tensor<32x10xf32>
  %241 = stablehlo.dot_general %239, %240, contracting_dims = [1] x [0] : (tensor<64x32xf32>, tensor<32x10xf32>) -> tensor<64x10xf32>
  %242 = stablehlo.constant dense<[0.15, -0.24, -0.36, 0.27, -0.08, 0.00, -0.46, -0.61, 0.05, -0.19]> : tensor<10xf32>
  %243 = stablehlo.broadcast_in_dim %242, dims = [1] : (tensor<10xf32>) -> tensor<64x10xf32>
  %244 = stablehlo.add %241, %243 : tensor<64x10xf32>
  %245 = stablehlo.constant dense<0xFF800000> : tensor<f32>
  %246 = stablehlo.reduce(%244 init: %245) applies stablehlo.maximum across dimensions = [1] : (tensor<64x10xf32>, tensor<f32>) -> tensor<64xf32>
  %247 = stablehlo.broadcast_in_dim %246, dims = [0] : (tensor<64xf32>) -> tensor<64x10xf32>
  %248 = stablehlo.subtract %244, %247 : tensor<64x10xf32>
  %249 = stablehlo.exponential %248 : tensor<64x10xf32>
  %250 = stablehlo.constant dense<0.0> : tensor<f32>
  %251 = stablehlo.reduce(%249 init: %250) applies stablehlo.add across dimensions = [1] : (tensor<64x10xf32>, tensor<f32>) -> tensor<64xf32>
  %252 = stablehlo.broadcast_in_dim %251, dims = [0] : (tensor<64xf32>) -> tensor<64x10xf32>
  %253 = stablehlo.divide %249, %252 : tensor<64x10xf32>
  return %253 : tensor<64x10xf32>
}
