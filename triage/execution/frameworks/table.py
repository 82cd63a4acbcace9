"""The frameworks, and the ops that are theirs."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from reducers.mlir.ir import Module, Op, op_name


@dataclass(frozen=True)
class FrameworkKind:
    """One entry in the table of frameworks."""

    name: str
    """As `--against` names it."""
    title: str
    extra: str
    """The extra of ours that installs it."""
    actions: str
    """Its module in `triage_worker`."""
    ops: str
    """A pattern for the start of its ops' names."""
    reads_mlir: bool = False
    """If it does not, it is given graphs; and it alone can tell whether its ops are valid."""
    exports: str | None = None
    """The suffix of the model files that it can make of a graph."""

    def owns(self, op: Op) -> bool:
        return re.match(self.ops, op_name(op)) is not None

    def install_command(self, python: Path) -> str:
        """Installs the packages of its extra by name, since the project is on no index."""
        from importlib import metadata  # Both are slow to import.

        from packaging.requirements import Requirement

        own = metadata.distribution("iree-triage")
        needs = (Requirement(each) for each in own.requires or ())
        names = [n.name for n in needs if n.marker and n.marker.evaluate({"extra": self.extra})]
        # An environment that uv has made has no pip.
        is_of_uv = (own.read_text("INSTALLER") or "").strip() == "uv"
        pip = ["uv", "pip", "install", "--python", str(python)]
        return shlex.join([*(pip if is_of_uv else [str(python), "-m", "pip", "install"]), *names])


ONNX = FrameworkKind(
    "onnxruntime", "onnxruntime", "onnx", "onnx_actions", r"onnx\.", exports=".onnx"
)
TORCH = FrameworkKind("torch", "PyTorch", "torch", "torch_actions", r"torch\.(?:aten|prims)\.")
XLA = FrameworkKind("xla", "XLA", "jax", "xla_actions", r"(?:stable|c|m)hlo\.", reads_mlir=True)
FRAMEWORKS = (ONNX, TORCH, XLA)


def framework_of(module: Module) -> FrameworkKind | None:
    """The framework whose ops the program has."""
    return next((kind for kind in FRAMEWORKS if any(map(kind.owns, module.root.walk()))), None)
