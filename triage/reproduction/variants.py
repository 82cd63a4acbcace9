"""The variants of a case, such as its other targets, and how they are run side by side."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from triage.core.case import Build, ToolCase
from triage.core.kinds.table import same_bug
from triage.execution.runner import Runner
from triage.projects.interface import Target
from triage.projects.table import DEFAULT, project_of, runtime_of
from triage.reproduction.attempts import Attempt, Occurrence, Result, attempt, repeat
from triage.system.process import Pool


@dataclass(frozen=True)
class Variant:
    """A way to compile a case: a target, and perhaps an architecture and an optimization level."""

    target: Target
    architecture: str | None = None
    level: str | None = None

    def of(self, case: ToolCase) -> ToolCase:
        """The case, compiled this way and run on this target's own device."""
        project = project_of(tool := case.command.tool)
        command = self.target.applied_to(case.command, self.architecture)
        command = command.setting(f"{project.level_flag}={self.level}") if self.level else command
        is_moved = project.target_of(case.command) is not self.target
        call = runtime_of(tool).without_device(case.call) if case.call and is_moved else case.call
        return replace(case, command=command, call=call)


DEFAULT_VARIANTS = tuple(map(Variant, DEFAULT.targets))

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
        reference = Build(DEFAULT_VARIANTS[0].target.applied_to(case.command))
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
