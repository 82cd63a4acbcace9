func.func @main(%a: !torch.vtensor<[2],i1>) -> !torch.vtensor<[1],si64> {
  %i = torch.constant.int 0
  %t = torch.constant.bool true
  %0 = torch.aten.argmax %a, %i, %t : !torch.vtensor<[2],i1>, !torch.int, !torch.bool -> !torch.vtensor<[1],si64>
  return %0 : !torch.vtensor<[1],si64>
}
