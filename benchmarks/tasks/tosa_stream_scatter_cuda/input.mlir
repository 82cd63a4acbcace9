func.func @main(%arg0: tensor<?x1x2x16xf32>, %arg1: tensor<?x8x16xf32>, %arg2: tensor<?x2xi32>) -> (tensor<?x1x8x4xf32>, tensor<?x8x16xf32>) {
  %0 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %1 = "tosa.const"() <{values = dense<0.0490> : tensor<16x1x1x16xf32>}> : () -> tensor<16x1x1x16xf32>
  %2 = "tosa.const"() <{values = dense<0.0676> : tensor<16xf32>}> : () -> tensor<16xf32>
  %3 = "tosa.conv2d"(%arg0, %1, %2, %0, %0) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<?x1x2x16xf32>, tensor<16x1x1x16xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x1x2x16xf32>
  %4 = "tosa.tanh"(%3) : (tensor<?x1x2x16xf32>) -> tensor<?x1x2x16xf32>
  %5 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %6 = "tosa.const"() <{values = dense<0.0341> : tensor<16x1x1x16xf32>}> : () -> tensor<16x1x1x16xf32>
  %7 = "tosa.const"() <{values = dense<0.0144> : tensor<16xf32>}> : () -> tensor<16xf32>
  %8 = "tosa.conv2d"(%arg0, %6, %7, %5, %5) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<?x1x2x16xf32>, tensor<16x1x1x16xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x1x2x16xf32>
  %9 = "tosa.sigmoid"(%8) : (tensor<?x1x2x16xf32>) -> tensor<?x1x2x16xf32>
  %10 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %11 = "tosa.mul"(%4, %9, %10) : (tensor<?x1x2x16xf32>, tensor<?x1x2x16xf32>, tensor<1xi8>) -> tensor<?x1x2x16xf32>
  %12 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %13 = "tosa.const"() <{values = dense<0.0594> : tensor<16x1x1x16xf32>}> : () -> tensor<16x1x1x16xf32>
  %14 = "tosa.const"() <{values = dense<0.0622> : tensor<16xf32>}> : () -> tensor<16xf32>
  %15 = "tosa.conv2d"(%11, %13, %14, %12, %12) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<?x1x2x16xf32>, tensor<16x1x1x16xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x1x2x16xf32>
  %16 = "tosa.add"(%arg0, %15) : (tensor<?x1x2x16xf32>, tensor<?x1x2x16xf32>) -> tensor<?x1x2x16xf32>
  %17 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %18 = "tosa.const"() <{values = dense<0.0229> : tensor<16x1x1x16xf32>}> : () -> tensor<16x1x1x16xf32>
  %19 = "tosa.const"() <{values = dense<0.0829> : tensor<16xf32>}> : () -> tensor<16xf32>
  %20 = "tosa.conv2d"(%16, %18, %19, %17, %17) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<?x1x2x16xf32>, tensor<16x1x1x16xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x1x2x16xf32>
  %21 = "tosa.tanh"(%20) : (tensor<?x1x2x16xf32>) -> tensor<?x1x2x16xf32>
  %22 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %23 = "tosa.const"() <{values = dense<0.0166> : tensor<16x1x1x16xf32>}> : () -> tensor<16x1x1x16xf32>
  %24 = "tosa.const"() <{values = dense<0.0855> : tensor<16xf32>}> : () -> tensor<16xf32>
  %25 = "tosa.conv2d"(%16, %23, %24, %22, %22) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<?x1x2x16xf32>, tensor<16x1x1x16xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x1x2x16xf32>
  %26 = "tosa.sigmoid"(%25) : (tensor<?x1x2x16xf32>) -> tensor<?x1x2x16xf32>
  %27 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %28 = "tosa.mul"(%21, %26, %27) : (tensor<?x1x2x16xf32>, tensor<?x1x2x16xf32>, tensor<1xi8>) -> tensor<?x1x2x16xf32>
  %29 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %30 = "tosa.const"() <{values = dense<0.0756> : tensor<16x1x1x16xf32>}> : () -> tensor<16x1x1x16xf32>
  %31 = "tosa.const"() <{values = dense<0.0250> : tensor<16xf32>}> : () -> tensor<16xf32>
  %32 = "tosa.conv2d"(%28, %30, %31, %29, %29) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<?x1x2x16xf32>, tensor<16x1x1x16xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x1x2x16xf32>
  %33 = "tosa.add"(%16, %32) : (tensor<?x1x2x16xf32>, tensor<?x1x2x16xf32>) -> tensor<?x1x2x16xf32>
  %34 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %35 = "tosa.const"() <{values = dense<0.0660> : tensor<16x1x1x16xf32>}> : () -> tensor<16x1x1x16xf32>
  %36 = "tosa.const"() <{values = dense<0.0809> : tensor<16xf32>}> : () -> tensor<16xf32>
  %37 = "tosa.conv2d"(%33, %35, %36, %34, %34) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<?x1x2x16xf32>, tensor<16x1x1x16xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x1x2x16xf32>
  %38 = "tosa.tanh"(%37) : (tensor<?x1x2x16xf32>) -> tensor<?x1x2x16xf32>
  %39 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %40 = "tosa.const"() <{values = dense<0.0886> : tensor<16x1x1x16xf32>}> : () -> tensor<16x1x1x16xf32>
  %41 = "tosa.const"() <{values = dense<0.0694> : tensor<16xf32>}> : () -> tensor<16xf32>
  %42 = "tosa.conv2d"(%33, %40, %41, %39, %39) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<?x1x2x16xf32>, tensor<16x1x1x16xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x1x2x16xf32>
  %43 = "tosa.sigmoid"(%42) : (tensor<?x1x2x16xf32>) -> tensor<?x1x2x16xf32>
  %44 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %45 = "tosa.mul"(%38, %43, %44) : (tensor<?x1x2x16xf32>, tensor<?x1x2x16xf32>, tensor<1xi8>) -> tensor<?x1x2x16xf32>
  %46 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %47 = "tosa.const"() <{values = dense<0.0564> : tensor<16x1x1x16xf32>}> : () -> tensor<16x1x1x16xf32>
  %48 = "tosa.const"() <{values = dense<0.0265> : tensor<16xf32>}> : () -> tensor<16xf32>
  %49 = "tosa.conv2d"(%45, %47, %48, %46, %46) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<?x1x2x16xf32>, tensor<16x1x1x16xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x1x2x16xf32>
  %50 = "tosa.add"(%33, %49) : (tensor<?x1x2x16xf32>, tensor<?x1x2x16xf32>) -> tensor<?x1x2x16xf32>
  %51 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %52 = "tosa.const"() <{values = dense<0.0244> : tensor<16x1x1x16xf32>}> : () -> tensor<16x1x1x16xf32>
  %53 = "tosa.const"() <{values = dense<0.0860> : tensor<16xf32>}> : () -> tensor<16xf32>
  %54 = "tosa.conv2d"(%50, %52, %53, %51, %51) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<?x1x2x16xf32>, tensor<16x1x1x16xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x1x2x16xf32>
  %55 = "tosa.tanh"(%54) : (tensor<?x1x2x16xf32>) -> tensor<?x1x2x16xf32>
  %56 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %57 = "tosa.const"() <{values = dense<0.0464> : tensor<16x1x1x16xf32>}> : () -> tensor<16x1x1x16xf32>
  %58 = "tosa.const"() <{values = dense<0.0561> : tensor<16xf32>}> : () -> tensor<16xf32>
  %59 = "tosa.conv2d"(%50, %57, %58, %56, %56) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<?x1x2x16xf32>, tensor<16x1x1x16xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x1x2x16xf32>
  %60 = "tosa.sigmoid"(%59) : (tensor<?x1x2x16xf32>) -> tensor<?x1x2x16xf32>
  %61 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %62 = "tosa.mul"(%55, %60, %61) : (tensor<?x1x2x16xf32>, tensor<?x1x2x16xf32>, tensor<1xi8>) -> tensor<?x1x2x16xf32>
  %63 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %64 = "tosa.const"() <{values = dense<0.0866> : tensor<16x1x1x16xf32>}> : () -> tensor<16x1x1x16xf32>
  %65 = "tosa.const"() <{values = dense<0.0355> : tensor<16xf32>}> : () -> tensor<16xf32>
  %66 = "tosa.conv2d"(%62, %64, %65, %63, %63) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<?x1x2x16xf32>, tensor<16x1x1x16xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x1x2x16xf32>
  %67 = "tosa.add"(%50, %66) : (tensor<?x1x2x16xf32>, tensor<?x1x2x16xf32>) -> tensor<?x1x2x16xf32>
  %68 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %69 = "tosa.const"() <{values = dense<0.0205> : tensor<16x1x1x16xf32>}> : () -> tensor<16x1x1x16xf32>
  %70 = "tosa.const"() <{values = dense<0.0868> : tensor<16xf32>}> : () -> tensor<16xf32>
  %71 = "tosa.conv2d"(%67, %69, %70, %68, %68) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<?x1x2x16xf32>, tensor<16x1x1x16xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x1x2x16xf32>
  %72 = "tosa.tanh"(%71) : (tensor<?x1x2x16xf32>) -> tensor<?x1x2x16xf32>
  %73 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %74 = "tosa.const"() <{values = dense<0.0172> : tensor<16x1x1x16xf32>}> : () -> tensor<16x1x1x16xf32>
  %75 = "tosa.const"() <{values = dense<0.0608> : tensor<16xf32>}> : () -> tensor<16xf32>
  %76 = "tosa.conv2d"(%67, %74, %75, %73, %73) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<?x1x2x16xf32>, tensor<16x1x1x16xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x1x2x16xf32>
  %77 = "tosa.sigmoid"(%76) : (tensor<?x1x2x16xf32>) -> tensor<?x1x2x16xf32>
  %78 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %79 = "tosa.mul"(%72, %77, %78) : (tensor<?x1x2x16xf32>, tensor<?x1x2x16xf32>, tensor<1xi8>) -> tensor<?x1x2x16xf32>
  %80 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %81 = "tosa.const"() <{values = dense<0.0436> : tensor<16x1x1x16xf32>}> : () -> tensor<16x1x1x16xf32>
  %82 = "tosa.const"() <{values = dense<0.0416> : tensor<16xf32>}> : () -> tensor<16xf32>
  %83 = "tosa.conv2d"(%79, %81, %82, %80, %80) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<?x1x2x16xf32>, tensor<16x1x1x16xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x1x2x16xf32>
  %84 = "tosa.add"(%67, %83) : (tensor<?x1x2x16xf32>, tensor<?x1x2x16xf32>) -> tensor<?x1x2x16xf32>
  %85 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %86 = "tosa.const"() <{values = dense<0.0611> : tensor<16x1x1x16xf32>}> : () -> tensor<16x1x1x16xf32>
  %87 = "tosa.const"() <{values = dense<0.0192> : tensor<16xf32>}> : () -> tensor<16xf32>
  %88 = "tosa.conv2d"(%84, %86, %87, %85, %85) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<?x1x2x16xf32>, tensor<16x1x1x16xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x1x2x16xf32>
  %89 = "tosa.tanh"(%88) : (tensor<?x1x2x16xf32>) -> tensor<?x1x2x16xf32>
  %90 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %91 = "tosa.const"() <{values = dense<0.0542> : tensor<16x1x1x16xf32>}> : () -> tensor<16x1x1x16xf32>
  %92 = "tosa.const"() <{values = dense<0.0532> : tensor<16xf32>}> : () -> tensor<16xf32>
  %93 = "tosa.conv2d"(%84, %91, %92, %90, %90) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<?x1x2x16xf32>, tensor<16x1x1x16xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x1x2x16xf32>
  %94 = "tosa.sigmoid"(%93) : (tensor<?x1x2x16xf32>) -> tensor<?x1x2x16xf32>
  %95 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %96 = "tosa.mul"(%89, %94, %95) : (tensor<?x1x2x16xf32>, tensor<?x1x2x16xf32>, tensor<1xi8>) -> tensor<?x1x2x16xf32>
  %97 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %98 = "tosa.const"() <{values = dense<0.0720> : tensor<16x1x1x16xf32>}> : () -> tensor<16x1x1x16xf32>
  %99 = "tosa.const"() <{values = dense<0.0706> : tensor<16xf32>}> : () -> tensor<16xf32>
  %100 = "tosa.conv2d"(%96, %98, %99, %97, %97) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<?x1x2x16xf32>, tensor<16x1x1x16xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x1x2x16xf32>
  %101 = "tosa.add"(%84, %100) : (tensor<?x1x2x16xf32>, tensor<?x1x2x16xf32>) -> tensor<?x1x2x16xf32>
  %102 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %103 = "tosa.const"() <{values = dense<0.0391> : tensor<16x1x1x16xf32>}> : () -> tensor<16x1x1x16xf32>
  %104 = "tosa.const"() <{values = dense<0.0605> : tensor<16xf32>}> : () -> tensor<16xf32>
  %105 = "tosa.conv2d"(%101, %103, %104, %102, %102) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<?x1x2x16xf32>, tensor<16x1x1x16xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x1x2x16xf32>
  %106 = "tosa.tanh"(%105) : (tensor<?x1x2x16xf32>) -> tensor<?x1x2x16xf32>
  %107 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %108 = "tosa.const"() <{values = dense<0.0199> : tensor<16x1x1x16xf32>}> : () -> tensor<16x1x1x16xf32>
  %109 = "tosa.const"() <{values = dense<0.0566> : tensor<16xf32>}> : () -> tensor<16xf32>
  %110 = "tosa.conv2d"(%101, %108, %109, %107, %107) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<?x1x2x16xf32>, tensor<16x1x1x16xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x1x2x16xf32>
  %111 = "tosa.sigmoid"(%110) : (tensor<?x1x2x16xf32>) -> tensor<?x1x2x16xf32>
  %112 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %113 = "tosa.mul"(%106, %111, %112) : (tensor<?x1x2x16xf32>, tensor<?x1x2x16xf32>, tensor<1xi8>) -> tensor<?x1x2x16xf32>
  %114 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %115 = "tosa.const"() <{values = dense<0.0787> : tensor<16x1x1x16xf32>}> : () -> tensor<16x1x1x16xf32>
  %116 = "tosa.const"() <{values = dense<0.0412> : tensor<16xf32>}> : () -> tensor<16xf32>
  %117 = "tosa.conv2d"(%113, %115, %116, %114, %114) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<?x1x2x16xf32>, tensor<16x1x1x16xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x1x2x16xf32>
  %118 = "tosa.add"(%101, %117) : (tensor<?x1x2x16xf32>, tensor<?x1x2x16xf32>) -> tensor<?x1x2x16xf32>
  %119 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %120 = "tosa.const"() <{values = dense<0.0223> : tensor<16x1x1x16xf32>}> : () -> tensor<16x1x1x16xf32>
  %121 = "tosa.const"() <{values = dense<0.0621> : tensor<16xf32>}> : () -> tensor<16xf32>
  %122 = "tosa.conv2d"(%118, %120, %121, %119, %119) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<?x1x2x16xf32>, tensor<16x1x1x16xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x1x2x16xf32>
  %123 = "tosa.tanh"(%122) : (tensor<?x1x2x16xf32>) -> tensor<?x1x2x16xf32>
  %124 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %125 = "tosa.const"() <{values = dense<0.0323> : tensor<16x1x1x16xf32>}> : () -> tensor<16x1x1x16xf32>
  %126 = "tosa.const"() <{values = dense<0.0730> : tensor<16xf32>}> : () -> tensor<16xf32>
  %127 = "tosa.conv2d"(%118, %125, %126, %124, %124) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<?x1x2x16xf32>, tensor<16x1x1x16xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x1x2x16xf32>
  %128 = "tosa.sigmoid"(%127) : (tensor<?x1x2x16xf32>) -> tensor<?x1x2x16xf32>
  %129 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %130 = "tosa.mul"(%123, %128, %129) : (tensor<?x1x2x16xf32>, tensor<?x1x2x16xf32>, tensor<1xi8>) -> tensor<?x1x2x16xf32>
  %131 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %132 = "tosa.const"() <{values = dense<0.0516> : tensor<16x1x1x16xf32>}> : () -> tensor<16x1x1x16xf32>
  %133 = "tosa.const"() <{values = dense<0.0219> : tensor<16xf32>}> : () -> tensor<16xf32>
  %134 = "tosa.conv2d"(%130, %132, %133, %131, %131) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<?x1x2x16xf32>, tensor<16x1x1x16xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x1x2x16xf32>
  %135 = "tosa.add"(%118, %134) : (tensor<?x1x2x16xf32>, tensor<?x1x2x16xf32>) -> tensor<?x1x2x16xf32>
  %136 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %137 = "tosa.const"() <{values = dense<0.0243> : tensor<16x1x1x16xf32>}> : () -> tensor<16x1x1x16xf32>
  %138 = "tosa.const"() <{values = dense<0.0227> : tensor<16xf32>}> : () -> tensor<16xf32>
  %139 = "tosa.conv2d"(%135, %137, %138, %136, %136) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<?x1x2x16xf32>, tensor<16x1x1x16xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x1x2x16xf32>
  %140 = "tosa.tanh"(%139) : (tensor<?x1x2x16xf32>) -> tensor<?x1x2x16xf32>
  %141 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %142 = "tosa.const"() <{values = dense<0.0500> : tensor<16x1x1x16xf32>}> : () -> tensor<16x1x1x16xf32>
  %143 = "tosa.const"() <{values = dense<0.0525> : tensor<16xf32>}> : () -> tensor<16xf32>
  %144 = "tosa.conv2d"(%135, %142, %143, %141, %141) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<?x1x2x16xf32>, tensor<16x1x1x16xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x1x2x16xf32>
  %145 = "tosa.sigmoid"(%144) : (tensor<?x1x2x16xf32>) -> tensor<?x1x2x16xf32>
  %146 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %147 = "tosa.mul"(%140, %145, %146) : (tensor<?x1x2x16xf32>, tensor<?x1x2x16xf32>, tensor<1xi8>) -> tensor<?x1x2x16xf32>
  %148 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %149 = "tosa.const"() <{values = dense<0.0659> : tensor<16x1x1x16xf32>}> : () -> tensor<16x1x1x16xf32>
  %150 = "tosa.const"() <{values = dense<0.0762> : tensor<16xf32>}> : () -> tensor<16xf32>
  %151 = "tosa.conv2d"(%147, %149, %150, %148, %148) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<?x1x2x16xf32>, tensor<16x1x1x16xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x1x2x16xf32>
  %152 = "tosa.add"(%135, %151) : (tensor<?x1x2x16xf32>, tensor<?x1x2x16xf32>) -> tensor<?x1x2x16xf32>
  %153 = "tosa.const_shape"() <{values = dense<[-1, 2, 16]> : tensor<3xindex>}> : () -> !tosa.shape<3>
  %154 = "tosa.reshape"(%152, %153) : (tensor<?x1x2x16xf32>, !tosa.shape<3>) -> tensor<?x2x16xf32>
  %155 = "tosa.scatter"(%arg1, %arg2, %154) : (tensor<?x8x16xf32>, tensor<?x2xi32>, tensor<?x2x16xf32>) -> tensor<?x8x16xf32>
  %156 = "tosa.const_shape"() <{values = dense<[-1, 1, 8, 16]> : tensor<4xindex>}> : () -> !tosa.shape<4>
  %157 = "tosa.reshape"(%155, %156) : (tensor<?x8x16xf32>, !tosa.shape<4>) -> tensor<?x1x8x16xf32>
  %158 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %159 = "tosa.const"() <{values = dense<0.0516> : tensor<16x1x1x16xf32>}> : () -> tensor<16x1x1x16xf32>
  %160 = "tosa.const"() <{values = dense<0.0843> : tensor<16xf32>}> : () -> tensor<16xf32>
  %161 = "tosa.conv2d"(%157, %159, %160, %158, %158) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<?x1x8x16xf32>, tensor<16x1x1x16xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x1x8x16xf32>
  %162 = "tosa.tanh"(%161) : (tensor<?x1x8x16xf32>) -> tensor<?x1x8x16xf32>
  %163 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %164 = "tosa.const"() <{values = dense<0.0549> : tensor<16x1x1x16xf32>}> : () -> tensor<16x1x1x16xf32>
  %165 = "tosa.const"() <{values = dense<0.0368> : tensor<16xf32>}> : () -> tensor<16xf32>
  %166 = "tosa.conv2d"(%157, %164, %165, %163, %163) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<?x1x8x16xf32>, tensor<16x1x1x16xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x1x8x16xf32>
  %167 = "tosa.sigmoid"(%166) : (tensor<?x1x8x16xf32>) -> tensor<?x1x8x16xf32>
  %168 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %169 = "tosa.mul"(%162, %167, %168) : (tensor<?x1x8x16xf32>, tensor<?x1x8x16xf32>, tensor<1xi8>) -> tensor<?x1x8x16xf32>
  %170 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %171 = "tosa.const"() <{values = dense<0.0801> : tensor<16x1x1x16xf32>}> : () -> tensor<16x1x1x16xf32>
  %172 = "tosa.const"() <{values = dense<0.0624> : tensor<16xf32>}> : () -> tensor<16xf32>
  %173 = "tosa.conv2d"(%169, %171, %172, %170, %170) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<?x1x8x16xf32>, tensor<16x1x1x16xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x1x8x16xf32>
  %174 = "tosa.add"(%157, %173) : (tensor<?x1x8x16xf32>, tensor<?x1x8x16xf32>) -> tensor<?x1x8x16xf32>
  %175 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %176 = "tosa.const"() <{values = dense<0.0275> : tensor<16x1x1x16xf32>}> : () -> tensor<16x1x1x16xf32>
  %177 = "tosa.const"() <{values = dense<0.0674> : tensor<16xf32>}> : () -> tensor<16xf32>
  %178 = "tosa.conv2d"(%174, %176, %177, %175, %175) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<?x1x8x16xf32>, tensor<16x1x1x16xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x1x8x16xf32>
  %179 = "tosa.tanh"(%178) : (tensor<?x1x8x16xf32>) -> tensor<?x1x8x16xf32>
  %180 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %181 = "tosa.const"() <{values = dense<0.0826> : tensor<16x1x1x16xf32>}> : () -> tensor<16x1x1x16xf32>
  %182 = "tosa.const"() <{values = dense<0.0696> : tensor<16xf32>}> : () -> tensor<16xf32>
  %183 = "tosa.conv2d"(%174, %181, %182, %180, %180) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<?x1x8x16xf32>, tensor<16x1x1x16xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x1x8x16xf32>
  %184 = "tosa.sigmoid"(%183) : (tensor<?x1x8x16xf32>) -> tensor<?x1x8x16xf32>
  %185 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %186 = "tosa.mul"(%179, %184, %185) : (tensor<?x1x8x16xf32>, tensor<?x1x8x16xf32>, tensor<1xi8>) -> tensor<?x1x8x16xf32>
  %187 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %188 = "tosa.const"() <{values = dense<0.0213> : tensor<16x1x1x16xf32>}> : () -> tensor<16x1x1x16xf32>
  %189 = "tosa.const"() <{values = dense<0.0587> : tensor<16xf32>}> : () -> tensor<16xf32>
  %190 = "tosa.conv2d"(%186, %188, %189, %187, %187) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<?x1x8x16xf32>, tensor<16x1x1x16xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x1x8x16xf32>
  %191 = "tosa.add"(%174, %190) : (tensor<?x1x8x16xf32>, tensor<?x1x8x16xf32>) -> tensor<?x1x8x16xf32>
  %192 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %193 = "tosa.const"() <{values = dense<0.0507> : tensor<16x1x1x16xf32>}> : () -> tensor<16x1x1x16xf32>
  %194 = "tosa.const"() <{values = dense<0.0445> : tensor<16xf32>}> : () -> tensor<16xf32>
  %195 = "tosa.conv2d"(%191, %193, %194, %192, %192) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<?x1x8x16xf32>, tensor<16x1x1x16xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x1x8x16xf32>
  %196 = "tosa.tanh"(%195) : (tensor<?x1x8x16xf32>) -> tensor<?x1x8x16xf32>
  %197 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %198 = "tosa.const"() <{values = dense<0.0170> : tensor<16x1x1x16xf32>}> : () -> tensor<16x1x1x16xf32>
  %199 = "tosa.const"() <{values = dense<0.0142> : tensor<16xf32>}> : () -> tensor<16xf32>
  %200 = "tosa.conv2d"(%191, %198, %199, %197, %197) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<?x1x8x16xf32>, tensor<16x1x1x16xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x1x8x16xf32>
  %201 = "tosa.sigmoid"(%200) : (tensor<?x1x8x16xf32>) -> tensor<?x1x8x16xf32>
  %202 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %203 = "tosa.mul"(%196, %201, %202) : (tensor<?x1x8x16xf32>, tensor<?x1x8x16xf32>, tensor<1xi8>) -> tensor<?x1x8x16xf32>
  %204 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %205 = "tosa.const"() <{values = dense<0.0629> : tensor<16x1x1x16xf32>}> : () -> tensor<16x1x1x16xf32>
  %206 = "tosa.const"() <{values = dense<0.0818> : tensor<16xf32>}> : () -> tensor<16xf32>
  %207 = "tosa.conv2d"(%203, %205, %206, %204, %204) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<?x1x8x16xf32>, tensor<16x1x1x16xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x1x8x16xf32>
  %208 = "tosa.add"(%191, %207) : (tensor<?x1x8x16xf32>, tensor<?x1x8x16xf32>) -> tensor<?x1x8x16xf32>
  %209 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %210 = "tosa.const"() <{values = dense<0.0341> : tensor<16x1x1x16xf32>}> : () -> tensor<16x1x1x16xf32>
  %211 = "tosa.const"() <{values = dense<0.0784> : tensor<16xf32>}> : () -> tensor<16xf32>
  %212 = "tosa.conv2d"(%208, %210, %211, %209, %209) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<?x1x8x16xf32>, tensor<16x1x1x16xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x1x8x16xf32>
  %213 = "tosa.tanh"(%212) : (tensor<?x1x8x16xf32>) -> tensor<?x1x8x16xf32>
  %214 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %215 = "tosa.const"() <{values = dense<0.0784> : tensor<16x1x1x16xf32>}> : () -> tensor<16x1x1x16xf32>
  %216 = "tosa.const"() <{values = dense<0.0135> : tensor<16xf32>}> : () -> tensor<16xf32>
  %217 = "tosa.conv2d"(%208, %215, %216, %214, %214) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<?x1x8x16xf32>, tensor<16x1x1x16xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x1x8x16xf32>
  %218 = "tosa.sigmoid"(%217) : (tensor<?x1x8x16xf32>) -> tensor<?x1x8x16xf32>
  %219 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %220 = "tosa.mul"(%213, %218, %219) : (tensor<?x1x8x16xf32>, tensor<?x1x8x16xf32>, tensor<1xi8>) -> tensor<?x1x8x16xf32>
  %221 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %222 = "tosa.const"() <{values = dense<0.0809> : tensor<16x1x1x16xf32>}> : () -> tensor<16x1x1x16xf32>
  %223 = "tosa.const"() <{values = dense<0.0723> : tensor<16xf32>}> : () -> tensor<16xf32>
  %224 = "tosa.conv2d"(%220, %222, %223, %221, %221) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<?x1x8x16xf32>, tensor<16x1x1x16xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x1x8x16xf32>
  %225 = "tosa.add"(%208, %224) : (tensor<?x1x8x16xf32>, tensor<?x1x8x16xf32>) -> tensor<?x1x8x16xf32>
  %226 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %227 = "tosa.const"() <{values = dense<0.0617> : tensor<16x1x1x16xf32>}> : () -> tensor<16x1x1x16xf32>
  %228 = "tosa.const"() <{values = dense<0.0129> : tensor<16xf32>}> : () -> tensor<16xf32>
  %229 = "tosa.conv2d"(%225, %227, %228, %226, %226) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<?x1x8x16xf32>, tensor<16x1x1x16xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x1x8x16xf32>
  %230 = "tosa.tanh"(%229) : (tensor<?x1x8x16xf32>) -> tensor<?x1x8x16xf32>
  %231 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %232 = "tosa.const"() <{values = dense<0.0235> : tensor<16x1x1x16xf32>}> : () -> tensor<16x1x1x16xf32>
  %233 = "tosa.const"() <{values = dense<0.0778> : tensor<16xf32>}> : () -> tensor<16xf32>
  %234 = "tosa.conv2d"(%225, %232, %233, %231, %231) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<?x1x8x16xf32>, tensor<16x1x1x16xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x1x8x16xf32>
  %235 = "tosa.sigmoid"(%234) : (tensor<?x1x8x16xf32>) -> tensor<?x1x8x16xf32>
  %236 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %237 = "tosa.mul"(%230, %235, %236) : (tensor<?x1x8x16xf32>, tensor<?x1x8x16xf32>, tensor<1xi8>) -> tensor<?x1x8x16xf32>
  %238 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %239 = "tosa.const"() <{values = dense<0.0400> : tensor<16x1x1x16xf32>}> : () -> tensor<16x1x1x16xf32>
  %240 = "tosa.const"() <{values = dense<0.0557> : tensor<16xf32>}> : () -> tensor<16xf32>
  %241 = "tosa.conv2d"(%237, %239, %240, %238, %238) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<?x1x8x16xf32>, tensor<16x1x1x16xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x1x8x16xf32>
  %242 = "tosa.add"(%225, %241) : (tensor<?x1x8x16xf32>, tensor<?x1x8x16xf32>) -> tensor<?x1x8x16xf32>
  %243 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %244 = "tosa.const"() <{values = dense<0.0233> : tensor<16x1x1x16xf32>}> : () -> tensor<16x1x1x16xf32>
  %245 = "tosa.const"() <{values = dense<0.0457> : tensor<16xf32>}> : () -> tensor<16xf32>
  %246 = "tosa.conv2d"(%242, %244, %245, %243, %243) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<?x1x8x16xf32>, tensor<16x1x1x16xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x1x8x16xf32>
  %247 = "tosa.tanh"(%246) : (tensor<?x1x8x16xf32>) -> tensor<?x1x8x16xf32>
  %248 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %249 = "tosa.const"() <{values = dense<0.0223> : tensor<16x1x1x16xf32>}> : () -> tensor<16x1x1x16xf32>
  %250 = "tosa.const"() <{values = dense<0.0824> : tensor<16xf32>}> : () -> tensor<16xf32>
  %251 = "tosa.conv2d"(%242, %249, %250, %248, %248) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<?x1x8x16xf32>, tensor<16x1x1x16xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x1x8x16xf32>
  %252 = "tosa.sigmoid"(%251) : (tensor<?x1x8x16xf32>) -> tensor<?x1x8x16xf32>
  %253 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %254 = "tosa.mul"(%247, %252, %253) : (tensor<?x1x8x16xf32>, tensor<?x1x8x16xf32>, tensor<1xi8>) -> tensor<?x1x8x16xf32>
  %255 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %256 = "tosa.const"() <{values = dense<0.0402> : tensor<16x1x1x16xf32>}> : () -> tensor<16x1x1x16xf32>
  %257 = "tosa.const"() <{values = dense<0.0721> : tensor<16xf32>}> : () -> tensor<16xf32>
  %258 = "tosa.conv2d"(%254, %256, %257, %255, %255) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<?x1x8x16xf32>, tensor<16x1x1x16xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x1x8x16xf32>
  %259 = "tosa.add"(%242, %258) : (tensor<?x1x8x16xf32>, tensor<?x1x8x16xf32>) -> tensor<?x1x8x16xf32>
  %260 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %261 = "tosa.const"() <{values = dense<0.0879> : tensor<4x1x1x16xf32>}> : () -> tensor<4x1x1x16xf32>
  %262 = "tosa.const"() <{values = dense<0.0583> : tensor<4xf32>}> : () -> tensor<4xf32>
  %263 = "tosa.conv2d"(%259, %261, %262, %260, %260) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<?x1x8x16xf32>, tensor<4x1x1x16xf32>, tensor<4xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x1x8x4xf32>
  return %263, %155 : tensor<?x1x8x4xf32>, tensor<?x8x16xf32>
}
