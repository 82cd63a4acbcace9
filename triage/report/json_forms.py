"""The JSON forms that several verbs share. Keys are only ever added."""

from collections.abc import Collection
from dataclasses import replace

import msgspec

from triage.core.blame import Blame
from triage.core.kinds.table import signature_of
from triage.core.outcome import Failure, Frame


def failure_json(failure: Failure | None) -> dict[str, object] | None:
    if failure is None:
        return None
    internal = ("locations", "operation", "culprit", "excerpt", "results")
    fields = _fields(replace(failure, frames=()), without=internal)
    frames = list(map(frame_json, failure.frames))
    return fields | {"frames": frames, "signature": str(signature_of(failure))}


def blame_json(blame: Blame) -> dict[str, object]:
    return _fields(blame) | {"cause": blame.cause and _fields(blame.cause, ["is_left_over"])}


def frame_json(frame: Frame) -> dict[str, object]:
    addresses = {name: getattr(frame, name) for name in ("address", "offset", "function_start")}
    return _fields(frame, without=("function_offset",)) | {
        "function": None if frame.doubtful else frame.function,
        "nearest_export": frame.function if frame.doubtful else None,
        **{name: None if at is None else hex(at) for name, at in addresses.items()},
    }


def _fields(value: object, without: Collection[str] = ()) -> dict[str, object]:
    fields = msgspec.to_builtins(value).items()
    return {"pass" if k == "pass_name" else k: each for k, each in fields if k not in without}
