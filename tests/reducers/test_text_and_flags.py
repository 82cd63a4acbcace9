from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reducers import flags, text
from reducers.engine import Engine
from reducers.flags import Flags
from reducers.model import Answer
from reducers.text import Text


def keeping(is_kept):
    return lambda program, _cancel: Answer.SAME if is_kept(program) else Answer.PASSES


@given(st.text("ab (){}\n\xe9", max_size=60), st.text("ab (){}\n\xe9", max_size=60))
def test_text_comes_down_to_the_word_that_matters(before, after):
    start = Text(f"{before} BUG {after}")
    assert (
        Engine(start, keeping(lambda t: "BUG" in t.text)).run(text.SCHEDULE).text.strip() == "BUG"
    )


def test_flags_that_are_needed_or_pinned_stay():
    start = Flags(("--a", "--needed=1", "--b", "--pinned", "--c"))
    engine = Engine(start, keeping(lambda f: "--needed=1" in f.items))
    assert engine.run(flags.schedule("--pinned".__eq__)).items == ("--needed=1", "--pinned")


def test_a_pipeline_keeps_its_anchors_and_options():
    whole = "builtin.module(cse,util.func(inline),func.func(a{x=1,2},bad{y={p,q}},b),symbol-dce)"
    engine = Engine(Flags((f"--pass-pipeline={whole}",)), keeping(lambda f: "bad" in str(f.items)))
    assert engine.run(flags.schedule()).items == (
        "--pass-pipeline=builtin.module(func.func(bad{y={p,q}}))",
    )


LOCATED = """#map = affine_map<(d0) -> (d0)>
#unused = affine_map<() -> ()>
func.func @other() {
  return
}
func.func @main(%a: f32) {
  %0 = math.exp %a : f32
  %1 = math.sin %a : f32
  %2 = "bad"(%0) {map = #map} : (f32) -> f32
  return
}
"""


@pytest.mark.parametrize(
    ("needed", "lines"),
    [("bad", [6, 9, 11]), ("math.exp", [1, 6, 7, 9, 10, 11]), ("math.sin", [1, *range(6, 12)])],
)
def test_text_is_first_cut_to_the_lines_that_a_failure_points_at(needed, lines):
    opening = replace(text.aimed_schedule([9]), tiers=[])
    left = Engine(Text(LOCATED), keeping(lambda t: needed in t.text)).run(opening).text
    assert left.splitlines() == [LOCATED.splitlines()[number - 1] for number in lines]


@given(st.text("%a =@(){}\n", max_size=60), st.lists(st.integers(-1, 20), max_size=3))
def test_any_lines_of_any_text_can_be_aimed_at(start, lines):
    engine = Engine(Text(f"{start} BUG"), keeping(lambda t: "BUG" in t.text))
    assert engine.run(text.aimed_schedule(lines)).text.strip() == "BUG"
