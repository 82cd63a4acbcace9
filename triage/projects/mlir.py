"""Upstream MLIR, and every project whose tools are built on its drivers."""

from triage.projects.interface import Project

OPTIMIZER = "mlir-opt"


class Mlir(Project):
    name = "MLIR"
    tools = r"\w[\w-]*-(?:opt|translate)(?:-\d+(?:\.\d+)*)?"
    tools_in_reports = (
        r"(?:mlir|torch-mlir|stablehlo|mlir-hlo|onnx-mlir|circt|triton|tf|fir)"
        r"-(?:opt|translate)(?:-\d+)?"
    )
    issue_template = "mlir_issue.md"
