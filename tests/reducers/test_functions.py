"""Edits of functions and of the symbols that they refer to."""

from hypothesis import given
from hypothesis import strategies as st

from reducers.mlir import functions
from reducers.mlir.ir import Block, Op

NAMES = st.sampled_from("abcdef")


def module_of(references):
    ops = (
        Op("x.symbol", attributes={"sym_name": f'"{name}"', "to": " ".join(f"@{n}" for n in to)})
        for name, to in references.items()
    )
    return Op("builtin.module", regions=((Block("^bb0", (), tuple(ops)),),))


@given(st.dictionaries(NAMES, st.sets(NAMES), min_size=1), st.none() | NAMES)
def test_a_symbol_goes_once_nothing_refers_to_it_any_more(references, spare):
    left = references | {next(iter(references)): set()}
    edited, was_used = module_of(left), set().union(*references.values()) - {spare}
    while orphans := left.keys() & was_used - set().union(*left.values()):
        left = {name: to for name, to in left.items() if name not in orphans}
    result = functions.without_orphaned_symbols(module_of(references), edited, spare)
    assert [op.symbol for op in result.children()] == list(left)
