"""A native crash: its last words, LLVM's banner, the stack and what the shell says after it."""

import re
import signal
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from triage.failure.formats import Reading, excerpt
from triage.failure.frames import innermost_pass, read_frame, read_stack
from triage.failure.model import Cause, Failure, Frame, Kind, Stage

_LAST_WORDS = (
    (Cause.LLVM_ERROR, re.compile(r"(?:^\W{0,8}|: )(LLVM ERROR: .*)")),
    (Cause.ASSERTION, re.compile(r"(?:^|: )(Assertion [`'‘].*) failed\.?`?\s*$")),  # noqa: RUF001
    (Cause.ASSERTION, re.compile(r"^\s*(Assertion failed: .*?)(?:, (?:function|file) .*)?$")),
    (Cause.UNREACHABLE, re.compile(r"^\s*(UNREACHABLE executed)")),
    (Cause.SIGNAL, re.compile(r"^\s*(terminate called .*|libc\+\+abi\S* terminating .*)")),
    (Cause.SIGNAL, re.compile(r"^\s*(\*\*\* stack smashing detected|double free or corruption)")),
    (Cause.SIGNAL, re.compile(r"^\s*((?:free|malloc|realloc|munmap_chunk)\(\): [a-z ]+)")),
)
_BANNER = re.compile(
    r"\s*(?:(?:PLEASE submit a bug report|Please report issues) to |Stack dump(?::| without)"
    r"|\d+\.\s+(?:Program arguments:|Running pass|MLIR Parser:)|Exception Code: 0x)"
)
_RUNNING_PASS = re.compile(r"""\s*\d+\.\s+Running pass ['"](.+?)['"] on """)
_SIGNAL_NAMED = re.compile(
    r"\s*(?:\*\*\* |(?:Program|Thread \d.{0,60}) (?:received|terminated with) signal "
    r"|\* thread #.{0,200}stop reason = (?:signal )?)(SIG[A-Z]+|EXC_BAD_ACCESS)"
)
_SHELL_WORDS = {
    "segmentation fault": "SIGSEGV",
    "aborted": "SIGABRT",
    "abort trap": "SIGABRT",
    "abort": "SIGABRT",
    "iot instruction": "SIGABRT",
    "bus error": "SIGBUS",
    "illegal instruction": "SIGILL",
    "illegal hardware instruction": "SIGILL",
    "floating point exception": "SIGFPE",
    "trace/breakpoint trap": "SIGTRAP",
}
_WORDS = "|".join(_SHELL_WORDS)
_SHELL = re.compile(
    rf"\s*(?:({_WORDS})(?:: \d+|\s+\(core dumped\).*)?\s*$"
    rf"|(?:zsh: |\[\d+\]\s+\d+ |\S+: line \d+:\s+\d+ )({_WORDS})\b)",
    re.IGNORECASE,
)
_OUT_OF_MEMORY = re.compile(r"bad_alloc|out of memory|[Aa]llocation failed")
_LINES_BEFORE_THE_STACK = 40
_OVERFLOW_FRAMES = 200


