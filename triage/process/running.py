"""Runs a process to its end, and again if the machine got in its way."""

import contextlib
import logging
import os
import re
import shlex
import subprocess
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from triage.errors import CancelledError, OutOfTimeError, TriageError
from triage.host.table import HOST
from triage.process.faults import DisturbedError, as_fault, fault_in
from triage.process.model import Finished, Limits, Usage
from triage.process.temporary import JANITOR, scratch
from triage.process.watching import CrowdedError, Watch, default_memory

_log = logging.getLogger(__name__)
_NO_TIME_LIMIT = Limits()
_TRIES = 3
_one_large_tool = threading.Lock()


def run(
    argv: Sequence[str | Path],
    *,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    stdin: Path | None = None,
    stdout: Path | None = None,
    stderr: Path | None = None,
    limits: Limits = _NO_TIME_LIMIT,
    cancel: threading.Event | None = None,
    deadline: float | None = None,
) -> Finished:
    """Runs `argv` in its own process group, by default in a scratch folder.

    `env` adds to our environment. Past a time or memory limit the process gets SIGABRT, which
    makes LLVM-based tools print where they are, and then SIGKILL.

    What is not the tool's own doing is raised, so that it can never pass for its answer:
    `MachineError`, `CancelledError` once `cancel` is set, and `OutOfTimeError` at `deadline`.
    """

    def check() -> None:
        if cancel and cancel.is_set():
            raise CancelledError
        if deadline and time.monotonic() > deadline:
            raise OutOfTimeError(
                f"--max-time ran out while {Path(argv[0]).name} was still running.",
                "Give it more time; if it never ends, --timeout makes that the failure.",
            )

    fault, streams = None, (stdin, stdout, stderr)
    for _ in range(_TRIES):
        check()
        was_crowded = isinstance(fault, CrowdedError)
        try:
            with _one_large_tool if was_crowded else contextlib.nullcontext():
                return _once(argv, cwd, env or {}, streams, limits, check, not was_crowded)
        except DisturbedError as error:
            _log.debug("no answer: %s", fault := error)
        except OSError as error:
            raise as_fault(error) or error from None
    raise fault or AssertionError


def _once(
    argv: Sequence[str | Path],
    cwd: Path | None,
    env: Mapping[str, str],
    streams: tuple[Path | None, Path | None, Path | None],
    limits: Limits,
    check: Callable[[], None],
    gives_way: bool,
) -> Finished:
    stdin, stdout, stderr = streams
    with contextlib.ExitStack() as stack:
        temporary = stack.enter_context(scratch())
        _log.debug("$ %s", _as_typed(argv, cwd or temporary, env, streams))
        source = stack.enter_context(stdin.open("rb")) if stdin else subprocess.DEVNULL
        sink = stack.enter_context(stdout.open("wb")) if stdout else subprocess.PIPE
        log = stack.enter_context(stderr.open("wb")) if stderr else subprocess.PIPE
        started = time.monotonic()
        try:
            child = subprocess.Popen(
                argv,
                cwd=cwd or temporary,
                env={**os.environ, "TMPDIR": str(temporary), **env},
                stdin=source,
                stdout=sink,
                stderr=log,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            raise (as_fault(error) if isinstance(error, OSError) else None) or TriageError(
                f"Cannot start {argv[0]}: {getattr(error, 'strerror', error)}.",
                "Check the path, and that it is an executable for this machine.",
            ) from error
        with child:
            try:
                JANITOR.tell("+", child.pid)
                HOST.forbid_core_dump(child.pid)
                stopped = (watch := Watch(child, limits, check, gives_way)).until_the_end()
            finally:
                HOST.kill_tree(child.pid)
                JANITOR.tell("-", child.pid)
        seconds, tool = time.monotonic() - started, Path(argv[0]).name
        out, err, usage = watch.out.text(), watch.err.text(), Usage(watch.cpu_seconds, watch.peak)
        done = Finished(child.returncode, out, err, seconds, stopped, usage)
        _log.debug("%s: %s after %.2f s", tool, stopped or f"status {done.status}", seconds)
        if fault := fault_in(done, tool, temporary, was_large=watch.peak > default_memory() / 4):
            raise fault
        return done


def _as_typed(
    argv: Sequence[str | Path], cwd: Path, env: Mapping[str, str], streams: Sequence[Path | None]
) -> str:
    """The command for a shell. An inherited variable or a URL may hold a password."""
    variables = (f"{k}={shlex.quote(v)}" for k, v in env.items() if k not in os.environ)
    marks = zip(("<", ">", "2>"), streams, strict=True)
    files = (f"{mark} {shlex.quote(str(path))}" for mark, path in marks if path)
    line = " ".join([*variables, shlex.join(map(str, argv)), *files])
    return f"(cd {shlex.quote(str(cwd))} && {re.sub(r'://[^/ ]*@', '://', line)})"
