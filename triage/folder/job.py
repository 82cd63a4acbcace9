"""Tells whether a command is the one that made a folder."""

import hashlib
from pathlib import Path

from triage.model.case import Case
from triage.projects.flag_roles import files_read, with_paths
from triage.runner import Runner
from triage.scripts.workspace import files_named


def job_of(runner: Runner, case: Case, test: Path | None) -> str:
    """Equal for runs that can share a journal."""
    digest = hashlib.sha256()
    reference = case.reference and (case.reference.compile, case.reference.toolchain)
    commands = [case.compile, *([case.run] if case.run else [])]
    binaries = runner.toolchain.binaries(case.compile.tool)
    build = [(path.name, path.stat().st_size) for path in binaries]
    if not runner.toolchain.is_release:
        build += [(path.name, path.stat().st_mtime_ns) for path in binaries]
    files = [case.program, *(path for command in commands for path in files_read(command))]
    files += files_named(case)
    unplaced = [with_paths(command, dict.fromkeys(files, "")) for command in commands]
    digest.update(repr((unplaced, reference, build, runner.limits, runner.tolerance)).encode())
    for path in filter(Path.is_file, [*files, *([test] if test else [])]):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha1").digest())
    return digest.hexdigest()[:16]
