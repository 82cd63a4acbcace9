"""The digest that tells whether a command is the one that made a folder."""

import hashlib
import itertools
import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from triage.model.call import Build, Reference, Tensor
from triage.model.case import Case
from triage.model.command import Command, flag_name
from triage.projects.flag_roles import files_read, with_paths
from triage.projects.iree.calls import command_of
from triage.projects.iree.tools import COMPILER
from triage.runner import Runner
from triage.scripts.workspace import files_named


def job_digests(runner: Runner, case: Case, test: Path | None) -> list[str]:
    """The job's digest, and then what release 581ac35 may have recorded for it."""
    steps = [case.command, *([command_of(case.call)] if case.call else [])]
    files = [
        case.program,
        *(path for step in steps for path in files_read(step)),
        *files_named(case),
        *(path for name, path in case.files if name in case.command.flags),
    ]
    contents = b"".join(map(_digest, filter(Path.is_file, [*files, *([test] if test else [])])))
    held = (each for each in (case.call.inputs if case.call else ()) if isinstance(each, Tensor))
    contents += b"".join(hashlib.sha1(each.array.tobytes()).digest() for each in held)
    steps = [with_paths(step, dict.fromkeys(files, "")) for step in steps]
    binaries = runner.toolchain.binaries(case.command.tool)
    build = [(path.name, path.stat().st_size) for path in binaries]
    if not runner.toolchain.is_release:
        build += [(path.name, path.stat().st_mtime_ns) for path in binaries]
    reference = case.call.reference if case.call else None
    fields = {
        "steps": [[step.tool, *step.flags] for step in steps],
        "reference": reference and reference.name,
        "other_build": isinstance(reference, Build)
        and [reference.compile.flags, reference.toolchain],
        "prefix": case.call and case.call.launcher.prefix,
        "build": build,
        "seconds": runner.limits.seconds,
        "memory": runner.limits.memory,
        "rtol": runner.tolerance.rtol,
        "atol": runner.tolerance.atol,
    }
    texts = [json.dumps(fields), *_as_first_spelled(steps, reference, build, runner)]
    return [hashlib.sha256(text.encode() + contents).hexdigest()[:16] for text in texts]


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha1").digest()


def _as_first_spelled(
    steps: Sequence[Command], reference: Reference | None, build: object, runner: Runner
) -> Iterator[str]:
    """It kept the run step's flags as they were typed, so each order of their groups is tried."""

    def spelled(tool: str, flags: Iterable[str]) -> str:
        return f"Command(tool={tool!r}, flags={tuple(flags)!r})"

    first, *run = steps
    limits, tolerance, other = runner.limits, runner.tolerance, "None"
    if isinstance(reference, Build):
        other = f"({spelled(COMPILER, reference.compile.flags)}, {reference.toolchain!r})"
    groups = [list(same) for step in run for _, same in itertools.groupby(step.flags, flag_name)]
    for order in itertools.islice(itertools.permutations(groups), 720):
        later = "".join(f", {spelled(step.tool, itertools.chain(*order))}" for step in run)
        yield (
            f"([{spelled(first.tool, first.flags)}{later}], {other}, {build!r}, "
            f"Limits(seconds={limits.seconds!r}, memory={limits.memory!r}, output={1 << 30}), "
            f"Tolerance(rtol={tolerance.rtol!r}, atol={tolerance.atol!r}, margin=1.0))"
        )
