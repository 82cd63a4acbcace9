"""Really imports the audited packages, in a child process. This runs their code."""

import json
import re
import signal
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from triage.auditing import requirements
from triage.auditing.finding import RULES, Finding, Severity, error_if, examples
from triage.auditing.package import Package
from triage.auditing.subject import Subject
from triage.system import process

TRIAL_IMPORT = RULES["trial-import"]
MISSING_REQUIREMENT = RULES["missing-requirement"]

SECONDS = 300
_CHILD = Path(__file__).with_name("trial_import_child.py")
_FROM_LOADER = re.compile(
    r"\.(?:so|dylib|pyd|dll)\b|DLL load|PyInit_|symbol|failed to import|signal"
)


@dataclass(frozen=True)
class _Attempt:
    module: str
    error: str | None
    mapped: list[str]


def with_trial_imports(subject: Subject, findings: Iterable[Finding]) -> list[Finding]:
    """Adds what the imports show to `findings`, and drops the doubts that they settle."""
    found: list[Finding] = []
    mapped: set[str] = set()
    for package, binaries in subject.members.items():
        if not subject.interpreter.can_import(package.tags):
            cause = f"{package.name} was not imported: it is for another platform or Python."
            fix = "Name an interpreter that suits it with --python."
            found.append(RULES["unchecked"].note([package.wheel or package.root], cause, fix))
            continue
        paths = {each.path for each in binaries if each in subject.extensions}
        extensions = [name for name, path in package.modules.items() if path in paths]
        own = {name.partition(".")[0] for name in extensions}
        tops = [m for m in package.top_modules if package.is_distribution or m in own]
        attempts = []
        for top in tops or extensions:
            inner = [name for name in extensions if name.startswith(f"{top}.")]
            attempts += _attempt(subject, [package], [top], inner)
        outside = (m for m in extensions if not any(each.module == m for each in attempts))
        if rest := [m for m in outside if not any(m.startswith(f"{top}.") for top in tops)]:
            attempts += _attempt(subject, [package], [], rest)
        mapped.update(path for each in attempts if not each.error for path in each.mapped)
        found += _findings(subject, package, attempts, extensions)
    if subject.order and all(subject.interpreter.can_import(each.tags) for each in subject.members):
        found += _in_order(subject)
    kept = [f for f in findings if not (f.is_settled_by_loading and f.files[0] in mapped)]
    return [*kept, *found]


def _attempt(
    subject: Subject, packages: Sequence[Package], first: Sequence[str], then: Sequence[str]
) -> list[_Attempt]:
    """Imports `first` in order, and after them each of `then` by itself."""
    # A wheel sees only its own folder, where its requirements are linked.
    options = ["-I", "-B", *(["-S"] if all(each.wheel for each in packages) else [])]
    roots = list(dict.fromkeys(str(each.import_root) for each in packages))
    log = subject.inputs.scratch / "imports.jsonl"
    log.write_text("")
    request = json.dumps([str(log), roots, first, then])
    argv = [str(subject.interpreter.command), *options, str(_CHILD), request]
    environment = {"LD_LIBRARY_PATH": ""} if any(each.wheel for each in packages) else {}
    done = process.run(argv, env=environment, limits=process.Limits(seconds=SECONDS))
    whole_lines = log.read_text().split("\n")[:-1]
    attempts = {row[0]: _Attempt(*row) for row in map(json.loads, whole_lines)}
    ending = f"it took more than {SECONDS} s" if done.stopped else _ending(done.status)
    last_words = " ".join(done.stderr.strip().splitlines()[-2:])[-300:]
    for module, each in attempts.items():
        if each.error == "":  # It began, and never reported.
            attempts[module] = _Attempt(module, f"{ending}. {last_words}".strip(), [])
    return list(attempts.values()) or [_Attempt([*first, *then][0], f"{ending}. {last_words}", [])]


def _ending(status: int) -> str:
    if -status in signal.valid_signals():
        return f"the process was killed by signal {-status} ({signal.strsignal(-status)})"
    return f"the process exited with status {status}"


def _findings(
    subject: Subject, package: Package, attempts: list[_Attempt], extensions: list[str]
) -> Iterator[Finding]:
    unmet = subject.index.requirements(package).unmet
    holders = {name.partition(".")[0] for name in extensions}
    for attempt in (each for each in attempts if each.error):
        module, error = attempt.module, _tidied(subject, attempt.error or "")
        path, cause = package.modules[module], f"`import {module}` failed: {error}"
        is_main = module in package.top_modules
        is_main = is_main and (module.partition(".")[0] in holders or not holders)
        if unmet and error.startswith("ModuleNotFoundError"):
            cause += f" It requires {examples(map(str, unmet))}."
            fix = requirements.how_to_meet(unmet, package, subject.interpreter)
            yield MISSING_REQUIREMENT.found(Severity.ERROR, [path], (), cause, fix, package.name)
        elif is_main or _FROM_LOADER.search(error):
            is_certain = is_main or not package.imports_only_on_demand(module.rpartition(".")[2])
            fix = "See the other findings on this file, or run that import with LD_DEBUG=libs."
            yield TRIAL_IMPORT.found(error_if(is_certain), [path], (), cause, fix, error)
        else:  # Many a module cannot be imported by itself, or needs an extra.
            yield TRIAL_IMPORT.found(Severity.NOTE, [path], (), cause, "None, if optional.", error)
    if good := [each for each in attempts if not each.error]:
        mapped = {Path(path) for each in good for path in each.mapped}
        others = sorted(p.name for p in mapped - {*package.libraries} if ".cpython-" not in p.name)
        cause = f"Imported {examples([each.module for each in good])}. The loader mapped "
        cause += f"{len(mapped.intersection(package.files))} of the package's files"
        cause += f", and from elsewhere {examples(others)}." if others else "."
        yield TRIAL_IMPORT.found(Severity.NOTE, [package.wheel or package.root], (), cause, "None.")


def _in_order(subject: Subject) -> Iterator[Finding]:
    packages = [*subject.members, *subject.inputs.imported]
    for attempt in _attempt(subject, packages, subject.order, []):
        if attempt.error:
            cause = f"`import {', '.join(subject.order)}` failed at {attempt.module}: "
            paths = (each.modules.get(attempt.module) for each in packages)
            path = next(filter(None, paths), packages[0].root)
            cause += _tidied(subject, attempt.error)
            yield TRIAL_IMPORT.found(Severity.ERROR, [path], (), cause, "Try the other order.")


def _tidied(subject: Subject, error: str) -> str:
    """Without the folders into which wheels were unpacked."""
    for package in subject.inputs.wheels:
        error = error.replace(f"{package.root}/", "")
    return " ".join(error.split())[:600].removesuffix(".") + "."
