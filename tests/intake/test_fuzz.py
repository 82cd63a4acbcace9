"""Whatever the text, reading ends without a traceback and gives only confined commands."""

from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.intake.samples import COMPILE, IR, run_of
from triage import Options
from triage.projects.flag_roles import Role, mentions
from triage.sources.reading import read_bundle

TESTS = Path(__file__).parent.parent
TEXTS = [
    path.read_text()
    for path in sorted([*TESTS.glob("reports/*/report.md"), *TESTS.glob("intake/shapes/*.md")])
]
PIECES = [
    *"\n \t\\`'\"(){}[]<>|;&$@#%=-/.,:\0\ud800\u00b2",
    *(IR, COMPILE, "```\n", "// RUN: ", "iree-opt ", "iree-run-module ", "iree-run-mlir ", "-o "),
    *("--input=", "--load=", "--flagfile=", "--dump-a-to=", "--iree-hal-x", "/etc/x", "../", "%s"),
    *(
        "FileCheck",
        "works",
        "without ",
        "expected ",
        "4xf32=1",
        "np.array([1])",
        "np.ones(",
        "1e999",
    ),
    *("import a\n", "compile_str(", "for X in a;", "$X", "3.1.0", "https://", "a.mlir", "a.zip"),
]
soup = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)


@st.composite
def mutated(draw):
    text = draw(st.sampled_from(TEXTS))
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(text)))
        text = text[:start] + draw(soup) + text[start + draw(st.integers(0, 60)) :]
    return text


@settings(max_examples=400)
@given(st.one_of(mutated(), soup.map(lambda tail: f"{IR}{COMPILE} {tail}")))
def test_any_text(text):
    source = read_bundle(text, TESTS / "no-such-folder", Options(offline=True))
    assert source.cases or source.missing
    for case in (*source.cases, *source.controls):
        assert case.program.stat().st_size
        for flag in (*case.command.flags, *(run_of(case).flags if run_of(case) else ())):
            assert flag.startswith("--")
            assert "\0" not in flag
            assert "=/etc" not in flag
            assert all(m.role is not Role.EXECUTES for m in mentions(flag))
            assert all("/" not in m.text for m in mentions(flag) if m.role is Role.WRITES)
