"""How long 1,000 cases take to list, and what a sweep adds to the compilers' own time.

Run: python benchmarks/corpus.py
"""

import itertools
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from triage.core.outcome import Kind, Stage
from triage.corpus.entries import SAME, Entry, history_of, read_corpus, shipped_corpus
from triage.projects import mlir_driver
from triage.projects.iree import find
from triage.projects.iree.translate import translate

LISTED = 1000
ROUNDS_BY_SIZE = {110: 3, 1000: 1}
TRIAGE = [sys.executable, "-m", "triage", "corpus"]
Commands = Sequence[tuple[Sequence[str | Path], Path]]


def copies(entries: Sequence[Entry], count: int, corpus: Path) -> list[Entry]:
    for number, entry in zip(range(count), itertools.cycle(entries)):
        shutil.copytree(entry.folder, corpus / f"{entry.name}-{number}")
    return list(read_corpus(corpus).entries)


def seconds(commands: Commands) -> tuple[float, float]:
    """The wall time and the CPU time of running them in turn, each in its folder."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    for argv, folder in commands:
        environment = os.environ | mlir_driver.ENVIRONMENT | {"TMPDIR": str(folder)}
        done = subprocess.run(argv, cwd=folder, env=environment, capture_output=True, check=False)
        if argv[0] == sys.executable:
            done.check_returncode()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.monotonic() - started, sum(after[:2]) - sum(before[:2])


def fails_promptly_to_compile(entry: Entry) -> bool:
    """Waiting for a hang's limit would flatter the sweep."""
    failure = entry.record.failure
    if not failure or history_of(entry).get(find.installed().version) != SAME:
        return False
    return failure.stage is Stage.COMPILE and failure.kind not in (Kind.HANG, Kind.OUT_OF_MEMORY)


def bare_command(entry: Entry) -> list[str]:
    command = translate(entry.record.case.command, find.installed())[0]
    launcher = find.installed().launcher(command.tool) or []
    return [*launcher, *command.argv("reduced.mlir", os.devnull)[1:]]


def time_sweep(entries: Sequence[Entry], size: int, rounds: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        corpus, version = Path(scratch), find.installed().version
        compiles = [(bare_command(each), each.folder) for each in copies(entries, size, corpus)]
        sweep = [*TRIAGE, "run", "--corpus", corpus, "--toolchain", version, "--fresh", "-j", "1"]
        # They take turns, so that a busy moment hits them alike.
        times = [(seconds(compiles), seconds([(sweep, corpus)])) for _ in range(rounds)]
    bare, ours = (min(runs) for runs in zip(*times, strict=True))
    for label, alone, total in zip(("wall", "CPU"), bare, ours, strict=True):
        print(
            f"sweep, {size} cases, {label}: {total:.1f} s against {alone:.1f} s "
            f"for the native compiler alone ({total / alone - 1:+.1%})"
        )


def main() -> None:
    shipped = read_corpus(shipped_corpus()).entries
    with tempfile.TemporaryDirectory() as scratch:
        listed = Path(scratch)
        copies(shipped, LISTED, listed)
        for form in ([], ["--json"]):
            listing = [([*TRIAGE, "list", "--corpus", listed, *form], listed)]
            wall, cpu = sorted(seconds(listing) for _ in range(5))[2]
            print(f"{' '.join(['list', *form])}, {LISTED} cases: {wall:.2f} s, {cpu:.2f} s of CPU")
    for size, rounds in ROUNDS_BY_SIZE.items():
        time_sweep(list(filter(fails_promptly_to_compile, shipped)), size, rounds)


if __name__ == "__main__":
    main()
