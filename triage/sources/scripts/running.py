"""Runs a script in a copy of its folder, and tells how it ended or what kept it from its bug."""

import contextlib
import json
import re
import sys
import threading
import time
import weakref
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from triage.core.case import PYTHON, Case, ScriptCase
from triage.core.failure.formats import excerpt
from triage.core.failure.frames import renumbered
from triage.core.kinds.table import detect, is_bug, is_diagnostic, is_exception, outcome_of
from triage.core.outcome import Cause, Failure, Frame, Outcome, Stage, as_refusal
from triage.execution.runner import Runner
from triage.sources.scripts.environment import Environment, variables
from triage.sources.scripts.triage_shim.server import ADDRESS
from triage.sources.scripts.workspace import lay_out, sources_of, text_of
from triage.system import process
from triage.system.errors import CancelledError, TriageError
from triage.system.privacy import without_secrets
from triage.system.process import Finished, Limits

NEXT_STEP = (
    "The script is incomplete, or written for another version of Python or of a package: "
    "port it, or give --python an interpreter that has that version."
)
_SYNTAX = ("SyntaxError", "IndentationError", "TabError")
_GONE = re.compile(
    r"cannot import name '\w+' from '(?P<package>\w+)|module '(?P<module>\w+)[\w.]*' has no attrib"
    r"|(?P<function>\w+)\(\) got an unexpected keyword argument"
)
_NO_FILE = re.compile(r"FileNotFoundError: .*?(?:: '(.+)'|(\S+) not found\.)?$")
SHIM = Path(__file__).with_name("triage_shim")
_ENTER_SHIM = (
    "import sys; sys.path[:] = [{folder!r}, *filter(None, sys.path)]; "
    "from triage_shim.{module} import main; del sys.path[0]; main(*sys.argv[1:])"
)
Start = Callable[[list[str], Path, Path], Finished]
"""Runs a script's command line, given its working folder and its folder for temporary files."""


def is_from_tvmscript(failure: Failure) -> bool:
    is_in_the_script = is_diagnostic(failure) and failure.stage is Stage.SCRIPT
    return is_in_the_script or failure.message.startswith("DiagnosticError")


def as_obstacle(failure: Failure, case: Case, *, is_reported: bool) -> Failure | None:
    """The failure as what kept the script from its bug, if it is that.

    If it `is_reported`, a report shows another failure, so the script did work for someone.
    """
    if failure.stage is not Stage.SCRIPT or not is_bug(failure):
        return None
    stopped = as_refusal(failure, None)
    if missing := _NO_FILE.match(failure.message):
        # What lies above the script's folder is not in our copy of it.
        name = missing[1] or missing[2] or ""
        is_ours = name.startswith("..") and (case.program.parent / name).exists()
        return replace(stopped, cause=Cause.MISSING_FILE) if is_reported or is_ours else None
    own = {case.program.name, *(name for name, _ in case.files)}
    is_parser = is_from_tvmscript(failure)
    frames = [frame for frame in failure.frames if frame.function != "__getattr__"]
    if not (is_parser or not frames or frames[0].file in own):
        return None
    is_fragment = is_reported and (is_parser or failure.message.startswith("NameError"))
    is_refused = failure.message.startswith(_SYNTAX) or _asks_for_what_is_gone(failure, case, own)
    return stopped if is_fragment or is_refused else None


def _asks_for_what_is_gone(failure: Failure, case: Case, own: set[str]) -> bool:
    """Of a package, that is. In the script's own code it is a mistake like any other."""
    if not (gone := _GONE.search(failure.message)):
        return False
    if gone["function"]:
        return f"def {gone['function']}(" not in text_of(case.program)
    return f"{gone['package'] or gone['module']}.py" not in own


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
    if not is_exception(failure) or not failure.frames or start < 0:
        return failure
    return replace(failure, excerpt=excerpt(log[start:].splitlines()))


def _without_shim(failure: Failure) -> Failure:
    def is_ours(frame: Frame) -> bool:
        is_entry = frame.file == "<string>" and frame is failure.frames[-1]
        return is_entry or SHIM.name in (frame.file or "")

    return replace(failure, frames=renumbered(each for each in failure.frames if not is_ours(each)))


class ForkServer:
    """A process that has done a script's imports. It runs for as long as this object is in use."""

    def __init__(self, runner: Runner, imports: Sequence[str]) -> None:
        self._folder = process.lasting_scratch()
        stop = threading.Event()
        start = fresh(replace(runner, limits=Limits(), cancel=stop), through("server"))
        arguments = (start, list(imports), self._folder)
        self._serving = threading.Thread(target=_serve, args=arguments, daemon=True)
        self._serving.start()
        weakref.finalize(self, stop.set)

    def is_ready(self, within: float = 0) -> bool:
        deadline = time.monotonic() + within
        while self._serving.is_alive():
            if (is_listening := (self._folder / ADDRESS).exists()) or time.monotonic() > deadline:
                return is_listening
            self._serving.join(0.02)
        return False

    def forked(self, runner: Runner, since: float) -> Start:
        """Starts scripts as forks. They may not change a file from before `since`."""

        def start(argv: list[str], cwd: Path, temporary: Path) -> Finished:
            request = {
                "arguments": [str(since), *argv],
                "cwd": str(cwd),
                "temporary": str(temporary),
                "memory": runner.limits.memory or process.default_memory(),
            }
            client = [sys.executable, "-I", "-S", str(SHIM / "client.py"), ADDRESS]
            return runner.start([*client, json.dumps(request)], cwd=self._folder)

        return start


def _serve(start: Start, imports: list[str], folder: Path) -> None:
    with contextlib.suppress(CancelledError, TriageError):  # Candidates then start afresh.
        start(imports, folder, folder)
