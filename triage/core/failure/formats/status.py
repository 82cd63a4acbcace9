"""The status that IREE's runtime returns, and its check of expected outputs."""

import re
from collections.abc import Sequence

from triage.core.failure.formats import Reading, excerpt
from triage.core.outcome import Cause, Failure, Kind, Stage

_CODES = (
    "CANCELLED|UNKNOWN|INVALID_ARGUMENT|DEADLINE_EXCEEDED|NOT_FOUND|ALREADY_EXISTS"
    "|PERMISSION_DENIED|RESOURCE_EXHAUSTED|FAILED_PRECONDITION|ABORTED|OUT_OF_RANGE|UNIMPLEMENTED"
    "|INTERNAL|UNAVAILABLE|DATA_LOSS|UNAUTHENTICATED|DEFERRED|INCOMPATIBLE"
)
_STATUS = re.compile(rf"(?:^|:\d{{1,9}}: )((?:{_CODES})(?:;.*|$))")
_CONTINUED = re.compile(r"\s*\[ ?\d+\] +(?:native|bytecode)|\s+(?:Tried: |at )|\s+\S+: [A-Z_]+;")
_MISMATCH = re.compile(r"\s*\[FAILED\] (result\[\d+\]: .*)")
_WRONG_COUNT = re.compile(r"\s*\[FAILED\] expected (\d+) list elements but (\d+) provided")
_CAUSES = {
    Cause.BAD_FLAG: re.compile(r"flag '[^']*' not recognized|parsing flag|flag value"),
    Cause.NO_DEVICE: re.compile(
        r"creating driver for device|no driver '[^']*' registered|creating device '"
        r"|HAL device `[^`]*` not found or unavailable|no (?:\w+ ){0,3}devices? (?:found|available)"
    ),
    Cause.BAD_INPUT: re.compile(
        r"parsing (?:function inputs|input |value '|expected)|looking up function"
        r"|input list and function mismatch|no --function=|no function specified"
        r"|INVALID_ARGUMENT; input ?\d+ .{0,40}mismatch|io/formats/|parameter file"
    ),
    Cause.MISSING_FILE: re.compile(r"(?:failed|unable) to open file"),
}


def read(lines: Sequence[str], at: int) -> Reading | None:
    """Reads the runtime status, or the mismatch of a result, that starts at line `at`."""
    if count := _WRONG_COUNT.match(lines[at]):
        message = f"{count[1]} results are expected, and the function has {count[2]}"
        return Reading(Failure(Stage.RUN, Kind.NOT_STARTED, message, Cause.BAD_INPUT), at + 1)
    if mismatch := _MISMATCH.match(lines[at]):
        has_values = "expected:" in "".join(lines[at + 1 : at + 2])
        shown = lines[at : at + 5] if has_values else [lines[at]]
        failure = Failure(Stage.RUN, Kind.WRONG_RESULT, mismatch[1], excerpt=excerpt(shown))
        return Reading(failure, at + len(shown))
    if not (found := _STATUS.search(lines[at])) or found[1] == lines[at].partition(";")[0]:
        return None
    end = at + 1
    while end < len(lines) and _CONTINUED.match(lines[end]):
        end += 1
    whole = " ".join(lines[at:end])
    cause = next((cause for cause, words in _CAUSES.items() if words.search(whole)), None)
    kind = Kind.NOT_STARTED if cause else Kind.STATUS
    message = found[1].rstrip("; :")
    return Reading(Failure(Stage.RUN, kind, message, cause, excerpt=excerpt(lines[at:end])), end)
