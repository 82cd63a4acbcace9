"""Judges candidates by running them."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from reducers.mlir import functions
from reducers.mlir.module import Module
from reducers.model import Answer
from triage import process
from triage.execution import EXPECTED, TYPES_ONLY, compiled_reference, run_and_compare, value_flags
from triage.failure.model import Kind
from triage.model.case import Case, Command
from triage.reduction import honesty
from triage.reduction.oracle import Candidate, Judge, answer_to
from triage.runner import Outcome
from triage.runtime import values
from triage.runtime.comparison import threshold
from triage.runtime.entry import Entry, find_entry, seeded_inputs
from triage.runtime.values import Array

Call = Callable[[Command, Entry | None], Outcome]
_PRINTED_TYPE = re.compile(r"^result\[\d+\]: (?:hal.buffer_view\n)?(?:\d+x)*([\w<>]+)=", re.M)


@dataclass(frozen=True)
class FixedCall(Judge):
    """The call and its expected values stay, so only what the results do not depend on can go."""

    def answer(self, candidate: Candidate, folder: Path) -> Answer:
        failure = self.run(self.realize(candidate, folder), candidate, folder).failure
        return Answer.SAME if self.signature.matches(failure) else answer_to(failure)

    def run(self, case: Case, candidate: Candidate, folder: Path) -> Outcome:
        assert isinstance(candidate, Module)
        # A limit that is meant for a hang of the run step must not cut the compile step short.
        runner = self.runner.within(max(self.runner.limits.seconds or 0, 60))
        compiled = runner.compile(case.program, case.compile.setting(*self.shortcuts), folder)
        if compiled.failure:
            return compiled
        runner = replace(self.runner, limits=self.impatience or self.runner.limits)
        return run_and_compare(
            runner, case, candidate, folder, keep=self.signature.kind is Kind.WRONG_RESULT
        )


@dataclass(frozen=True)
class Expectation:
    """What the reference gave, with the runtime's names for the element types."""

    outputs: tuple[Array, ...]
    elements: tuple[str, ...]
    thresholds: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class RecordedCall(FixedCall):
    """Each candidate is called with the values that were recorded for its arguments."""

    liberties: frozenset[object]
    """Those that the original takes already."""
    is_fragile: Callable[[Module], bool]
    margin: float = 1.0
    must_be_finite: bool = False
    must_be_stable: bool = False
    expectations: dict[str, Expectation] = field(default_factory=dict)

    def realize(self, candidate: Candidate, folder: Path) -> Case:
        assert isinstance(candidate, Module)
        case = super().realize(candidate, folder)
        return replace(case, run=self._calling(candidate, self._inputs(candidate), folder))

    def to_keep(self, candidate: Candidate, folder: Path) -> Case:
        case = self.realize(candidate, folder)
        if self.signature.kind is not Kind.WRONG_RESULT or not case.run:
            return case
        if candidate.digest not in self.expectations:
            with process.scratch() as other:
                self.answer(candidate, other)
        if not (known := self.expectations.get(candidate.digest)):
            return case
        flags = [
            f"{EXPECTED}={values.spell_raw(array, element, folder / 'expected' / str(index))}"
            for index, (array, element) in enumerate(
                zip(known.outputs, known.elements, strict=False)
            )
        ]
        return replace(case, run=case.run.setting(*flags, *known.thresholds))

    def answer(self, candidate: Candidate, folder: Path) -> Answer:
        assert isinstance(candidate, Module)
        if not self._is_well_defined(candidate):
            return Answer.INVALID
        case = self.realize(candidate, folder)
        tested = self.run(replace(case, reference=None), candidate, folder)
        is_comparison = self.signature.kind is Kind.WRONG_RESULT
        if tested.failure if is_comparison else not self.signature.matches(tested.failure):
            return answer_to(tested.failure)
        if not case.reference or not case.run:
            return Answer.SAME
        with compiled_reference(self.runner, case.program, case.reference) as call:
            right = call(case.run, self._entry(candidate))
            if right.failure:
                return Answer.INVALID
            if not is_comparison:
                return Answer.SAME
            return self._compare(candidate, tested.outputs, right.outputs, call, folder)

    def _compare(
        self,
        candidate: Module,
        actual: tuple[Array, ...],
        expected: tuple[Array, ...],
        call: Call,
        folder: Path,
    ) -> Answer:
        tolerance = replace(self.runner.tolerance, margin=self.margin)
        if not honesty.is_real_difference(actual, expected, tolerance):
            return Answer.PASSES
        if self.must_be_finite and not honesty.is_finite(expected):
            return Answer.INVALID
        inputs, entry = self._inputs(candidate), self._entry(candidate)
        if self.must_be_stable:
            moved = ([honesty.nudged(array, way) for array in inputs] for way in (1, -1))
            runs = [call(self._calling(candidate, each, folder), entry).outputs for each in moved]
            if not all(runs) or not honesty.is_real_difference(actual, expected, tolerance, runs):
                return Answer.INVALID
        printed = call(self._calling(candidate, inputs, folder).setting(TYPES_ONLY), None).log
        elements = tuple(_PRINTED_TYPE.findall(printed))
        if len(elements) != len(expected):  # repro.sh could not state what is expected.
            return Answer.INVALID
        thresholds = {
            f"--expected_{element}_threshold": threshold(wrong, right, self.runner.tolerance)
            for wrong, right, element in zip(actual, expected, elements, strict=False)
            if element in ("f16", "f32", "f64", "bf16")
        }
        flags = tuple(f"{name}={value:.2g}" for name, value in thresholds.items())
        self.expectations[candidate.digest] = Expectation(expected, elements, flags)
        return Answer.SAME

    def _is_well_defined(self, candidate: Module) -> bool:
        entry = self._entry(candidate)
        if not entry or None in entry.arguments:
            return False
        made_up = [v for v in functions.arguments(entry.function) if v.id not in candidate.data]
        if any(value.type == "index" for value in made_up):  # Likely the size of another argument.
            return False
        if self.is_fragile(candidate) and any("f" not in v.type.split("x")[-1] for v in made_up):
            return False
        return honesty.liberties(candidate) <= self.liberties

    def _entry(self, candidate: Module) -> Entry | None:
        named = self.case.run.value("--function") if self.case.run else None
        return find_entry(candidate, named) or find_entry(candidate, None)

    def _inputs(self, candidate: Module) -> list[Array]:
        entry = self._entry(candidate)
        assert entry
        made_up = seeded_inputs(candidate, [type_ for type_ in entry.arguments if type_])
        pairs = zip(functions.arguments(entry.function), made_up, strict=True)
        return [candidate.data.get(value.id, array) for value, array in pairs]

    def _calling(self, candidate: Module, inputs: list[Array], folder: Path) -> Command:
        entry = self._entry(candidate)
        assert entry and self.case.run
        types = [type_ for type_ in entry.arguments if type_]
        flags = value_flags("--input", inputs, types, folder / "inputs")
        return self.case.run.without("--input").setting(
            f"--function={entry.function.symbol}", *flags
        )
