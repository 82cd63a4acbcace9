import ast
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reducers.engine import Engine
from reducers.model import Answer, Schedule
from reducers.python import passes
from reducers.python.program import ScriptProgram, needed_by

PASSES = [each for tier in passes.SCHEDULE.tiers for each in tier]
EVERYTHING = ScriptProgram(
    textwrap.dedent('''
    import os, sys as system  # two
    from a.b import (c,
                     d,)
    IR = """
    one
    two {}
    """
    @decorated(1, key={"a": 1, **more})
    class Model(Base):
        size: int = 16; other = (4, 16)
        def run(self, x: T((4, 16)), /, y=2, *rest, z=f"{IR!r}", **named) -> int:
            for i, (j, k) in enumerate([x, *rest]):
                if i: continue
                elif j: y = -y if k else y + 1
                else:
                    y += 1
            try:
                with open(x) as file, lock:
                    return [line for line in file][1:2]
            except OSError as error:
                raise
            finally:
                del y
    def main():
        match c(lambda q: q):
            case (1, 2):
                pass
    main()
    ''')
)


def reduced(text, passes, keeps):
    def oracle(script, _cancel):
        return Answer.SAME if keeps in script.text else Answer.PASSES

    return Engine(ScriptProgram(text), oracle).run(Schedule([passes])).text


@pytest.mark.parametrize(
    ("step", "before", "keeps", "after"),
    [
        (passes.NAMES, "import a, b, c\nb.f()\n", "", "import b\nb.f()\n"),
        (passes.BYPASS, "h = f(x)\ng(h, h=o.h)\n", "", "g(x, h=o.h)\n"),
        (passes.INLINE, "n = a + b\nr = f(n * 2)\n", "", "f((a + b) * 2)\n"),
        (passes.WRAPPERS, "if a:\n    with b:\n        f()\n", "", "f()\n"),
        (passes.FUNCTIONS, "def main():\n    f()\nmain()\n", "", "f()\n"),
        (passes.OPERANDS, "f(g(x), 2) + y\n", "g(", "g(x)\n"),
        (passes.ARGUMENTS, "f(1, 2, a=3, b=4)\n", "a=3", "f(a=3)\n"),
        (passes.PARAMETERS, "def f(a, b): b\nf(1, 2)\n", "", "def f(b): b\nf(2)\n"),
        (passes.ANNOTATIONS, "def f(a: T) -> T: b: T = a\n", "", "def f(a): b = a\n"),
        (passes.ELEMENTS, "f({'a': 1, 'b': 2})\n", "'a'", "f({'a': 1})\n"),
        (passes.RANKS, "f((4, 8), (8, 2))\n", "4", "f((4,), (8,))\n"),
        (passes.SIZES, "f((4, 16), (16, 4))\n", "(4, ", "f((4, 1), (1, 4))\n"),
        (passes.STRING_LINES, "f('''\na\nb\n''')\n", "b", "f('''\nb\n''')\n"),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_each_pass(step, before, keeps, after):
    assert reduced(before, [step], keeps) == after


@given(st.data())
def test_any_choice_of_edits_gives_python_or_nothing(data):
    step = data.draw(st.sampled_from([each for each in PASSES if each.sites(EVERYTHING)]))
    sites = data.draw(st.lists(st.sampled_from(step.sites(EVERYTHING)), min_size=1, max_size=3))
    if candidate := step.apply(EVERYTHING, sites):
        assert candidate.tree.code == candidate.text
        assert candidate.undefined_names <= EVERYTHING.undefined_names


def test_the_whole_schedule_leaves_only_what_is_needed():
    assert reduced(EVERYTHING.text, PASSES, "class Model").split() == [
        "class",
        "Model(Base):",
        "pass",
    ]


def test_a_check_depends_on_calls_that_fill_its_values():
    tree = ast.parse("a = new()\nb = new()\nc = a * 2\nrun(a, b)\nprint(b)\nassert b == 1\n")
    needed = needed_by(tree.body[-1:], tree)
    assert sorted(each.lineno for each in needed) == [1, 2, 4, 6]
