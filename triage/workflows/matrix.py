"""Which targets have it?"""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from triage.errors import TriageError
from triage.execution import EXPECTED
from triage.kinds.likeness import resembles
from triage.model.case import COMPILER, RUNTIME, Case, Command, Reference
from triage.options import DEFAULT_OPTIONS, Options
from triage.projects.iree.targets import TARGETS, Target, target_named, target_of
from triage.reproduction.attempts import Attempt, Result, attempt, repeat
from triage.reproduction.search import search
from triage.reproduction.sources import SourceName, open_source
from triage.reproduction.verdicts import runnable


@dataclass(frozen=True)
class Variant:
    target: Target
    architecture: str | None = None
    level: str | None = None

    def of(self, case: Case) -> Case:
        command = self.target.applied_to(case.compile, self.architecture)
        command = command.setting(f"--iree-opt-level={self.level}") if self.level else command
        run = case.run
        if run and target_of(case.compile) is not self.target:
            run = run.without("--device")
        return replace(case, compile=command, run=run)


_DEFAULT: list[Any] = [None]
Cell = tuple[Variant, Attempt]
DEFAULT_VARIANTS = tuple(map(Variant, TARGETS))


def matrix(
    source: SourceName,
    options: Options = DEFAULT_OPTIONS,
    *,
    targets: Sequence[str] = (),
    architectures: Mapping[str, Sequence[str]] | None = None,
    levels: Sequence[str] = (),
) -> list[Cell]:
    """`architectures` is by target; `levels` are values of --iree-opt-level, such as O2."""
    variants = _variants(targets, architectures or {}, levels)
    source, options = open_source(source, options)
    if source.typed_tool and not target_of((case := source.cases[0]).compile):
        case = DEFAULT_VARIANTS[0].of(case) if case.compile.tool == COMPILER else case
        source = replace(source, cases=(case,))
    base = runnable(search(source, options))
    if base.case.compile.tool != COMPILER:
        raise TriageError(
            f"{base.case.compile.tool} has no targets.", f"Give a command of {COMPILER}."
        )
    options.progress(
        f"trying {len(variants)} configurations on {base.runner.toolchain.description}"
    )
    return across(base, variants, options.jobs)


def across(base: Attempt, variants: Sequence[Variant], jobs: int) -> list[Cell]:
    """`same` is the failure of `base`; if that has none, the first one in the table."""
    with begun_across(base, variants, jobs) as cells:
        return cells()


@contextmanager
def begun_across(
    base: Attempt, variants: Sequence[Variant], jobs: int
) -> Iterator[Callable[[], list[Cell]]]:
    """`across` in the background. It gives a function that waits for the result."""
    cancel = threading.Event()
    runner = replace(base.runner, cancel=cancel)
    has_failed = base.failure is not None and not base.outcome.could_not_run
    case = base.case if has_failed else _with_a_reference(base.case)

    def run(variant: Variant) -> Attempt:
        varied = variant.of(case)
        if not has_failed:
            return attempt(runner, varied, ())
        return replace(base, result=Result.SAME) if varied == case else repeat(base, runner, varied)

    def cells() -> list[Cell]:
        attempts = [future.result() for future in futures]
        judged = attempts if has_failed else _against_the_first(attempts)
        return list(zip(variants, judged, strict=True))

    pool = ThreadPoolExecutor(jobs)
    try:
        futures = [pool.submit(run, variant) for variant in variants]
        yield cells
    finally:
        cancel.set()
        pool.shutdown(cancel_futures=True)


def worst_by_target(cells: Sequence[Cell]) -> dict[str, Attempt]:
    ranked = sorted(cells, key=lambda cell: list(Result).index(cell[1].result), reverse=True)
    worst = {variant.target.name: seen for variant, seen in ranked}
    return {variant.target.name: worst[variant.target.name] for variant, _ in cells}


def _variants(
    targets: Sequence[str], architectures: Mapping[str, Sequence[str]], levels: Sequence[str]
) -> list[Variant]:
    chosen = {target_named(name): list(each) for name, each in architectures.items()}
    if fixed := [target.name for target in chosen if not target.architecture_flag]:
        raise TriageError(f"{fixed[0]} has no architectures to choose.", "Leave that --arch out.")
    return [
        Variant(target, architecture, level)
        for target in dict.fromkeys(map(target_named, targets)) or TARGETS
        for architecture in chosen.get(target) or _DEFAULT
        for level in [f"O{each.lstrip('-O')}" for each in levels] or _DEFAULT
    ]


def _with_a_reference(case: Case) -> Case:
    if not case.run or case.reference or case.run.has(EXPECTED):
        return case
    return replace(case, reference=Reference(TARGETS[0].applied_to(case.compile), Command(RUNTIME)))


def _against_the_first(attempts: Sequence[Attempt]) -> list[Attempt]:
    first = next((seen.failure for seen in attempts if seen.result is Result.SAME), None)

    def judged(seen: Attempt) -> Attempt:
        if first and seen.failure and seen.result is Result.SAME:
            return (
                seen if resembles(first, seen.failure) else replace(seen, result=Result.DIFFERENT)
            )
        return seen

    return list(map(judged, attempts))
