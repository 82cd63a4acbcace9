"""Notes the calls that reach `iree.runtime`, and the values that their results should have had."""

from __future__ import annotations

import sys
from functools import partial
from types import SimpleNamespace
from typing import Any

from . import journal
from .journal import Watcher, watches

_MOST_CALLS = 200
_MOST_BYTES = 2 << 30
# Each has its default rtol and atol, if it takes any. Those of `assert_close` are for float32.
_COMPARISONS = {
    ("numpy", "allclose"): (1e-5, 1e-8),
    ("numpy", "array_equal"): (),
    ("numpy.testing", "assert_allclose"): (1e-7, 0.0),
    ("numpy.testing", "assert_almost_equal"): (),
    ("numpy.testing", "assert_array_almost_equal"): (),
    ("numpy.testing", "assert_array_equal"): (),
    ("numpy.testing", "assert_equal"): (),
    ("torch", "allclose"): (1e-5, 1e-8),
    ("torch.testing", "assert_close"): (1.3e-6, 1e-5),
}
_seen = SimpleNamespace(driver=None, calls=0, bytes=0)


@watches("iree.runtime.system_api", "Config.__init__")
def _configuring(_: object, driver_name: str | None = None, **__: object) -> Watcher:
    _seen.driver = driver_name
    yield


@watches("iree.runtime.function", "FunctionInvoker.__call__")
def _calling(invoker: Any, *arguments: object) -> Watcher:
    _seen.calls += 1
    if _seen.calls > _MOST_CALLS or _seen.bytes > _MOST_BYTES:  # A benchmark's loop.
        return
    inputs, name = [_saved(each) for each in arguments], invoker.vm_function.name
    step = journal.note("call", function=name, inputs=inputs, driver=_seen.driver)
    ending = yield
    journal.add(step, ok=not ending.raised)
    if ending.result is not None:
        results = ending.result if isinstance(ending.result, tuple) else [ending.result]
        journal.add(step, results=[_saved(each) for each in results])


def _comparing(usual: Any, actual: Any, expected: Any = None, *given: Any, **named: Any) -> Watcher:
    """Notes a comparison that fails after a call. `usual` has its default tolerances."""
    ending = yield
    if _seen.calls and (ending.raised or ending.result is False):
        rtol, atol = [*given, *usual[len(given) :]][:2] if usual else (0.0, 0.0)
        rtol, atol = float(named.get("rtol", rtol)), float(named.get("atol", atol))
        values = [_saved(actual), _saved(named.get("desired", expected))]
        journal.note("mismatch", inputs=values, rtol=rtol, atol=atol)


for _function, _tolerances in _COMPARISONS.items():
    watches(*_function)(partial(_comparing, _tolerances))


def _saved(value: Any) -> dict[str, object]:
    """Saves an array as raw bytes, since a .npy file cannot name bfloat16."""
    if hasattr(value, "detach"):  # Of torch's, which numpy takes only in its own types.
        value = (value.float() if "bfloat" in str(value.dtype) else value).detach().cpu()
    array = sys.modules["numpy"].asarray(value.to_host() if hasattr(value, "to_host") else value)
    if array.dtype.hasobject:
        raise TypeError("not a tensor")
    _seen.bytes += array.nbytes
    path = journal.keep("value.bin", array.tobytes())
    return {"path": path, "dtype": array.dtype.name, "shape": array.shape}
