"""Picks the frames of a stack that tell one bug from another."""

import re

from triage.core.failure.model import Cause, Failure, Frame, Stage
from triage.core.failure.names import short_name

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
