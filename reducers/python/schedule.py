"""The order of the passes: those that remove the most for a run come first."""

from collections.abc import Sequence
from dataclasses import replace

from reducers.model import Pass, Schedule
from reducers.python import arguments, expressions, literals, statements
from reducers.python.program import Script


def _without_files(script: Script, names: Sequence[str]) -> Script:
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
        [arguments.PARAMETERS, arguments.ANNOTATIONS, expressions.OPERANDS, literals.STRING_LINES],
        [literals.RANKS, literals.ELEMENTS, arguments.ARGUMENTS, literals.SIZES],
        [expressions.INLINE, statements.COMMENTS, FILES],
    ],
)
