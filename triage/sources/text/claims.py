"""What a report claims outside its logs: a quoted message, a signal, or a failure in words."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from triage.core.failure.formats.refusal import cause_of
from triage.core.failure.logs import read_failures
from triage.core.kinds.messages import Diagnostic, RuntimeStatus
from triage.core.kinds.table import KINDS, is_at_a_limit, is_bug, is_wrong_result
from triage.core.outcome import Cause, Failure, Stage, cannot_run
from triage.sources.commands.steps import PastedCommand
from triage.sources.text.document import UNSPACED, Document, Span, clauses, line_before
from triage.sources.text.reported_outcome import is_negated

_TOLD = {f"kind{number}": kind for number, kind in enumerate(KINDS.values()) if kind.in_prose}
"""The kinds that people put into words, by the name of their group in the two patterns."""
_PASTED = re.compile(
    "|".join(f"(?P<{name}>{kind.in_shell})" for name, kind in _TOLD.items() if kind.in_shell),
    re.MULTILINE | re.ASCII,
)
_PROSE = re.compile(
    "|".join(
        rf"(?:\b|(?=n't))(?P<{name}>{kind.in_prose})(?![\w/-]|\.\w)" for name, kind in _TOLD.items()
    ),
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
_AT_RUN_TIME = re.compile(
    r"(?i)\brun[ -]?time\b|\b(?:run|running|execut\w+) (?:it|the module)\b|iree-(?:run|bench|check)"
    r"|\b(?:execut(?:ion|ed)|driver|invok\w+)\b(?!-)|local-(?:task|sync)"
)
_OF_MLIR = r"'\w+\.[\w.]+' op \w|[Ff]ailed to legalize "
_MESSAGE = re.compile(
    rf'(?:(?:^[ \t]*+|(?<=[`"„「:：] )|(?<=[`"„「：]))error: |(?={_OF_MLIR}))'  # noqa: RUF001
    rf'(?P<line>(?:[^`"\n{UNSPACED}]|"[\w.]+"){{15,1000}})'
    r"|(?P<link>(?<!: )(?:undefined|duplicate) (?:hidden )?symbol: (?a:[\w.$]*\w))"
    r'|(?i:error|message|fails with|says)\W{1,3}"(?P<quote>[^"\n]{15,1000})"'
    r"|(?<!`)`(?!error: )(?=[^`\n]*(?i:failed to|unable to|cannot|could not|un(?:supported|handled)"
    r"|invalid|illegal|exceed|mismatch|not supported|expected|must be))(?P<code>[^`\n]{15,1000})`",
    re.MULTILINE,
)
_NO_MESSAGE = re.compile(r"(?:^| )--?[a-z]|^[%$#\s]|\w\(.*\)$|^(?:\S+ ){0,2}\S+$")
_DELIMITED = re.compile(r'(?<=[`"„「])[^`"」\n]{15,300}(?=[`"」])')
_PLAIN_WORDS = re.compile(r"(?:\b[A-Za-z]+ ){3,}[a-z]+\b")
_MOST_MESSAGES = 8


def read_claims(
    document: Document,
    gaps: Sequence[Span],
    steps: Sequence[PastedCommand],
    logged: Sequence[Failure],
) -> list[Failure]:
    """What `gaps`, the ranges outside IR and commands, claim beyond the `logged` failures.

    A claim has an `excerpt` or a `message` only if a tool or a shell has printed it.
    """
    likely = Stage.RUN if any(step.is_run for step in steps) else Stage.COMPILE
    claims = list(_printed_by_shell(document, gaps, steps, likely))
    if not any(failure.message for failure in logged):
        claims += islice(_messages(document, gaps, likely), _MOST_MESSAGES)
    pasted = [*logged, *claims]
    prose = (each for gap in gaps for each in clauses(document.narration(*gap)))
    told = [claim for clause in prose for claim in _said(clause, likely)]
    exact = {(claim.stage, claim.kind) for claim in told if claim.cause}
    told = [claim for claim in told if claim.cause or (claim.stage, claim.kind) not in exact]
    claims += [claim for claim in told if _adds_to(pasted, claim, likely)]
    shown = {failure.kind for failure in logged}
    return list(dict.fromkeys(claim for claim in claims if claim.kind not in shown))


def _adds_to(pasted: Sequence[Failure], told: Failure, likely: Stage) -> bool:
    """Words such as "it crashes" or "the wrong type" are about what is pasted, if anything is."""
    own = [each for each in pasted if each.stage is not Stage.BUILD and is_bug(each)]
    if any(each.kind == told.kind for each in pasted):
        return False
    if is_wrong_result(told):
        return likely is Stage.RUN or all(each.stage is not Stage.COMPILE for each in own)
    if is_at_a_limit(told):  # The stack of a hang is that of whatever stopped it.
        return not any(each.message for each in own)
    return not pasted or (told.cause is Cause.SIGNAL and not own)


def _messages(document: Document, gaps: Sequence[Span], likely: Stage) -> Iterator[Failure]:
    """Text that looks like a tool's error, and has nothing before it to say which tool's."""
    for found in (each for gap in gaps for each in _MESSAGE.finditer(document.text, *gap)):
        message = found[str(found.lastgroup)].removeprefix("error: ").rstrip()
        is_warning = "warning: " in line_before(document.text, found.start())
        if found["link"]:
            yield from read_failures(f"iree-lld: error: {message}")
        elif is_warning or _NO_MESSAGE.search(message):
            continue
        elif cause := cause_of(message):
            yield cannot_run(Stage.COMPILE, cause, message).failure
        elif likely is Stage.COMPILE or re.search(_OF_MLIR, message):
            yield Failure(Stage.COMPILE, Diagnostic.name, message[0].lower() + message[1:])
        else:
            yield Failure(Stage.RUN, RuntimeStatus.name, message)


def quoted_phrases(document: Document, gaps: Sequence[Span]) -> tuple[str, ...]:
    """The longest run of plain words in the title, and in each quotation and fenced line.

    Whether one is an error's words is asked of the tool, whose binary has all its messages.
    """
    quotes = document.text[:300].strip().split("\n")[:1]
    for _, text, fenced in (part for gap in gaps for part in document.parts(*gap)):
        quotes += text.split("\n")[:_MOST_MESSAGES] if fenced else _DELIMITED.findall(text)
    longest = (max(_PLAIN_WORDS.findall(quote[:300]), key=len, default="") for quote in quotes)
    return tuple(dict.fromkeys(filter(None, longest)))[:_MOST_MESSAGES]


def _printed_by_shell(
    document: Document, gaps: Sequence[Span], steps: Sequence[PastedCommand], likely: Stage
) -> Iterator[Failure]:
    for start, end in gaps:
        earlier = [Stage.RUN if s.is_run else Stage.COMPILE for s in steps if s.end <= start]
        for found in islice(_PASTED.finditer(document.text, start, end), _MOST_MESSAGES):
            kind, before = _TOLD[str(found.lastgroup)], line_before(document.text, found.start())
            stage = Stage.RUN if _AT_RUN_TIME.search(before) else next(reversed(earlier), likely)
            if not is_negated(before, len(before)):
                yield Failure(kind.claimed_stage(stage), kind.name, excerpt=found[0].strip())
                break


def _said(clause: str, likely: Stage) -> Iterator[Failure]:
    for found in _PROSE.finditer(clause):
        kind = _TOLD[str(found.lastgroup)]
        stage = Stage.COMPILE if "ompil" in clause else likely
        stage = kind.claimed_stage(Stage.RUN if _AT_RUN_TIME.search(clause) else stage)
        claim = Failure(stage, kind.name, cause=Cause.SIGNAL if found["signal"] else None)
        if not is_negated(clause, found.start()):
            yield replace(claim, cause=Cause.ASSERTION) if found["assertion"] else claim
