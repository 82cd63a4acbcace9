"""A native crash: its message, LLVM's banner, the stack and what the shell says after it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from triage.core.failure import signals
from triage.core.failure.formats import Reading, excerpt, fault_handler
from triage.core.failure.frames import innermost_pass, read_frame, read_stack
from triage.core.outcome import Cause, Failure, Frame, Kind, Stage

# What glibc's allocator and its fortified functions say before they abort.
_CORRUPTION = (
    r"(?:\w*(?:free|alloc|mallinfo|_chunk)\w*|tcache_thread_shutdown)\(\): [a-z][a-z_ >-]+"
    r"|double free or \w+|corrupted (?:size vs\. prev_size|double-linked list)"
    r"|invalid fastbin entry|break adjusted to free malloc space"
    r"|(?:stack smashing|buffer overflow) detected|Fatal glibc error: .*"
)
# ROCm's runtime aborts at a fault in a kernel. The addresses in its message differ between runs.
_GPU_FAULT = re.compile(
    r"(?:^\W{0,8}|aborting with error ?: )(HSA_STATUS_ERROR\w*: [^.]*|Memory access fault by GPU)"
)
_FATAL_MESSAGES = (
    (Cause.LLVM_ERROR, re.compile(r"(?:^\W{0,8}|: )(LLVM ERROR: .*)")),
    (Cause.ASSERTION, re.compile(r"(?:^\W{0,8}|: )(Assertion [`'].{0,2000}') failed")),
    (Cause.ASSERTION, re.compile(r"^\s*+(Assertion failed: .*?)(?:, (?:function|file) .*)?$")),
    (Cause.UNREACHABLE, re.compile(r"^\s*+(UNREACHABLE executed)")),
    (Cause.SIGNAL, re.compile(r"^\s*+(terminate called .*|libc\+\+abi\S* terminating .*)")),
    (Cause.SIGNAL, re.compile(rf"^\s*+(?:\*\*\* )?({_CORRUPTION})")),
    (Cause.SIGNAL, _GPU_FAULT),
)
_BANNER = re.compile(
    r"\s*+(?:(?:PLEASE submit a bug report|Please report issues) to |Stack dump(?::| without)"
    r"|\d+\.\s+(?:Program arguments:|Running pass|MLIR Parser:)|Exception Code: 0x)"
)
_RUNNING_PASS = re.compile(r"""\s*+\d+\.\s+Running pass ['"](.+?)['"] on """)
_WHAT = re.compile(r"\s*+what\(\):\s*(.*)")
_RUNTIME = re.compile(r"iree-(?:run|benchmark|check)-module|\biree_(?:hal|vm|task)_")
_OUT_OF_MEMORY = re.compile(r"bad_alloc|out of memory|[Aa]llocation failed")
_LINES_BEFORE_THE_STACK = 40
_OVERFLOW_FRAMES = 200


def read(lines: Sequence[str], at: int) -> Reading | None:
    """Reads the crash that starts at line `at`."""
    words = _fatal_message(lines[at])
    if not (words or _announces(lines[at]) or len(read_stack(lines, at)[0]) > 1):
        return None
    cause, message = words or (Cause.SIGNAL, "")
    stack_at = _past_banner(lines, at + 1 if words else at, may_be_far=bool(words))
    frames, end = _stack(lines, stack_at)
    said = [*lines[at:stack_at], *lines[max(end - 1, stack_at) : end]]
    if cause is Cause.UNREACHABLE and at and (reason := lines[at - 1].strip().strip("`")):
        message, said = f"{message}: {reason}", [reason, *said]
    if what := next(filter(None, map(_WHAT.match, said)), None):
        message = f"{message}: {what[1]}"
    # `LLVM ERROR` can also end in a plain exit.
    implied = "SIGABRT" if words and cause is not Cause.LLVM_ERROR else None
    passes = [found[1] for line in said if (found := _RUNNING_PASS.match(line))]
    failure = Failure(
        stage_of(lines[max(at - 2, 0) : stack_at], frames),
        Kind.CRASH,
        message,
        cause,
        next(filter(None, map(_signal_in, said)), implied),
        pass_name=passes[-1] if passes else None,
        excerpt=excerpt(filter(_is_worth_quoting, said)),
    )
    if cause is not Cause.ASSERTION and _OUT_OF_MEMORY.search(message):
        failure = replace(failure, kind=Kind.OUT_OF_MEMORY, cause=None)
    return Reading(with_frames(failure, frames), max(end, at + 1))


