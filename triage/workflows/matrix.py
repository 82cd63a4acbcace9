"""Which targets have it?"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from triage.core.outcome import Failed
from triage.execution.options import DEFAULT_OPTIONS, Options
from triage.projects.table import DEFAULT
from triage.reproduction.attempts import Occurrence
from triage.reproduction.search import search
from triage.reproduction.sources import SourceName, open_source
from triage.reproduction.variants import (
    DEFAULT_VARIANTS,
    Cell,
    Variant,
    across_a_passing_case,
    submit_variants,
)
from triage.reproduction.verdicts import runnable
from triage.system.errors import TriageError

_AS_IT_IS: list[Any] = [None]


def matrix(
    source: SourceName,
    options: Options = DEFAULT_OPTIONS,
    *,
    targets: Sequence[str] = (),
    architectures: Mapping[str, Sequence[str]] | None = None,
    levels: Sequence[str] = (),
) -> list[Cell]:
    """Runs the source for each target. `architectures` is by target; `levels` are such as O2."""
    variants = _variants(targets, architectures or {}, levels)
    source, options = open_source(source, options)
    if source.typed_tool and not DEFAULT.target_of((case := source.cases[0]).command):
        case = DEFAULT_VARIANTS[0].of(case) if case.command.tool == DEFAULT.compiler else case
        source = replace(source, cases=(case,))
    base, case = runnable(search(source, options))
    if case.command.tool != DEFAULT.compiler:
        raise TriageError(
            f"{case.command.tool} has no targets.", f"Give a command of {DEFAULT.compiler}."
        )
    runner = base.runner
    options.progress(f"trying {len(variants)} configurations on {runner.toolchain.description}")
    if not isinstance(base.outcome, Failed):
        return across_a_passing_case(runner, case, variants)
    with submit_variants(
        Occurrence(runner, base.original, case, base.outcome), variants, options.jobs
    ) as cells:
        return cells()


def _variants(
    targets: Sequence[str], architectures: Mapping[str, Sequence[str]], levels: Sequence[str]
) -> list[Variant]:
    chosen = {DEFAULT.target_named(name): list(each) for name, each in architectures.items()}
    if fixed := [target.name for target in chosen if not target.architecture_flag]:
        raise TriageError(f"{fixed[0]} has no architectures to choose.", "Leave that --arch out.")
    return [
        Variant(target, architecture, level)
        for target in dict.fromkeys(map(DEFAULT.target_named, targets)) or DEFAULT.targets
        for architecture in chosen.get(target) or _AS_IT_IS
        for level in [f"O{each.lstrip('-O')}" for each in levels] or _AS_IT_IS
    ]
