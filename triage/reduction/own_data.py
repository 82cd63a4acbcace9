"""Takes the user's own values out of a case where it can, and lists those that stay."""

import re
from dataclasses import replace
from typing import Any

from reducers.mlir import functions
from reducers.mlir.module import Module
from reducers.mlir.weights import read_without_weights
from reducers.model import Program
from reducers.text import Text
from triage.core.case import Case, ToolCase
from triage.execution.runner import Runner
from triage.execution.runtime.comparison import is_float
from triage.execution.runtime.entry import public_functions
from triage.projects.case_paths import paths_read
from triage.projects.flag_roles import files_read
from triage.projects.table import runtime_of
from triage.reduction.own_names import own_names, texts_that_stay
from triage.reduction.parameters import archives_of, with_needed_parameters
from triage.reduction.problem import Problem
from triage.reduction.problems.model_file import ModelFile
from triage.system.progress import counted

_FEWEST_TO_SEED = 8
_LONGEST_NAME = 60
_WEIGHTS = re.compile(r'dense_resource<(?!__elided__)|dense<(?:"0x|\[[^>]{100})')
# Floats other than the small ones with at most two digits that any program has.
_CONSTANTS = re.compile(r"value = [^:]*?(?:\d\.\d0*[1-9]\d*[eE][+-]|\d\.\d{7})")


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
    case = replace(case, call=call and case.call and replace(call, flags=case.call.flags))
    variant = replace(problem, case=case, _shown={})
    return (variant, best, True) if variant.accepts(best) else (problem, best, False)


def own_data(
    runner: Runner, case: Case, candidate: Program, *, has_seeded_parameters: bool
) -> tuple[str, ...]:
    """What the case holds that came from the user, each in a few words."""
    found = [f"the file {name}" for name, _ in case.files]
    archives = archives_of(case)
    if archives and not has_seeded_parameters:
        found.append("the values of the parameters that it reads")
    call = case.call and replace(case.call, flags=())
    values = files_read(runtime_of(case.command.tool).command_of(call)) if call else []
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
        elif _CONSTANTS.search(candidate.text):
            found.append("constants of your model")
        if candidate.prints_locations:
            found.append("your model's locations")
        text = read_without_weights(case.program)
        binaries = runner.toolchain.binaries(case.command.tool)
        own = (each.text for each in own_names(candidate, binaries))
        words = [*own, *texts_that_stay(candidate, binaries)]
        if names := [each for each in dict.fromkeys(words) if _has_word(text, each)]:
            count = counted(len(names), "name")
            found.append(f"{count} from your model, such as {names[0][:_LONGEST_NAME]}")
    elif isinstance(candidate, Text) and isinstance(case, ToolCase):
        found.append("the names and constants on the lines that are left")
    return tuple(found)


def _has_word(text: str, word: str) -> bool:
    return re.search(rf"(?<![\w.$]){re.escape(word)}(?![\w$])", text) is not None
