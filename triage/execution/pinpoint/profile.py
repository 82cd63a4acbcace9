"""The passes and dispatches that take a compile's time and memory.

The compiler prints a line before each pass while we sample it. Unlike `--mlir-timing`, that also
tells of a compile that is stopped at a limit, of memory, and of each dispatch.
"""

import itertools
import re
import time
from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from triage.core.blame import Cost
from triage.execution.pinpoint.dumps import BEFORE_ALL, HEADER, LOG, WITHOUT_REGIONS, Compilation
from triage.execution.pinpoint.lines import number_of
from triage.projects.iree.tools import dispatch_in
from triage.system import process
from triage.system.process import Usage

_SAMPLE_SECONDS = 0.01
_MOST = 5
_LEAST_SHARE = 0.02
# Else all of LLVM's time would go to the one executable that the dispatches are linked into.
_UNLINKED = "--iree-hal-link-executables=false"
_OF_THE_HOST = re.compile(r"\W*(?:util\.|vm\.|(?:builtin\.)?module\b.*(?:stream\.|hal\.device))")

_Place = tuple[str, str | None]
"""A pass, and the dispatch that it works on."""


def profile(step: Compilation, *, links: bool) -> tuple[tuple[Cost, ...], tuple[Cost, ...]]:
    """The costliest passes, and the costliest dispatches."""
    optional = step.known(WITHOUT_REGIONS, *[_UNLINKED] * (not links))
    with process.scratch() as folder:
        samples = list(_sampled(step.setting(BEFORE_ALL, *optional), folder))
        starts = dict(_places(folder / LOG))
    offsets, peak = list(starts), samples[0][1].memory if samples else 0
    seconds: Counter[_Place] = Counter()
    memory: Counter[_Place] = Counter()
    for (_, before), (offset, now) in itertools.pairwise(samples):
        index = bisect(offsets, offset - 1)
        place = starts[offsets[index - 1]] if index else ("(reading the input)", None)
        seconds[place] += max(round((now.cpu_seconds - before.cpu_seconds) * 1000), 0)
        memory[place] += max(now.memory - peak, 0)
        peak = max(peak, now.memory)
    return _costliest(seconds, memory, 0), _costliest(seconds, memory, 1)


def _costliest(milliseconds: Counter[_Place], memory: Counter[_Place], by: int) -> tuple[Cost, ...]:
    times: Counter[str] = Counter()
    sizes: Counter[str] = Counter()
    for place in milliseconds:
        if name := place[by]:
            times[name] += milliseconds[place]
            sizes[name] += memory[place]

    def share(name: str) -> float:
        # Any compile takes some memory, so a little of it is no share at all.
        of_memory = sizes[name] / (memory.total() + 2**29)
        return max(times[name] / (milliseconds.total() or 1), of_memory)

    names = [name for name in sorted(times, key=share, reverse=True) if share(name) > _LEAST_SHARE]
    return tuple(Cost(name, times[name] / 1000, sizes[name]) for name in names[:_MOST])


def _sampled(step: Compilation, folder: Path) -> Iterator[tuple[int, Usage]]:
    """How much of the log is written, with what the compiler has used by then."""
    tool, cancel = None, step.runner.cancel
    with step.started(folder) as job:
        while not job.done() and not (cancel and cancel.is_set()):
            time.sleep(_SAMPLE_SECONDS)
            with suppress(psutil.Error):
                if tool := tool or _child_in(folder):
                    used = Usage(sum(tool.cpu_times()[:4]), tool.memory_info().rss)
                    yield (folder / LOG).stat().st_size, used
    job.result()


def _child_in(folder: Path) -> psutil.Process | None:
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if Path(child.cwd()) == folder.resolve():
                return child
    return None


def _places(log: Path) -> Iterator[tuple[int, _Place]]:
    """Each pass, by the offset of its line in the log."""
    offset, dispatch, begun = 0, None, None
    with log.open(encoding="latin-1", newline="") as lines:
        for line in lines:
            if header := HEADER.match(line):
                begun = offset, header[3]
            elif begun and not line.startswith(("#", "!")):
                is_its_own = line.startswith(("hal.executable", "func.func", "llvm.func"))
                named = dispatch_in(line) if is_its_own else None
                dispatch = number_of(named) if named else dispatch
                is_of_all = line.startswith("hal.executable ") and not named
                dispatch = None if is_of_all or _OF_THE_HOST.match(line) else dispatch
                yield begun[0], (begun[1], dispatch)
                begun = None
            offset += len(line)
