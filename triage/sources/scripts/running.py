"""Runs a script in a copy of its folder, and tells how it ended."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from triage.core.case import PYTHON, ScriptCase
from triage.core.failure.formats import excerpt
from triage.core.failure.frames import renumbered
from triage.core.failure.model import Failure, Frame, Stage
from triage.core.kinds.table import detect, kind_of, outcome_of
from triage.core.outcome import Outcome
from triage.execution.runner import Runner
from triage.sources.scripts.environment import Environment, variables
from triage.sources.scripts.workspace import lay_out, sources_of, text_of
from triage.system import process
from triage.system.privacy import without_secrets
from triage.system.process import Finished

SHIM = Path(__file__).with_name("triage_shim")
_ENTER_SHIM = (
    "import sys; sys.path[:] = [{folder!r}, *filter(None, sys.path)]; "
    "from triage_shim.{module} import main; del sys.path[0]; main(*sys.argv[1:])"
)

Start = Callable[[list[str], Path, Path], Finished]
"""Runs a script's command line, given its working folder and its folder for temporary files."""


def run_script(runner: Runner, case: ScriptCase, shim: Sequence[str] = ()) -> Outcome:
    """Runs it in a new interpreter. Without `shim`, nothing of ours is in it."""
    with process.scratch() as folder:
        return run_in(folder, case, fresh(runner, shim))


def through(module: str, *arguments: str) -> list[str]:
    """What to give Python so that the `main` of one of the shim's modules gets the rest."""
    return ["-c", _ENTER_SHIM.format(folder=str(SHIM.parent), module=module), *arguments]


def fresh(runner: Runner, shim: Sequence[str]) -> Start:
    """Starts scripts in a new interpreter, each time."""
    runner.trust.admit_code("The case is a script.")
    python = runner.toolchain.launcher(PYTHON) or [sys.executable]
    ahead = runner.toolchain.ahead if isinstance(runner.toolchain, Environment) else None

    def start(argv: list[str], cwd: Path, temporary: Path) -> Finished:
        # The fault handler prints the stack at a fatal signal, and so at our time limit too.
        settings = variables(ahead) | {"TMPDIR": str(temporary)}
        return runner.start([*python, "-X", "faulthandler", *shim, *argv], cwd=cwd, env=settings)

    return start


def run_in(folder: Path, case: ScriptCase, start: Start) -> Outcome:
    """Runs the script in `folder`. In its log, files have bare names and secrets are masked."""
    cwd, temporary = folder.resolve() / "work", folder.resolve() / "tmp"
    temporary.mkdir()
    lay_out(case, cwd)
    name = case.program.name
    done = start([f"./{name}" if name[0] == "-" else name, *case.arguments], cwd, temporary)
    log = done.stderr.replace(f"{cwd}/./", "").replace(f"{cwd}/", "")
    log = without_secrets(log, "\n".join(map(text_of, sources_of(case))))
    failure = detect(replace(done, stderr=log), Stage.SCRIPT)
    failure = failure and _quoted_in_full(_without_shim(failure), log)
    return replace(outcome_of(failure, done.seconds, log), ran=True)


def _quoted_in_full(failure: Failure, log: str) -> Failure:
    """Here, unlike in a report, all that follows an exception's first line is its text."""
    start = log.rfind(failure.excerpt[:100])
    if not kind_of(failure).is_raised or not failure.frames or start < 0:
        return failure
    return replace(failure, excerpt=excerpt(log[start:].splitlines()))


def _without_shim(failure: Failure) -> Failure:
    def is_ours(frame: Frame) -> bool:
        is_entry = frame.file == "<string>" and frame is failure.frames[-1]
        return is_entry or SHIM.name in (frame.file or "")

    return replace(failure, frames=renumbered(each for each in failure.frames if not is_ours(each)))
