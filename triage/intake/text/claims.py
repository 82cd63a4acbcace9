"""Failures that a report claims only in words, or by what the shell printed."""

import re
from collections.abc import Iterator, Sequence

from triage.failure.model import Failure, Kind, Stage
from triage.intake.commands.steps import Step
from triage.intake.text.document import Document, clauses
from triage.intake.text.reported_outcome import is_negated

_SHELL = {
    Kind.CRASH: r"(?:\S{1,300}+ |\[\d+\] ++){0,6}(?:[Ss]egmentation fault|Bus error|Aborted"
    r"|Illegal instruction|Abort trap|Floating point exception)(?:$|:? +[(\d]| {2})",
    Kind.HANG: r"\^C",
    Kind.OUT_OF_MEMORY: r"Killed$",
    Kind.WRONG_RESULT: r"Not equal to tolerance|Mismatched elements|Arrays are not (?:almost )?eq",
}
_SHELL_LINE = re.compile(
    "|".join(f"^[ \t]*+(?P<{kind.name}>{pattern})" for kind, pattern in _SHELL.items()),
    re.MULTILINE,
)
_WORDS = {
    Kind.CRASH: r"""seg[ -]?fault\w*|segmentation[ ]fault|sig(?:segv|abrt|bus|ill|fpe)|segv
        | dump(?:s|ed)?[ ]core|core[ -]?dump\w*|signal[ ](?:11|6|8)|bus[ ]error|0xC0000005
        | (?:code|status|exits?(?:[ ]with)?)[ ](?:13[469]|-11|-6|245|250|-1073741819|3221225477)
        | access[ ]violation|stack[ ]overflow|floating[ -]point[ ]exception|illegal[ ]instruction
        | (?:hits?|trips?|fails|triggers)[ ]an[ ]assert\w*
        | assert(?:ion)?[ ](?:is[ ])?(?:fail\w+|reached|hit|triggered|error)
        | (?P<loosely>crash(?:es|ed|ing)?|aborts|dies|kills[ ]the[ ]compiler)""",
    Kind.HANG: r"""hang(?:s|ing)?|hung|deadlock\w*|freezes|(?:infinite|endless)[ ]loop|stucks?
        | time[sd][ ]out|stalls|without[ ](?:any[ ])?terminat\w+|killed[ ](?:it[ ])?after
        | (?:never|not|n't)[ ](?:finish\w*|terminat\w+|complet(?:es?|ed)|comes?[ ]back|exits)
        | (?:never|not|n't)[ ](?:returns?|ends?)(?![ ](?:an?|the|any|correct|what|up)\b)
        | (?:block|run|spin|loop|take|wait|sit|compile)s[ ](?:\w+[ ])?(?:forever|indefinitely)
        | \w{1,20}(?:s|ing)[ ](?:forever|indefinitely|endlessly)
        | (?:compil(?:e|er|ation)|execution)[ ]time-?outs?
        | still[ ](?:running|going|compiling)[ ]after""",
    Kind.OUT_OF_MEMORY: r"""out[ ]of[ ](?:memory|ram)|oom(?:s|ed|-killed)?
        | (?:exhausts|(?:eats|uses|consumes)[ ](?:up[ ])?all)[ ](?:\w+[ ]){0,2}(?:memory|ram)""",
    Kind.WRONG_RESULT: r"""miscompil\w+|disagree\w*|garbage|comes[ ]out[ ](?:as|wrong)
        | (?:not|n't)[ ]match[ ](?:the[ ])?(?:expected(?=[ ]\()|golden|reference)
        | should[ ](?:agree|be[ ](?:equal|identical))
        | (?:wrong|incorrect|different|bad|unexpected|inconsistent|mismatch\w*)[ ](?:\w+[ ])?
          (?:results?|outputs?|values?|answers?|numerics|numbers|sign)
        | (?:results?|outputs?|values?|answers?)[ ](?:\w+[ ]){0,3}(?:wrong|incorrect|differs?
          |different|mismatch\w*|discrepancy|(?:do|does|did)(?:[ ]not|n't)[ ]match)
        | (?:numeric\w*|accuracy|correctness)[ ](?:issue|error|mismatch|bug|problem|differen)\w*
        | (?:give|return|produce|yield|output|get)s?[ ](?:all[ ]|only[ ])?(?:nans?|zeros)""",
}
_PROSE = re.compile(
    "|".join(
        rf"(?:\b|(?=n't))(?P<{kind.name}>{words})(?![\w/-]|\.\w)" for kind, words in _WORDS.items()
    ),
    re.IGNORECASE | re.VERBOSE,
)
_HYPOTHETICAL = re.compile(
    r"\b(?:used to|might|could|would|should|avoids?|prevents?|similar|whether)(?: \w+){0,2} \Z"
)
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
    for start, end in gaps:
        for clause in clauses(document.narration(start, end)):
            said = _said(clause, likely, loosely=not (logged or shown_by_shell))
            claims += [claim for claim in said if claim.kind not in shown_by_shell]
    return list(dict.fromkeys(claim for claim in claims if claim.kind not in shown))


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
            kind = Kind[str(line.lastgroup)]
            yield Failure(Stage.RUN if kind is Kind.WRONG_RESULT else stage, kind)


def _said(clause: str, likely: Stage, *, loosely: bool) -> Iterator[Failure]:
    """People call any error a crash, so that word counts only `loosely`, where no log is shown."""
    if _BOILERPLATE.search(clause):
        return
    for found in _PROSE.finditer(clause):
        kind = Kind[str(found.lastgroup)]
        if is_negated(clause, found.start()) or _HYPOTHETICAL.search(clause, 0, found.start()):
            continue
        if kind is Kind.WRONG_RESULT:
            if not re.search(r"\b(?:not|n't) (?:wrong|incorrect|differ)", found[0]):
                yield Failure(Stage.RUN, kind)
        elif loosely or not found["loosely"]:
            yield Failure(_stage(clause, found.start(), likely), kind)


def _stage(clause: str, position: int, likely: Stage) -> Stage:
    plain = _NAMES_NO_STAGE.sub(lambda found: " " * len(found[0]), clause)
    cue = min(_STAGE.finditer(plain), key=lambda c: abs(c.start() - position), default=None)
    return likely if cue is None else Stage[str(cue.lastgroup)]
