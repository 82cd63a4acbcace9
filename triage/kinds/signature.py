"""What must stay the same for a smaller case to show the same bug."""

import re
from dataclasses import dataclass, field, replace
from typing import Self

from triage.failure.masking import mask, split_printed_op, summarize_op
from triage.failure.model import RUNAWAYS, Cause, Failure, Frame, Kind, Stage
from triage.failure.names import short_name

_DEPTH = 3
_DEPTH_IF_UNSTABLE = 8
_DYING = re.compile(
    r"llvm::sys::|SignalHandler|llvm::report_|llvm::llvm_unreachable|llvm::CrashRecovery"
    r"|_*(?:GI_)?_*(?:abort|raise|assert|pthread_kill|restore_rt|sigtramp|gsignal|libc_|cxa_)"
    r"|start_thread$|_*clone3?$|_start$"
    r"|_*(?:asan|sanitizer|interceptor|ubsan|tsan)|std::terminate"
)
_SYSTEM_LIBRARY = re.compile(r"(?:^|/)(?:libc[.-]|libstdc\+\+|libpthread|libsystem|ld-linux)")
# Casts, accessors, walkers and the pass manager stand in the stacks of unrelated bugs.
_PLUMBING = re.compile(
    r"std::|__gnu_cxx::|llvm::(?:\w*cast\w*|isa\w*|Cast\w+|function_ref|unique_function|detail"
    r"|Small\w+|Dense\w+|TypeSwitch|APInt|ArrayRef|\w*ThreadPool\w*)\b"
    r"|mlir::(?:detail|Value|\w+Range|\w*Type|\w*Attr|Attribute|Operation|OpOperand|OpResult"
    r"|BlockArgument|Block|Region|Op|OpTrait|OpState|StorageUniquer|\w*Builder|PassManager"
    r"|PatternApplicator|\w*Pattern|apply\w+|RegisteredOperationName|OperationName)(?:::|$)"
    r"|GreedyPatternRewriteDriver|RegionPatternRewriteDriver|OperationLegalizer"
    r"|mlir::OperationConverter"
)


def is_own(frame: Frame) -> bool:
    """Whether it is a named function of the tool, and no part of dying."""
    if not frame.function or frame.doubtful or _SYSTEM_LIBRARY.search(frame.module or ""):
        return False
    return not _DYING.match(short_name(frame.function))


def own_frames(failure: Failure) -> list[str]:
    """The functions of a stack, innermost first."""
    return [short_name(frame.function or "") for frame in failure.frames if is_own(frame)]


def telling_frames(failure: Failure) -> list[str]:
    names = [name for name in own_frames(failure) if not _PLUMBING.match(name)]
    if failure.cause is Cause.STACK_OVERFLOW:  # It can die anywhere in its cycle.
        return sorted({name for name in names if names.count(name) > 2})
    return list(dict.fromkeys(names))


@dataclass(frozen=True)
class Signature:
    stage: Stage
    kind: Kind
    signal: str | None = None
    message: str = ""
    operation: str = ""
    pass_name: str | None = None
    frames: tuple[str, ...] = ()
    top: tuple[str, ...] | None = field(default=None, compare=False)
    """The very top of the stack, plumbing and all. None once it has been seen to vary."""

    @classmethod
    def of(cls, failure: Failure) -> Self:
        stage, kind = failure.stage, failure.kind
        if kind in RUNAWAYS:
            return cls(stage, kind, pass_name=failure.pass_name)
        if kind is Kind.WRONG_RESULT:
            return cls(stage, kind)
        words, printed = split_printed_op(failure.message)
        operation = summarize_op(printed or failure.operation or "")
        if kind is Kind.EXCEPTION:  # The mask takes out a function's name where it is quoted.
            operation = " ".join(name for name in failure.symbols if name not in mask(words))
        signature = cls(stage, kind, failure.signal, mask(words), operation)
        # The runtime prints no stack, and a debugger for each candidate is too slow.
        if kind is not Kind.CRASH or stage is Stage.RUN:
            return signature
        is_cyclic = failure.cause is Cause.STACK_OVERFLOW
        return replace(
            signature,
            pass_name=failure.pass_name,
            frames=tuple(telling_frames(failure)[:_DEPTH]),
            top=None if is_cyclic else tuple(own_frames(failure)[:_DEPTH]),
        )

    @classmethod
    def unknown(cls) -> Self:
        """For a failure that only the user's own test can see."""
        return cls(Stage.COMPILE, Kind.NOT_STARTED)

    def matches(self, failure: Failure | None) -> bool:
        if failure is None:
            return False
        seen = Signature.of(failure)
        if self.kind in RUNAWAYS and self.pass_name is None:
            seen = replace(seen, pass_name=None)
        if self.top is not None:
            return seen == self and seen.top == self.top
        nearby = telling_frames(failure)[:_DEPTH_IF_UNSTABLE]
        return replace(seen, frames=self.frames) == self and set(self.frames) <= set(nearby)

    def shared_with(self, rerun: Failure | None) -> "Signature | None":
        """What a second run of the same input has in common with it, if that is enough."""
        if self.matches(rerun):
            return self
        if self.kind in RUNAWAYS:  # IR that has blown up crawls on from pass to pass.
            anywhere = replace(self, pass_name=None)
            return anywhere if anywhere.matches(rerun) else None
        nearby = telling_frames(rerun)[:_DEPTH_IF_UNSTABLE] if rerun else []
        shared = replace(self, frames=tuple(f for f in self.frames if f in nearby), top=None)
        return shared if shared.frames and shared.matches(rerun) else None

    def __str__(self) -> str:
        parts = [self.signal, self.message, self.operation, " < ".join(self.frames), self.pass_name]
        return " | ".join([f"{self.stage} {self.kind}", *filter(None, parts)])
