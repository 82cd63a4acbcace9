"""What Python's `faulthandler` prints when the interpreter dies or times out."""

import re
from collections.abc import Sequence

from triage.core.failure import signals
from triage.core.failure.formats import Reading, excerpt
from triage.core.outcome import Cause, Failure, Frame, Kind, Stage

_HEADLINE = re.compile(
    r"(?:Fatal Python error|Windows fatal exception): (.+)|^Timeout \([\d:.]+\)!"
)
_THREAD = re.compile(r"\s*+(Current thread|Thread|Stack)\b.{0,200}\(most recent call first\):")
_FRAME = re.compile(r'\s*+File "([^"]*)", line (\d{1,9}) in (.*)')
_OTHER = re.compile(
    r"\s*+(?:$|Extension modules: |Python runtime state: |Garbage-collecting|<no Python frame>"
    r"|\.\.\.$|Current thread's C stack|Binary file )"
)


def starts(line: str) -> bool:
    """Whether this line is the headline of the fault handler's output."""
    return bool(_HEADLINE.search(line))


def read(lines: Sequence[str], at: int) -> Reading | None:
    """Reads the crash or timeout that starts at line `at`, with its Python stack."""
    if not (headline := _HEADLINE.search(lines[at])):
        return None
    threads: list[list[Frame]] = [[]]
    current = None
    end = at + 1
    while end < len(lines):
        if thread := _THREAD.match(lines[end]):
            threads.append([])
            current = threads[-1] if thread[1] == "Current thread" else current
        elif found := _FRAME.match(lines[end]):
            index = len(threads[-1])
            threads[-1].append(Frame(index, function=found[3], file=found[1], line=int(found[2])))
        elif not (_OTHER.match(lines[end]) or signals.from_shell(lines[end])):
            break
        end += 1
    # The main thread is printed last.
    frames = tuple(threads[-1] if current is None else current)
    quoted = excerpt([headline[0]])
    if not headline[1]:
        return Reading(Failure(Stage.SCRIPT, Kind.HANG, frames=frames, excerpt=quoted), end)
    signal = signals.from_words(headline[1])
    message = "" if signal else headline[0]
    failure = Failure(
        Stage.SCRIPT, Kind.CRASH, message, Cause.SIGNAL, signal or "SIGABRT", frames, excerpt=quoted
    )
    return Reading(failure, end)
