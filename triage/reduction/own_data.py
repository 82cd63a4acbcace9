"""Takes the user's own values out of a case where it can, and lists those that stay."""

import re
from dataclasses import replace
from typing import Any

from reducers.mlir import functions
from reducers.mlir.module import Module
from reducers.mlir.weights import read_without_weights
from reducers.model import Program
from triage.core.call import Call
from triage.core.case import Case, ToolCase
from triage.execution.runtime.comparison import is_float
from triage.execution.runtime.entry import public_functions
from triage.projects.case_paths import paths_read
from triage.projects.flag_roles import files_read
from triage.projects.iree.calls import command_of
from triage.reduction.forms import own_names
from triage.reduction.parameters import archives_of, with_needed_parameters
from triage.reduction.problem import Problem
from triage.reduction.problems.model_file import ModelFile
from triage.system.progress import counted

_FEWEST_TO_SEED = 8
_WEIGHTS = re.compile(r'dense_resource<(?!__elided__)|dense<(?:"0x|\[[^>]{100})')


def with_seeded_values(
    problem: Problem[Any, Any], best: Any
) -> tuple[Problem[Any, Any], Any, bool]:
    """Seeded floats in place of parameters and recorded inputs, as far as the failure survives.

    It also tells whether the parameters are now seeded.
    """
    call = problem.case.call
    # Any other values would differ from the expected ones too, with no bug at all.
    if not isinstance(best, Module) or (call and call.expect):
        return problem, best, False
    # Integers and single numbers are indices, identities and the like, and must stay.
    kept = {id_: a for id_, a in best.data.items() if not is_float(a) or a.size < _FEWEST_TO_SEED}
    if (seeded := replace(best, data=kept)).digest != best.digest and problem.accepts(seeded):
        best = seeded
    if not archives_of(problem.case):
        return problem, best, False
    case = with_needed_parameters(problem.to_keep(best), seeded=True)
    assert isinstance(case, ToolCase)
    case = replace(case, call=call and case.call and replace(call, flags=case.call.flags))
    variant = replace(problem, case=case, _shown={})
    return (variant, best, True) if variant.accepts(best) else (problem, best, False)


def own_data(case: Case, candidate: Program, *, has_seeded_parameters: bool) -> tuple[str, ...]:
    """What the case holds that came from the user, each in a few words."""
    found = [f"the file {name}" for name, _ in case.files]
    archives = archives_of(case)
    if archives and not has_seeded_parameters:
        found.append("the values of the parameters that it reads")
    values = files_read(command_of(replace(case.call or Call(), flags=())))
    found += [
        f"the file {path.name}" for path in paths_read(case) if path not in (*archives, *values)
    ]
    if isinstance(candidate, ModelFile):
        found += candidate.own_data
    if isinstance(candidate, Module):
        arguments = (v for op in public_functions(candidate) for v in functions.arguments(op))
        if values or any(value.id in candidate.data for value in arguments):
            found.append("input values from your run")
        if _WEIGHTS.search(candidate.text):
            found.append("weights of your model")
        if candidate.prints_locations:
            found.append("your model's locations")
        text = read_without_weights(case.program)
        symbols = {op.symbol for op in candidate.root.walk() if op.symbol and op.blocks}
        symbols |= {name for name, plain in own_names(candidate).items() if name != plain}
        if names := sorted(
            name
            for name in symbols - {"main"}
            if re.search(rf'[@"]{re.escape(name)}(?![\w$])', text)
        ):
            found.append(f"{counted(len(names), 'name')} from your model, such as @{names[0]}")
    return tuple(found)
