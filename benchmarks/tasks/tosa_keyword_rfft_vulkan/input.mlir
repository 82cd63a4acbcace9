func.func @main(%arg0: tensor<1x8x8x1xf32>) -> tensor<1x1x12xf32> {
  %0 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %1 = "tosa.const"() <{values = dense<0.0267> : tensor<8x3x3x1xf32>}> : () -> tensor<8x3x3x1xf32>
  %2 = "tosa.const"() <{values = dense<0.0156> : tensor<8xf32>}> : () -> tensor<8xf32>
  %3 = "tosa.conv2d"(%arg0, %1, %2, %0, %0) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>}> : (tensor<1x8x8x1xf32>, tensor<8x3x3x1xf32>, tensor<8xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x8x8x8xf32>
  %4 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %5 = "tosa.const"() <{values = dense<0.0547> : tensor<16x1x1x8xf32>}> : () -> tensor<16x1x1x8xf32>
  %6 = "tosa.const"() <{values = dense<0.0838> : tensor<16xf32>}> : () -> tensor<16xf32>
  %7 = "tosa.conv2d"(%3, %5, %6, %4, %4) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<1x8x8x8xf32>, tensor<16x1x1x8xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x8x8x16xf32>
  %8 = "tosa.clamp"(%7) <{max_val = 6.0 : f32, min_val = 0.0 : f32}> : (tensor<1x8x8x16xf32>) -> tensor<1x8x8x16xf32>
  %9 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %10 = "tosa.const"() <{values = dense<0.0315> : tensor<3x3x16x1xf32>}> : () -> tensor<3x3x16x1xf32>
  %11 = "tosa.const"() <{values = dense<0.0798> : tensor<16xf32>}> : () -> tensor<16xf32>
  %12 = "tosa.depthwise_conv2d"(%8, %10, %11, %9, %9) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>}> : (tensor<1x8x8x16xf32>, tensor<3x3x16x1xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x8x8x16xf32>
  %13 = "tosa.clamp"(%12) <{max_val = 6.0 : f32, min_val = 0.0 : f32}> : (tensor<1x8x8x16xf32>) -> tensor<1x8x8x16xf32>
  %14 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %15 = "tosa.const"() <{values = dense<0.0484> : tensor<8x1x1x16xf32>}> : () -> tensor<8x1x1x16xf32>
  %16 = "tosa.const"() <{values = dense<0.0332> : tensor<8xf32>}> : () -> tensor<8xf32>
  %17 = "tosa.conv2d"(%13, %15, %16, %14, %14) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<1x8x8x16xf32>, tensor<8x1x1x16xf32>, tensor<8xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x8x8x8xf32>
  %18 = "tosa.add"(%3, %17) : (tensor<1x8x8x8xf32>, tensor<1x8x8x8xf32>) -> tensor<1x8x8x8xf32>
  %19 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %20 = "tosa.const"() <{values = dense<0.0804> : tensor<16x1x1x8xf32>}> : () -> tensor<16x1x1x8xf32>
  %21 = "tosa.const"() <{values = dense<0.0318> : tensor<16xf32>}> : () -> tensor<16xf32>
  %22 = "tosa.conv2d"(%18, %20, %21, %19, %19) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<1x8x8x8xf32>, tensor<16x1x1x8xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x8x8x16xf32>
  %23 = "tosa.clamp"(%22) <{max_val = 6.0 : f32, min_val = 0.0 : f32}> : (tensor<1x8x8x16xf32>) -> tensor<1x8x8x16xf32>
  %24 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %25 = "tosa.const"() <{values = dense<0.0569> : tensor<3x3x16x1xf32>}> : () -> tensor<3x3x16x1xf32>
  %26 = "tosa.const"() <{values = dense<0.0251> : tensor<16xf32>}> : () -> tensor<16xf32>
  %27 = "tosa.depthwise_conv2d"(%23, %25, %26, %24, %24) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>}> : (tensor<1x8x8x16xf32>, tensor<3x3x16x1xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x8x8x16xf32>
  %28 = "tosa.clamp"(%27) <{max_val = 6.0 : f32, min_val = 0.0 : f32}> : (tensor<1x8x8x16xf32>) -> tensor<1x8x8x16xf32>
  %29 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %30 = "tosa.const"() <{values = dense<0.0552> : tensor<8x1x1x16xf32>}> : () -> tensor<8x1x1x16xf32>
  %31 = "tosa.const"() <{values = dense<0.0719> : tensor<8xf32>}> : () -> tensor<8xf32>
  %32 = "tosa.conv2d"(%28, %30, %31, %29, %29) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<1x8x8x16xf32>, tensor<8x1x1x16xf32>, tensor<8xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x8x8x8xf32>
  %33 = "tosa.add"(%18, %32) : (tensor<1x8x8x8xf32>, tensor<1x8x8x8xf32>) -> tensor<1x8x8x8xf32>
  %34 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %35 = "tosa.const"() <{values = dense<0.0460> : tensor<16x1x1x8xf32>}> : () -> tensor<16x1x1x8xf32>
  %36 = "tosa.const"() <{values = dense<0.0255> : tensor<16xf32>}> : () -> tensor<16xf32>
  %37 = "tosa.conv2d"(%33, %35, %36, %34, %34) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<1x8x8x8xf32>, tensor<16x1x1x8xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x8x8x16xf32>
  %38 = "tosa.clamp"(%37) <{max_val = 6.0 : f32, min_val = 0.0 : f32}> : (tensor<1x8x8x16xf32>) -> tensor<1x8x8x16xf32>
  %39 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %40 = "tosa.const"() <{values = dense<0.0730> : tensor<3x3x16x1xf32>}> : () -> tensor<3x3x16x1xf32>
  %41 = "tosa.const"() <{values = dense<0.0609> : tensor<16xf32>}> : () -> tensor<16xf32>
  %42 = "tosa.depthwise_conv2d"(%38, %40, %41, %39, %39) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>}> : (tensor<1x8x8x16xf32>, tensor<3x3x16x1xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x8x8x16xf32>
  %43 = "tosa.clamp"(%42) <{max_val = 6.0 : f32, min_val = 0.0 : f32}> : (tensor<1x8x8x16xf32>) -> tensor<1x8x8x16xf32>
  %44 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %45 = "tosa.const"() <{values = dense<0.0612> : tensor<8x1x1x16xf32>}> : () -> tensor<8x1x1x16xf32>
  %46 = "tosa.const"() <{values = dense<0.0369> : tensor<8xf32>}> : () -> tensor<8xf32>
  %47 = "tosa.conv2d"(%43, %45, %46, %44, %44) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<1x8x8x16xf32>, tensor<8x1x1x16xf32>, tensor<8xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x8x8x8xf32>
  %48 = "tosa.add"(%33, %47) : (tensor<1x8x8x8xf32>, tensor<1x8x8x8xf32>) -> tensor<1x8x8x8xf32>
  %49 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %50 = "tosa.const"() <{values = dense<0.0677> : tensor<16x1x1x8xf32>}> : () -> tensor<16x1x1x8xf32>
  %51 = "tosa.const"() <{values = dense<0.0827> : tensor<16xf32>}> : () -> tensor<16xf32>
  %52 = "tosa.conv2d"(%48, %50, %51, %49, %49) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<1x8x8x8xf32>, tensor<16x1x1x8xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x8x8x16xf32>
  %53 = "tosa.clamp"(%52) <{max_val = 6.0 : f32, min_val = 0.0 : f32}> : (tensor<1x8x8x16xf32>) -> tensor<1x8x8x16xf32>
  %54 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %55 = "tosa.const"() <{values = dense<0.0254> : tensor<3x3x16x1xf32>}> : () -> tensor<3x3x16x1xf32>
  %56 = "tosa.const"() <{values = dense<0.0715> : tensor<16xf32>}> : () -> tensor<16xf32>
  %57 = "tosa.depthwise_conv2d"(%53, %55, %56, %54, %54) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>}> : (tensor<1x8x8x16xf32>, tensor<3x3x16x1xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x8x8x16xf32>
  %58 = "tosa.clamp"(%57) <{max_val = 6.0 : f32, min_val = 0.0 : f32}> : (tensor<1x8x8x16xf32>) -> tensor<1x8x8x16xf32>
  %59 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %60 = "tosa.const"() <{values = dense<0.0836> : tensor<8x1x1x16xf32>}> : () -> tensor<8x1x1x16xf32>
  %61 = "tosa.const"() <{values = dense<0.0787> : tensor<8xf32>}> : () -> tensor<8xf32>
  %62 = "tosa.conv2d"(%58, %60, %61, %59, %59) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<1x8x8x16xf32>, tensor<8x1x1x16xf32>, tensor<8xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x8x8x8xf32>
  %63 = "tosa.add"(%48, %62) : (tensor<1x8x8x8xf32>, tensor<1x8x8x8xf32>) -> tensor<1x8x8x8xf32>
  %64 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %65 = "tosa.const"() <{values = dense<0.0532> : tensor<16x1x1x8xf32>}> : () -> tensor<16x1x1x8xf32>
  %66 = "tosa.const"() <{values = dense<0.0370> : tensor<16xf32>}> : () -> tensor<16xf32>
  %67 = "tosa.conv2d"(%63, %65, %66, %64, %64) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<1x8x8x8xf32>, tensor<16x1x1x8xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x8x8x16xf32>
  %68 = "tosa.clamp"(%67) <{max_val = 6.0 : f32, min_val = 0.0 : f32}> : (tensor<1x8x8x16xf32>) -> tensor<1x8x8x16xf32>
  %69 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %70 = "tosa.const"() <{values = dense<0.0733> : tensor<3x3x16x1xf32>}> : () -> tensor<3x3x16x1xf32>
  %71 = "tosa.const"() <{values = dense<0.0702> : tensor<16xf32>}> : () -> tensor<16xf32>
  %72 = "tosa.depthwise_conv2d"(%68, %70, %71, %69, %69) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>}> : (tensor<1x8x8x16xf32>, tensor<3x3x16x1xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x8x8x16xf32>
  %73 = "tosa.clamp"(%72) <{max_val = 6.0 : f32, min_val = 0.0 : f32}> : (tensor<1x8x8x16xf32>) -> tensor<1x8x8x16xf32>
  %74 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %75 = "tosa.const"() <{values = dense<0.0545> : tensor<8x1x1x16xf32>}> : () -> tensor<8x1x1x16xf32>
  %76 = "tosa.const"() <{values = dense<0.0441> : tensor<8xf32>}> : () -> tensor<8xf32>
  %77 = "tosa.conv2d"(%73, %75, %76, %74, %74) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<1x8x8x16xf32>, tensor<8x1x1x16xf32>, tensor<8xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x8x8x8xf32>
  %78 = "tosa.add"(%63, %77) : (tensor<1x8x8x8xf32>, tensor<1x8x8x8xf32>) -> tensor<1x8x8x8xf32>
  %79 = "tosa.transpose"(%78) <{perms = array<i32: 0, 3, 1, 2>}> : (tensor<1x8x8x8xf32>) -> tensor<1x8x8x8xf32>
  %80 = "tosa.const_shape"() <{values = dense<[8, 8, 8]> : tensor<3xindex>}> : () -> !tosa.shape<3>
  %81 = "tosa.reshape"(%79, %80) : (tensor<1x8x8x8xf32>, !tosa.shape<3>) -> tensor<8x8x8xf32>
  %82:2 = "tosa.rfft2d"(%81) : (tensor<8x8x8xf32>) -> (tensor<8x8x5xf32>, tensor<8x8x5xf32>)
  %83 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %84 = "tosa.mul"(%82#0, %82#0, %83) : (tensor<8x8x5xf32>, tensor<8x8x5xf32>, tensor<1xi8>) -> tensor<8x8x5xf32>
  %85 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %86 = "tosa.mul"(%82#1, %82#1, %85) : (tensor<8x8x5xf32>, tensor<8x8x5xf32>, tensor<1xi8>) -> tensor<8x8x5xf32>
  %87 = "tosa.add"(%84, %86) : (tensor<8x8x5xf32>, tensor<8x8x5xf32>) -> tensor<8x8x5xf32>
  %88 = "tosa.const"() <{values = dense<1.0e-06> : tensor<1x1x1xf32>}> : () -> tensor<1x1x1xf32>
  %89 = "tosa.add"(%87, %88) : (tensor<8x8x5xf32>, tensor<1x1x1xf32>) -> tensor<8x8x5xf32>
  %90 = "tosa.log"(%89) : (tensor<8x8x5xf32>) -> tensor<8x8x5xf32>
  %91 = "tosa.const_shape"() <{values = dense<[1, 8, 8, 5]> : tensor<4xindex>}> : () -> !tosa.shape<4>
  %92 = "tosa.reshape"(%90, %91) : (tensor<8x8x5xf32>, !tosa.shape<4>) -> tensor<1x8x8x5xf32>
  %93 = "tosa.transpose"(%92) <{perms = array<i32: 0, 2, 3, 1>}> : (tensor<1x8x8x5xf32>) -> tensor<1x8x5x8xf32>
  %94 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %95 = "tosa.const"() <{values = dense<0.0501> : tensor<16x1x1x8xf32>}> : () -> tensor<16x1x1x8xf32>
  %96 = "tosa.const"() <{values = dense<0.0324> : tensor<16xf32>}> : () -> tensor<16xf32>
  %97 = "tosa.conv2d"(%93, %95, %96, %94, %94) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<1x8x5x8xf32>, tensor<16x1x1x8xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x8x5x16xf32>
  %98 = "tosa.clamp"(%97) <{max_val = 6.0 : f32, min_val = 0.0 : f32}> : (tensor<1x8x5x16xf32>) -> tensor<1x8x5x16xf32>
  %99 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %100 = "tosa.const"() <{values = dense<0.0496> : tensor<3x3x16x1xf32>}> : () -> tensor<3x3x16x1xf32>
  %101 = "tosa.const"() <{values = dense<0.0712> : tensor<16xf32>}> : () -> tensor<16xf32>
  %102 = "tosa.depthwise_conv2d"(%98, %100, %101, %99, %99) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>}> : (tensor<1x8x5x16xf32>, tensor<3x3x16x1xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x8x5x16xf32>
  %103 = "tosa.clamp"(%102) <{max_val = 6.0 : f32, min_val = 0.0 : f32}> : (tensor<1x8x5x16xf32>) -> tensor<1x8x5x16xf32>
  %104 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %105 = "tosa.const"() <{values = dense<0.0294> : tensor<8x1x1x16xf32>}> : () -> tensor<8x1x1x16xf32>
  %106 = "tosa.const"() <{values = dense<0.0779> : tensor<8xf32>}> : () -> tensor<8xf32>
  %107 = "tosa.conv2d"(%103, %105, %106, %104, %104) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<1x8x5x16xf32>, tensor<8x1x1x16xf32>, tensor<8xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x8x5x8xf32>
  %108 = "tosa.add"(%93, %107) : (tensor<1x8x5x8xf32>, tensor<1x8x5x8xf32>) -> tensor<1x8x5x8xf32>
  %109 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %110 = "tosa.const"() <{values = dense<0.0748> : tensor<16x1x1x8xf32>}> : () -> tensor<16x1x1x8xf32>
  %111 = "tosa.const"() <{values = dense<0.0141> : tensor<16xf32>}> : () -> tensor<16xf32>
  %112 = "tosa.conv2d"(%108, %110, %111, %109, %109) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<1x8x5x8xf32>, tensor<16x1x1x8xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x8x5x16xf32>
  %113 = "tosa.clamp"(%112) <{max_val = 6.0 : f32, min_val = 0.0 : f32}> : (tensor<1x8x5x16xf32>) -> tensor<1x8x5x16xf32>
  %114 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %115 = "tosa.const"() <{values = dense<0.0635> : tensor<3x3x16x1xf32>}> : () -> tensor<3x3x16x1xf32>
  %116 = "tosa.const"() <{values = dense<0.0484> : tensor<16xf32>}> : () -> tensor<16xf32>
  %117 = "tosa.depthwise_conv2d"(%113, %115, %116, %114, %114) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>}> : (tensor<1x8x5x16xf32>, tensor<3x3x16x1xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x8x5x16xf32>
  %118 = "tosa.clamp"(%117) <{max_val = 6.0 : f32, min_val = 0.0 : f32}> : (tensor<1x8x5x16xf32>) -> tensor<1x8x5x16xf32>
  %119 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %120 = "tosa.const"() <{values = dense<0.0820> : tensor<8x1x1x16xf32>}> : () -> tensor<8x1x1x16xf32>
  %121 = "tosa.const"() <{values = dense<0.0587> : tensor<8xf32>}> : () -> tensor<8xf32>
  %122 = "tosa.conv2d"(%118, %120, %121, %119, %119) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<1x8x5x16xf32>, tensor<8x1x1x16xf32>, tensor<8xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x8x5x8xf32>
  %123 = "tosa.add"(%108, %122) : (tensor<1x8x5x8xf32>, tensor<1x8x5x8xf32>) -> tensor<1x8x5x8xf32>
  %124 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %125 = "tosa.const"() <{values = dense<0.0433> : tensor<16x1x1x8xf32>}> : () -> tensor<16x1x1x8xf32>
  %126 = "tosa.const"() <{values = dense<0.0556> : tensor<16xf32>}> : () -> tensor<16xf32>
  %127 = "tosa.conv2d"(%123, %125, %126, %124, %124) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<1x8x5x8xf32>, tensor<16x1x1x8xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x8x5x16xf32>
  %128 = "tosa.clamp"(%127) <{max_val = 6.0 : f32, min_val = 0.0 : f32}> : (tensor<1x8x5x16xf32>) -> tensor<1x8x5x16xf32>
  %129 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %130 = "tosa.const"() <{values = dense<0.0656> : tensor<3x3x16x1xf32>}> : () -> tensor<3x3x16x1xf32>
  %131 = "tosa.const"() <{values = dense<0.0388> : tensor<16xf32>}> : () -> tensor<16xf32>
  %132 = "tosa.depthwise_conv2d"(%128, %130, %131, %129, %129) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>}> : (tensor<1x8x5x16xf32>, tensor<3x3x16x1xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x8x5x16xf32>
  %133 = "tosa.clamp"(%132) <{max_val = 6.0 : f32, min_val = 0.0 : f32}> : (tensor<1x8x5x16xf32>) -> tensor<1x8x5x16xf32>
  %134 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %135 = "tosa.const"() <{values = dense<0.0104> : tensor<8x1x1x16xf32>}> : () -> tensor<8x1x1x16xf32>
  %136 = "tosa.const"() <{values = dense<0.0196> : tensor<8xf32>}> : () -> tensor<8xf32>
  %137 = "tosa.conv2d"(%133, %135, %136, %134, %134) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<1x8x5x16xf32>, tensor<8x1x1x16xf32>, tensor<8xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x8x5x8xf32>
  %138 = "tosa.add"(%123, %137) : (tensor<1x8x5x8xf32>, tensor<1x8x5x8xf32>) -> tensor<1x8x5x8xf32>
  %139 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %140 = "tosa.const"() <{values = dense<0.0184> : tensor<16x1x1x8xf32>}> : () -> tensor<16x1x1x8xf32>
  %141 = "tosa.const"() <{values = dense<0.0531> : tensor<16xf32>}> : () -> tensor<16xf32>
  %142 = "tosa.conv2d"(%138, %140, %141, %139, %139) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<1x8x5x8xf32>, tensor<16x1x1x8xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x8x5x16xf32>
  %143 = "tosa.clamp"(%142) <{max_val = 6.0 : f32, min_val = 0.0 : f32}> : (tensor<1x8x5x16xf32>) -> tensor<1x8x5x16xf32>
  %144 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %145 = "tosa.const"() <{values = dense<0.0815> : tensor<3x3x16x1xf32>}> : () -> tensor<3x3x16x1xf32>
  %146 = "tosa.const"() <{values = dense<0.0591> : tensor<16xf32>}> : () -> tensor<16xf32>
  %147 = "tosa.depthwise_conv2d"(%143, %145, %146, %144, %144) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>}> : (tensor<1x8x5x16xf32>, tensor<3x3x16x1xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x8x5x16xf32>
  %148 = "tosa.clamp"(%147) <{max_val = 6.0 : f32, min_val = 0.0 : f32}> : (tensor<1x8x5x16xf32>) -> tensor<1x8x5x16xf32>
  %149 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %150 = "tosa.const"() <{values = dense<0.0629> : tensor<8x1x1x16xf32>}> : () -> tensor<8x1x1x16xf32>
  %151 = "tosa.const"() <{values = dense<0.0436> : tensor<8xf32>}> : () -> tensor<8xf32>
  %152 = "tosa.conv2d"(%148, %150, %151, %149, %149) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<1x8x5x16xf32>, tensor<8x1x1x16xf32>, tensor<8xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x8x5x8xf32>
  %153 = "tosa.add"(%138, %152) : (tensor<1x8x5x8xf32>, tensor<1x8x5x8xf32>) -> tensor<1x8x5x8xf32>
  %154 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %155 = "tosa.const"() <{values = dense<0.0523> : tensor<16x1x1x8xf32>}> : () -> tensor<16x1x1x8xf32>
  %156 = "tosa.const"() <{values = dense<0.0243> : tensor<16xf32>}> : () -> tensor<16xf32>
  %157 = "tosa.conv2d"(%153, %155, %156, %154, %154) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<1x8x5x8xf32>, tensor<16x1x1x8xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x8x5x16xf32>
  %158 = "tosa.clamp"(%157) <{max_val = 6.0 : f32, min_val = 0.0 : f32}> : (tensor<1x8x5x16xf32>) -> tensor<1x8x5x16xf32>
  %159 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %160 = "tosa.const"() <{values = dense<0.0593> : tensor<3x3x16x1xf32>}> : () -> tensor<3x3x16x1xf32>
  %161 = "tosa.const"() <{values = dense<0.0340> : tensor<16xf32>}> : () -> tensor<16xf32>
  %162 = "tosa.depthwise_conv2d"(%158, %160, %161, %159, %159) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>}> : (tensor<1x8x5x16xf32>, tensor<3x3x16x1xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x8x5x16xf32>
  %163 = "tosa.clamp"(%162) <{max_val = 6.0 : f32, min_val = 0.0 : f32}> : (tensor<1x8x5x16xf32>) -> tensor<1x8x5x16xf32>
  %164 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %165 = "tosa.const"() <{values = dense<0.0519> : tensor<8x1x1x16xf32>}> : () -> tensor<8x1x1x16xf32>
  %166 = "tosa.const"() <{values = dense<0.0145> : tensor<8xf32>}> : () -> tensor<8xf32>
  %167 = "tosa.conv2d"(%163, %165, %166, %164, %164) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<1x8x5x16xf32>, tensor<8x1x1x16xf32>, tensor<8xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x8x5x8xf32>
  %168 = "tosa.add"(%153, %167) : (tensor<1x8x5x8xf32>, tensor<1x8x5x8xf32>) -> tensor<1x8x5x8xf32>
  %169 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %170 = "tosa.const"() <{values = dense<0.0405> : tensor<16x1x1x8xf32>}> : () -> tensor<16x1x1x8xf32>
  %171 = "tosa.const"() <{values = dense<0.0653> : tensor<16xf32>}> : () -> tensor<16xf32>
  %172 = "tosa.conv2d"(%168, %170, %171, %169, %169) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<1x8x5x8xf32>, tensor<16x1x1x8xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x8x5x16xf32>
  %173 = "tosa.clamp"(%172) <{max_val = 6.0 : f32, min_val = 0.0 : f32}> : (tensor<1x8x5x16xf32>) -> tensor<1x8x5x16xf32>
  %174 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %175 = "tosa.const"() <{values = dense<0.0370> : tensor<3x3x16x1xf32>}> : () -> tensor<3x3x16x1xf32>
  %176 = "tosa.const"() <{values = dense<0.0535> : tensor<16xf32>}> : () -> tensor<16xf32>
  %177 = "tosa.depthwise_conv2d"(%173, %175, %176, %174, %174) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>}> : (tensor<1x8x5x16xf32>, tensor<3x3x16x1xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x8x5x16xf32>
  %178 = "tosa.clamp"(%177) <{max_val = 6.0 : f32, min_val = 0.0 : f32}> : (tensor<1x8x5x16xf32>) -> tensor<1x8x5x16xf32>
  %179 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %180 = "tosa.const"() <{values = dense<0.0761> : tensor<8x1x1x16xf32>}> : () -> tensor<8x1x1x16xf32>
  %181 = "tosa.const"() <{values = dense<0.0503> : tensor<8xf32>}> : () -> tensor<8xf32>
  %182 = "tosa.conv2d"(%178, %180, %181, %179, %179) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<1x8x5x16xf32>, tensor<8x1x1x16xf32>, tensor<8xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x8x5x8xf32>
  %183 = "tosa.add"(%168, %182) : (tensor<1x8x5x8xf32>, tensor<1x8x5x8xf32>) -> tensor<1x8x5x8xf32>
  %184 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %185 = "tosa.const"() <{values = dense<0.0449> : tensor<16x1x1x8xf32>}> : () -> tensor<16x1x1x8xf32>
  %186 = "tosa.const"() <{values = dense<0.0748> : tensor<16xf32>}> : () -> tensor<16xf32>
  %187 = "tosa.conv2d"(%183, %185, %186, %184, %184) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<1x8x5x8xf32>, tensor<16x1x1x8xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x8x5x16xf32>
  %188 = "tosa.clamp"(%187) <{max_val = 6.0 : f32, min_val = 0.0 : f32}> : (tensor<1x8x5x16xf32>) -> tensor<1x8x5x16xf32>
  %189 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %190 = "tosa.const"() <{values = dense<0.0543> : tensor<3x3x16x1xf32>}> : () -> tensor<3x3x16x1xf32>
  %191 = "tosa.const"() <{values = dense<0.0117> : tensor<16xf32>}> : () -> tensor<16xf32>
  %192 = "tosa.depthwise_conv2d"(%188, %190, %191, %189, %189) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>}> : (tensor<1x8x5x16xf32>, tensor<3x3x16x1xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x8x5x16xf32>
  %193 = "tosa.clamp"(%192) <{max_val = 6.0 : f32, min_val = 0.0 : f32}> : (tensor<1x8x5x16xf32>) -> tensor<1x8x5x16xf32>
  %194 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %195 = "tosa.const"() <{values = dense<0.0870> : tensor<8x1x1x16xf32>}> : () -> tensor<8x1x1x16xf32>
  %196 = "tosa.const"() <{values = dense<0.0493> : tensor<8xf32>}> : () -> tensor<8xf32>
  %197 = "tosa.conv2d"(%193, %195, %196, %194, %194) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<1x8x5x16xf32>, tensor<8x1x1x16xf32>, tensor<8xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x8x5x8xf32>
  %198 = "tosa.add"(%183, %197) : (tensor<1x8x5x8xf32>, tensor<1x8x5x8xf32>) -> tensor<1x8x5x8xf32>
  %199 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %200 = "tosa.const"() <{values = dense<0.0617> : tensor<16x1x1x8xf32>}> : () -> tensor<16x1x1x8xf32>
  %201 = "tosa.const"() <{values = dense<0.0260> : tensor<16xf32>}> : () -> tensor<16xf32>
  %202 = "tosa.conv2d"(%198, %200, %201, %199, %199) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<1x8x5x8xf32>, tensor<16x1x1x8xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x8x5x16xf32>
  %203 = "tosa.clamp"(%202) <{max_val = 6.0 : f32, min_val = 0.0 : f32}> : (tensor<1x8x5x16xf32>) -> tensor<1x8x5x16xf32>
  %204 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %205 = "tosa.const"() <{values = dense<0.0255> : tensor<3x3x16x1xf32>}> : () -> tensor<3x3x16x1xf32>
  %206 = "tosa.const"() <{values = dense<0.0766> : tensor<16xf32>}> : () -> tensor<16xf32>
  %207 = "tosa.depthwise_conv2d"(%203, %205, %206, %204, %204) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>}> : (tensor<1x8x5x16xf32>, tensor<3x3x16x1xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x8x5x16xf32>
  %208 = "tosa.clamp"(%207) <{max_val = 6.0 : f32, min_val = 0.0 : f32}> : (tensor<1x8x5x16xf32>) -> tensor<1x8x5x16xf32>
  %209 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %210 = "tosa.const"() <{values = dense<0.0448> : tensor<8x1x1x16xf32>}> : () -> tensor<8x1x1x16xf32>
  %211 = "tosa.const"() <{values = dense<0.0634> : tensor<8xf32>}> : () -> tensor<8xf32>
  %212 = "tosa.conv2d"(%208, %210, %211, %209, %209) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<1x8x5x16xf32>, tensor<8x1x1x16xf32>, tensor<8xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x8x5x8xf32>
  %213 = "tosa.add"(%198, %212) : (tensor<1x8x5x8xf32>, tensor<1x8x5x8xf32>) -> tensor<1x8x5x8xf32>
  %214 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %215 = "tosa.const"() <{values = dense<0.0559> : tensor<12x1x1x8xf32>}> : () -> tensor<12x1x1x8xf32>
  %216 = "tosa.const"() <{values = dense<0.0387> : tensor<12xf32>}> : () -> tensor<12xf32>
  %217 = "tosa.conv2d"(%213, %215, %216, %214, %214) <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}> : (tensor<1x8x5x8xf32>, tensor<12x1x1x8xf32>, tensor<12xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x8x5x12xf32>
  %218 = "tosa.const_shape"() <{values = dense<[1, 40, 12]> : tensor<3xindex>}> : () -> !tosa.shape<3>
  %219 = "tosa.reshape"(%217, %218) : (tensor<1x8x5x12xf32>, !tosa.shape<3>) -> tensor<1x40x12xf32>
  %220 = "tosa.reduce_sum"(%219) <{axis = 1 : i32}> : (tensor<1x40x12xf32>) -> tensor<1x1x12xf32>
  %221 = "tosa.sigmoid"(%220) : (tensor<1x1x12xf32>) -> tensor<1x1x12xf32>
  return %221 : tensor<1x1x12xf32>
}