def read(lines: Sequence[str], at: int) -> Reading | None:
    words = _last_words(lines[at])
    if not (words or _BANNER.match(lines[at]) or _signal_in(lines[at]) or read_frame(lines[at])):
        return None
    cause, message = words or (Cause.SIGNAL, "")
    stack_at = _past_banner(lines, at + 1 if words else at, patient=bool(words))
    frames, end = read_stack(lines, stack_at)
    # Threads that die together each print a stack, and the shell reports the death once more.
    while (more := read_stack(lines, end))[0]:
        end = more[1]
    if end < len(lines) and _signal_in(lines[end]):
        end += 1
    said = [*lines[at:stack_at], *lines[max(end - 1, stack_at) : end]]
    signal_name = next(filter(None, map(_signal_in, said)), None)
    if not (words or signal_name or len(frames) > 1 or any(map(_BANNER.match, said))):
        return None

    if cause is Cause.UNREACHABLE and at and (reason := lines[at - 1].strip().strip("`")):
        message, said = f"{message}: {reason}", [reason, *said]
    if what := next((line for line in said[1:2] if line.strip().startswith("what():")), None):
        message = f"{message}: {what.partition(':')[2].strip()}"
    passes = [found[1] for line in said if (found := _RUNNING_PASS.match(line))]
    failure = Failure(
        stage_of(said, frames),
        Kind.CRASH,
        message,
        cause,
        signal_name or ("SIGABRT" if words and cause is not Cause.LLVM_ERROR else None),
        pass_name=passes[-1] if passes else None,
        excerpt=excerpt(
            line
            for line in said
            if _RUNNING_PASS.match(line) or not (_BANNER.match(line) or read_frame(line))
        ),
    )
    if cause is not Cause.ASSERTION and _OUT_OF_MEMORY.search(message):
        failure = replace(failure, kind=Kind.OUT_OF_MEMORY, cause=None)
    return Reading(with_frames(failure, frames), max(end, at + 1))


def with_frames(failure: Failure, frames: tuple[Frame, ...]) -> Failure:
    """`failure` with this stack and all that follows from it."""
    overflowed = failure.cause is Cause.SIGNAL and not failure.message and _repeats(frames)
    return replace(
        failure,
        frames=frames,
        cause=Cause.STACK_OVERFLOW if overflowed else failure.cause,
        pass_name=failure.pass_name or innermost_pass(frames),
    )


def signal_of(status: int) -> str | None:
    """The signal behind an exit status, also as a shell or a Python wrapper passes it on."""
    fatal = {signal.Signals[name] for name in (*_SHELL_WORDS.values(), "SIGKILL")}
    for number in signal.Signals:
        if status == -number or (number in fatal and status in (128 + number, 256 - number)):
            return number.name
    return None


def _last_words(line: str) -> tuple[Cause, str] | None:
    for cause, pattern in _LAST_WORDS:
        if found := pattern.search(line):
            return cause, found[1].strip()
    return None


def _signal_in(line: str) -> str | None:
    if found := _SHELL.match(line):
        return _SHELL_WORDS.get((found[1] or found[2]).lower())
    if found := _SIGNAL_NAMED.match(line):
        name = found[1].replace("EXC_BAD_ACCESS", "SIGSEGV")
        return None if name == "SIGINT" else name
    return "SIGSEGV" if line.lstrip().startswith("Exception Code: 0xC0000005") else None


def _past_banner(lines: Sequence[str], at: int, patient: bool) -> int:
    """Where the stack starts. Last words can run over many lines, and a debugger talks."""
    end = at
    for here in range(at, len(lines)):
        line = lines[here]
        if read_frame(line):
            return here
        if _BANNER.match(line) or _signal_in(line) or line.strip().startswith("what():"):
            end, patient = here + 1, bool(_SIGNAL_NAMED.match(line))
            if _SHELL.match(line):
                break
        elif line.startswith("```") or here - end >= (_LINES_BEFORE_THE_STACK if patient else 2):
            break
    return end


def stage_of(said: Sequence[str], frames: Sequence[Frame]) -> Stage:
    names = [*said, *(f"{frame.module} {frame.function}" for frame in frames)]
    runtime = re.compile(r"iree-(?:run|benchmark|check)-module|\biree_(?:hal|vm|task)_")
    in_compiler = any("mlir::" in name or "IREECompiler" in name for name in names)
    return Stage.RUN if not in_compiler and any(map(runtime.search, names)) else Stage.COMPILE


def _repeats(frames: Sequence[Frame]) -> bool:
    """Whether the stack is as long as dumps get, and is a few frames over and over."""
    places = Counter(frame.address or frame.function for frame in frames)
    return len(frames) >= _OVERFLOW_FRAMES and len(places) <= len(frames) // 4
