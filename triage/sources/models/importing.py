"""The kinds of model file, and how each is imported."""

import re
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from triage.core.case import Case, Command, Script, ScriptCase
from triage.execution.frameworks import triage_worker
from triage.execution.frameworks.table import ONNX, TORCH, FrameworkKind
from triage.execution.frameworks.worker import RefusedError, Worker
from triage.execution.runner import Runner
from triage.projects.iree import find
from triage.projects.iree.calls import PARAMETERS
from triage.projects.iree.toolchain import COMPILER_FOLDER
from triage.projects.toolchain import Toolchain
from triage.system import process
from triage.system.errors import TriageError
from triage.system.files import decode

_IMPORTERS = Path(triage_worker.__file__).parent


@dataclass(frozen=True)
class Frontend:
    """A kind of model file, with its importer and its framework."""

    suffix: str
    framework: FrameworkKind
    """It gives the right results, and can check and cut the file."""
    importer: Path
    """A script whose `main` is given the model, the file of IR and perhaps an archive to write. It
    gives the inputs with their dimensions, and may leave example inputs beside the IR. If it fails,
    it is the case."""
    runs_code: bool = False
    """Whether loading the file can run code that is in it."""
    text_suffixes: tuple[str, ...] = ()
    """Those of the same format written as text."""
    tool: str = ""
    """The importer's command, as reports show it."""
    tool_flags: str = ""
    """A pattern for those of its flags that a report may give, since they name no file."""

    @property
    def suffixes(self) -> tuple[str, ...]:
        return self.suffix, *self.text_suffixes


FRONTENDS = (
    Frontend(
        ".onnx",
        ONNX,
        _IMPORTERS / "import_onnx.py",
        text_suffixes=(".onnxtxt", ".onnxtext", ".onnxjson", ".textproto"),
        tool="iree-import-onnx",
        tool_flags=r"--(?:opset-version|num-\w+-threshold)=\d{1,12}|--params-scope=\w{1,99}"
        r"|--(?:no-)?(?:verify|data-prop|large-model|externalize-params|save-params)",
    ),
    Frontend(".pt2", TORCH, _IMPORTERS / "import_torch.py", runs_code=True),
)


class NotAModelError(TriageError):
    """The framework itself rejects the file."""


def frontend_for(name: str | Path) -> Frontend | None:
    return next((each for each in FRONTENDS if str(name).lower().endswith(each.suffixes)), None)


def model_of(case: Case) -> Path | None:
    """The model file that the case was imported from, or that its script fails to import."""
    if not isinstance(case, ScriptCase):
        return case.model
    name = next(iter(case.arguments), "")
    frontend = frontend_for(name)
    is_ours = frontend and frontend.importer.read_bytes() == case.program.read_bytes()
    return dict(case.files).get(name) if is_ours else None


_WITH_AN_ARCHIVE = (
    "The importer fails with the weights in the IR, so they were put in a parameter archive. "
    "`reduce` reports that failure if the model has no other."
)
_LACKS_A_PACKAGE = re.compile(r"[^:]*: (?:ModuleNotFound|Import)Error: (.*)")


