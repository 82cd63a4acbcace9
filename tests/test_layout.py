"""A new member of a table is one class and one line, and each idea stays in its home."""

import re
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

from tests.programs import GOOD, REMAINDER, VMVX, command
from triage import Options, reduce, reproduce
from triage.core.case import Framework
from triage.core.kinds.interface import FailureKind
from triage.core.kinds.table import KINDS
from triage.core.outcome import Failure, Passed
from triage.execution.references.interface import ReferenceKind
from triage.execution.references.table import REFERENCES
from triage.execution.runtime.values import arrays_of
from triage.projects.iree.find import installed

SOURCE = Path(__file__).parent.parent / "triage"


class Remark(FailureKind):
    name, noun = "remark", "remark"

    def detect(self, finished, logged, stage):
        found = re.search(r"math\.\w+ +, 1", finished.stderr)
        return found and Failure(stage, self.name, found[0])


def test_a_toy_kind_is_found_reduced_stored_and_read_back(tmp_path, monkeypatch):
    monkeypatch.setitem(KINDS, "remark", Remark())
    words = command(tmp_path, GOOD, ["--print-op-stats"], str(installed().folder / "iree-opt"))
    done = reduce(words, output=tmp_path / "case")
    assert (done.record.failure.kind, done.record.ops_after) == ("remark", 4)
    assert reproduce(done.folder).verdict == "reproduced"


@contextmanager
def by_numpy(_runner, _program, outline, _reference):
    """Knows the two ops of the test's program."""
    known = {"arith.remf": np.fmod, "math.absf": np.abs}

    def evaluate(call):
        (body,) = next(outline.root.children()).blocks
        values = dict(zip(body.arguments, arrays_of(call.inputs), strict=True))
        for op in body.ops[:-1]:
            values[op.results[0]] = np.asarray(known[op.name](*map(values.get, op.operands)))
        return Passed(outputs=tuple(map(values.get, body.ops[-1].operands)))

    yield evaluate


def test_a_toy_reference_judges_a_reduction(tmp_path, monkeypatch):
    def choose(text, _case):
        return Framework("numpy") if text == "numpy" else None

    monkeypatch.setitem(REFERENCES, "numpy", ReferenceKind("numpy", "numpy", choose, by_numpy))
    program = REMAINDER.replace("return %0", "%1 = math.absf %0 : tensor<4xf32>\nreturn %1")
    options = Options(run="--input=4xf32=7 --input=4xf32=4", against="numpy")
    record = reduce(command(tmp_path, program, VMVX), options, output=tmp_path / "case").record
    assert (record.failure.kind, record.ops_after) == ("wrong-result", 4)
    assert record.case.call.reference == Framework("numpy")


@pytest.mark.parametrize(
    ("pattern", "homes"),
    [
        (r"core\.outcome import .*\bKind\b", ("core/kinds", "core/failure")),
        (r"\bThreadPoolExecutor\b", ("system/process",)),
        # A contract of lint-imports keeps the constants for these names from the upper layers.
        (r"[\"']iree-(?:compile|opt|run-module)[\"']", ("projects", "sources/scripts/triage_shim")),
        (r"\bfrom distributed\b|\bimport distributed\b", ("corpus/cluster.py",)),
    ],
)
def test_each_idea_stays_in_its_home(pattern, homes):
    files = (path for path in SOURCE.rglob("*.py") if re.search(pattern, path.read_text()))
    names = (path.relative_to(SOURCE).as_posix() for path in files)
    assert [name for name in names if not name.startswith(homes)] == []
