#all = affine_map<(d0, d1) -> (d0, d1)>
#col = affine_map<(d0, d1) -> (d1)>
func.func @main(%arg0: tensor<?x16xf32>, %arg1: i32, %arg2: index) -> tensor<?x4xf32> {
  %0 = arith.constant dense<0.0899> : tensor<16x32xf32>
  %1 = arith.constant 0 : index
  %2 = tensor.dim %arg0, %1 : tensor<?x16xf32>
  %3 = tensor.empty(%2) : tensor<?x32xf32>
  %4 = arith.constant 0.0 : f32
  %5 = linalg.fill ins(%4 : f32) outs(%3 : tensor<?x32xf32>) -> tensor<?x32xf32>
  %6 = linalg.matmul ins(%arg0, %0 : tensor<?x16xf32>, tensor<16x32xf32>) outs(%5 : tensor<?x32xf32>) -> tensor<?x32xf32>
  %7 = arith.constant dense<0.0669> : tensor<32xf32>
  %8 = arith.constant 0 : index
  %9 = tensor.dim %6, %8 : tensor<?x32xf32>
  %10 = tensor.empty(%9) : tensor<?x32xf32>
  %11 = linalg.generic {indexing_maps = [#all, #col, #all], iterator_types = ["parallel", "parallel"]} ins(%6, %7 : tensor<?x32xf32>, tensor<32xf32>) outs(%10 : tensor<?x32xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %s = arith.addf %in0, %in1 : f32
    %z = arith.constant 0.0 : f32
    %r = arith.maximumf %s, %z : f32
    linalg.yield %r : f32
  } -> tensor<?x32xf32>
  %12 = arith.constant dense<0.0301> : tensor<32x16xf32>
  %13 = arith.constant 0 : index
  %14 = tensor.dim %11, %13 : tensor<?x32xf32>
  %15 = tensor.empty(%14) : tensor<?x16xf32>
  %16 = arith.constant 0.0 : f32
  %17 = linalg.fill ins(%16 : f32) outs(%15 : tensor<?x16xf32>) -> tensor<?x16xf32>
  %18 = linalg.matmul ins(%11, %12 : tensor<?x32xf32>, tensor<32x16xf32>) outs(%17 : tensor<?x16xf32>) -> tensor<?x16xf32>
  %19 = arith.constant dense<0.0445> : tensor<16xf32>
  %20 = arith.constant 0 : index
  %21 = tensor.dim %18, %20 : tensor<?x16xf32>
  %22 = tensor.empty(%21) : tensor<?x16xf32>
  %23 = linalg.generic {indexing_maps = [#all, #col, #all], iterator_types = ["parallel", "parallel"]} ins(%18, %19 : tensor<?x16xf32>, tensor<16xf32>) outs(%22 : tensor<?x16xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %s = arith.addf %in0, %in1 : f32
    %r = math.tanh %s : f32
    linalg.yield %r : f32
  } -> tensor<?x16xf32>
  %24 = arith.constant 0 : index
  %25 = tensor.dim %arg0, %24 : tensor<?x16xf32>
  %26 = tensor.empty(%25) : tensor<?x16xf32>
  %27 = linalg.generic {indexing_maps = [#all, #all, #all], iterator_types = ["parallel", "parallel"]} ins(%arg0, %23 : tensor<?x16xf32>, tensor<?x16xf32>) outs(%26 : tensor<?x16xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %r = arith.addf %in0, %in1 : f32
    linalg.yield %r : f32
  } -> tensor<?x16xf32>
  %28 = arith.constant dense<0.0645> : tensor<16x32xf32>
  %29 = arith.constant 0 : index
  %30 = tensor.dim %27, %29 : tensor<?x16xf32>
  %31 = tensor.empty(%30) : tensor<?x32xf32>
  %32 = arith.constant 0.0 : f32
  %33 = linalg.fill ins(%32 : f32) outs(%31 : tensor<?x32xf32>) -> tensor<?x32xf32>
  %34 = linalg.matmul ins(%27, %28 : tensor<?x16xf32>, tensor<16x32xf32>) outs(%33 : tensor<?x32xf32>) -> tensor<?x32xf32>
  %35 = arith.constant dense<0.0518> : tensor<32xf32>
  %36 = arith.constant 0 : index
  %37 = tensor.dim %34, %36 : tensor<?x32xf32>
  %38 = tensor.empty(%37) : tensor<?x32xf32>
  %39 = linalg.generic {indexing_maps = [#all, #col, #all], iterator_types = ["parallel", "parallel"]} ins(%34, %35 : tensor<?x32xf32>, tensor<32xf32>) outs(%38 : tensor<?x32xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %s = arith.addf %in0, %in1 : f32
    %z = arith.constant 0.0 : f32
    %r = arith.maximumf %s, %z : f32
    linalg.yield %r : f32
  } -> tensor<?x32xf32>
  %40 = arith.constant dense<0.0514> : tensor<32x16xf32>
  %41 = arith.constant 0 : index
  %42 = tensor.dim %39, %41 : tensor<?x32xf32>
  %43 = tensor.empty(%42) : tensor<?x16xf32>
  %44 = arith.constant 0.0 : f32
  %45 = linalg.fill ins(%44 : f32) outs(%43 : tensor<?x16xf32>) -> tensor<?x16xf32>
  %46 = linalg.matmul ins(%39, %40 : tensor<?x32xf32>, tensor<32x16xf32>) outs(%45 : tensor<?x16xf32>) -> tensor<?x16xf32>
  %47 = arith.constant dense<0.0226> : tensor<16xf32>
  %48 = arith.constant 0 : index
  %49 = tensor.dim %46, %48 : tensor<?x16xf32>
  %50 = tensor.empty(%49) : tensor<?x16xf32>
  %51 = linalg.generic {indexing_maps = [#all, #col, #all], iterator_types = ["parallel", "parallel"]} ins(%46, %47 : tensor<?x16xf32>, tensor<16xf32>) outs(%50 : tensor<?x16xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %s = arith.addf %in0, %in1 : f32
    %r = math.tanh %s : f32
    linalg.yield %r : f32
  } -> tensor<?x16xf32>
  %52 = arith.constant 0 : index
  %53 = tensor.dim %27, %52 : tensor<?x16xf32>
  %54 = tensor.empty(%53) : tensor<?x16xf32>
  %55 = linalg.generic {indexing_maps = [#all, #all, #all], iterator_types = ["parallel", "parallel"]} ins(%27, %51 : tensor<?x16xf32>, tensor<?x16xf32>) outs(%54 : tensor<?x16xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %r = arith.addf %in0, %in1 : f32
    linalg.yield %r : f32
  } -> tensor<?x16xf32>
  %56 = arith.constant 0 : index
  %57 = arith.constant 1 : index
  cf.br ^refine(%56, %55 : index, tensor<?x16xf32>)
^refine(%round: index, %state: tensor<?x16xf32>):
  %58 = arith.constant dense<0.0327> : tensor<16x32xf32>
  %59 = arith.constant 0 : index
  %60 = tensor.dim %state, %59 : tensor<?x16xf32>
  %61 = tensor.empty(%60) : tensor<?x32xf32>
  %62 = arith.constant 0.0 : f32
  %63 = linalg.fill ins(%62 : f32) outs(%61 : tensor<?x32xf32>) -> tensor<?x32xf32>
  %64 = linalg.matmul ins(%state, %58 : tensor<?x16xf32>, tensor<16x32xf32>) outs(%63 : tensor<?x32xf32>) -> tensor<?x32xf32>
  %65 = arith.constant dense<0.0242> : tensor<32xf32>
  %66 = arith.constant 0 : index
  %67 = tensor.dim %64, %66 : tensor<?x32xf32>
  %68 = tensor.empty(%67) : tensor<?x32xf32>
  %69 = linalg.generic {indexing_maps = [#all, #col, #all], iterator_types = ["parallel", "parallel"]} ins(%64, %65 : tensor<?x32xf32>, tensor<32xf32>) outs(%68 : tensor<?x32xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %s = arith.addf %in0, %in1 : f32
    %z = arith.constant 0.0 : f32
    %r = arith.maximumf %s, %z : f32
    linalg.yield %r : f32
  } -> tensor<?x32xf32>
  %70 = arith.constant dense<0.0646> : tensor<32x16xf32>
  %71 = arith.constant 0 : index
  %72 = tensor.dim %69, %71 : tensor<?x32xf32>
  %73 = tensor.empty(%72) : tensor<?x16xf32>
  %74 = arith.constant 0.0 : f32
  %75 = linalg.fill ins(%74 : f32) outs(%73 : tensor<?x16xf32>) -> tensor<?x16xf32>
  %76 = linalg.matmul ins(%69, %70 : tensor<?x32xf32>, tensor<32x16xf32>) outs(%75 : tensor<?x16xf32>) -> tensor<?x16xf32>
  %77 = arith.constant dense<0.0547> : tensor<16xf32>
  %78 = arith.constant 0 : index
  %79 = tensor.dim %76, %78 : tensor<?x16xf32>
  %80 = tensor.empty(%79) : tensor<?x16xf32>
  %81 = linalg.generic {indexing_maps = [#all, #col, #all], iterator_types = ["parallel", "parallel"]} ins(%76, %77 : tensor<?x16xf32>, tensor<16xf32>) outs(%80 : tensor<?x16xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %s = arith.addf %in0, %in1 : f32
    %r = math.tanh %s : f32
    linalg.yield %r : f32
  } -> tensor<?x16xf32>
  %82 = arith.constant 0 : index
  %83 = tensor.dim %state, %82 : tensor<?x16xf32>
  %84 = tensor.empty(%83) : tensor<?x16xf32>
  %85 = linalg.generic {indexing_maps = [#all, #all, #all], iterator_types = ["parallel", "parallel"]} ins(%state, %81 : tensor<?x16xf32>, tensor<?x16xf32>) outs(%84 : tensor<?x16xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %r = arith.addf %in0, %in1 : f32
    linalg.yield %r : f32
  } -> tensor<?x16xf32>
  %86 = arith.constant dense<0.0731> : tensor<16x32xf32>
  %87 = arith.constant 0 : index
  %88 = tensor.dim %85, %87 : tensor<?x16xf32>
  %89 = tensor.empty(%88) : tensor<?x32xf32>
  %90 = arith.constant 0.0 : f32
  %91 = linalg.fill ins(%90 : f32) outs(%89 : tensor<?x32xf32>) -> tensor<?x32xf32>
  %92 = linalg.matmul ins(%85, %86 : tensor<?x16xf32>, tensor<16x32xf32>) outs(%91 : tensor<?x32xf32>) -> tensor<?x32xf32>
  %93 = arith.constant dense<0.0428> : tensor<32xf32>
  %94 = arith.constant 0 : index
  %95 = tensor.dim %92, %94 : tensor<?x32xf32>
  %96 = tensor.empty(%95) : tensor<?x32xf32>
  %97 = linalg.generic {indexing_maps = [#all, #col, #all], iterator_types = ["parallel", "parallel"]} ins(%92, %93 : tensor<?x32xf32>, tensor<32xf32>) outs(%96 : tensor<?x32xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %s = arith.addf %in0, %in1 : f32
    %z = arith.constant 0.0 : f32
    %r = arith.maximumf %s, %z : f32
    linalg.yield %r : f32
  } -> tensor<?x32xf32>
  %98 = arith.constant dense<0.0694> : tensor<32x16xf32>
  %99 = arith.constant 0 : index
  %100 = tensor.dim %97, %99 : tensor<?x32xf32>
  %101 = tensor.empty(%100) : tensor<?x16xf32>
  %102 = arith.constant 0.0 : f32
  %103 = linalg.fill ins(%102 : f32) outs(%101 : tensor<?x16xf32>) -> tensor<?x16xf32>
  %104 = linalg.matmul ins(%97, %98 : tensor<?x32xf32>, tensor<32x16xf32>) outs(%103 : tensor<?x16xf32>) -> tensor<?x16xf32>
  %105 = arith.constant dense<0.0234> : tensor<16xf32>
  %106 = arith.constant 0 : index
  %107 = tensor.dim %104, %106 : tensor<?x16xf32>
  %108 = tensor.empty(%107) : tensor<?x16xf32>
  %109 = linalg.generic {indexing_maps = [#all, #col, #all], iterator_types = ["parallel", "parallel"]} ins(%104, %105 : tensor<?x16xf32>, tensor<16xf32>) outs(%108 : tensor<?x16xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %s = arith.addf %in0, %in1 : f32
    %r = math.tanh %s : f32
    linalg.yield %r : f32
  } -> tensor<?x16xf32>
  %110 = arith.constant 0 : index
  %111 = tensor.dim %85, %110 : tensor<?x16xf32>
  %112 = tensor.empty(%111) : tensor<?x16xf32>
  %113 = linalg.generic {indexing_maps = [#all, #all, #all], iterator_types = ["parallel", "parallel"]} ins(%85, %109 : tensor<?x16xf32>, tensor<?x16xf32>) outs(%112 : tensor<?x16xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %r = arith.addf %in0, %in1 : f32
    linalg.yield %r : f32
  } -> tensor<?x16xf32>
  %114 = arith.addi %round, %57 : index
  %115 = arith.cmpi slt, %114, %arg2 : index
  cf.cond_br %115, ^refine(%114, %113 : index, tensor<?x16xf32>), ^route
^route:
  %116 = arith.constant dense<0.0242> : tensor<16x32xf32>
  %117 = arith.constant 0 : index
  %118 = tensor.dim %113, %117 : tensor<?x16xf32>
  %119 = tensor.empty(%118) : tensor<?x32xf32>
  %120 = arith.constant 0.0 : f32
  %121 = linalg.fill ins(%120 : f32) outs(%119 : tensor<?x32xf32>) -> tensor<?x32xf32>
  %122 = linalg.matmul ins(%113, %116 : tensor<?x16xf32>, tensor<16x32xf32>) outs(%121 : tensor<?x32xf32>) -> tensor<?x32xf32>
  %123 = arith.constant dense<0.0584> : tensor<32xf32>
  %124 = arith.constant 0 : index
  %125 = tensor.dim %122, %124 : tensor<?x32xf32>
  %126 = tensor.empty(%125) : tensor<?x32xf32>
  %127 = linalg.generic {indexing_maps = [#all, #col, #all], iterator_types = ["parallel", "parallel"]} ins(%122, %123 : tensor<?x32xf32>, tensor<32xf32>) outs(%126 : tensor<?x32xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %s = arith.addf %in0, %in1 : f32
    %z = arith.constant 0.0 : f32
    %r = arith.maximumf %s, %z : f32
    linalg.yield %r : f32
  } -> tensor<?x32xf32>
  %128 = arith.constant dense<0.0823> : tensor<32x16xf32>
  %129 = arith.constant 0 : index
  %130 = tensor.dim %127, %129 : tensor<?x32xf32>
  %131 = tensor.empty(%130) : tensor<?x16xf32>
  %132 = arith.constant 0.0 : f32
  %133 = linalg.fill ins(%132 : f32) outs(%131 : tensor<?x16xf32>) -> tensor<?x16xf32>
  %134 = linalg.matmul ins(%127, %128 : tensor<?x32xf32>, tensor<32x16xf32>) outs(%133 : tensor<?x16xf32>) -> tensor<?x16xf32>
  %135 = arith.constant dense<0.0528> : tensor<16xf32>
  %136 = arith.constant 0 : index
  %137 = tensor.dim %134, %136 : tensor<?x16xf32>
  %138 = tensor.empty(%137) : tensor<?x16xf32>
  %139 = linalg.generic {indexing_maps = [#all, #col, #all], iterator_types = ["parallel", "parallel"]} ins(%134, %135 : tensor<?x16xf32>, tensor<16xf32>) outs(%138 : tensor<?x16xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %s = arith.addf %in0, %in1 : f32
    %r = math.tanh %s : f32
    linalg.yield %r : f32
  } -> tensor<?x16xf32>
  %140 = arith.constant 0 : index
  %141 = tensor.dim %113, %140 : tensor<?x16xf32>
  %142 = tensor.empty(%141) : tensor<?x16xf32>
  %143 = linalg.generic {indexing_maps = [#all, #all, #all], iterator_types = ["parallel", "parallel"]} ins(%113, %139 : tensor<?x16xf32>, tensor<?x16xf32>) outs(%142 : tensor<?x16xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %r = arith.addf %in0, %in1 : f32
    linalg.yield %r : f32
  } -> tensor<?x16xf32>
  cf.switch %arg1 : i32, [
    default: ^merge(%143 : tensor<?x16xf32>),
    0: ^narrow,
    1: ^wide
  ]
^narrow:
  %144 = arith.constant dense<0.0405> : tensor<16x8xf32>
  %145 = arith.constant 0 : index
  %146 = tensor.dim %143, %145 : tensor<?x16xf32>
  %147 = tensor.empty(%146) : tensor<?x8xf32>
  %148 = arith.constant 0.0 : f32
  %149 = linalg.fill ins(%148 : f32) outs(%147 : tensor<?x8xf32>) -> tensor<?x8xf32>
  %150 = linalg.matmul ins(%143, %144 : tensor<?x16xf32>, tensor<16x8xf32>) outs(%149 : tensor<?x8xf32>) -> tensor<?x8xf32>
  %151 = arith.constant dense<0.0838> : tensor<8xf32>
  %152 = arith.constant 0 : index
  %153 = tensor.dim %150, %152 : tensor<?x8xf32>
  %154 = tensor.empty(%153) : tensor<?x8xf32>
  %155 = linalg.generic {indexing_maps = [#all, #col, #all], iterator_types = ["parallel", "parallel"]} ins(%150, %151 : tensor<?x8xf32>, tensor<8xf32>) outs(%154 : tensor<?x8xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %s = arith.addf %in0, %in1 : f32
    %z = arith.constant 0.0 : f32
    %r = arith.maximumf %s, %z : f32
    linalg.yield %r : f32
  } -> tensor<?x8xf32>
  %156 = arith.constant dense<0.0224> : tensor<8x16xf32>
  %157 = arith.constant 0 : index
  %158 = tensor.dim %155, %157 : tensor<?x8xf32>
  %159 = tensor.empty(%158) : tensor<?x16xf32>
  %160 = arith.constant 0.0 : f32
  %161 = linalg.fill ins(%160 : f32) outs(%159 : tensor<?x16xf32>) -> tensor<?x16xf32>
  %162 = linalg.matmul ins(%155, %156 : tensor<?x8xf32>, tensor<8x16xf32>) outs(%161 : tensor<?x16xf32>) -> tensor<?x16xf32>
  %163 = arith.constant dense<0.0599> : tensor<16xf32>
  %164 = arith.constant 0 : index
  %165 = tensor.dim %162, %164 : tensor<?x16xf32>
  %166 = tensor.empty(%165) : tensor<?x16xf32>
  %167 = linalg.generic {indexing_maps = [#all, #col, #all], iterator_types = ["parallel", "parallel"]} ins(%162, %163 : tensor<?x16xf32>, tensor<16xf32>) outs(%166 : tensor<?x16xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %s = arith.addf %in0, %in1 : f32
    %r = math.tanh %s : f32
    linalg.yield %r : f32
  } -> tensor<?x16xf32>
  %168 = arith.constant 0 : index
  %169 = tensor.dim %143, %168 : tensor<?x16xf32>
  %170 = tensor.empty(%169) : tensor<?x16xf32>
  %171 = linalg.generic {indexing_maps = [#all, #all, #all], iterator_types = ["parallel", "parallel"]} ins(%143, %167 : tensor<?x16xf32>, tensor<?x16xf32>) outs(%170 : tensor<?x16xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %r = arith.addf %in0, %in1 : f32
    linalg.yield %r : f32
  } -> tensor<?x16xf32>
  %172 = arith.constant dense<0.0321> : tensor<16x8xf32>
  %173 = arith.constant 0 : index
  %174 = tensor.dim %171, %173 : tensor<?x16xf32>
  %175 = tensor.empty(%174) : tensor<?x8xf32>
  %176 = arith.constant 0.0 : f32
  %177 = linalg.fill ins(%176 : f32) outs(%175 : tensor<?x8xf32>) -> tensor<?x8xf32>
  %178 = linalg.matmul ins(%171, %172 : tensor<?x16xf32>, tensor<16x8xf32>) outs(%177 : tensor<?x8xf32>) -> tensor<?x8xf32>
  %179 = arith.constant dense<0.0572> : tensor<8xf32>
  %180 = arith.constant 0 : index
  %181 = tensor.dim %178, %180 : tensor<?x8xf32>
  %182 = tensor.empty(%181) : tensor<?x8xf32>
  %183 = linalg.generic {indexing_maps = [#all, #col, #all], iterator_types = ["parallel", "parallel"]} ins(%178, %179 : tensor<?x8xf32>, tensor<8xf32>) outs(%182 : tensor<?x8xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %s = arith.addf %in0, %in1 : f32
    %z = arith.constant 0.0 : f32
    %r = arith.maximumf %s, %z : f32
    linalg.yield %r : f32
  } -> tensor<?x8xf32>
  %184 = arith.constant dense<0.0262> : tensor<8x16xf32>
  %185 = arith.constant 0 : index
  %186 = tensor.dim %183, %185 : tensor<?x8xf32>
  %187 = tensor.empty(%186) : tensor<?x16xf32>
  %188 = arith.constant 0.0 : f32
  %189 = linalg.fill ins(%188 : f32) outs(%187 : tensor<?x16xf32>) -> tensor<?x16xf32>
  %190 = linalg.matmul ins(%183, %184 : tensor<?x8xf32>, tensor<8x16xf32>) outs(%189 : tensor<?x16xf32>) -> tensor<?x16xf32>
  %191 = arith.constant dense<0.0760> : tensor<16xf32>
  %192 = arith.constant 0 : index
  %193 = tensor.dim %190, %192 : tensor<?x16xf32>
  %194 = tensor.empty(%193) : tensor<?x16xf32>
  %195 = linalg.generic {indexing_maps = [#all, #col, #all], iterator_types = ["parallel", "parallel"]} ins(%190, %191 : tensor<?x16xf32>, tensor<16xf32>) outs(%194 : tensor<?x16xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %s = arith.addf %in0, %in1 : f32
    %r = math.tanh %s : f32
    linalg.yield %r : f32
  } -> tensor<?x16xf32>
  %196 = arith.constant 0 : index
  %197 = tensor.dim %171, %196 : tensor<?x16xf32>
  %198 = tensor.empty(%197) : tensor<?x16xf32>
  %199 = linalg.generic {indexing_maps = [#all, #all, #all], iterator_types = ["parallel", "parallel"]} ins(%171, %195 : tensor<?x16xf32>, tensor<?x16xf32>) outs(%198 : tensor<?x16xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %r = arith.addf %in0, %in1 : f32
    linalg.yield %r : f32
  } -> tensor<?x16xf32>
  cf.br ^merge(%199 : tensor<?x16xf32>)
^wide:
  %200 = arith.constant dense<0.0786> : tensor<16x64xf32>
  %201 = arith.constant 0 : index
  %202 = tensor.dim %143, %201 : tensor<?x16xf32>
  %203 = tensor.empty(%202) : tensor<?x64xf32>
  %204 = arith.constant 0.0 : f32
  %205 = linalg.fill ins(%204 : f32) outs(%203 : tensor<?x64xf32>) -> tensor<?x64xf32>
  %206 = linalg.matmul ins(%143, %200 : tensor<?x16xf32>, tensor<16x64xf32>) outs(%205 : tensor<?x64xf32>) -> tensor<?x64xf32>
  %207 = arith.constant dense<0.0767> : tensor<64xf32>
  %208 = arith.constant 0 : index
  %209 = tensor.dim %206, %208 : tensor<?x64xf32>
  %210 = tensor.empty(%209) : tensor<?x64xf32>
  %211 = linalg.generic {indexing_maps = [#all, #col, #all], iterator_types = ["parallel", "parallel"]} ins(%206, %207 : tensor<?x64xf32>, tensor<64xf32>) outs(%210 : tensor<?x64xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %s = arith.addf %in0, %in1 : f32
    %z = arith.constant 0.0 : f32
    %r = arith.maximumf %s, %z : f32
    linalg.yield %r : f32
  } -> tensor<?x64xf32>
  %212 = arith.constant dense<0.0452> : tensor<64x16xf32>
  %213 = arith.constant 0 : index
  %214 = tensor.dim %211, %213 : tensor<?x64xf32>
  %215 = tensor.empty(%214) : tensor<?x16xf32>
  %216 = arith.constant 0.0 : f32
  %217 = linalg.fill ins(%216 : f32) outs(%215 : tensor<?x16xf32>) -> tensor<?x16xf32>
  %218 = linalg.matmul ins(%211, %212 : tensor<?x64xf32>, tensor<64x16xf32>) outs(%217 : tensor<?x16xf32>) -> tensor<?x16xf32>
  %219 = arith.constant dense<0.0202> : tensor<16xf32>
  %220 = arith.constant 0 : index
  %221 = tensor.dim %218, %220 : tensor<?x16xf32>
  %222 = tensor.empty(%221) : tensor<?x16xf32>
  %223 = linalg.generic {indexing_maps = [#all, #col, #all], iterator_types = ["parallel", "parallel"]} ins(%218, %219 : tensor<?x16xf32>, tensor<16xf32>) outs(%222 : tensor<?x16xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %s = arith.addf %in0, %in1 : f32
    %r = math.tanh %s : f32
    linalg.yield %r : f32
  } -> tensor<?x16xf32>
  %224 = arith.constant 0 : index
  %225 = tensor.dim %143, %224 : tensor<?x16xf32>
  %226 = tensor.empty(%225) : tensor<?x16xf32>
  %227 = linalg.generic {indexing_maps = [#all, #all, #all], iterator_types = ["parallel", "parallel"]} ins(%143, %223 : tensor<?x16xf32>, tensor<?x16xf32>) outs(%226 : tensor<?x16xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %r = arith.addf %in0, %in1 : f32
    linalg.yield %r : f32
  } -> tensor<?x16xf32>
  %228 = arith.constant dense<0.0712> : tensor<16x64xf32>
  %229 = arith.constant 0 : index
  %230 = tensor.dim %227, %229 : tensor<?x16xf32>
  %231 = tensor.empty(%230) : tensor<?x64xf32>
  %232 = arith.constant 0.0 : f32
  %233 = linalg.fill ins(%232 : f32) outs(%231 : tensor<?x64xf32>) -> tensor<?x64xf32>
  %234 = linalg.matmul ins(%227, %228 : tensor<?x16xf32>, tensor<16x64xf32>) outs(%233 : tensor<?x64xf32>) -> tensor<?x64xf32>
  %235 = arith.constant dense<0.0486> : tensor<64xf32>
  %236 = arith.constant 0 : index
  %237 = tensor.dim %234, %236 : tensor<?x64xf32>
  %238 = tensor.empty(%237) : tensor<?x64xf32>
  %239 = linalg.generic {indexing_maps = [#all, #col, #all], iterator_types = ["parallel", "parallel"]} ins(%234, %235 : tensor<?x64xf32>, tensor<64xf32>) outs(%238 : tensor<?x64xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %s = arith.addf %in0, %in1 : f32
    %z = arith.constant 0.0 : f32
    %r = arith.maximumf %s, %z : f32
    linalg.yield %r : f32
  } -> tensor<?x64xf32>
  %240 = arith.constant dense<0.0639> : tensor<64x16xf32>
  %241 = arith.constant 0 : index
  %242 = tensor.dim %239, %241 : tensor<?x64xf32>
  %243 = tensor.empty(%242) : tensor<?x16xf32>
  %244 = arith.constant 0.0 : f32
  %245 = linalg.fill ins(%244 : f32) outs(%243 : tensor<?x16xf32>) -> tensor<?x16xf32>
  %246 = linalg.matmul ins(%239, %240 : tensor<?x64xf32>, tensor<64x16xf32>) outs(%245 : tensor<?x16xf32>) -> tensor<?x16xf32>
  %247 = arith.constant dense<0.0681> : tensor<16xf32>
  %248 = arith.constant 0 : index
  %249 = tensor.dim %246, %248 : tensor<?x16xf32>
  %250 = tensor.empty(%249) : tensor<?x16xf32>
  %251 = linalg.generic {indexing_maps = [#all, #col, #all], iterator_types = ["parallel", "parallel"]} ins(%246, %247 : tensor<?x16xf32>, tensor<16xf32>) outs(%250 : tensor<?x16xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %s = arith.addf %in0, %in1 : f32
    %r = math.tanh %s : f32
    linalg.yield %r : f32
  } -> tensor<?x16xf32>
  %252 = arith.constant 0 : index
  %253 = tensor.dim %227, %252 : tensor<?x16xf32>
  %254 = tensor.empty(%253) : tensor<?x16xf32>
  %255 = linalg.generic {indexing_maps = [#all, #all, #all], iterator_types = ["parallel", "parallel"]} ins(%227, %251 : tensor<?x16xf32>, tensor<?x16xf32>) outs(%254 : tensor<?x16xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %r = arith.addf %in0, %in1 : f32
    linalg.yield %r : f32
  } -> tensor<?x16xf32>
  cf.br ^merge(%255 : tensor<?x16xf32>)
^merge(%mixed: tensor<?x16xf32>):
  %256 = arith.constant dense<0.0181> : tensor<16x32xf32>
  %257 = arith.constant 0 : index
  %258 = tensor.dim %mixed, %257 : tensor<?x16xf32>
  %259 = tensor.empty(%258) : tensor<?x32xf32>
  %260 = arith.constant 0.0 : f32
  %261 = linalg.fill ins(%260 : f32) outs(%259 : tensor<?x32xf32>) -> tensor<?x32xf32>
  %262 = linalg.matmul ins(%mixed, %256 : tensor<?x16xf32>, tensor<16x32xf32>) outs(%261 : tensor<?x32xf32>) -> tensor<?x32xf32>
  %263 = arith.constant dense<0.0565> : tensor<32xf32>
  %264 = arith.constant 0 : index
  %265 = tensor.dim %262, %264 : tensor<?x32xf32>
  %266 = tensor.empty(%265) : tensor<?x32xf32>
  %267 = linalg.generic {indexing_maps = [#all, #col, #all], iterator_types = ["parallel", "parallel"]} ins(%262, %263 : tensor<?x32xf32>, tensor<32xf32>) outs(%266 : tensor<?x32xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %s = arith.addf %in0, %in1 : f32
    %z = arith.constant 0.0 : f32
    %r = arith.maximumf %s, %z : f32
    linalg.yield %r : f32
  } -> tensor<?x32xf32>
  %268 = arith.constant dense<0.0773> : tensor<32x16xf32>
  %269 = arith.constant 0 : index
  %270 = tensor.dim %267, %269 : tensor<?x32xf32>
  %271 = tensor.empty(%270) : tensor<?x16xf32>
  %272 = arith.constant 0.0 : f32
  %273 = linalg.fill ins(%272 : f32) outs(%271 : tensor<?x16xf32>) -> tensor<?x16xf32>
  %274 = linalg.matmul ins(%267, %268 : tensor<?x32xf32>, tensor<32x16xf32>) outs(%273 : tensor<?x16xf32>) -> tensor<?x16xf32>
  %275 = arith.constant dense<0.0772> : tensor<16xf32>
  %276 = arith.constant 0 : index
  %277 = tensor.dim %274, %276 : tensor<?x16xf32>
  %278 = tensor.empty(%277) : tensor<?x16xf32>
  %279 = linalg.generic {indexing_maps = [#all, #col, #all], iterator_types = ["parallel", "parallel"]} ins(%274, %275 : tensor<?x16xf32>, tensor<16xf32>) outs(%278 : tensor<?x16xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %s = arith.addf %in0, %in1 : f32
    %r = math.tanh %s : f32
    linalg.yield %r : f32
  } -> tensor<?x16xf32>
  %280 = arith.constant 0 : index
  %281 = tensor.dim %mixed, %280 : tensor<?x16xf32>
  %282 = tensor.empty(%281) : tensor<?x16xf32>
  %283 = linalg.generic {indexing_maps = [#all, #all, #all], iterator_types = ["parallel", "parallel"]} ins(%mixed, %279 : tensor<?x16xf32>, tensor<?x16xf32>) outs(%282 : tensor<?x16xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %r = arith.addf %in0, %in1 : f32
    linalg.yield %r : f32
  } -> tensor<?x16xf32>
  %284 = arith.cmpi eq, %arg2, %57 : index
  cf.cond_br %284, ^head(%283 : tensor<?x16xf32>), ^deep
^deep:
  %285 = arith.constant dense<0.0198> : tensor<16x32xf32>
  %286 = arith.constant 0 : index
  %287 = tensor.dim %283, %286 : tensor<?x16xf32>
  %288 = tensor.empty(%287) : tensor<?x32xf32>
  %289 = arith.constant 0.0 : f32
  %290 = linalg.fill ins(%289 : f32) outs(%288 : tensor<?x32xf32>) -> tensor<?x32xf32>
  %291 = linalg.matmul ins(%283, %285 : tensor<?x16xf32>, tensor<16x32xf32>) outs(%290 : tensor<?x32xf32>) -> tensor<?x32xf32>
  %292 = arith.constant dense<0.0535> : tensor<32xf32>
  %293 = arith.constant 0 : index
  %294 = tensor.dim %291, %293 : tensor<?x32xf32>
  %295 = tensor.empty(%294) : tensor<?x32xf32>
  %296 = linalg.generic {indexing_maps = [#all, #col, #all], iterator_types = ["parallel", "parallel"]} ins(%291, %292 : tensor<?x32xf32>, tensor<32xf32>) outs(%295 : tensor<?x32xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %s = arith.addf %in0, %in1 : f32
    %z = arith.constant 0.0 : f32
    %r = arith.maximumf %s, %z : f32
    linalg.yield %r : f32
  } -> tensor<?x32xf32>
  %297 = arith.constant dense<0.0232> : tensor<32x16xf32>
  %298 = arith.constant 0 : index
  %299 = tensor.dim %296, %298 : tensor<?x32xf32>
  %300 = tensor.empty(%299) : tensor<?x16xf32>
  %301 = arith.constant 0.0 : f32
  %302 = linalg.fill ins(%301 : f32) outs(%300 : tensor<?x16xf32>) -> tensor<?x16xf32>
  %303 = linalg.matmul ins(%296, %297 : tensor<?x32xf32>, tensor<32x16xf32>) outs(%302 : tensor<?x16xf32>) -> tensor<?x16xf32>
  %304 = arith.constant dense<0.0437> : tensor<16xf32>
  %305 = arith.constant 0 : index
  %306 = tensor.dim %303, %305 : tensor<?x16xf32>
  %307 = tensor.empty(%306) : tensor<?x16xf32>
  %308 = linalg.generic {indexing_maps = [#all, #col, #all], iterator_types = ["parallel", "parallel"]} ins(%303, %304 : tensor<?x16xf32>, tensor<16xf32>) outs(%307 : tensor<?x16xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %s = arith.addf %in0, %in1 : f32
    %r = math.tanh %s : f32
    linalg.yield %r : f32
  } -> tensor<?x16xf32>
  %309 = arith.constant 0 : index
  %310 = tensor.dim %283, %309 : tensor<?x16xf32>
  %311 = tensor.empty(%310) : tensor<?x16xf32>
  %312 = linalg.generic {indexing_maps = [#all, #all, #all], iterator_types = ["parallel", "parallel"]} ins(%283, %308 : tensor<?x16xf32>, tensor<?x16xf32>) outs(%311 : tensor<?x16xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %r = arith.addf %in0, %in1 : f32
    linalg.yield %r : f32
  } -> tensor<?x16xf32>
  %313 = arith.constant dense<0.0683> : tensor<16x32xf32>
  %314 = arith.constant 0 : index
  %315 = tensor.dim %312, %314 : tensor<?x16xf32>
  %316 = tensor.empty(%315) : tensor<?x32xf32>
  %317 = arith.constant 0.0 : f32
  %318 = linalg.fill ins(%317 : f32) outs(%316 : tensor<?x32xf32>) -> tensor<?x32xf32>
  %319 = linalg.matmul ins(%312, %313 : tensor<?x16xf32>, tensor<16x32xf32>) outs(%318 : tensor<?x32xf32>) -> tensor<?x32xf32>
  %320 = arith.constant dense<0.0813> : tensor<32xf32>
  %321 = arith.constant 0 : index
  %322 = tensor.dim %319, %321 : tensor<?x32xf32>
  %323 = tensor.empty(%322) : tensor<?x32xf32>
  %324 = linalg.generic {indexing_maps = [#all, #col, #all], iterator_types = ["parallel", "parallel"]} ins(%319, %320 : tensor<?x32xf32>, tensor<32xf32>) outs(%323 : tensor<?x32xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %s = arith.addf %in0, %in1 : f32
    %z = arith.constant 0.0 : f32
    %r = arith.maximumf %s, %z : f32
    linalg.yield %r : f32
  } -> tensor<?x32xf32>
  %325 = arith.constant dense<0.0374> : tensor<32x16xf32>
  %326 = arith.constant 0 : index
  %327 = tensor.dim %324, %326 : tensor<?x32xf32>
  %328 = tensor.empty(%327) : tensor<?x16xf32>
  %329 = arith.constant 0.0 : f32
  %330 = linalg.fill ins(%329 : f32) outs(%328 : tensor<?x16xf32>) -> tensor<?x16xf32>
  %331 = linalg.matmul ins(%324, %325 : tensor<?x32xf32>, tensor<32x16xf32>) outs(%330 : tensor<?x16xf32>) -> tensor<?x16xf32>
  %332 = arith.constant dense<0.0241> : tensor<16xf32>
  %333 = arith.constant 0 : index
  %334 = tensor.dim %331, %333 : tensor<?x16xf32>
  %335 = tensor.empty(%334) : tensor<?x16xf32>
  %336 = linalg.generic {indexing_maps = [#all, #col, #all], iterator_types = ["parallel", "parallel"]} ins(%331, %332 : tensor<?x16xf32>, tensor<16xf32>) outs(%335 : tensor<?x16xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %s = arith.addf %in0, %in1 : f32
    %r = math.tanh %s : f32
    linalg.yield %r : f32
  } -> tensor<?x16xf32>
  %337 = arith.constant 0 : index
  %338 = tensor.dim %312, %337 : tensor<?x16xf32>
  %339 = tensor.empty(%338) : tensor<?x16xf32>
  %340 = linalg.generic {indexing_maps = [#all, #all, #all], iterator_types = ["parallel", "parallel"]} ins(%312, %336 : tensor<?x16xf32>, tensor<?x16xf32>) outs(%339 : tensor<?x16xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %r = arith.addf %in0, %in1 : f32
    linalg.yield %r : f32
  } -> tensor<?x16xf32>
  cf.br ^head(%340 : tensor<?x16xf32>)
^head(%features: tensor<?x16xf32>):
  %341 = arith.constant dense<0.0620> : tensor<16x4xf32>
  %342 = arith.constant 0 : index
  %343 = tensor.dim %features, %342 : tensor<?x16xf32>
  %344 = tensor.empty(%343) : tensor<?x4xf32>
  %345 = arith.constant 0.0 : f32
  %346 = linalg.fill ins(%345 : f32) outs(%344 : tensor<?x4xf32>) -> tensor<?x4xf32>
  %347 = linalg.matmul ins(%features, %341 : tensor<?x16xf32>, tensor<16x4xf32>) outs(%346 : tensor<?x4xf32>) -> tensor<?x4xf32>
  %348 = arith.constant dense<0.0436> : tensor<4xf32>
  %349 = arith.constant 0 : index
  %350 = tensor.dim %347, %349 : tensor<?x4xf32>
  %351 = tensor.empty(%350) : tensor<?x4xf32>
  %352 = linalg.generic {indexing_maps = [#all, #col, #all], iterator_types = ["parallel", "parallel"]} ins(%347, %348 : tensor<?x4xf32>, tensor<4xf32>) outs(%351 : tensor<?x4xf32>) {
    ^bb0(%in0: f32, %in1: f32, %out: f32):
    %s = arith.addf %in0, %in1 : f32
    %r = math.tanh %s : f32
    linalg.yield %r : f32
  } -> tensor<?x4xf32>
  return %352 : tensor<?x4xf32>
}