@dataclass(frozen=True)
class Imported:
    """A model as IR. `examples` are files with the inputs that it was exported with."""

    program: Path
    inputs: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The dimensions of each input, as the model spells them."""
    ranges: Mapping[str, Sequence[int]] | None = None
    examples: tuple[Path, ...] = ()
    notes: tuple[str, ...] = ()
    run_flags: tuple[str, ...] = ()
    """They name the archive that has the weights, if those are not in the IR."""
    fails_without_archive: bool = False


def in_binary_form(frontend: Frontend, model: Path, runner: Runner) -> Path:
    """The model, converted if it is written as text."""
    if model.suffix.lower() not in frontend.text_suffixes:
        return model
    binary = process.lasting_scratch() / f"{model.stem}{frontend.suffix}"
    worker, text = Worker(frontend.framework, runner), decode(model.read_bytes()) or ""
    try:
        worker.ask("onnx_cutting.from_text", text, model.suffix.lower(), str(binary))
    except RefusedError as error:
        raise _not_valid(model, error, "Correct it, or give the binary file.") from error
    return binary


def admit_model(model: Path, runner: Runner) -> None:
    """Asks the gate whether the model may be loaded."""
    frontend = frontend_for(model)
    assert frontend

    def files() -> list[str]:
        with suppress(RefusedError):  # What the framework cannot parse reads no file.
            return list(Worker(frontend.framework, runner).ask("external_files", str(model)))
        return []

    runner.trust.admit_model(model, runs_code=frontend.runs_code, files_of=files)


def imported(
    frontend: Frontend,
    model: Path,
    runner: Runner,
    more: Sequence[str] = (),
    archived: bool = False,
) -> Imported | None:
    """None if the importer fails both with the weights in the IR and with them in an archive.

    `more` are further arguments of the importer. With `archived`, only the archive is tried.
    """
    admit_model(model, runner)
    program = process.lasting_scratch() / f"{model.stem}.mlir"
    archive = program.with_suffix(".irpa")
    for extra in [(), (str(archive),)][archived:]:
        try:
            told = _import(frontend, runner, str(model), str(program), *extra, *more)
        except RefusedError:
            continue
        inputs, notes = told["inputs"], (*told["notes"], *[_WITH_AN_ARCHIVE] * len(extra))
        examples = (program.with_name(f"example{index}.npy") for index in range(len(inputs)))
        scope = Command(frontend.tool, tuple(more)).value("--params-scope") or "model"
        flags = (f"{PARAMETERS}={scope}={archive}",) if archive.exists() else ()
        found = tuple(filter(Path.exists, examples))
        return Imported(program, inputs, told.get("ranges"), found, notes, flags, bool(extra))
    return None


def as_script(frontend: Frontend, model: Path, runner: Runner, more: Sequence[str] = ()) -> Script:
    """The importer as a script with the model beside it, if the model itself is valid."""
    try:
        others = Worker(frontend.framework, runner).ask("describe", str(model))["files"]
    except RefusedError as error:
        advice = "Export it again, and keep any files of weights beside it."
        raise _not_valid(model, error, advice) from error
    script = shutil.copyfile(frontend.importer, process.lasting_scratch() / frontend.importer.name)
    files = ((name, model.parent / name) for name in (model.name, *others))
    return Script(script, True, (model.name, "out.mlir", *more), tuple(files))


def _not_valid(model: Path, error: RefusedError, advice: str) -> TriageError:
    return NotAModelError(f"{model.name} is not a valid model. {str(error).rstrip('.')}.", advice)


def _import(frontend: Frontend, runner: Runner, *arguments: str) -> dict[str, Any]:
    """What the importer tells. A toolchain whose importer cannot be loaded borrows ours."""
    own, lack = find.installed(), "IREE's Python packages are missing"
    for toolchain in (runner.toolchain, own):
        if not toolchain.folder.match(COMPILER_FOLDER):  # A build folder has no Python packages.
            continue
        packages, worker = str(toolchain.folder.parents[1]), _worker(frontend, runner, toolchain)
        try:
            told = worker.ask("importing.run", packages, frontend.importer.stem, *arguments)
        except RefusedError as error:
            if not (lacking := _LACKS_A_PACKAGE.match(str(error))):
                raise
            lack = lacking[1]
            continue
        if toolchain is not runner.toolchain:
            told["notes"].append(
                f"The importer of {own.description} was used: that of "
                f"{runner.toolchain.description} cannot be loaded here."
            )
        return dict(told)
    raise Worker(frontend.framework, runner).not_installed(lack)


def _worker(frontend: Frontend, runner: Runner, toolchain: Toolchain) -> Worker:
    """The framework's own, so that it is loaded once. Another toolchain needs another process."""
    worker = Worker(frontend.framework, runner)
    if toolchain.folder == find.installed().folder and worker.is_installed():
        return worker
    name = f"{frontend.suffix} importer in {toolchain.folder}"
    return Worker(replace(frontend.framework, name=name, actions="importing"), runner)
