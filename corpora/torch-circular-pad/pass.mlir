util.func public @main(%arg0: !torch.vtensor<[1,1,1],f32>) -> !torch.vtensor<[1,1,3],f32> {
  %int1 = torch.constant.int 1
  %str = torch.constant.str "circular"
  %none = torch.constant.none
  %0 = torch.prim.ListConstruct %int1, %int1 : (!torch.int, !torch.int) -> !torch.list<int>
  %1 = torch.aten.pad %arg0, %0, %str, %none : !torch.vtensor<[1,1,1],f32>, !torch.list<int>, !torch.str, !torch.none -> !torch.vtensor<[1,1,3],f32>
  util.return %1 : !torch.vtensor<[1,1,3],f32>
}

{-#
  external_resources: {
    mlir_reproducer: {
      pipeline: "builtin.module(util.func(torch-finalizing-backend-type-conversion))",
      disable_threading: true,
      verify_each: true
    }
  }
#-}
