"""Reports of the sanitizers, violations of the one-definition rule among them."""

import re
from collections.abc import Sequence

from triage.core.failure.formats import Reading, excerpt, unique
from triage.core.failure.formats.crash import stage_of, with_frames
from triage.core.failure.frames import read_frame, read_stacks
from triage.core.outcome import Cause, Failure, Frame, Kind, Stage
from triage.system.binary.demangle import demangle

_HEADLINE = re.compile(
    r"\s*(?:==\d+== ?)?(?:ERROR|WARNING|SUMMARY): (\w+Sanitizer): "
    r"(.+?)(?: on | \(|:? 0x| at | in | [/.]|:|$)"
)
_UNDEFINED = re.compile(r"\s*(\S+):(\d{1,9}):\d+: runtime error: (.*)")
_GLOBAL = re.compile(r"\s*\[\d\] size=\d+ '(.+)' (\S+)(?: in (\S+))?")
_ACCESS = re.compile(r"\s*(?:READ|WRITE) of size")
_LONGEST_REPORT = 2000


def read(lines: Sequence[str], at: int) -> Reading | None:
    """Reads the sanitizer report that starts at line `at`."""
    place: tuple[Frame, ...] = ()
    if found := _HEADLINE.match(lines[at]):
        message = f"{found[1]}: {found[2]}"
    elif found := _UNDEFINED.match(lines[at]):
        message = f"UndefinedBehaviorSanitizer: {found[3]}"
        place = (Frame(0, file=found[1], line=int(found[2])),)
    else:
        return None
    end = _end(lines, at)
    report = lines[at:end]
    if "odr-violation" in message:
        return Reading(_odr_violation(report), end)
    frames = next(iter(read_stacks("\n".join(report))), place)
    quoted = excerpt([report[0], *filter(_ACCESS.match, report[:3])])
    stage = stage_of(report, frames)
    failure = Failure(stage, Kind.CRASH, message, Cause.SANITIZER, excerpt=quoted)
    return Reading(with_frames(failure, frames), end)


def _end(lines: Sequence[str], at: int) -> int:
    """After the summary, or after the last frame of a report that was cut short."""
    end = at + 1
    for here in range(at, min(at + _LONGEST_REPORT, len(lines))):
        line = lines[here]
        if line.lstrip().startswith("SUMMARY: "):
            return here + 1
        if here - end > 8 or (here > at and (_HEADLINE.match(line) or _UNDEFINED.match(line))):
            break
        if read_frame(line) or _GLOBAL.match(line):
            end = here + 1
    return end


def _odr_violation(report: Sequence[str]) -> Failure:
    copies = [found for line in report if (found := _GLOBAL.match(line))]
    summarized = re.findall(r"global '([^']+)'", report[-1])
    symbols = unique(map(demangle, [copy[1] for copy in copies] or summarized))
    return Failure(
        Stage.RUN,
        Kind.ODR,
        f"odr-violation: {', '.join(symbols) or 'a global'} is defined twice",
        Cause.SANITIZER,
        symbols=symbols,
        files=unique(copy[3] or copy[2] for copy in copies),
        excerpt=excerpt([report[0], *(copy[0] for copy in copies)]),
    )
