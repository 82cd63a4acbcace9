"""Runs a case's variants side by side."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from triage.core.case import Build, ToolCase
from triage.core.kinds.table import same_bug
from triage.execution.runner import Runner
from triage.projects.iree.targets import TARGETS
from triage.reproduction.attempts import Attempt, Occurrence, Result, attempt, repeat
from triage.reproduction.variants import Variant
from triage.system.process import Pool

Cell = tuple[Variant, Attempt]


@contextmanager
def submit_variants(
    seen: Occurrence[ToolCase], variants: Sequence[Variant], jobs: int
) -> Iterator[Callable[[], list[Cell]]]:
    """Looks for the failure in each variant, in the background. It gives a function that waits."""
    own = seen.case

    def run(variant: Variant) -> Attempt:
        if (varied := variant.of(own)) == own:
            return Attempt(seen.runner, seen.original, own, seen.outcome, Result.SAME)
        return repeat(seen, replace(seen.runner, cancel=pool.cancel), varied)

    with Pool(jobs) as pool:
        futures = [pool.submit(run, variant) for variant in variants]
        yield lambda: [(v, future.result()) for v, future in zip(variants, futures, strict=True)]


def across_a_passing_case(
    runner: Runner, case: ToolCase, variants: Sequence[Variant]
) -> list[Cell]:
    """Runs each variant. The first failure in the table is the one that `same` then means."""
    if case.call and not (case.call.reference or case.call.expect):
        reference = Build(TARGETS[0].applied_to(case.command))
        case = replace(case, call=replace(case.call, reference=reference))
    runs = runner.map(lambda own, variant: attempt(own, variant.of(case), ()), variants)
    first = next((run.failure for run in runs if run.result is Result.SAME), None)
    others = [run for run in runs if first and run.occurrence and not same_bug(first, run.failure)]
    judged = (replace(run, result=Result.DIFFERENT) if run in others else run for run in runs)
    return list(zip(variants, judged, strict=True))


def worst_by_target(cells: Sequence[Cell]) -> dict[str, Attempt]:
    """For each target, the run of its variants that came nearest to the failure."""
    ranked = sorted(cells, key=lambda cell: list(Result).index(cell[1].result), reverse=True)
    worst = {variant.target.name: seen for variant, seen in ranked}
    return {variant.target.name: worst[variant.target.name] for variant, _ in cells}
