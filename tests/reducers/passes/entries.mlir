// RUN: %run-pass %s 'avx512f.*operand_index.*udiv = 48' | %filecheck %s

// CHECK: "embedded-elf-x86_64", {cpu_features = "+avx512f"}>

#cpu = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu = "skylake", cpu_features = "+sse2,+avx512f,+fma", ukernels = "none"}>
func.func @target() attributes {hal.executable.target = #cpu} {
  return
}

// An encoding loses its optional parameters in every type, or goes whole. So does a memory space.
// CHECK: @types(%arg0: tensor<4x4xf32, #iree_encoding.encoding<operand_index = 0 : index, op_type = {{ *}}matmul, element_types = [f32, f32, f32]>>, %arg1: memref<4xf32>)

#sized = #iree_encoding.encoding<operand_index = 0 : index, op_type = matmul, element_types = [f32, f32, f32],
  user_indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>], iteration_sizes = [4, 4, 4]>
func.func @types(%t: tensor<4x4xf32, #sized>, %m: memref<4xf32, #gpu.address_space<workgroup>>) -> tensor<4x4xf32, #sized> {
  return %t : tensor<4x4xf32, #sized>
}

// CHECK: util.assume.int %arg0<udiv = 48> : index

func.func @ranges(%n: index) -> index {
  %0 = util.assume.int %n[<umin = 0, umax = 96, udiv = 48>, <umin = 96, umax = 192>] : index
  return %0 : index
}
