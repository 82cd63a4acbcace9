"""Compiles in this process, as iree-turbine does, and so dies with the compiler."""

from iree.compiler import ir
from iree.compiler.api import Output, Session

IR = """
func.func @main(%x: tensor<4x0xf32>, %w: tensor<0x8xf32>, %b: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %p = stablehlo.dot %x, %w : (tensor<4x0xf32>, tensor<0x8xf32>) -> tensor<4x8xf32>
  %s = stablehlo.slice %b [0:4, 0:0] : (tensor<4x8xf32>) -> tensor<4x0xf32>
  %v = stablehlo.slice %b [0:4, 0:RANK] : (tensor<4x8xf32>) -> tensor<4xRANKxf32>
  %d = stablehlo.reshape %v : (tensor<4xRANKxf32>) -> tensor<8xRANKxf32>
  %q = stablehlo.dot %b, %d : (tensor<4x8xf32>, tensor<8xRANKxf32>) -> tensor<4xRANKxf32>
  %r = stablehlo.dot %q, %w : (tensor<4x0xf32>, tensor<0x8xf32>) -> tensor<4x8xf32>
  %y = stablehlo.add %r, %p : tensor<4x8xf32>
  return %y : tensor<4x8xf32>
}"""
session = Session()
session.set_flags("--iree-hal-target-backends=llvm-cpu", "--iree-llvmcpu-target-cpu=generic")
with session.context:
    module = ir.Module.parse(IR.replace("RANK", "0"))
invocation = session.invocation()
invocation.enable_console_diagnostics()
invocation.import_module(module.operation)
assert invocation.execute()
invocation.output_vm_bytecode(Output.open_membuffer())
