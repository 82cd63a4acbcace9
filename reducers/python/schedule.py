"""The order of the passes: those that remove the most for a run come first."""

from collections.abc import Sequence
from dataclasses import replace

from reducers.model import Pass, Schedule
from reducers.python import expressions, statements
from reducers.python.program import ScriptProgram


def _without_files(script: ScriptProgram, names: Sequence[str]) -> ScriptProgram:
    gone = set(names)
    return replace(script, files=tuple(name for name in script.files if name not in gone))


FILES = Pass("files", lambda script: script.files, _without_files)

SCHEDULE = Schedule(
    opening=[statements.COMMENTS],
    tiers=[
        [statements.OUTERMOST, statements.NESTED],
        [
            expressions.BYPASS,
            statements.WRAPPERS,
            statements.FUNCTIONS,
            statements.CLAUSES,
            statements.NAMES,
        ],
        [
            expressions.PARAMETERS,
            expressions.ANNOTATIONS,
            expressions.OPERANDS,
            expressions.STRING_LINES,
        ],
        [expressions.RANKS, expressions.ELEMENTS, expressions.ARGUMENTS, expressions.SIZES],
        [expressions.INLINE, statements.COMMENTS, FILES],
    ],
)
