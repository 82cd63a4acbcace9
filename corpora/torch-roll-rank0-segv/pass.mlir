func.func @main(%arg0: !torch.vtensor<[],f32>) -> !torch.vtensor<[],f32> {
  %int-1 = torch.constant.int -1
  %0 = torch.prim.ListConstruct %arg0, %arg0 : (!torch.vtensor<[],f32>, !torch.vtensor<[],f32>) -> !torch.list<vtensor<[],f32>>
  %1 = torch.aten.cat %0, %int-1 : !torch.list<vtensor<[],f32>>, !torch.int -> !torch.vtensor<[],f32>
  return %1 : !torch.vtensor<[],f32>
}

{-#
  external_resources: {
    mlir_reproducer: {
      pipeline: "builtin.module(func.func(canonicalize{cse-between-iterations=false    max-iterations=10 max-num-rewrites=-1 region-simplify=normal test-convergence=false top-down=true}))",
      disable_threading: true,
      verify_each: true
    }
  }
#-}
