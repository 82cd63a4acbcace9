"""Picks the frames of a stack that tell one bug from another, and shortens their names."""

import re
from functools import lru_cache

from triage.core.outcome import Cause, Failure, Frame, Stage

_NOISE = re.compile(
    r"\(anonymous namespace\)::|`anonymous namespace'::|\{anonymous\}::"
    r"|\[abi:\w+\]|\[clone [\w.]+\]"
)
_TOKEN = re.compile(
    r"""(?P<operator>(?<!\w)operator(?:
            \ ?(?:\(\)|\[\]|<=>|<<=?|>>=?|->\*?|&&|\|\||\+\+|--|[-+*/%^&|~!=<>]=?|,|""\ ?\w+)
            | (?:\ [\w:*&\[\]]+)+ ))
      | (?P<closure>'(?:lambda|unnamed)\d*'|\$_\d+|<lambda_\w+>|\{(?=lambda|unnamed))
      | (?P<open>[<(\[{]) | (?P<close>[>)\]}]) | (?P<space>\ +) | -> | :: | \w+ | .""",
    re.VERBOSE,
)
_QUALIFIER = re.compile(r"\) ?(?:(?:const|volatile|noexcept|&&|&) ?){1,4}(?=::|$| \(|\[)")
_MANGLED_START = re.compile(r"_ZZ*N?K?")
_LENGTH = re.compile(r"[1-9]\d{0,3}")
_PASS = re.compile(r"(\w+)::runOnOperation(?:::|$)")
_PASS_MACHINERY = ("OpToOpPassAdaptor", "Pass", "OperationPass", "InterfacePass")
_HANDLER_DEPTH = 5
_CRASH_HANDLING = re.compile(
    r"llvm::sys::|SignalHandler|llvm::report_|llvm::llvm_unreachable|llvm::CrashRecovery"
    r"|_*(?:GI_)?_*(?:abort|raise|assert|pthread_kill|restore_rt|sigtramp|gsignal|libc_|cxa_)"
    r"|start_thread$|_*clone3?$|_start$"
    r"|_*(?:asan|sanitizer|interceptor|ubsan|tsan)|std::terminate"
)
_SYSTEM_LIBRARY = re.compile(
    r"(?:^|/)(?:libc[.-]|libstdc\+\+|libpthread|libsystem|ld-linux|linux-vdso|dyld$"
    r"|(?i:ntdll|kernel32|kernelbase|ucrtbased?|vcruntime\w+|msvcp\w+)\.(?i:dll))"
)
# Casts, accessors, walkers and the pass manager stand in the stacks of unrelated bugs.
_GENERIC = re.compile(
    r"std::|__gnu_cxx::|llvm::(?:\w*cast\w*|isa\w*|Cast\w+|function_ref|unique_function|detail"
    r"|Small\w+|Dense\w+|TypeSwitch|APInt|ArrayRef|\w*ThreadPool\w*)\b"
    r"|mlir::(?:detail|Value|\w+Range|\w*Type|\w*Attr|Attribute|Operation|OpOperand|OpResult"
    r"|BlockArgument|Block|Region|Op|OpTrait|OpState|StorageUniquer|\w*Builder|PassManager"
    r"|PatternApplicator|\w*Pattern|apply\w+|RegisteredOperationName|OperationName)(?:::|$)"
    r"|GreedyPatternRewriteDriver|RegionPatternRewriteDriver|OperationLegalizer"
    r"|mlir::(?:OperationConverter|splitAndProcessBuffer|\w*OptMain|mlirTranslateMain)|main$"
)
_UNNAMED = re.compile(r"(.+)\+0x(\.\.\.)?([0-9a-f]+)")


@lru_cache(maxsize=4096)
def short_name(function: str) -> str:
    """The qualified name alone: `void a::B<int>::f(int) const` is `a::B::f`.

    Every compiler's spelling of a closure becomes `lambda`.
    """
    words = [""]
    depth = 0
    for token in _TOKEN.finditer(_QUALIFIER.sub(")", _NOISE.sub("", function))):
        kind, text = token.lastgroup, token[0]
        if depth == 0 and kind == "space":
            words.append("")
        elif depth == 0 and kind not in ("open", "close"):
            words[-1] += "lambda" if kind == "closure" else text
        if kind == "open" or text == "{":
            depth += 1
        elif kind == "close":
            depth = max(depth - 1, 0)
    # Whatever stands before the last word is the return type.
    name = next((word for word in reversed(words) if word), "").lstrip("*&")
    return name or function.strip()


def pass_of(function: str) -> str | None:
    """The MLIR pass whose `runOnOperation` this is, or is a closure in."""
    if "runOnOperation" not in function:
        return None
    found = _PASS.search(short_name(function))
    return found[1] if found and found[1] not in _PASS_MACHINERY else None


def readable(function: str) -> str:
    """The leading names of a mangled name that was cut short. Any other name is unchanged."""
    if not (start := _MANGLED_START.match(function)):
        return function
    parts, at = [], start.end()
    while length := _LENGTH.match(function, at):
        at = length.end() + int(length[0])
        if at <= len(function):
            parts.append(function[length.end() : at])
    return "::".join(parts) or function


def label_of(frame: Frame) -> str:
    """The frame's function, or else its module and where that function starts in it.

    Failing both, it has the last digits of the address, which loading by whole pages keeps.
    """
    if frame.function and not frame.doubtful:
        return short_name(frame.function)
    if frame.function_start is not None:
        return f"{frame.module}+{frame.function_start:#x}"
    return f"{frame.module}+0x...{(frame.address or frame.offset or 0) % 4096:03x}"


def frame_labelled(index: int, label: str) -> Frame:
    """A frame that has this label."""
    if not (found := _UNNAMED.fullmatch(label)):
        return Frame(index, function=label)
    if found[2]:
        return Frame(index, found[1], address=int(found[3], 16))
    return Frame(index, found[1], function_start=int(found[3], 16))


def is_named(label: str) -> bool:
    """Whether the label is a function's name, and so holds for other builds too."""
    return not _UNNAMED.fullmatch(label)


def own_stack(failure: Failure) -> list[Frame]:
    """The frames in the tool's own code, without its crash handler, innermost first."""
    frames = failure.frames
    # Unnamed frames above the system's signal frame are the crash handler's.
    system = (at for at, frame in enumerate(frames[:_HANDLER_DEPTH]) if _is_system(frame))
    first = next(system, 0)
    return [
        frame
        for at, frame in enumerate(frames)
        if not _is_system(frame) and not _CRASH_HANDLING.match(label := label_of(frame))
        if is_named(label) or (at >= first and frame.module and failure.stage is Stage.COMPILE)
    ]


def _is_system(frame: Frame) -> bool:
    return bool(_SYSTEM_LIBRARY.search(frame.module or ""))


def own_frames(failure: Failure) -> list[str]:
    """The labels of the tool's own frames, innermost first."""
    return list(map(label_of, own_stack(failure)))


def telling_frames(failure: Failure) -> list[str]:
    """The labels of the tool's own frames, without those that stand in unrelated stacks too."""
    names = [name for name in own_frames(failure) if not _GENERIC.match(name)]
    if failure.cause is Cause.STACK_OVERFLOW:  # The top frame is anywhere in the cycle, by chance.
        return sorted({name for name in names if names.count(name) > 2})
    return list(dict.fromkeys(names))
