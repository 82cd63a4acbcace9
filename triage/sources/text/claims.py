"""Failures that a report claims only in words, or by what the shell printed."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from triage.core.failure.formats.refusal import cause_of
from triage.core.failure.model import Failure, Stage
from triage.core.kinds.messages import Diagnostic, RuntimeStatus
from triage.core.kinds.not_started import cannot_run
from triage.core.kinds.table import KINDS
from triage.sources.commands.steps import Step
from triage.sources.text.document import Document, clauses
from triage.sources.text.reported_outcome import is_negated

_TOLD = {f"kind{number}": kind for number, kind in enumerate(KINDS.values()) if kind.in_prose}
"""The kinds that people put into words, by the name of their group in the two patterns."""
_SHELL_LINE = re.compile(
    "|".join(f"^[ \t]*+(?P<{name}>{k.in_shell})" for name, k in _TOLD.items() if k.in_shell),
    re.MULTILINE,
)
_PROSE = re.compile(
    "|".join(
        rf"(?:\b|(?=n't))(?P<{name}>{kind.in_prose})(?![\w/-]|\.\w)" for name, kind in _TOLD.items()
    ),
    re.IGNORECASE | re.VERBOSE,
)
_HYPOTHETICAL = re.compile(
    r"\b(?:used to|might|could|would|should|avoids?|prevents?|similar|whether)(?: \w+){0,2} \Z"
)
_MOST_BARE_MESSAGES = 8
_BOILERPLATE = re.compile(r"crash backtrace|crash reproducer|shared memory", re.IGNORECASE)
_STAGE = re.compile(
    r"(?P<RUN>\brun(?:s(?! out| forever)|ning(?! with| after)|[ -]?time)\b|\bI run it|benchmark"
    r"|iree-(?:run|check)-m"
    r"|\bexecut(?:ion|ing|ed)\b|\bdriver\b|local-(?:task|sync)|\binvok)"
    r"|(?P<COMPILE>\bcompil(?:er|ing|ation|e time)\b|iree-(?:compile|opt))",
    re.IGNORECASE,
)
_NAMES_NO_STAGE = re.compile(
    r"\brunning (?=`?iree-(?:compile|opt)|the compiler)|(?<![\w-])--?iree-[\w=-]+", re.IGNORECASE
)


_OF_MLIR = r"'\w+\.[\w.]+' op \w|[Ff]ailed to legalize "
_BARE_MESSAGE = re.compile(
    rf"(?<!`)`(?:error: )?(?P<code>[^`\n]{{15,1000}})`(?!`)"
    r"|(?i:error|message|fails with|says)\W{1,3}\"(?P<quote>[^\"\n]{15,1000})\""
    rf"|(?:^[ \t]*+error: |(?={_OF_MLIR}))(?P<line>[^`\n]{{15,1000}})",
    re.MULTILINE,
)
_ERROR_WORDING = re.compile(
    rf"{_OF_MLIR}|(?i:\b(?:failed to|unable to|cannot|could not|unsupported|unhandled|invalid"
    r"|illegal|exceed\w*|mismatch|not (?:supported|found|implemented)|expected|must be)\b)"
)
_NO_MESSAGE = re.compile(r"(?:^| )--?[a-z]|^[%$#]|\w\(.*\)$|^(?:\S+ ){0,2}\S+$")


def read_claims(
    document: Document,
    gaps: Sequence[tuple[int, int]],
    steps: Sequence[Step],
    logged: Sequence[Failure],
    likely: Stage,
) -> list[Failure]:
    """What `gaps`, the ranges outside IR and commands, claim beyond the `logged` failures.

    `likely` is the stage of a claim that names none.
    """
    shown = {failure.kind for failure in logged}
    claims = list(_printed_by_shell(document, gaps, steps, likely))
    shown_by_shell = {claim.kind for claim in claims}
    if not any(failure.message for failure in logged):
        claims += islice(_bare_messages(document, gaps, likely), _MOST_BARE_MESSAGES)
    loosely = not (logged or claims)
    for start, end in gaps:
        for clause in clauses(document.narration(start, end)):
            said = _said(clause, likely, loosely=loosely)
            claims += [claim for claim in said if claim.kind not in shown_by_shell]
    return list(dict.fromkeys(claim for claim in claims if claim.kind not in shown))


def _bare_messages(
    document: Document, gaps: Sequence[tuple[int, int]], likely: Stage
) -> Iterator[Failure]:
    """Text that looks like a tool's error, and has nothing before it to say which tool's."""
    for start, end in gaps:
        for found in _BARE_MESSAGE.finditer(document.text, start, end):
            message = found[str(found.lastgroup)].strip()
            is_error = found["quote"] or "error: " in found[0] or _ERROR_WORDING.search(message)
            is_warning = "warning: " in document.line_before(found.start())
            if not is_error or is_warning or _NO_MESSAGE.search(message):
                continue
            if cause := cause_of(message):
                yield cannot_run(Stage.COMPILE, cause, message).failure
            elif likely is Stage.COMPILE or re.search(_OF_MLIR, message):
                yield Failure(Stage.COMPILE, Diagnostic.name, message[0].lower() + message[1:])
            else:
                yield Failure(Stage.RUN, RuntimeStatus.name, message)


def _shell_stage(steps: Sequence[Step], position: int, likely: Stage) -> Stage:
    """The stage of the last command before `position`."""
    earlier = [step for step in steps if step.end <= position]
    if not earlier:
        return likely
    return Stage.RUN if earlier[-1].is_run else Stage.COMPILE


def _printed_by_shell(
    document: Document, gaps: Sequence[tuple[int, int]], steps: Sequence[Step], likely: Stage
) -> Iterator[Failure]:
    for start, end in gaps:
        stage = _shell_stage(steps, start, likely)
        for line in _SHELL_LINE.finditer(document.text, start, end):
            kind = _TOLD[str(line.lastgroup)]
            yield Failure(Stage.RUN if kind.is_in_results else stage, kind.name)


def _said(clause: str, likely: Stage, *, loosely: bool) -> Iterator[Failure]:
    """People call any error a crash, so that word counts only `loosely`, where no log is shown."""
    if _BOILERPLATE.search(clause):
        return
    for found in _PROSE.finditer(clause):
        kind = _TOLD[str(found.lastgroup)]
        if is_negated(clause, found.start()) or _HYPOTHETICAL.search(clause, 0, found.start()):
            continue
        if kind.is_in_results:
            if not re.search(r"\b(?:not|n't) (?:wrong|incorrect|differ)", found[0]):
                yield Failure(Stage.RUN, kind.name)
        elif loosely or not found["loosely"]:
            yield Failure(_stage(clause, found.start(), likely), kind.name)


def _stage(clause: str, position: int, likely: Stage) -> Stage:
    plain = _NAMES_NO_STAGE.sub(lambda found: " " * len(found[0]), clause)
    cue = min(_STAGE.finditer(plain), key=lambda c: abs(c.start() - position), default=None)
    return likely if cue is None else Stage[str(cue.lastgroup)]
