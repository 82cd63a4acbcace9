"""Imports a model file with the importers that come with the toolchain."""

import json
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from triage import process
from triage.errors import TriageError
from triage.frontends.table import Frontend
from triage.model.case import Script
from triage.process import Finished
from triage.projects.iree import find
from triage.projects.iree.layout import COMPILER_FOLDER
from triage.references.frameworks.worker import RefusedError, Worker, interpreter
from triage.runner import Runner
from triage.toolchain.model import Toolchain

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


def imported(frontend: Frontend, model: Path, runner: Runner) -> Imported | None:
    """None if the importer fails. A toolchain whose importer cannot be loaded borrows ours."""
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