def with_frames(failure: Failure, frames: tuple[Frame, ...]) -> Failure:
    """`failure` with this stack, the pass that it names, and any stack overflow that it shows."""
    overflowed = failure.cause is Cause.SIGNAL and not failure.message and _repeats(frames)
    return replace(
        failure,
        frames=frames,
        cause=Cause.STACK_OVERFLOW if overflowed else failure.cause,
        pass_name=failure.pass_name or innermost_pass(frames),
    )


def stage_of(context: Sequence[str], frames: Sequence[Frame]) -> Stage:
    """The stage of a crash: compiling, unless the lines and frames name only the runtime."""
    text = "\n".join([*context, *(f"{frame.module} {frame.function}" for frame in frames)])
    in_compiler = "mlir::" in text or "IREECompiler" in text
    ran = "EXEC @" in text or _RUNTIME.search(text) or any(map(_GPU_FAULT.search, context))
    return Stage.RUN if ran and not in_compiler else Stage.COMPILE


def _fatal_message(line: str) -> tuple[Cause, str] | None:
    for cause, pattern in _FATAL_MESSAGES:
        if found := pattern.search(line):
            return cause, found[1].strip()
    return None


def _signal_in(line: str) -> str | None:
    return signals.from_shell(line) or signals.from_debugger(line)


def _announces(line: str) -> bool:
    return bool(_BANNER.match(line) or _signal_in(line))


def _is_worth_quoting(line: str) -> bool:
    return bool(_RUNNING_PASS.match(line)) or not (_BANNER.match(line) or read_frame(line))


def _past_banner(lines: Sequence[str], at: int, may_be_far: bool) -> int:
    """Where the stack starts. A fatal message or a debugger's output can be many lines long."""
    end = at
    for here in range(at, len(lines)):
        line = lines[here]
        if read_frame(line) or fault_handler.starts(line):
            return here
        if signals.from_shell(line):
            return here + 1
        if _announces(line) or _WHAT.match(line):
            end, may_be_far = here + 1, bool(signals.from_debugger(line))
        elif line.startswith("```") or here - end >= (_LINES_BEFORE_THE_STACK if may_be_far else 2):
            break
    return end


def _stack(lines: Sequence[str], at: int) -> tuple[tuple[Frame, ...], int]:
    if at < len(lines) and (in_python := fault_handler.read(lines, at)):
        return in_python.failure.frames, in_python.end
    frames, end = read_stack(lines, at)
    # lldb shows the top frame before the stack; threads that die together each print theirs.
    while frames and (more := read_stack(lines, _past_prompt(lines, end)))[0]:
        frames, end = frames if len(frames) > 1 else more[0], more[1]
    return frames, end + 1 if frames and end < len(lines) and _signal_in(lines[end]) else end


def _past_prompt(lines: Sequence[str], at: int) -> int:
    for here in range(at, min(at + 16, len(lines) - 2)):
        if lines[here].startswith("(lldb) ") and signals.from_debugger(lines[here + 1]):
            return here + 2
    return at


def _repeats(frames: Sequence[Frame]) -> bool:
    """Whether the stack is as long as dumps get, and is a few frames over and over."""
    places = {frame.address or frame.function for frame in frames}
    return len(frames) >= _OVERFLOW_FRAMES and len(places) <= len(frames) // 4
