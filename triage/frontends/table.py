"""The kinds of model file."""

from dataclasses import dataclass
from pathlib import Path

from triage.model.case import Case, ScriptCase
from triage.references.frameworks.table import ONNX, TORCH, FrameworkKind

_IMPORTERS = Path(__file__).with_name("importers")


@dataclass(frozen=True)
class Frontend:
    """A kind of model file, with its importer and its framework."""

    suffix: str
    framework: FrameworkKind
    """It gives the right results, and can check and cut the file."""
    importer: Path
    """A script that is given the model and the file of IR to write. It prints the inputs' names,
    and may leave example inputs beside the IR. If it fails, it is the case."""
    runs_code: bool = False
    """Whether loading the file can run code that is in it."""


FRONTENDS = (
    Frontend(".onnx", ONNX, _IMPORTERS / "import_onnx.py"),
    Frontend(".pt2", TORCH, _IMPORTERS / "import_torch.py", runs_code=True),
)


def frontend_for(name: str | Path) -> Frontend | None:
    return next((each for each in FRONTENDS if str(name).lower().endswith(each.suffix)), None)


def model_of(case: Case) -> Path | None:
    """The model file that the case was imported from, or that its script fails to import."""
    if not isinstance(case, ScriptCase):
        return case.model
    name = next(iter(case.arguments), "")
    frontend = frontend_for(name)
    is_ours = frontend and frontend.importer.read_bytes() == case.program.read_bytes()
    return dict(case.files).get(name) if is_ours else None
