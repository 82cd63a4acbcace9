"""The JSON forms that several verbs share. Keys are only ever added."""

from dataclasses import asdict

from triage.failure.model import Failure, Frame
from triage.kinds.signature import Signature
from triage.model.blame import Blame


def failure_json(failure: Failure | None) -> dict[str, object] | None:
    if failure is None:
        return None
    return {
        "stage": failure.stage,
        "kind": failure.kind,
        "cause": failure.cause,
        "signal": failure.signal,
        "message": failure.message,
        "pass": failure.pass_name,
        "frames": [frame_json(frame) for frame in failure.frames],
        "symbols": failure.symbols,
        "files": failure.files,
        "signature": str(Signature.of(failure)),
    }


def blame_json(blame: Blame) -> dict[str, object]:
    return {
        "phase": blame.phase,
        "dispatch": blame.dispatch,
        "pass": blame.pass_name,
        "op": blame.op,
        "introduced_by": blame.introduced_by,
        "lines": blame.lines,
    }


def frame_json(frame: Frame) -> dict[str, object]:
    fields = asdict(frame)
    del fields["function_offset"]
    return fields | {
        "function": None if frame.doubtful else frame.function,
        "nearest_export": frame.function if frame.doubtful else None,
        "address": None if frame.address is None else hex(frame.address),
        "offset": None if frame.offset is None else hex(frame.offset),
    }
