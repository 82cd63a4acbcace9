"""Pieces of reports that several test files use."""

import io
import zipfile

from triage.projects.iree.calls import command_of

IR = """\
func.func @add(%a: tensor<4xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
  %r = arith.addf %a, %b : tensor<4xf32>
  return %r : tensor<4xf32>
}
"""
CPU = "--iree-hal-target-backends=llvm-cpu"
COMPILE = f"iree-compile {CPU} model.mlir -o model.vmfb"


def report(*commands, ir=IR):
    return "It crashes.\n```mlir\n{}```\n```\n{}\n```\n".format(ir, "\n".join(commands))


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def run_of(case):
    """The case's run step, if it has one."""
    return case.call and command_of(case.call)
