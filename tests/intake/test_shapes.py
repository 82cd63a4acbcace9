"""Each file in shapes/ is a report, below a comment that says how it is to be read."""

import re
import shlex
from pathlib import Path

import pytest

from tests.intake.samples import run_of

SHAPES = sorted(Path(__file__).with_name("shapes").glob("*.md"))


def described(source):
    for label, cases in (("case", source.cases), ("control", source.controls)):
        for case in cases:
            text = case.program.read_text()
            symbol = re.search(r"@\w+|$", text)[0]
            yield f"{label}: {case.origin}, {symbol}, {len(text.splitlines())} lines"
            steps = [("", case.command), ("", run_of(case)), ("", case.checks)]
            reference = case.call and case.call.reference
            steps += [("against ", reference and reference.compile)]
            for prefix, command in steps:
                if command:
                    yield f"  {prefix}{shlex.join([command.tool, *command.flags])}"
    yield from (f"claimed: {claim.stage} {claim.kind}" for claim in source.claimed)
    yield from (f"version: {clue}" for clue in (*source.version.versions, *source.version.commits))
    yield from (f"incomplete: {note}" for note in source.incomplete)
    yield from [f"missing: {source.missing}"] if source.missing else []


@pytest.mark.parametrize("path", SHAPES, ids=lambda path: path.stem)
def test_shape(path, read):
    expected, _, text = path.read_text().removeprefix("<!--\n").partition("\n-->\n")
    assert "\n".join(described(read(text))) == expected
