"""The op and the pass that cause a failed compile, as opposed to those that report it.

An error often names a constant, a cast or a shape query that is only there because another op was
not lowered. That op is found in the IR that the failing pass leaves, and is then followed back
through the dumps of the earlier passes.
"""

import re
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import replace

from reducers.mlir.ir import Module, Op, function_type, op_name
from reducers.mlir.types import can_be_argument
from triage.core.blame import Nature, RootCause
from triage.core.case import ToolCase
from triage.core.failure.advice import refusal_in
from triage.core.failure.messages import say_the_same, split_printed_op
from triage.core.kinds.table import is_diagnostic, kind_of
from triage.core.outcome import Failure
from triage.execution.pinpoint.dumps import Compilation, Dump, op_named_by
from triage.execution.pinpoint.model_ops import holds, ops_at
from triage.execution.runner import Runner
from triage.projects.mlir_driver import LOCATIONS

_CAST = re.compile(r"builtin\.unrealized_conversion_cast|torch_c\.(?:to|from)_\w+")
_CONSTANT = re.compile(r"\.const|\.literal")
_SHAPE_QUERY = re.compile(r"\w+\.(?:dim|rank)")
# These passes lower no op themselves, so an op that they refuse is the work of an earlier pass.
ONLY_CHECKS = re.compile(r"verif|check|validat|cleanup|finaliz|serializ|reconcile")
_LOWERS = re.compile(r"conver|lower|emulate|legaliz|-to-")
_IS_MISSING = re.compile(r"(?i)legal|unimplemented|not (?:yet )?implemented|\bNYI\b|unsupported")


def root_cause(step: Compilation, failure: Failure, dump: Dump) -> RootCause:
    """The cause of a failure, given the dump of the pass that fails. It takes a few more runs."""
    failing, kind = dump.pass_name, kind_of(failure)
    if not is_diagnostic(failure):
        return RootCause(None, failing, f"The {kind.noun} happens in {failing}.", Nature.BUG)
    module = dump.module
    named = module and _op_complained_of(module, failure)
    name = op_name(named) if named else op_named_by(failure)
    name = None if (named and named.symbol) or name == "builtin.module" else name
    if refusal := refusal_in(failure):
        return RootCause(name, failing, f"{refusal.cause} {refusal.next_step}", Nature.REFUSAL)
    if failing.endswith("-validate") and name and holds(step.outline, name):
        reason = f"{failing} finds that the input's {name} is outside its specification."
        advice = "Export the program with the types and sizes that the specification allows."
        return RootCause(name, failing, f"{reason} {advice}", Nature.REFUSAL)
    is_missing = bool(_IS_MISSING.search(split_printed_op(failure.message)[0]))
    nature = Nature.UNIMPLEMENTED if is_missing else None
    verb = "cannot lower this" if "failed to legalize" in failure.message else "fails on"
    reason = f"{failing} {verb} {name}." if name else f"{failing} fails."
    direct = RootCause(name, failing, reason, nature)
    if not (module and named and name):
        return direct
    is_cast, offender = _CAST.fullmatch(named.name), _offender(module, named)
    rejection = None if is_missing else step.rejection(module)
    if rejection and say_the_same(failure, rejection):  # The verifier alone gives this error.
        invalid = RootCause(name, failing, f"{failing} leaves an invalid {name}.", Nature.BUG)
        return (is_cast and _of_a_conversion(step, failing, module, named)) or invalid
    if is_cast and "materialization" in failure.message:
        # The users of a target materialization are converted, so its producer is at fault.
        if "target materialization" in failure.message and named.operands:
            offender = module.root.producers().get(named.operands[0], named)
        return _of_a_conversion(step, failing, module, named, offender) or direct
    is_its_own = offender is named and not ONLY_CHECKS.search(failing)
    if is_its_own and (_LOWERS.search(failing) or "legal" not in failure.message):
        return direct
    earlier = _earlier_cause(step, direct, module, named, offender)
    return direct if not earlier or (is_its_own and not earlier.is_left_over) else earlier


