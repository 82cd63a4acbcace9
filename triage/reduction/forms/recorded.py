"""The call for a candidate whose arguments hold the values that were recorded for them."""

from dataclasses import replace

from reducers.mlir import functions
from reducers.mlir.module import Module
from triage.model.call import Call
from triage.runtime.entry import Entry, find_entry, seeded_inputs
from triage.runtime.values import ValueType


def entry_of(candidate: Module, function: str | None) -> Entry | None:
    """The function that is called, which a cut may have put in another's place."""
    return find_entry(candidate, function) or find_entry(candidate, None)


def with_recorded_inputs(candidate: Module, call: Call) -> Call:
    """The call of the candidate's entry point. Arguments that have no record are seeded."""
    if not (entry := entry_of(candidate, call.function)):
        return call
    types = [type_ for type_ in entry.arguments if type_]
    made_up = zip(functions.arguments(entry.function), seeded_inputs(candidate, types), strict=True)
    arrays = (candidate.data.get(value.id, array) for value, array in made_up)
    inputs = tuple(map(ValueType.holding, types, arrays))
    return replace(call, function=entry.function.symbol, inputs=inputs)
