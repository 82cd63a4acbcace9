#all = affine_map<(d0, d1) -> (d0, d1)>
#col = affine_map<(d0, d1) -> (d1)>
func.func @main(%arg0: tensor<8x13xf32>, %arg1: tensor<4x8x16xi64>, %arg2: tensor<16xi64>) -> tensor<8x1xf32> {
  %0 = arith.constant dense<0.0489> : tensor<13x32xf32>
  %1 = tensor.empty() : tensor<8x32xf32>
  %2 = arith.constant 0.0 : f32
  %3 = linalg.fill ins(%2 : f32) outs(%1 : tensor<8x32xf32>) -> tensor<8x32xf32>
  %4 = linalg.matmul ins(%arg0, %0 : tensor<8x13xf32>, tensor<13x32xf32>) outs(%3 : tensor<8x32xf32>) -> tensor<8x32xf32>
  %5 = arith.constant dense<0.0405> : tensor<32xf32>
  %6 = tensor.empty() : tensor<8x32xf32>
  %7 = linalg.generic {indexing_maps = [#all, #col, #all], iterator_types = ["parallel", "parallel"]} ins(%4, %5 : tensor<8x32xf32>, tensor<32xf32>) outs(%6 : tensor<8x32xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %s = arith.addf %in0, %in1 : f32
    %r = math.tanh %s : f32
    linalg.yield %r : f32
  } -> tensor<8x32xf32>
  %8 = func.call @bottom_tower(%7) : (tensor<8x32xf32>) -> tensor<8x32xf32>
  %9 = arith.constant 0 : index
  %10 = arith.constant 1 : index
  %11 = arith.constant 4 : index
  %12 = scf.for %step = %9 to %11 step %10 iter_args(%state = %8) -> (tensor<8x32xf32>) {
    %13 = tensor.extract_slice %arg1[%step, 0, 0] [1, 8, 16] [1, 1, 1] : tensor<4x8x16xi64> to tensor<8x16xi64>
    %14 = func.call @embed(%13, %arg2) : (tensor<8x16xi64>, tensor<16xi64>) -> tensor<8x32xf32>
    %15 = tensor.empty() : tensor<8x32xf32>
    %16 = linalg.generic {indexing_maps = [#all, #all, #all], iterator_types = ["parallel", "parallel"]} ins(%state, %14 : tensor<8x32xf32>, tensor<8x32xf32>) outs(%15 : tensor<8x32xf32>) {
      ^bb0(%in0: f32, %in1: f32, %out: f32):
      %r = arith.mulf %in0, %in1 : f32
      linalg.yield %r : f32
    } -> tensor<8x32xf32>
    %17 = func.call @interaction(%16) : (tensor<8x32xf32>) -> tensor<8x32xf32>
    scf.yield %17 : tensor<8x32xf32>
  }
  %18 = func.call @top_tower(%12) : (tensor<8x32xf32>) -> tensor<8x32xf32>
  %19 = arith.constant dense<0.0530> : tensor<32x1xf32>
  %20 = tensor.empty() : tensor<8x1xf32>
  %21 = arith.constant 0.0 : f32
  %22 = linalg.fill ins(%21 : f32) outs(%20 : tensor<8x1xf32>) -> tensor<8x1xf32>
  %23 = linalg.matmul ins(%18, %19 : tensor<8x32xf32>, tensor<32x1xf32>) outs(%22 : tensor<8x1xf32>) -> tensor<8x1xf32>
  %24 = arith.constant dense<0.0596> : tensor<1xf32>
  %25 = tensor.empty() : tensor<8x1xf32>
  %26 = linalg.generic {indexing_maps = [#all, #col, #all], iterator_types = ["parallel", "parallel"]} ins(%23, %24 : tensor<8x1xf32>, tensor<1xf32>) outs(%25 : tensor<8x1xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %s = arith.addf %in0, %in1 : f32
    %r = math.tanh %s : f32
    linalg.yield %r : f32
  } -> tensor<8x1xf32>
  return %26 : tensor<8x1xf32>
}
func.func private @hash(%arg0: tensor<8x16xi64>, %arg1: tensor<16xi64>) -> tensor<8x16xi64> {
  %0 = tensor.empty() : tensor<8x16xi64>
  %1 = linalg.generic {indexing_maps = [#all, #col, #all], iterator_types = ["parallel", "parallel"]} ins(%arg0, %arg1 : tensor<8x16xi64>, tensor<16xi64>) outs(%0 : tensor<8x16xi64>) {
    ^bb0(%in0: i64, %in1: i64, %out: i64):
    %seed = arith.constant 47026247687942121848144207491837523525 : i128
    %wide = arith.extui %in0 : i64 to i128
    %size = arith.extui %in1 : i64 to i128
    %mixed = arith.muli %wide, %seed : i128
    %slot = arith.remui %mixed, %size : i128
    %r = arith.trunci %slot : i128 to i64
    linalg.yield %r : i64
  } -> tensor<8x16xi64>
  return %1 : tensor<8x16xi64>
}
func.func private @embed(%arg0: tensor<8x16xi64>, %arg1: tensor<16xi64>) -> tensor<8x32xf32> {
  %0 = func.call @hash(%arg0, %arg1) : (tensor<8x16xi64>, tensor<16xi64>) -> tensor<8x16xi64>
  %1 = tensor.empty() : tensor<8x16xf32>
  %2 = linalg.generic {indexing_maps = [#all, #all], iterator_types = ["parallel", "parallel"]} ins(%0 : tensor<8x16xi64>) outs(%1 : tensor<8x16xf32>) {
    ^bb0(%in0: i64, %out: f32):
    %f = arith.sitofp %in0 : i64 to f32
    %r = math.cos %f : f32
    linalg.yield %r : f32
  } -> tensor<8x16xf32>
  %3 = arith.constant dense<0.0303> : tensor<16x32xf32>
  %4 = tensor.empty() : tensor<8x32xf32>
  %5 = arith.constant 0.0 : f32
  %6 = linalg.fill ins(%5 : f32) outs(%4 : tensor<8x32xf32>) -> tensor<8x32xf32>
  %7 = linalg.matmul ins(%2, %3 : tensor<8x16xf32>, tensor<16x32xf32>) outs(%6 : tensor<8x32xf32>) -> tensor<8x32xf32>
  %8 = arith.constant dense<0.0465> : tensor<32xf32>
  %9 = tensor.empty() : tensor<8x32xf32>
  %10 = linalg.generic {indexing_maps = [#all, #col, #all], iterator_types = ["parallel", "parallel"]} ins(%7, %8 : tensor<8x32xf32>, tensor<32xf32>) outs(%9 : tensor<8x32xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %s = arith.addf %in0, %in1 : f32
    %r = math.tanh %s : f32
    linalg.yield %r : f32
  } -> tensor<8x32xf32>
  %11 = arith.constant dense<0.0826> : tensor<32x64xf32>
  %12 = tensor.empty() : tensor<8x64xf32>
  %13 = arith.constant 0.0 : f32
  %14 = linalg.fill ins(%13 : f32) outs(%12 : tensor<8x64xf32>) -> tensor<8x64xf32>
  %15 = linalg.matmul ins(%10, %11 : tensor<8x32xf32>, tensor<32x64xf32>) outs(%14 : tensor<8x64xf32>) -> tensor<8x64xf32>
  %16 = arith.constant dense<0.0288> : tensor<64xf32>
  %17 = tensor.empty() : tensor<8x64xf32>
  %18 = linalg.generic {indexing_maps = [#all, #col, #all], iterator_types = ["parallel", "parallel"]} ins(%15, %16 : tensor<8x64xf32>, tensor<64xf32>) outs(%17 : tensor<8x64xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %s = arith.addf %in0, %in1 : f32
    %z = arith.constant 0.0 : f32
    %r = arith.maximumf %s, %z : f32
    linalg.yield %r : f32
  } -> tensor<8x64xf32>
  %19 = arith.constant dense<0.0329> : tensor<64x32xf32>
  %20 = tensor.empty() : tensor<8x32xf32>
  %21 = arith.constant 0.0 : f32
  %22 = linalg.fill ins(%21 : f32) outs(%20 : tensor<8x32xf32>) -> tensor<8x32xf32>
  %23 = linalg.matmul ins(%18, %19 : tensor<8x64xf32>, tensor<64x32xf32>) outs(%22 : tensor<8x32xf32>) -> tensor<8x32xf32>
  %24 = arith.constant dense<0.0465> : tensor<32xf32>
  %25 = tensor.empty() : tensor<8x32xf32>
  %26 = linalg.generic {indexing_maps = [#all, #col, #all], iterator_types = ["parallel", "parallel"]} ins(%23, %24 : tensor<8x32xf32>, tensor<32xf32>) outs(%25 : tensor<8x32xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %s = arith.addf %in0, %in1 : f32
    %r = math.tanh %s : f32
    linalg.yield %r : f32
  } -> tensor<8x32xf32>
  %27 = tensor.empty() : tensor<8x32xf32>
  %28 = linalg.generic {indexing_maps = [#all, #all, #all], iterator_types = ["parallel", "parallel"]} ins(%10, %26 : tensor<8x32xf32>, tensor<8x32xf32>) outs(%27 : tensor<8x32xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %r = arith.addf %in0, %in1 : f32
    linalg.yield %r : f32
  } -> tensor<8x32xf32>
  return %28 : tensor<8x32xf32>
}
func.func private @bottom_tower(%arg0: tensor<8x32xf32>) -> tensor<8x32xf32> {
  %0 = arith.constant dense<0.0787> : tensor<32x64xf32>
  %1 = tensor.empty() : tensor<8x64xf32>
  %2 = arith.constant 0.0 : f32
  %3 = linalg.fill ins(%2 : f32) outs(%1 : tensor<8x64xf32>) -> tensor<8x64xf32>
  %4 = linalg.matmul ins(%arg0, %0 : tensor<8x32xf32>, tensor<32x64xf32>) outs(%3 : tensor<8x64xf32>) -> tensor<8x64xf32>
  %5 = arith.constant dense<0.0567> : tensor<64xf32>
  %6 = tensor.empty() : tensor<8x64xf32>
  %7 = linalg.generic {indexing_maps = [#all, #col, #all], iterator_types = ["parallel", "parallel"]} ins(%4, %5 : tensor<8x64xf32>, tensor<64xf32>) outs(%6 : tensor<8x64xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %s = arith.addf %in0, %in1 : f32
    %z = arith.constant 0.0 : f32
    %r = arith.maximumf %s, %z : f32
    linalg.yield %r : f32
  } -> tensor<8x64xf32>
  %8 = arith.constant dense<0.0490> : tensor<64x32xf32>
  %9 = tensor.empty() : tensor<8x32xf32>
  %10 = arith.constant 0.0 : f32
  %11 = linalg.fill ins(%10 : f32) outs(%9 : tensor<8x32xf32>) -> tensor<8x32xf32>
  %12 = linalg.matmul ins(%7, %8 : tensor<8x64xf32>, tensor<64x32xf32>) outs(%11 : tensor<8x32xf32>) -> tensor<8x32xf32>
  %13 = arith.constant dense<0.0501> : tensor<32xf32>
  %14 = tensor.empty() : tensor<8x32xf32>
  %15 = linalg.generic {indexing_maps = [#all, #col, #all], iterator_types = ["parallel", "parallel"]} ins(%12, %13 : tensor<8x32xf32>, tensor<32xf32>) outs(%14 : tensor<8x32xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %s = arith.addf %in0, %in1 : f32
    %r = math.tanh %s : f32
    linalg.yield %r : f32
  } -> tensor<8x32xf32>
  %16 = tensor.empty() : tensor<8x32xf32>
  %17 = linalg.generic {indexing_maps = [#all, #all, #all], iterator_types = ["parallel", "parallel"]} ins(%arg0, %15 : tensor<8x32xf32>, tensor<8x32xf32>) outs(%16 : tensor<8x32xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %r = arith.addf %in0, %in1 : f32
    linalg.yield %r : f32
  } -> tensor<8x32xf32>
  %18 = arith.constant dense<0.0238> : tensor<32x64xf32>
  %19 = tensor.empty() : tensor<8x64xf32>
  %20 = arith.constant 0.0 : f32
  %21 = linalg.fill ins(%20 : f32) outs(%19 : tensor<8x64xf32>) -> tensor<8x64xf32>
  %22 = linalg.matmul ins(%17, %18 : tensor<8x32xf32>, tensor<32x64xf32>) outs(%21 : tensor<8x64xf32>) -> tensor<8x64xf32>
  %23 = arith.constant dense<0.0877> : tensor<64xf32>
  %24 = tensor.empty() : tensor<8x64xf32>
  %25 = linalg.generic {indexing_maps = [#all, #col, #all], iterator_types = ["parallel", "parallel"]} ins(%22, %23 : tensor<8x64xf32>, tensor<64xf32>) outs(%24 : tensor<8x64xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %s = arith.addf %in0, %in1 : f32
    %z = arith.constant 0.0 : f32
    %r = arith.maximumf %s, %z : f32
    linalg.yield %r : f32
  } -> tensor<8x64xf32>
  %26 = arith.constant dense<0.0731> : tensor<64x32xf32>
  %27 = tensor.empty() : tensor<8x32xf32>
  %28 = arith.constant 0.0 : f32
  %29 = linalg.fill ins(%28 : f32) outs(%27 : tensor<8x32xf32>) -> tensor<8x32xf32>
  %30 = linalg.matmul ins(%25, %26 : tensor<8x64xf32>, tensor<64x32xf32>) outs(%29 : tensor<8x32xf32>) -> tensor<8x32xf32>
  %31 = arith.constant dense<0.0491> : tensor<32xf32>
  %32 = tensor.empty() : tensor<8x32xf32>
  %33 = linalg.generic {indexing_maps = [#all, #col, #all], iterator_types = ["parallel", "parallel"]} ins(%30, %31 : tensor<8x32xf32>, tensor<32xf32>) outs(%32 : tensor<8x32xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %s = arith.addf %in0, %in1 : f32
    %r = math.tanh %s : f32
    linalg.yield %r : f32
  } -> tensor<8x32xf32>
  %34 = tensor.empty() : tensor<8x32xf32>
  %35 = linalg.generic {indexing_maps = [#all, #all, #all], iterator_types = ["parallel", "parallel"]} ins(%17, %33 : tensor<8x32xf32>, tensor<8x32xf32>) outs(%34 : tensor<8x32xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %r = arith.addf %in0, %in1 : f32
    linalg.yield %r : f32
  } -> tensor<8x32xf32>
  %36 = arith.constant dense<0.0132> : tensor<32x64xf32>
  %37 = tensor.empty() : tensor<8x64xf32>
  %38 = arith.constant 0.0 : f32
  %39 = linalg.fill ins(%38 : f32) outs(%37 : tensor<8x64xf32>) -> tensor<8x64xf32>
  %40 = linalg.matmul ins(%35, %36 : tensor<8x32xf32>, tensor<32x64xf32>) outs(%39 : tensor<8x64xf32>) -> tensor<8x64xf32>
  %41 = arith.constant dense<0.0241> : tensor<64xf32>
  %42 = tensor.empty() : tensor<8x64xf32>
  %43 = linalg.generic {indexing_maps = [#all, #col, #all], iterator_types = ["parallel", "parallel"]} ins(%40, %41 : tensor<8x64xf32>, tensor<64xf32>) outs(%42 : tensor<8x64xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %s = arith.addf %in0, %in1 : f32
    %z = arith.constant 0.0 : f32
    %r = arith.maximumf %s, %z : f32
    linalg.yield %r : f32
  } -> tensor<8x64xf32>
  %44 = arith.constant dense<0.0760> : tensor<64x32xf32>
  %45 = tensor.empty() : tensor<8x32xf32>
  %46 = arith.constant 0.0 : f32
  %47 = linalg.fill ins(%46 : f32) outs(%45 : tensor<8x32xf32>) -> tensor<8x32xf32>
  %48 = linalg.matmul ins(%43, %44 : tensor<8x64xf32>, tensor<64x32xf32>) outs(%47 : tensor<8x32xf32>) -> tensor<8x32xf32>
  %49 = arith.constant dense<0.0545> : tensor<32xf32>
  %50 = tensor.empty() : tensor<8x32xf32>
  %51 = linalg.generic {indexing_maps = [#all, #col, #all], iterator_types = ["parallel", "parallel"]} ins(%48, %49 : tensor<8x32xf32>, tensor<32xf32>) outs(%50 : tensor<8x32xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %s = arith.addf %in0, %in1 : f32
    %r = math.tanh %s : f32
    linalg.yield %r : f32
  } -> tensor<8x32xf32>
  %52 = tensor.empty() : tensor<8x32xf32>
  %53 = linalg.generic {indexing_maps = [#all, #all, #all], iterator_types = ["parallel", "parallel"]} ins(%35, %51 : tensor<8x32xf32>, tensor<8x32xf32>) outs(%52 : tensor<8x32xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %r = arith.addf %in0, %in1 : f32
    linalg.yield %r : f32
  } -> tensor<8x32xf32>
  return %53 : tensor<8x32xf32>
}
func.func private @interaction(%arg0: tensor<8x32xf32>) -> tensor<8x32xf32> {
  %0 = arith.constant dense<0.0664> : tensor<32x64xf32>
  %1 = tensor.empty() : tensor<8x64xf32>
  %2 = arith.constant 0.0 : f32
  %3 = linalg.fill ins(%2 : f32) outs(%1 : tensor<8x64xf32>) -> tensor<8x64xf32>
  %4 = linalg.matmul ins(%arg0, %0 : tensor<8x32xf32>, tensor<32x64xf32>) outs(%3 : tensor<8x64xf32>) -> tensor<8x64xf32>
  %5 = arith.constant dense<0.0248> : tensor<64xf32>
  %6 = tensor.empty() : tensor<8x64xf32>
  %7 = linalg.generic {indexing_maps = [#all, #col, #all], iterator_types = ["parallel", "parallel"]} ins(%4, %5 : tensor<8x64xf32>, tensor<64xf32>) outs(%6 : tensor<8x64xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %s = arith.addf %in0, %in1 : f32
    %z = arith.constant 0.0 : f32
    %r = arith.maximumf %s, %z : f32
    linalg.yield %r : f32
  } -> tensor<8x64xf32>
  %8 = arith.constant dense<0.0601> : tensor<64x32xf32>
  %9 = tensor.empty() : tensor<8x32xf32>
  %10 = arith.constant 0.0 : f32
  %11 = linalg.fill ins(%10 : f32) outs(%9 : tensor<8x32xf32>) -> tensor<8x32xf32>
  %12 = linalg.matmul ins(%7, %8 : tensor<8x64xf32>, tensor<64x32xf32>) outs(%11 : tensor<8x32xf32>) -> tensor<8x32xf32>
  %13 = arith.constant dense<0.0441> : tensor<32xf32>
  %14 = tensor.empty() : tensor<8x32xf32>
  %15 = linalg.generic {indexing_maps = [#all, #col, #all], iterator_types = ["parallel", "parallel"]} ins(%12, %13 : tensor<8x32xf32>, tensor<32xf32>) outs(%14 : tensor<8x32xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %s = arith.addf %in0, %in1 : f32
    %r = math.tanh %s : f32
    linalg.yield %r : f32
  } -> tensor<8x32xf32>
  %16 = tensor.empty() : tensor<8x32xf32>
  %17 = linalg.generic {indexing_maps = [#all, #all, #all], iterator_types = ["parallel", "parallel"]} ins(%arg0, %15 : tensor<8x32xf32>, tensor<8x32xf32>) outs(%16 : tensor<8x32xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %r = arith.addf %in0, %in1 : f32
    linalg.yield %r : f32
  } -> tensor<8x32xf32>
  %18 = arith.constant dense<0.0681> : tensor<32x64xf32>
  %19 = tensor.empty() : tensor<8x64xf32>
  %20 = arith.constant 0.0 : f32
  %21 = linalg.fill ins(%20 : f32) outs(%19 : tensor<8x64xf32>) -> tensor<8x64xf32>
  %22 = linalg.matmul ins(%17, %18 : tensor<8x32xf32>, tensor<32x64xf32>) outs(%21 : tensor<8x64xf32>) -> tensor<8x64xf32>
  %23 = arith.constant dense<0.0521> : tensor<64xf32>
  %24 = tensor.empty() : tensor<8x64xf32>
  %25 = linalg.generic {indexing_maps = [#all, #col, #all], iterator_types = ["parallel", "parallel"]} ins(%22, %23 : tensor<8x64xf32>, tensor<64xf32>) outs(%24 : tensor<8x64xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %s = arith.addf %in0, %in1 : f32
    %z = arith.constant 0.0 : f32
    %r = arith.maximumf %s, %z : f32
    linalg.yield %r : f32
  } -> tensor<8x64xf32>
  %26 = arith.constant dense<0.0819> : tensor<64x32xf32>
  %27 = tensor.empty() : tensor<8x32xf32>
  %28 = arith.constant 0.0 : f32
  %29 = linalg.fill ins(%28 : f32) outs(%27 : tensor<8x32xf32>) -> tensor<8x32xf32>
  %30 = linalg.matmul ins(%25, %26 : tensor<8x64xf32>, tensor<64x32xf32>) outs(%29 : tensor<8x32xf32>) -> tensor<8x32xf32>
  %31 = arith.constant dense<0.0495> : tensor<32xf32>
  %32 = tensor.empty() : tensor<8x32xf32>
  %33 = linalg.generic {indexing_maps = [#all, #col, #all], iterator_types = ["parallel", "parallel"]} ins(%30, %31 : tensor<8x32xf32>, tensor<32xf32>) outs(%32 : tensor<8x32xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %s = arith.addf %in0, %in1 : f32
    %r = math.tanh %s : f32
    linalg.yield %r : f32
  } -> tensor<8x32xf32>
  %34 = tensor.empty() : tensor<8x32xf32>
  %35 = linalg.generic {indexing_maps = [#all, #all, #all], iterator_types = ["parallel", "parallel"]} ins(%17, %33 : tensor<8x32xf32>, tensor<8x32xf32>) outs(%34 : tensor<8x32xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %r = arith.addf %in0, %in1 : f32
    linalg.yield %r : f32
  } -> tensor<8x32xf32>
  %36 = arith.constant dense<0.0891> : tensor<32x64xf32>
  %37 = tensor.empty() : tensor<8x64xf32>
  %38 = arith.constant 0.0 : f32
  %39 = linalg.fill ins(%38 : f32) outs(%37 : tensor<8x64xf32>) -> tensor<8x64xf32>
  %40 = linalg.matmul ins(%35, %36 : tensor<8x32xf32>, tensor<32x64xf32>) outs(%39 : tensor<8x64xf32>) -> tensor<8x64xf32>
  %41 = arith.constant dense<0.0138> : tensor<64xf32>
  %42 = tensor.empty() : tensor<8x64xf32>
  %43 = linalg.generic {indexing_maps = [#all, #col, #all], iterator_types = ["parallel", "parallel"]} ins(%40, %41 : tensor<8x64xf32>, tensor<64xf32>) outs(%42 : tensor<8x64xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %s = arith.addf %in0, %in1 : f32
    %z = arith.constant 0.0 : f32
    %r = arith.maximumf %s, %z : f32
    linalg.yield %r : f32
  } -> tensor<8x64xf32>
  %44 = arith.constant dense<0.0118> : tensor<64x32xf32>
  %45 = tensor.empty() : tensor<8x32xf32>
  %46 = arith.constant 0.0 : f32
  %47 = linalg.fill ins(%46 : f32) outs(%45 : tensor<8x32xf32>) -> tensor<8x32xf32>
  %48 = linalg.matmul ins(%43, %44 : tensor<8x64xf32>, tensor<64x32xf32>) outs(%47 : tensor<8x32xf32>) -> tensor<8x32xf32>
  %49 = arith.constant dense<0.0710> : tensor<32xf32>
  %50 = tensor.empty() : tensor<8x32xf32>
  %51 = linalg.generic {indexing_maps = [#all, #col, #all], iterator_types = ["parallel", "parallel"]} ins(%48, %49 : tensor<8x32xf32>, tensor<32xf32>) outs(%50 : tensor<8x32xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %s = arith.addf %in0, %in1 : f32
    %r = math.tanh %s : f32
    linalg.yield %r : f32
  } -> tensor<8x32xf32>
  %52 = tensor.empty() : tensor<8x32xf32>
  %53 = linalg.generic {indexing_maps = [#all, #all, #all], iterator_types = ["parallel", "parallel"]} ins(%35, %51 : tensor<8x32xf32>, tensor<8x32xf32>) outs(%52 : tensor<8x32xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %r = arith.addf %in0, %in1 : f32
    linalg.yield %r : f32
  } -> tensor<8x32xf32>
  return %53 : tensor<8x32xf32>
}
func.func private @top_tower(%arg0: tensor<8x32xf32>) -> tensor<8x32xf32> {
  %0 = arith.constant dense<0.0218> : tensor<32x64xf32>
  %1 = tensor.empty() : tensor<8x64xf32>
  %2 = arith.constant 0.0 : f32
  %3 = linalg.fill ins(%2 : f32) outs(%1 : tensor<8x64xf32>) -> tensor<8x64xf32>
  %4 = linalg.matmul ins(%arg0, %0 : tensor<8x32xf32>, tensor<32x64xf32>) outs(%3 : tensor<8x64xf32>) -> tensor<8x64xf32>
  %5 = arith.constant dense<0.0369> : tensor<64xf32>
  %6 = tensor.empty() : tensor<8x64xf32>
  %7 = linalg.generic {indexing_maps = [#all, #col, #all], iterator_types = ["parallel", "parallel"]} ins(%4, %5 : tensor<8x64xf32>, tensor<64xf32>) outs(%6 : tensor<8x64xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %s = arith.addf %in0, %in1 : f32
    %z = arith.constant 0.0 : f32
    %r = arith.maximumf %s, %z : f32
    linalg.yield %r : f32
  } -> tensor<8x64xf32>
  %8 = arith.constant dense<0.0883> : tensor<64x32xf32>
  %9 = tensor.empty() : tensor<8x32xf32>
  %10 = arith.constant 0.0 : f32
  %11 = linalg.fill ins(%10 : f32) outs(%9 : tensor<8x32xf32>) -> tensor<8x32xf32>
  %12 = linalg.matmul ins(%7, %8 : tensor<8x64xf32>, tensor<64x32xf32>) outs(%11 : tensor<8x32xf32>) -> tensor<8x32xf32>
  %13 = arith.constant dense<0.0315> : tensor<32xf32>
  %14 = tensor.empty() : tensor<8x32xf32>
  %15 = linalg.generic {indexing_maps = [#all, #col, #all], iterator_types = ["parallel", "parallel"]} ins(%12, %13 : tensor<8x32xf32>, tensor<32xf32>) outs(%14 : tensor<8x32xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %s = arith.addf %in0, %in1 : f32
    %r = math.tanh %s : f32
    linalg.yield %r : f32
  } -> tensor<8x32xf32>
  %16 = tensor.empty() : tensor<8x32xf32>
  %17 = linalg.generic {indexing_maps = [#all, #all, #all], iterator_types = ["parallel", "parallel"]} ins(%arg0, %15 : tensor<8x32xf32>, tensor<8x32xf32>) outs(%16 : tensor<8x32xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %r = arith.addf %in0, %in1 : f32
    linalg.yield %r : f32
  } -> tensor<8x32xf32>
  %18 = arith.constant dense<0.0745> : tensor<32x64xf32>
  %19 = tensor.empty() : tensor<8x64xf32>
  %20 = arith.constant 0.0 : f32
  %21 = linalg.fill ins(%20 : f32) outs(%19 : tensor<8x64xf32>) -> tensor<8x64xf32>
  %22 = linalg.matmul ins(%17, %18 : tensor<8x32xf32>, tensor<32x64xf32>) outs(%21 : tensor<8x64xf32>) -> tensor<8x64xf32>
  %23 = arith.constant dense<0.0114> : tensor<64xf32>
  %24 = tensor.empty() : tensor<8x64xf32>
  %25 = linalg.generic {indexing_maps = [#all, #col, #all], iterator_types = ["parallel", "parallel"]} ins(%22, %23 : tensor<8x64xf32>, tensor<64xf32>) outs(%24 : tensor<8x64xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %s = arith.addf %in0, %in1 : f32
    %z = arith.constant 0.0 : f32
    %r = arith.maximumf %s, %z : f32
    linalg.yield %r : f32
  } -> tensor<8x64xf32>
  %26 = arith.constant dense<0.0792> : tensor<64x32xf32>
  %27 = tensor.empty() : tensor<8x32xf32>
  %28 = arith.constant 0.0 : f32
  %29 = linalg.fill ins(%28 : f32) outs(%27 : tensor<8x32xf32>) -> tensor<8x32xf32>
  %30 = linalg.matmul ins(%25, %26 : tensor<8x64xf32>, tensor<64x32xf32>) outs(%29 : tensor<8x32xf32>) -> tensor<8x32xf32>
  %31 = arith.constant dense<0.0258> : tensor<32xf32>
  %32 = tensor.empty() : tensor<8x32xf32>
  %33 = linalg.generic {indexing_maps = [#all, #col, #all], iterator_types = ["parallel", "parallel"]} ins(%30, %31 : tensor<8x32xf32>, tensor<32xf32>) outs(%32 : tensor<8x32xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %s = arith.addf %in0, %in1 : f32
    %r = math.tanh %s : f32
    linalg.yield %r : f32
  } -> tensor<8x32xf32>
  %34 = tensor.empty() : tensor<8x32xf32>
  %35 = linalg.generic {indexing_maps = [#all, #all, #all], iterator_types = ["parallel", "parallel"]} ins(%17, %33 : tensor<8x32xf32>, tensor<8x32xf32>) outs(%34 : tensor<8x32xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %r = arith.addf %in0, %in1 : f32
    linalg.yield %r : f32
  } -> tensor<8x32xf32>
  %36 = arith.constant dense<0.0886> : tensor<32x64xf32>
  %37 = tensor.empty() : tensor<8x64xf32>
  %38 = arith.constant 0.0 : f32
  %39 = linalg.fill ins(%38 : f32) outs(%37 : tensor<8x64xf32>) -> tensor<8x64xf32>
  %40 = linalg.matmul ins(%35, %36 : tensor<8x32xf32>, tensor<32x64xf32>) outs(%39 : tensor<8x64xf32>) -> tensor<8x64xf32>
  %41 = arith.constant dense<0.0291> : tensor<64xf32>
  %42 = tensor.empty() : tensor<8x64xf32>
  %43 = linalg.generic {indexing_maps = [#all, #col, #all], iterator_types = ["parallel", "parallel"]} ins(%40, %41 : tensor<8x64xf32>, tensor<64xf32>) outs(%42 : tensor<8x64xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %s = arith.addf %in0, %in1 : f32
    %z = arith.constant 0.0 : f32
    %r = arith.maximumf %s, %z : f32
    linalg.yield %r : f32
  } -> tensor<8x64xf32>
  %44 = arith.constant dense<0.0860> : tensor<64x32xf32>
  %45 = tensor.empty() : tensor<8x32xf32>
  %46 = arith.constant 0.0 : f32
  %47 = linalg.fill ins(%46 : f32) outs(%45 : tensor<8x32xf32>) -> tensor<8x32xf32>
  %48 = linalg.matmul ins(%43, %44 : tensor<8x64xf32>, tensor<64x32xf32>) outs(%47 : tensor<8x32xf32>) -> tensor<8x32xf32>
  %49 = arith.constant dense<0.0239> : tensor<32xf32>
  %50 = tensor.empty() : tensor<8x32xf32>
  %51 = linalg.generic {indexing_maps = [#all, #col, #all], iterator_types = ["parallel", "parallel"]} ins(%48, %49 : tensor<8x32xf32>, tensor<32xf32>) outs(%50 : tensor<8x32xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %s = arith.addf %in0, %in1 : f32
    %r = math.tanh %s : f32
    linalg.yield %r : f32
  } -> tensor<8x32xf32>
  %52 = tensor.empty() : tensor<8x32xf32>
  %53 = linalg.generic {indexing_maps = [#all, #all, #all], iterator_types = ["parallel", "parallel"]} ins(%35, %51 : tensor<8x32xf32>, tensor<8x32xf32>) outs(%52 : tensor<8x32xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %r = arith.addf %in0, %in1 : f32
    linalg.yield %r : f32
  } -> tensor<8x32xf32>
  return %53 : tensor<8x32xf32>
}
