"""Runs the audit's rules on each environment that the inputs make."""

import shutil
import sysconfig
from collections.abc import Iterable
from pathlib import Path

from triage.auditing import requirements, rules
from triage.auditing.inputs import Inputs
from triage.auditing.result import Audit, conclude, read_suppressions
from triage.auditing.subject import Subject
from triage.auditing.trial_import import with_trial_imports
from triage.projects.iree.toolchain import native_executable
from triage.system import process
from triage.system.errors import TriageError
from triage.system.progress import Progress, silent


def audit(
    paths: Iterable[str | Path],
    *,
    host: str | Path | None = None,
    require: Iterable[str] = (),
    preload: Iterable[str | Path] = (),
    python: str | Path | None = None,
    exports: Iterable[str | Path] = (),
    suppress: str | Path | None = None,
    imports: Iterable[str] = (),
    baseline: str | Path | None = None,
    allow_exec: bool = False,
    progress: Progress = silent,
) -> Audit:
    """Audits files, folders, wheels and installed distributions.

    `host` is the program that opens the plugins, and `preload` what it has opened with RTLD_GLOBAL.
    `require` and the lists in `exports` give names that must be exported, and `baseline` an earlier
    build whose exports must stay. `imports` are modules in the order in which they are imported.
    Nothing is loaded unless `allow_exec` lets a child process import the packages.
    """
    suppression_file = Path(suppress) if suppress else None
    accepted = read_suppressions(suppression_file) if suppression_file else []
    order, required, preloads = list(imports), list(require), list(map(Path, preload))
    with process.scratch() as scratch:
        progress("Reading the files")
        inputs = Inputs(requirements.describe(python), scratch, unpacks_whole=allow_exec)
        inputs.read(paths, exports, order)
        old = inputs.read_baseline(baseline) if baseline else None
        program, found = _program(host) if host else None, list(inputs.findings)
        for environment in inputs.environments():
            progress("Following the loader")
            subject = Subject(environment, program, preloads, required, order, old)
            findings = rules.check(subject)
            found += with_trial_imports(subject, findings) if allow_exec else findings
    audited = [each.path for each in inputs.packages] or inputs.built_inputs
    return conclude(found, audited, inputs.labels, accepted, suppression_file)


def _program(host: str | Path) -> Path:
    """A file, or a command on PATH or of ours. IREE's are Python scripts around the real ones."""
    if Path(host).is_file():
        path = Path(host).absolute()
        return native_executable(str(path)) if shutil.which(path) else path
    if found := shutil.which(host) or shutil.which(host, path=sysconfig.get_path("scripts")):
        return native_executable(found)
    raise TriageError(f"The host {host} was not found.", "Give its path, or put it on PATH.")
