"""A compiler that never got as far as the bug: flags, files, targets and syntax."""

import re
from collections.abc import Sequence

from triage.core.failure.formats import Reading, excerpt
from triage.core.outcome import Cause, Failure, Kind, Stage

_LINES = {
    Cause.BAD_FLAG: re.compile(
        r"\s*(?:\S+: )?(Unknown command line argument '[^']*'|for the -\S+ option: .*"
        r"|(?:Too many|Not enough) positional .*|Unknown CPU for target architecture.*)"
    ),
    Cause.MISSING_FILE: re.compile(
        r"\s*(?:\S+: )?(?:error(?: opening \w+ file)?: )?"
        r"((?:cannot|[Cc]ould not) open (?:input|output) file.*)"
    ),
    Cause.NO_TOOL: re.compile(r"(?:\S+: ){0,2}(\S*(?:iree-[\w-]+|-opt): (?:command )?not found)$"),
}
_DIAGNOSTICS = {
    Cause.NO_TARGET: re.compile(
        r"no HAL devices defined|no HAL target (?:devices|backends) specified"
        r"|(?:ROCM|ROCm|HIP|AMDGPU) target not set|missing (?:HIP|ROCM) target"
        r"|device alias \S+ does not provide any executable targets"
    ),
    Cause.BAD_FLAG: re.compile(
        r"unregistered device alias|target (?:backend|device) '[^']*' not registered"
        r"|unregistered target (?:backend|device)|Unknown \w+ target '|unknown custom value for -"
        r"|MLIR Textual PassPipeline Parser|<Pass-Options-Parser>|compile-from phase \S+ must prec"
        r"|'[^']*' does not refer to a registered pass"
    ),
    Cause.MISSING_FILE: re.compile(
        r"(?:cannot|could not|[Ff]ailed to) open .{0,500}No such file or directory"
    ),
    # Only what nothing but the parser says: "expected ..." is often a verifier's.
    Cause.BAD_IR: re.compile(
        r"custom op '|Dialect `[^']*' not found for custom op|unregistered operation '"
        r"|operation being parsed with an unregistered dialect"
        r"|unknown +(?:attribute|type) `[^`]*` in dialect|use of undeclared SSA value"
        r"|use of value '[^']*' expects different type|redefinition of (?:SSA value|block)"
        r"|undefined symbol alias id|reference to an undefined block|unexpected character$"
        r"|expected (?:operation name in quotes|non-function type|SSA operand|attribute value)$"
        r"|expected valid keyword$"
        r"|expected '[^\w']{1,2}'(?:$| (?:to|in|after|or) )|unbalanced '.' character"
        r"|[#!]\S+ ?.{0,200}(?:attribute|type) created with unregistered dialect"
        r"|bytecode version \d+ is newer|attempting to parse a byte at the end of the bytecode"
    ),
}


def cause_of(diagnostic: str) -> Cause | None:
    """Why the tool did not start its work, if that is what this diagnostic says."""
    return next((cause for cause, words in _DIAGNOSTICS.items() if words.match(diagnostic)), None)


def read(lines: Sequence[str], at: int) -> Reading | None:
    """Reads the complaint about a flag, a file or a missing tool at line `at`."""
    for cause, pattern in _LINES.items():
        if found := pattern.match(lines[at]):
            hints = [line for line in lines[at + 1 : at + 2] if "Did you mean" in line]
            quoted = excerpt([found[1], *hints])
            failure = Failure(Stage.COMPILE, Kind.NOT_STARTED, found[1], cause, excerpt=quoted)
            return Reading(failure, at + 1)
    return None
