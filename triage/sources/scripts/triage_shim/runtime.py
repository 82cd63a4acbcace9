"""Notes the calls that reach `iree.runtime`, and the values that their results should have had."""

from __future__ import annotations

import sys
from types import ModuleType
from typing import Any

from .journal import Journal, Watcher, watch

_MOST_CALLS = 200
_MOST_BYTES = 2 << 30
# Those of `assert_close` depend on the type. These are the ones for float32.
_TOLERANCES = {
    "allclose": (1e-5, 1e-8),
    "assert_allclose": (1e-7, 0.0),
    "assert_close": (1.3e-6, 1e-5),
}
_ASSERTIONS = (
    "assert_allclose",
    "assert_almost_equal",
    "assert_array_almost_equal",
    "assert_array_equal",
    "assert_equal",
)


class Calls:
    """Notes a script's calls of compiled functions, and its failed comparisons of arrays."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._driver: str | None = None
        self._calls = 0
        self._bytes = 0

    def watch_functions(self, module: ModuleType) -> None:
        """Notes each call of a compiled function, with its inputs and results."""
        watch(module.FunctionInvoker, "__call__", self._calling)

    def watch_configuration(self, module: ModuleType) -> None:
        """Remembers the driver that the script chooses."""
        watch(module.Config, "__init__", self._configuring)

    def watch_numpy(self, module: ModuleType) -> None:
        """Notes each of numpy's comparisons that fails after a call."""
        for name in ("allclose", "array_equal", *_ASSERTIONS):
            if name in vars(module):
                self._watch_comparison(module, name)

    def watch_torch(self, module: ModuleType) -> None:
        """Notes each of torch's comparisons that fails after a call."""
        for name in ("allclose", "assert_close"):
            if name in vars(module):
                self._watch_comparison(module, name)

    def _configuring(self, _: object, driver_name: str | None = None, **__: object) -> Watcher:
        self._driver = driver_name
        yield

    def _calling(self, invoker: Any, *arguments: object) -> Watcher:
        self._calls += 1
        if self._calls > _MOST_CALLS or self._bytes > _MOST_BYTES:  # A benchmark's loop.
            return
        inputs, name = [self._saved(each) for each in arguments], invoker.vm_function.name
        step = self._journal.note("call", function=name, inputs=inputs, driver=self._driver)
        ending = yield
        self._journal.add(step, ok=not ending.raised)
        if ending.result is not None:
            results = ending.result if isinstance(ending.result, tuple) else [ending.result]
            self._journal.add(step, results=[self._saved(each) for each in results])

    def _watch_comparison(self, module: ModuleType, name: str) -> None:
        def comparing(
            actual: object, expected: object = None, *given: Any, **named: Any
        ) -> Watcher:
            ending = yield
            if self._calls and (ending.raised or ending.result is False):
                rtol, atol = 0.0, 0.0
                if name in _TOLERANCES:
                    rtol, atol = [*given, *_TOLERANCES[name][len(given) :]][:2]
                    rtol, atol = float(named.get("rtol", rtol)), float(named.get("atol", atol))
                values = [self._saved(actual), self._saved(named.get("desired", expected))]
                self._journal.note("mismatch", inputs=values, rtol=rtol, atol=atol)

        watch(module, name, comparing)

    def _saved(self, value: Any) -> dict[str, object]:
        """As raw bytes, since a .npy file cannot name bfloat16."""
        if hasattr(value, "detach"):  # Of torch's, which numpy takes only in its own types.
            value = (value.float() if "bfloat" in str(value.dtype) else value).detach().cpu()
        array = sys.modules["numpy"].asarray(
            value.to_host() if hasattr(value, "to_host") else value
        )
        if array.dtype.hasobject:
            raise TypeError("not a tensor")
        self._bytes += array.nbytes
        path = self._journal.keep("value.bin", array.tobytes())
        return {"path": path, "dtype": array.dtype.name, "shape": array.shape}