def _of_a_conversion(
    step: Compilation, failing: str, after: Module, cast: Op, offender: Op | None = None
) -> RootCause | None:
    """The op for which the failing pass has made a cast that is invalid or cannot be removed."""
    with step.dumps(f"--mlir-print-ir-before={failing}") as dumps:
        before = next((dump.module for dump in deque(dumps, maxlen=1)), None)
    given = [op for op in before.root.walk() if not _is_glue(op)] if before else []
    if offender and _name_and_type(offender) in map(_name_and_type, given):
        reason = f"{failing} converts what is around {op_name(offender)} but not that op."
        return RootCause(op_name(offender), failing, reason, Nature.UNIMPLEMENTED)
    users = (op for op in after.root.walk() if _is_glue(op) and set(op.operands) & {*cast.results})
    wanted = {value.type for op in (cast, *users) for value in op.results}
    left = set(map(_name_and_type, after.root.walk()))
    for op in given:
        if _name_and_type(op) not in left and any(value.type in wanted for value in op.results):
            reason = f"{failing} converts {op_name(op)} to a value of the wrong type."
            return RootCause(op_name(op), failing, reason, Nature.BUG)
    return None


def _name_and_type(op: Op) -> tuple[str, str]:
    return op_name(op), function_type(op.operands, op.results)


def _earlier_cause(
    step: Compilation, direct: RootCause, left: Module, named: Op, offender: Op
) -> RootCause | None:
    """The pass that left or made the offender, before the pass of `direct` failed on `named`."""
    failing, name, nature = direct.pass_name, direct.op, direct.nature

    def maker_of(op: Op, types: str = "") -> str | None:
        return None if holds(step.outline, op.name) else step.first_maker(op.name, types)

    own = op_name(offender)
    then = f"and {failing} then fails on {'it' if offender is named else f'a {name} beside it'}."
    left_by = None
    if _CAST.fullmatch(named.name) and offender is not named:
        left_by = maker_of(named, function_type(named.operands, named.results))
        if not left_by or left_by == failing:
            return None
    elif function := _converted_function(left, offender):
        left_by = maker_of(function)
        left_by = None if left_by == maker_of(offender) else left_by
    what = f"{left_by} converts what is around {own} but not that op"
    if nature and not left_by:
        left_by, what = _lowering_of(step, offender)
    if left_by:
        return RootCause(own, left_by, f"{what}, {then}", Nature.UNIMPLEMENTED, is_left_over=True)
    maker = maker_of(offender)
    if _SHAPE_QUERY.fullmatch(named.name) and offender is not named:
        return _of_a_shape_query(step, direct, offender, maker)
    if maker:
        return RootCause(own, maker, f"{maker} first makes {own}, {then}", nature)
    return RootCause(own, failing, f"No pass removes the input's {own}, {then}", nature)


def _of_a_shape_query(step: Compilation, direct: RootCause, op: Op, maker: str | None) -> RootCause:
    """The cause of a size that is left unresolved. The pass that only asks for it is innocent."""
    own, then = op_name(op), f"so {direct.pass_name} fails on a {direct.op} of it."
    lowering, what = (None, "") if maker else _lowering_of(step, op)
    if lowering:
        return RootCause(own, lowering, f"{what}, {then}", Nature.UNIMPLEMENTED)
    made = f"the {own} that {maker} makes" if maker else f"the input's {own}"
    reason = f"No pass works out the size of a value of {made}, {then}"
    return RootCause(own, maker or direct.pass_name, reason, Nature.BUG)


def _converted_function(module: Module, op: Op) -> Op | None:
    """The function around `op`, if it is in a target's dialect, such as llvm, and `op` is not."""
    functions = (each for each in module.root.walk() if each.name.endswith(".func"))
    around = next((each for each in functions if op in each.walk()), None)
    return around if around and around.dialect not in ("func", "util", op.dialect) else None


def with_culprit(failure: Failure, cause: RootCause | None) -> Failure:
    """The failure with a signature that goes by its cause, if the error is only a symptom."""
    if not cause or op_named_by(failure) == "torch.operator":  # That error prints the ONNX op.
        return failure
    names_another = may_name_a_bystander(failure) and cause.op != op_named_by(failure)
    return replace(failure, culprit=cause.op) if cause.is_left_over or names_another else failure


def offending_op(runner: Runner, case: ToolCase, failure: Failure) -> str | None:
    """The name of the op that causes an error, from one more run."""
    with Compilation(runner, case).dumps("--mlir-print-ir-after-failure", LOCATIONS) as dumps:
        module = next((dump.module for dump in dumps), None)
    named = module and _op_complained_of(module, failure)
    return op_name(_offender(module, named)) if module and named else None


