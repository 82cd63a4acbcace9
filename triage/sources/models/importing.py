"""The kinds of model file, and how each is imported."""

import json
import re
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from triage.core.case import Case, Script, ScriptCase
from triage.execution.frameworks.table import ONNX, TORCH, FrameworkKind
from triage.execution.frameworks.worker import RefusedError, Worker, interpreter
from triage.execution.runner import Runner
from triage.projects.iree import find
from triage.projects.iree.layout import COMPILER_FOLDER
from triage.projects.toolchain import Toolchain
from triage.system import process
from triage.system.errors import TriageError
from triage.system.process import Finished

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


# `iree` is a namespace package, so its first folder decides which `iree.compiler` is imported.
_WITH_PACKAGES_IN = """
import importlib.util, runpy, sys, types
del sys.path[0], sys.argv[0]
if not importlib.util.find_spec("iree"):
    sys.modules["iree"] = types.ModuleType("iree")
import iree
iree.__path__ = [sys.argv.pop(0), *getattr(iree, "__path__", ())]
runpy.run_path(sys.argv[0], run_name="__main__")
"""
_LACKS_A_PACKAGE = re.compile(r"^(?:ModuleNotFound|Import)Error: (.*)\s*\Z", re.MULTILINE)


@dataclass(frozen=True)
class Imported:
    """A model as IR. `examples` are files with the inputs that it was exported with."""

    program: Path
    input_names: tuple[str, ...] = ()
    examples: tuple[Path, ...] = ()
    notes: tuple[str, ...] = ()


def admit_model(model: Path, runner: Runner) -> None:
    """Asks the gate whether the model may be loaded."""
    frontend = frontend_for(model)
    assert frontend

    def files() -> list[str]:
        with suppress(RefusedError):  # What the framework cannot parse reads no file.
            return list(Worker(frontend.framework, runner).ask("external_files", str(model)))
        return []

    runner.trust.admit_model(model, runs_code=frontend.runs_code, files_of=files)


def imported(frontend: Frontend, model: Path, runner: Runner) -> Imported | None:
    """None if the importer fails. A toolchain whose importer cannot be loaded borrows ours."""
    admit_model(model, runner)
    program = process.lasting_scratch() / f"{model.stem}.mlir"
    own, notes = find.installed(), list[str]()
    done = _run(frontend, model, program, runner, runner.toolchain)
    if (not done or _LACKS_A_PACKAGE.search(done.stderr)) and runner.toolchain.folder != own.folder:
        done = _run(frontend, model, program, runner, own)
        notes.append(
            f"The importer of {own.description} was used: that of "
            f"{runner.toolchain.description} cannot be loaded here."
        )
    if done and (lack := _LACKS_A_PACKAGE.search(done.stderr)):
        raise frontend.framework.not_installed(TriageError, interpreter(runner), lack[1])
    if not done or not done.succeeded:
        return None
    told = json.loads(done.stdout.splitlines()[-1])
    examples = (program.with_name(f"example{index}.npy") for index in range(len(told["inputs"])))
    return Imported(
        program,
        tuple(told["inputs"]),
        tuple(filter(Path.exists, examples)),
        (*told["notes"], *notes),
    )


def as_script(frontend: Frontend, model: Path, runner: Runner) -> Script:
    """The importer as a script with the model beside it, if the model itself is valid."""
    try:
        others = Worker(frontend.framework, runner).ask("describe", str(model))["files"]
    except RefusedError as error:
        raise TriageError(
            f"{model.name} is not a valid model. {str(error).rstrip('.')}.",
            "Export it again, and keep any files of weights beside it.",
        ) from error
    script = shutil.copyfile(frontend.importer, process.lasting_scratch() / frontend.importer.name)
    files = ((name, model.parent / name) for name in (model.name, *others))
    return Script(script, True, (model.name, "out.mlir"), tuple(files))


def _run(
    frontend: Frontend, model: Path, program: Path, runner: Runner, toolchain: Toolchain
) -> Finished | None:
    if not toolchain.folder.match(COMPILER_FOLDER):  # A build folder has no Python packages.
        return None
    packages = toolchain.folder.parents[1]
    python = [str(interpreter(runner)), "-B", "-c", _WITH_PACKAGES_IN]
    # The user's limits are for the compiler and the runtime.
    return process.run(
        [*python, packages, frontend.importer, model, program], deadline=runner.deadline
    )
