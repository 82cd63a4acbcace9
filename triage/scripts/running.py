"""Runs a script in a copy of its folder, and tells how it ended."""

import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from triage import process
from triage.failure.classify import classify
from triage.failure.formats import excerpt
from triage.failure.model import Failure, Frame, Kind, Stage
from triage.model.case import PYTHON, Case
from triage.process import Finished
from triage.runner import Outcome, Runner
from triage.scripts.workspace import lay_out

SHIM = Path(__file__).with_name("triage_shim")
_ENTER_SHIM = (
    "import sys; sys.path[:] = [{folder!r}, *filter(None, sys.path)]; "
    "from triage_shim.{module} import main; del sys.path[0]; main(*sys.argv[1:])"
)

Start = Callable[[list[str], Path, Path], Finished]
"""Runs a script's command line, given its working folder and its folder for temporary files."""


def run_script(runner: Runner, case: Case, shim: Sequence[str] = ()) -> Outcome:
    """In a new interpreter. Without `shim`, nothing of ours is in it."""
    with process.scratch() as folder:
        return run_in(folder, case, fresh(runner, shim))


def through(module: str, *arguments: str) -> list[str]:
    """What to give Python so that the `main` of one of the shim's modules gets the rest."""
    return ["-c", _ENTER_SHIM.format(folder=str(SHIM.parent), module=module), *arguments]


def fresh(runner: Runner, shim: Sequence[str]) -> Start:
    python = runner.toolchain.launcher(PYTHON) or [sys.executable]

    def start(argv: list[str], cwd: Path, temporary: Path) -> Finished:
        # The fault handler prints the stack at a fatal signal, and so at our time limit too.
        return process.run(
            [*python, "-X", "faulthandler", *shim, *argv],
            cwd=cwd,
            env=_variables() | {"TMPDIR": str(temporary)},
            limits=runner.limits,
            cancel=runner.cancel,
        )

    return start


def _variables() -> dict[str, str]:
    # Without the last, TVM prints nothing at all of an error in TVMScript.
    variables = {"PYTHONDONTWRITEBYTECODE": "1", "PYTHON_COLORS": "0", "TVM_BACKTRACE": "1"}
    for name in ("PYTHONPATH", "LD_LIBRARY_PATH", "PATH"):  # They may be relative to our folder.
        if value := os.environ.get(name):
            folders = (str(Path(each).absolute()) for each in value.split(os.pathsep))
            variables[name] = os.pathsep.join(folders)
    return variables


def run_in(folder: Path, case: Case, start: Start) -> Outcome:
    """In what it prints, and so in its frames, the script's files have their bare names."""
    cwd, temporary = folder.resolve() / "work", folder.resolve() / "tmp"
    temporary.mkdir()
    lay_out(case, cwd)
    name = case.program.name
    done = start([f"./{name}" if name[0] == "-" else name, *case.compile.flags], cwd, temporary)
    log = done.stderr.replace(f"{cwd}/./", "").replace(f"{cwd}/", "")
    failure = classify(replace(done, stderr=log), Stage.SCRIPT)
    return Outcome(
        failure and _quoted_in_full(_without_shim(failure), log), done.seconds, log, ran=True
    )


def _quoted_in_full(failure: Failure, log: str) -> Failure:
    """Here, unlike in a report, all that follows an exception's first line is its text."""
    start = log.rfind(failure.excerpt[:100])
    if failure.kind is not Kind.EXCEPTION or not failure.frames or start < 0:
        return failure
    return replace(failure, excerpt=excerpt(log[start:].splitlines()))


def _without_shim(failure: Failure) -> Failure:
    def is_ours(frame: Frame) -> bool:
        is_entry = frame.file == "<string>" and frame is failure.frames[-1]
        return is_entry or SHIM.name in (frame.file or "")

    frames = enumerate(frame for frame in failure.frames if not is_ours(frame))
    return replace(failure, frames=tuple(replace(frame, index=index) for index, frame in frames))
