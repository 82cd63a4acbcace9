"""The order of the passes: those that have yielded most for each run come first."""

from collections.abc import Callable
from typing import Any

from reducers.mlir.ir import Module, Op
from reducers.mlir.passes import (
    branches,
    constants,
    element_types,
    entries,
    erase,
    executables,
    inline,
    lists,
    ranks,
    settings,
    signature,
    sizes,
    window,
)
from reducers.model import Pass, Schedule

Passes = tuple[Pass[Module, Any], ...]

CUTS: Passes = (erase.SYMBOLS, window.WINDOW, inline.CALLS, window.LIFT, branches.BRANCHES)
REWIRING: Passes = (
    window.ARGUMENTS,
    erase.DUPLICATES,
    signature.RESULTS,
    erase.UNUSED,
    inline.REGIONS,
    inline.BODIES,
    inline.OPTIONAL_REGIONS,
    erase.FORWARD,
    erase.NESTED,
    lists.LISTS,
    signature.CALLEES,
    branches.EDGES,
    branches.BLOCK_ARGUMENTS,
    erase.FORWARD_OTHERS,
    signature.EARLIER_RESULTS,
    signature.UNUSED_ARGUMENTS,
)
DETAILS: Passes = (
    constants.WEIGHTS,
    constants.RESOURCES,
    sizes.ALL_SIZES,
    sizes.SIZES,
    sizes.SIZES_BESIDE_EMPTY,
    ranks.RANKS,
    settings.LOCATIONS,
    settings.ATTRIBUTES,
    settings.PROPERTIES,
    signature.ALIKE_ARGUMENTS,
    element_types.ELEMENT_TYPES,
    element_types.CONVERSIONS,
    signature.FUNCTIONS,
)
# These have many sites that mostly fail, so they wait until the program is small.
LAST_RESORTS: Passes = (
    erase.CALLERS,
    erase.EARLIER_VALUES,
    executables.EXECUTABLES,
    executables.BINDINGS,
    entries.ENTRIES,
)

_CLEANUP = (erase.SYMBOLS, inline.CALLS, erase.UNUSED, erase.DUPLICATES, settings.LOCATIONS)

KEEPING_RESULTS = Schedule(tiers=[_CLEANUP])
"""Leaves what the program computes as it is."""
KEEPING_VALUES = (*_CLEANUP, window.WINDOW, signature.RESULTS, signature.UNUSED_ARGUMENTS)
"""Whatever these leave computes what it did before, given the recorded data."""
BULK: Schedule[Module] = Schedule(
    tiers=[
        [erase.SYMBOLS, erase.CALLERS, erase.UNUSED, settings.ATTRIBUTES],
        [executables.EXECUTABLES, *CUTS],
        [entries.ENTRIES, *REWIRING],
    ]
)
"""For lowered IR and few calls."""


def schedule(is_suspect: Callable[[Module, Op], bool]) -> Schedule[Module]:
    """All passes in their order, opening with the ops for which `is_suspect` holds."""
    return Schedule(
        opening=(window.aimed_at(is_suspect), constants.HEAVY_WEIGHTS, window.UNREPEATED),
        tiers=(CUTS, REWIRING, DETAILS, LAST_RESORTS),
    )