def may_name_a_bystander(failure: Failure) -> bool:
    """Whether the op that an error names is of a sort that is mostly there for another op."""
    name = op_named_by(failure) or ""
    patterns = (_CAST, _CONSTANT, _SHAPE_QUERY)
    return any(each.search(name) for each in patterns) or ".List" in name


def must_remove(cause: RootCause) -> bool:
    """Whether the cause's pass, once it is fixed, leaves no op of the offender's name."""
    dialect = (cause.op or "").partition(".")[0]
    converts = re.search(rf"(?:^|-){dialect}-to-|convert-to-(?!{dialect})", cause.pass_name)
    is_missing = cause.op and cause.nature is Nature.UNIMPLEMENTED
    return bool(is_missing and (converts or cause.is_left_over))


def _op_complained_of(module: Module, failure: Failure) -> Op | None:
    """The op by its name, its types and its location, or by as many of these as fit.

    A conversion that fails is rolled back, so the op that it printed may be gone. The op at its
    location is then the one that was being converted.
    """
    name = op_named_by(failure)
    printed = split_printed_op(failure.message)[1] or failure.operation or ""
    there = dict.fromkeys(ops_at(module, failure.locations[:1]))
    alike = [op for op in module.root.walk() if op.name == name]

    def fit(op: Op) -> tuple[bool, ...]:
        has_settings = all(text in printed for text in op.settings.values())
        return function_type(op.operands, op.results) in printed, has_settings, op in there

    if alike:
        return max(alike, key=fit)
    if name and not _CAST.fullmatch(name):
        return None
    return next((op for op in reversed(there) if not _is_glue(op)), None)


def _offender(module: Module, named: Op) -> Op:
    """The op that keeps `named` in the program, or else `named` itself."""
    root = module.root
    if _SHAPE_QUERY.fullmatch(named.name) and named.operands:
        value = named.operands[0]
        owners = (op for op in root.walk() for block in op.blocks if value in block.arguments)
        source = root.producers().get(value) or next(owners, named)
        return named if source.symbol else source
    if _CAST.fullmatch(named.name):
        # One side of a cast was converted. The other is of the dialect that has nearly gone.
        sides = [*_working_users(root, named), *map(root.producers().get, named.operands)]
        ops = [op for op in sides if op and not _is_glue(op) and not op.is_terminator]
        counts = Counter(op.dialect for op in root.walk())
        rarest = min(ops, key=lambda op: counts[op.dialect], default=named)
        return rarest if counts[rarest.dialect] < max(counts.values()) else named
    # A value of a builtin type can outlive its dialect, so its users are not what keeps its op.
    if _is_glue(named) and named.results[0].type.startswith(f"!{named.dialect}."):
        users = (op for op in _working_users(root, named) if op.dialect == named.dialect)
        return next(users, named)
    return named


def _is_glue(op: Op) -> bool:
    """Whether the op only hands others a constant, a list or a value in another type."""
    if not op.results or op.regions:
        return False
    is_list = ".List" in op.name and not can_be_argument(op.results[0].type)
    return is_list or bool(_CAST.fullmatch(op.name) or _CONSTANT.search(op.name))


def _working_users(root: Op, start: Op) -> Iterator[Op]:
    """The ops that use the results of `start`, directly or through glue, in the text's order."""
    reached = set(start.results)
    for op in root.walk():
        if reached.intersection(op.operands):
            if _is_glue(op):
                reached.update(op.results)
            else:
                yield op


def _lowering_of(step: Compilation, op: Op) -> tuple[str | None, str]:
    """The pass that should have lowered the op, and a clause that says so.

    That is the last one with a pattern that is named after the op. Failing that, it is the one
    whose name says that it lowers the op's dialect. Most ops are lowered to linalg.
    """
    own, letters = op_name(op), re.sub(r"[._]", "", op.name.partition(".")[2]).lower()
    for name, pattern in reversed(step.patterns_tried(op.name)):
        is_lowering = _LOWERS.search(name) or "decompos" in name
        if is_lowering and letters in pattern.replace("_", "").lower():
            short = pattern.partition("<")[0].rpartition("::")[2]
            return name, f"{name} has the pattern {short}, which declines this {own}"
    lowerings = [name for name in step.passes() if f"-{own.partition('.')[0]}-to-" in f"-{name}"]
    best = max(reversed(lowerings), key=lambda name: name.endswith("-to-linalg"), default=None)
    return best, f"{own} is not lowered by {best} or any other pass"
