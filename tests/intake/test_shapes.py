"""Each file in shapes/ is a report, below a comment that says how it is to be read."""

import re
import shlex
from pathlib import Path

import pytest

from tests.intake.samples import run_of

SHAPES = sorted(Path(__file__).with_name("shapes").glob("*.md"))


def described(source):
    required = source.cases[: source.required]
    others = [case for case in source.cases if case not in (*required, *source.controls)]
    for label, cases in (("case", required), ("other", others), ("control", source.controls)):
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
    for named in source.flags:
        yield f"named: {shlex.join(named.command.flags)} ({named.reported.name.lower()})"
    yield from (f"claimed: {claim.stage} {claim.kind}" for claim in source.claimed)
    yield from (f"version: {name} ({role.name.lower()})" for name, role in source.versions.items())
    yield from (f"commit: {commit}" for commit in source.version.commits)
    yield from (f"incomplete: {note}" for note in source.incomplete)
    yield from [f"missing: {source.missing}"] if source.missing else []


@pytest.mark.parametrize("path", SHAPES, ids=lambda path: path.stem)
def test_shape(path, read):
    expected, _, text = path.read_text().removeprefix("<!--\n").partition("\n-->\n")
    assert "\n".join(described(read(text))) == expected
