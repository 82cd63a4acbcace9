"""What a maintainer asks first: does it still fail, and is there a test to merge?"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path, PurePath

from triage.core.blame import Blame
from triage.core.case import ToolCase
from triage.core.failure.model import Stage
from triage.core.kinds.crash import needs_assertions
from triage.core.kinds.table import kind_of
from triage.core.outcome import Failed
from triage.diagnosis.regression import RegressionTest, check_test, ops_in, regression_test
from triage.execution.options import Options
from triage.execution.runner import Runner
from triage.projects.iree.checkout import Checkout
from triage.projects.iree.tools import CHECKER
from triage.projects.table import project_of
from triage.reduction.session import Reduced
from triage.reproduction.attempts import Occurrence, Result, repeat
from triage.sources.folder.record import ONE_PASS, REGRESSION, Record
from triage.system.errors import MachineError


def for_the_maintainer(
    reduced: Reduced, record: Record, extras: Mapping[str, Path], options: Options
) -> tuple[Record, dict[str, Path]]:
    """The record with the newest release's result, and the files with a regression test."""
    case, outcome, runner = record.case, reduced.outcome, reduced.problem.runner
    if not isinstance(case, ToolCase) or not isinstance(outcome, Failed) or not case.is_plain:
        return record, dict(extras)
    seen, notes = Occurrence(runner, case, replace(case, omitted=()), outcome), list[str]()
    test = None if options.is_brief else _test(seen, record, extras.get(ONE_PASS))
    checkout = options.checkout
    printer = project_of(case.command.tool).printer(case.command.tool)
    if ONE_PASS in extras and not runner.toolchain.executable(printer):
        notes.append(f"The wheel of this release has no {printer}: that takes a source build.")
    notes += [test.seen] if test else []
    path = test.path if test else None
    if path and checkout and (home := _home_of(path, record.blame, Checkout(checkout))):
        notes.append(f"It belongs in {home}.")
    record = replace(record, newest=_on_the_newest(seen), notes=(*record.notes, *notes))
    return record, {**extras, **({REGRESSION: path} if path else {})}


def _test(
    seen: Occurrence[ToolCase], record: Record, one_pass: Path | None
) -> RegressionTest | None:
    runner, case, failure = seen.runner, seen.case, seen.failure
    if failure.stage is not Stage.RUN:
        newer = list(_newer(runner, case.command.tool))
        return regression_test(seen, record.blame, one_pass, newer)
    return check_test(runner, case, seen.outcome) if kind_of(failure).is_in_results else None


def _home_of(test: Path, blame: Blame, checkout: Checkout) -> str | None:
    """The file of IREE's whose RUN line has the pass, or that checks the op end to end."""
    text = test.read_text(encoding="latin-1")
    blame = replace(blame, pass_name=blame.cause.pass_name) if blame.cause else blame
    if CHECKER in text:
        matches = checkout.grep("HEAD", ops_in(text)[-1:], ["tests/e2e/*.mlir"])
    else:
        names = [blame.pass_name] if blame.pass_name else []
        runs_it = re.compile(rf"RUN:.*(?<![\w])-*{re.escape(blame.pass_name or '')}(?![\w-])")
        found = checkout.grep("HEAD", names, ["compiler/*.mlir"])
        matches = [each for each in found if runs_it.search(each.text)]
    words = set(re.findall(r"[a-z]+", f"{blame.pass_name} {' '.join(ops_in(text))}"))

    def fit(file: str) -> tuple[int, int]:
        named = re.findall(r"[a-z]+", PurePath(file).stem)
        return sum(1 if word in words else -1 for word in named), counts[file]

    counts = Counter(each.file for each in matches)
    return max(counts, key=fit, default=None)


def _newer(runner: Runner, tool: str) -> Iterator[Runner]:
    toolchains = project_of(tool).newer_than(runner.toolchain, tool)
    return (replace(runner, toolchain=toolchain) for toolchain in toolchains)


def _on_the_newest(seen: Occurrence[ToolCase]) -> tuple[str, str] | None:
    own, project = seen.runner.toolchain, project_of(tool := seen.case.command.tool)
    if not project.releases:
        return None
    if not (newest := next(_newer(seen.runner, tool), None)):
        return (own.version, Result.SAME) if own.is_release else None
    again = repeat(seen, newest)
    if again.machine_fault:
        raise MachineError(again.machine_fault, "")
    is_blind = needs_assertions(seen.failure) and not newest.toolchain.has_assertions()
    return None if is_blind and again.result is Result.PASSES else (again.version, again.result)
