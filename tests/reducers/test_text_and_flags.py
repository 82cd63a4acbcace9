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
