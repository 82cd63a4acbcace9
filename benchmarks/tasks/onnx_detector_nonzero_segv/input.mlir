func.func @main(%arg0: !torch.vtensor<[1,3,8,8],f32>) -> (!torch.vtensor<[1,4],f32>, !torch.vtensor<[0,?],si64>) attributes {torch.onnx_meta.opset_version = 20 : si64} {
  %0 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0380> : tensor<8x3x3x3xf32>} : () -> !torch.vtensor<[8,3,3,3],f32>
  %1 = torch.operator "onnx.Conv"(%arg0, %0) {torch.onnx.kernel_shape = [3 : si64, 3 : si64], torch.onnx.pads = [1 : si64, 1 : si64, 1 : si64, 1 : si64]} : (!torch.vtensor<[1,3,8,8],f32>, !torch.vtensor<[8,3,3,3],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %2 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0510> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %3 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0195> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %4 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0387> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %5 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0858> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %6 = torch.operator "onnx.BatchNormalization"(%1, %2, %3, %4, %5) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %7 = torch.operator "onnx.Sigmoid"(%6) : (!torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %8 = torch.operator "onnx.Mul"(%6, %7) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %9 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0718> : tensor<8x8x1x1xf32>} : () -> !torch.vtensor<[8,8,1,1],f32>
  %10 = torch.operator "onnx.Conv"(%8, %9) {torch.onnx.kernel_shape = [1 : si64, 1 : si64], torch.onnx.pads = [0 : si64, 0 : si64, 0 : si64, 0 : si64]} : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[8,8,1,1],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %11 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0668> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %12 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0165> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %13 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0836> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %14 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0456> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %15 = torch.operator "onnx.BatchNormalization"(%10, %11, %12, %13, %14) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %16 = torch.operator "onnx.Sigmoid"(%15) : (!torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %17 = torch.operator "onnx.Mul"(%15, %16) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %18 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0156> : tensor<8x8x3x3xf32>} : () -> !torch.vtensor<[8,8,3,3],f32>
  %19 = torch.operator "onnx.Conv"(%17, %18) {torch.onnx.kernel_shape = [3 : si64, 3 : si64], torch.onnx.pads = [1 : si64, 1 : si64, 1 : si64, 1 : si64]} : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[8,8,3,3],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %20 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0448> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %21 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0465> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %22 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0333> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %23 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0857> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %24 = torch.operator "onnx.BatchNormalization"(%19, %20, %21, %22, %23) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %25 = torch.operator "onnx.Sigmoid"(%24) : (!torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %26 = torch.operator "onnx.Mul"(%24, %25) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %27 = torch.operator "onnx.Add"(%8, %26) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %28 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0586> : tensor<8x8x1x1xf32>} : () -> !torch.vtensor<[8,8,1,1],f32>
  %29 = torch.operator "onnx.Conv"(%27, %28) {torch.onnx.kernel_shape = [1 : si64, 1 : si64], torch.onnx.pads = [0 : si64, 0 : si64, 0 : si64, 0 : si64]} : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[8,8,1,1],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %30 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0293> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %31 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0390> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %32 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0603> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %33 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0297> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %34 = torch.operator "onnx.BatchNormalization"(%29, %30, %31, %32, %33) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %35 = torch.operator "onnx.Sigmoid"(%34) : (!torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %36 = torch.operator "onnx.Mul"(%34, %35) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %37 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0227> : tensor<8x8x3x3xf32>} : () -> !torch.vtensor<[8,8,3,3],f32>
  %38 = torch.operator "onnx.Conv"(%36, %37) {torch.onnx.kernel_shape = [3 : si64, 3 : si64], torch.onnx.pads = [1 : si64, 1 : si64, 1 : si64, 1 : si64]} : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[8,8,3,3],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %39 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0730> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %40 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0414> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %41 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0195> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %42 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0555> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %43 = torch.operator "onnx.BatchNormalization"(%38, %39, %40, %41, %42) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %44 = torch.operator "onnx.Sigmoid"(%43) : (!torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %45 = torch.operator "onnx.Mul"(%43, %44) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %46 = torch.operator "onnx.Add"(%27, %45) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %47 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0390> : tensor<8x8x1x1xf32>} : () -> !torch.vtensor<[8,8,1,1],f32>
  %48 = torch.operator "onnx.Conv"(%46, %47) {torch.onnx.kernel_shape = [1 : si64, 1 : si64], torch.onnx.pads = [0 : si64, 0 : si64, 0 : si64, 0 : si64]} : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[8,8,1,1],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %49 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0385> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %50 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0754> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %51 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0813> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %52 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0172> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %53 = torch.operator "onnx.BatchNormalization"(%48, %49, %50, %51, %52) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %54 = torch.operator "onnx.Sigmoid"(%53) : (!torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %55 = torch.operator "onnx.Mul"(%53, %54) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %56 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0369> : tensor<8x8x3x3xf32>} : () -> !torch.vtensor<[8,8,3,3],f32>
  %57 = torch.operator "onnx.Conv"(%55, %56) {torch.onnx.kernel_shape = [3 : si64, 3 : si64], torch.onnx.pads = [1 : si64, 1 : si64, 1 : si64, 1 : si64]} : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[8,8,3,3],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %58 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0124> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %59 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0169> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %60 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0534> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %61 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0268> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %62 = torch.operator "onnx.BatchNormalization"(%57, %58, %59, %60, %61) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %63 = torch.operator "onnx.Sigmoid"(%62) : (!torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %64 = torch.operator "onnx.Mul"(%62, %63) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %65 = torch.operator "onnx.Add"(%46, %64) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %66 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0832> : tensor<8x8x1x1xf32>} : () -> !torch.vtensor<[8,8,1,1],f32>
  %67 = torch.operator "onnx.Conv"(%65, %66) {torch.onnx.kernel_shape = [1 : si64, 1 : si64], torch.onnx.pads = [0 : si64, 0 : si64, 0 : si64, 0 : si64]} : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[8,8,1,1],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %68 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0136> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %69 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0477> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %70 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0150> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %71 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0660> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %72 = torch.operator "onnx.BatchNormalization"(%67, %68, %69, %70, %71) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %73 = torch.operator "onnx.Sigmoid"(%72) : (!torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %74 = torch.operator "onnx.Mul"(%72, %73) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %75 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0810> : tensor<8x8x3x3xf32>} : () -> !torch.vtensor<[8,8,3,3],f32>
  %76 = torch.operator "onnx.Conv"(%74, %75) {torch.onnx.kernel_shape = [3 : si64, 3 : si64], torch.onnx.pads = [1 : si64, 1 : si64, 1 : si64, 1 : si64]} : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[8,8,3,3],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %77 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0727> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %78 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0479> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %79 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0844> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %80 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0741> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %81 = torch.operator "onnx.BatchNormalization"(%76, %77, %78, %79, %80) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %82 = torch.operator "onnx.Sigmoid"(%81) : (!torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %83 = torch.operator "onnx.Mul"(%81, %82) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %84 = torch.operator "onnx.Add"(%65, %83) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %85 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0681> : tensor<8x8x1x1xf32>} : () -> !torch.vtensor<[8,8,1,1],f32>
  %86 = torch.operator "onnx.Conv"(%84, %85) {torch.onnx.kernel_shape = [1 : si64, 1 : si64], torch.onnx.pads = [0 : si64, 0 : si64, 0 : si64, 0 : si64]} : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[8,8,1,1],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %87 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0210> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %88 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0772> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %89 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0616> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %90 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0155> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %91 = torch.operator "onnx.BatchNormalization"(%86, %87, %88, %89, %90) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %92 = torch.operator "onnx.Sigmoid"(%91) : (!torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %93 = torch.operator "onnx.Mul"(%91, %92) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %94 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0693> : tensor<8x8x3x3xf32>} : () -> !torch.vtensor<[8,8,3,3],f32>
  %95 = torch.operator "onnx.Conv"(%93, %94) {torch.onnx.kernel_shape = [3 : si64, 3 : si64], torch.onnx.pads = [1 : si64, 1 : si64, 1 : si64, 1 : si64]} : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[8,8,3,3],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %96 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0717> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %97 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0483> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %98 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0682> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %99 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0584> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %100 = torch.operator "onnx.BatchNormalization"(%95, %96, %97, %98, %99) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %101 = torch.operator "onnx.Sigmoid"(%100) : (!torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %102 = torch.operator "onnx.Mul"(%100, %101) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %103 = torch.operator "onnx.Add"(%84, %102) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %104 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0755> : tensor<8x8x1x1xf32>} : () -> !torch.vtensor<[8,8,1,1],f32>
  %105 = torch.operator "onnx.Conv"(%103, %104) {torch.onnx.kernel_shape = [1 : si64, 1 : si64], torch.onnx.pads = [0 : si64, 0 : si64, 0 : si64, 0 : si64]} : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[8,8,1,1],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %106 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0668> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %107 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0556> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %108 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0432> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %109 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0781> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %110 = torch.operator "onnx.BatchNormalization"(%105, %106, %107, %108, %109) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %111 = torch.operator "onnx.Sigmoid"(%110) : (!torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %112 = torch.operator "onnx.Mul"(%110, %111) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %113 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0831> : tensor<8x8x3x3xf32>} : () -> !torch.vtensor<[8,8,3,3],f32>
  %114 = torch.operator "onnx.Conv"(%112, %113) {torch.onnx.kernel_shape = [3 : si64, 3 : si64], torch.onnx.pads = [1 : si64, 1 : si64, 1 : si64, 1 : si64]} : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[8,8,3,3],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %115 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0476> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %116 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0112> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %117 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0811> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %118 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0180> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %119 = torch.operator "onnx.BatchNormalization"(%114, %115, %116, %117, %118) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %120 = torch.operator "onnx.Sigmoid"(%119) : (!torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %121 = torch.operator "onnx.Mul"(%119, %120) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %122 = torch.operator "onnx.Add"(%103, %121) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %123 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0164> : tensor<8x8x1x1xf32>} : () -> !torch.vtensor<[8,8,1,1],f32>
  %124 = torch.operator "onnx.Conv"(%122, %123) {torch.onnx.kernel_shape = [1 : si64, 1 : si64], torch.onnx.pads = [0 : si64, 0 : si64, 0 : si64, 0 : si64]} : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[8,8,1,1],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %125 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0494> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %126 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0143> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %127 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0844> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %128 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0848> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %129 = torch.operator "onnx.BatchNormalization"(%124, %125, %126, %127, %128) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %130 = torch.operator "onnx.Sigmoid"(%129) : (!torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %131 = torch.operator "onnx.Mul"(%129, %130) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %132 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0334> : tensor<8x8x3x3xf32>} : () -> !torch.vtensor<[8,8,3,3],f32>
  %133 = torch.operator "onnx.Conv"(%131, %132) {torch.onnx.kernel_shape = [3 : si64, 3 : si64], torch.onnx.pads = [1 : si64, 1 : si64, 1 : si64, 1 : si64]} : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[8,8,3,3],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %134 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0481> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %135 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0309> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %136 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0772> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %137 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0692> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %138 = torch.operator "onnx.BatchNormalization"(%133, %134, %135, %136, %137) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %139 = torch.operator "onnx.Sigmoid"(%138) : (!torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %140 = torch.operator "onnx.Mul"(%138, %139) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %141 = torch.operator "onnx.Add"(%122, %140) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %142 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0855> : tensor<1x8x1x1xf32>} : () -> !torch.vtensor<[1,8,1,1],f32>
  %143 = torch.operator "onnx.Conv"(%141, %142) {torch.onnx.kernel_shape = [1 : si64, 1 : si64], torch.onnx.pads = [0 : si64, 0 : si64, 0 : si64, 0 : si64]} : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[1,8,1,1],f32>) -> !torch.vtensor<[1,1,8,8],f32>
  %144 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0811> : tensor<1xf32>} : () -> !torch.vtensor<[1],f32>
  %145 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0621> : tensor<1xf32>} : () -> !torch.vtensor<[1],f32>
  %146 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0338> : tensor<1xf32>} : () -> !torch.vtensor<[1],f32>
  %147 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0595> : tensor<1xf32>} : () -> !torch.vtensor<[1],f32>
  %148 = torch.operator "onnx.BatchNormalization"(%143, %144, %145, %146, %147) : (!torch.vtensor<[1,1,8,8],f32>, !torch.vtensor<[1],f32>, !torch.vtensor<[1],f32>, !torch.vtensor<[1],f32>, !torch.vtensor<[1],f32>) -> !torch.vtensor<[1,1,8,8],f32>
  %149 = torch.operator "onnx.Sigmoid"(%148) : (!torch.vtensor<[1,1,8,8],f32>) -> !torch.vtensor<[1,1,8,8],f32>
  %150 = torch.operator "onnx.Mul"(%148, %149) : (!torch.vtensor<[1,1,8,8],f32>, !torch.vtensor<[1,1,8,8],f32>) -> !torch.vtensor<[1,1,8,8],f32>
  %151 = torch.operator "onnx.Sigmoid"(%150) : (!torch.vtensor<[1,1,8,8],f32>) -> !torch.vtensor<[1,1,8,8],f32>
  %152 = torch.operator "onnx.ReduceMax"(%151) {torch.onnx.keepdims = 0 : si64} : (!torch.vtensor<[1,1,8,8],f32>) -> !torch.vtensor<[],f32>
  %153 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.5> : tensor<f32>} : () -> !torch.vtensor<[],f32>
  %154 = torch.operator "onnx.Greater"(%152, %153) : (!torch.vtensor<[],f32>, !torch.vtensor<[],f32>) -> !torch.vtensor<[],i1>
  %155 = torch.operator "onnx.NonZero"(%154) : (!torch.vtensor<[],i1>) -> !torch.vtensor<[0,?],si64>
  %156 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0812> : tensor<8x8x1x1xf32>} : () -> !torch.vtensor<[8,8,1,1],f32>
  %157 = torch.operator "onnx.Conv"(%141, %156) {torch.onnx.kernel_shape = [1 : si64, 1 : si64], torch.onnx.pads = [0 : si64, 0 : si64, 0 : si64, 0 : si64]} : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[8,8,1,1],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %158 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0861> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %159 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0834> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %160 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0585> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %161 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0237> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %162 = torch.operator "onnx.BatchNormalization"(%157, %158, %159, %160, %161) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %163 = torch.operator "onnx.Sigmoid"(%162) : (!torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %164 = torch.operator "onnx.Mul"(%162, %163) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %165 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0468> : tensor<8x8x3x3xf32>} : () -> !torch.vtensor<[8,8,3,3],f32>
  %166 = torch.operator "onnx.Conv"(%164, %165) {torch.onnx.kernel_shape = [3 : si64, 3 : si64], torch.onnx.pads = [1 : si64, 1 : si64, 1 : si64, 1 : si64]} : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[8,8,3,3],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %167 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0535> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %168 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0405> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %169 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0510> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %170 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0191> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %171 = torch.operator "onnx.BatchNormalization"(%166, %167, %168, %169, %170) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %172 = torch.operator "onnx.Sigmoid"(%171) : (!torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %173 = torch.operator "onnx.Mul"(%171, %172) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %174 = torch.operator "onnx.Add"(%141, %173) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %175 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0117> : tensor<8x8x1x1xf32>} : () -> !torch.vtensor<[8,8,1,1],f32>
  %176 = torch.operator "onnx.Conv"(%174, %175) {torch.onnx.kernel_shape = [1 : si64, 1 : si64], torch.onnx.pads = [0 : si64, 0 : si64, 0 : si64, 0 : si64]} : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[8,8,1,1],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %177 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0615> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %178 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0819> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %179 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0144> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %180 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0217> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %181 = torch.operator "onnx.BatchNormalization"(%176, %177, %178, %179, %180) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %182 = torch.operator "onnx.Sigmoid"(%181) : (!torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %183 = torch.operator "onnx.Mul"(%181, %182) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %184 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0685> : tensor<8x8x3x3xf32>} : () -> !torch.vtensor<[8,8,3,3],f32>
  %185 = torch.operator "onnx.Conv"(%183, %184) {torch.onnx.kernel_shape = [3 : si64, 3 : si64], torch.onnx.pads = [1 : si64, 1 : si64, 1 : si64, 1 : si64]} : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[8,8,3,3],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %186 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0551> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %187 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0489> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %188 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0453> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %189 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0705> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %190 = torch.operator "onnx.BatchNormalization"(%185, %186, %187, %188, %189) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %191 = torch.operator "onnx.Sigmoid"(%190) : (!torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %192 = torch.operator "onnx.Mul"(%190, %191) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %193 = torch.operator "onnx.Add"(%174, %192) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %194 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0465> : tensor<8x8x1x1xf32>} : () -> !torch.vtensor<[8,8,1,1],f32>
  %195 = torch.operator "onnx.Conv"(%193, %194) {torch.onnx.kernel_shape = [1 : si64, 1 : si64], torch.onnx.pads = [0 : si64, 0 : si64, 0 : si64, 0 : si64]} : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[8,8,1,1],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %196 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0170> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %197 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0723> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %198 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0898> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %199 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0569> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %200 = torch.operator "onnx.BatchNormalization"(%195, %196, %197, %198, %199) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %201 = torch.operator "onnx.Sigmoid"(%200) : (!torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %202 = torch.operator "onnx.Mul"(%200, %201) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %203 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0703> : tensor<8x8x3x3xf32>} : () -> !torch.vtensor<[8,8,3,3],f32>
  %204 = torch.operator "onnx.Conv"(%202, %203) {torch.onnx.kernel_shape = [3 : si64, 3 : si64], torch.onnx.pads = [1 : si64, 1 : si64, 1 : si64, 1 : si64]} : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[8,8,3,3],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %205 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0734> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %206 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0275> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %207 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0546> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %208 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0268> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %209 = torch.operator "onnx.BatchNormalization"(%204, %205, %206, %207, %208) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %210 = torch.operator "onnx.Sigmoid"(%209) : (!torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %211 = torch.operator "onnx.Mul"(%209, %210) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %212 = torch.operator "onnx.Add"(%193, %211) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %213 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0394> : tensor<8x8x1x1xf32>} : () -> !torch.vtensor<[8,8,1,1],f32>
  %214 = torch.operator "onnx.Conv"(%212, %213) {torch.onnx.kernel_shape = [1 : si64, 1 : si64], torch.onnx.pads = [0 : si64, 0 : si64, 0 : si64, 0 : si64]} : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[8,8,1,1],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %215 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0462> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %216 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0517> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %217 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0872> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %218 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0159> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %219 = torch.operator "onnx.BatchNormalization"(%214, %215, %216, %217, %218) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %220 = torch.operator "onnx.Sigmoid"(%219) : (!torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %221 = torch.operator "onnx.Mul"(%219, %220) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %222 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0442> : tensor<8x8x3x3xf32>} : () -> !torch.vtensor<[8,8,3,3],f32>
  %223 = torch.operator "onnx.Conv"(%221, %222) {torch.onnx.kernel_shape = [3 : si64, 3 : si64], torch.onnx.pads = [1 : si64, 1 : si64, 1 : si64, 1 : si64]} : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[8,8,3,3],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %224 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0607> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %225 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0218> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %226 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0222> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %227 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0549> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %228 = torch.operator "onnx.BatchNormalization"(%223, %224, %225, %226, %227) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %229 = torch.operator "onnx.Sigmoid"(%228) : (!torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %230 = torch.operator "onnx.Mul"(%228, %229) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %231 = torch.operator "onnx.Add"(%212, %230) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %232 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0800> : tensor<8x8x1x1xf32>} : () -> !torch.vtensor<[8,8,1,1],f32>
  %233 = torch.operator "onnx.Conv"(%231, %232) {torch.onnx.kernel_shape = [1 : si64, 1 : si64], torch.onnx.pads = [0 : si64, 0 : si64, 0 : si64, 0 : si64]} : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[8,8,1,1],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %234 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0515> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %235 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0115> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %236 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0616> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %237 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0663> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %238 = torch.operator "onnx.BatchNormalization"(%233, %234, %235, %236, %237) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %239 = torch.operator "onnx.Sigmoid"(%238) : (!torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %240 = torch.operator "onnx.Mul"(%238, %239) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %241 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0857> : tensor<8x8x3x3xf32>} : () -> !torch.vtensor<[8,8,3,3],f32>
  %242 = torch.operator "onnx.Conv"(%240, %241) {torch.onnx.kernel_shape = [3 : si64, 3 : si64], torch.onnx.pads = [1 : si64, 1 : si64, 1 : si64, 1 : si64]} : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[8,8,3,3],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %243 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0391> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %244 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0269> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %245 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0335> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %246 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0311> : tensor<8xf32>} : () -> !torch.vtensor<[8],f32>
  %247 = torch.operator "onnx.BatchNormalization"(%242, %243, %244, %245, %246) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>, !torch.vtensor<[8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %248 = torch.operator "onnx.Sigmoid"(%247) : (!torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %249 = torch.operator "onnx.Mul"(%247, %248) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %250 = torch.operator "onnx.Add"(%231, %249) : (!torch.vtensor<[1,8,8,8],f32>, !torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,8,8,8],f32>
  %251 = torch.operator "onnx.Flatten"(%250) : (!torch.vtensor<[1,8,8,8],f32>) -> !torch.vtensor<[1,512],f32>
  %252 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0155> : tensor<512x16xf32>} : () -> !torch.vtensor<[512,16],f32>
  %253 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0573> : tensor<16xf32>} : () -> !torch.vtensor<[16],f32>
  %254 = torch.operator "onnx.Gemm"(%251, %252, %253) : (!torch.vtensor<[1,512],f32>, !torch.vtensor<[512,16],f32>, !torch.vtensor<[16],f32>) -> !torch.vtensor<[1,16],f32>
  %255 = torch.operator "onnx.Relu"(%254) : (!torch.vtensor<[1,16],f32>) -> !torch.vtensor<[1,16],f32>
  %256 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0170> : tensor<16x4xf32>} : () -> !torch.vtensor<[16,4],f32>
  %257 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0111> : tensor<4xf32>} : () -> !torch.vtensor<[4],f32>
  %258 = torch.operator "onnx.Gemm"(%255, %256, %257) : (!torch.vtensor<[1,16],f32>, !torch.vtensor<[16,4],f32>, !torch.vtensor<[4],f32>) -> !torch.vtensor<[1,4],f32>
  return %258, %155 : !torch.vtensor<[1,4],f32>, !torch.vtensor<[0,?],si64>
}
