"""Keeps a case from an old release passing on the release that has the fix."""

from dataclasses import replace

from triage.model.case import Case
from triage.projects.iree import find
from triage.reduction.oracle import Judge, compiles

_SECONDS = 120


def with_witness(judge: Judge, original: Case, reduced: Case) -> Judge | None:
    """A stricter judge, if our own wheels compile `original` but meet another bug in `reduced`."""
    toolchain, own = judge.runner.toolchain, find.installed()
    if type(judge) is not Judge or not toolchain.is_release or toolchain.version == own.version:
        return None
    today = replace(judge.runner, toolchain=own).within(_SECONDS)
    if compiles(today, reduced) or not compiles(today, original):
        return None
    return replace(judge, witness=today)
