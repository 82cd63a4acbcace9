"""Kills reductions at seeded times, and checks what each kill leaves.

    python benchmarks/kills.py [KILLS]

Each reduction is resumed after every kill until it finishes, and then a new one begins. The times
are spread over the part of a run in which the folder is written.
"""

import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import psutil

from triage.projects.iree.find import installed
from triage.sources.folder import case_file
from triage.sources.folder.record import WRITTEN_UP

MODEL = Path(__file__).parent / "tasks/torch_resnet_circular/input.mlir"
FLAGS = ["--compile-to=input"]
SIGNALS = [signal.SIGKILL, signal.SIGKILL, signal.SIGTERM, signal.SIGINT]


def left_running(scratch):
    return [
        each
        for each in psutil.process_iter(["environ"])
        if (each.info["environ"] or {}).get("TMPDIR", "").startswith(str(scratch))
    ]


def run_and_kill(folder, chance):
    """Whether the kill came before the reduction's own end."""
    argv = [sys.executable, "-m", "triage", "reduce", "--debug", "-o", "case"]
    child = subprocess.Popen(
        [*argv, "--", "iree-compile", "model.mlir", *FLAGS],
        cwd=folder,
        env={**os.environ, "TMPDIR": str(folder / "tmp")},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    )
    # By the lines of its log, so that the kills are spread alike on a slow machine.
    for _ in zip(range(chance.randrange(12, 60)), child.stderr, strict=False):
        pass
    time.sleep(chance.uniform(0, 0.03))
    child.send_signal(chance.choice(SIGNALS))
    return b"Traceback" in child.communicate()[1], child.returncode != 0


def faults(folder, size_before):
    deadline = time.monotonic() + 10
    while left_running(folder / "tmp") and time.monotonic() < deadline:
        time.sleep(0.02)
    if left_running(folder / "tmp") or any((folder / "tmp").iterdir()):
        yield "a process or a scratch folder was left"
    if (folder / "model.mlir").read_bytes() != MODEL.read_bytes():
        yield "the input changed"
    case = folder / "case"
    there = [(case / name).exists() for name in ("reduced.mlir", *WRITTEN_UP)]
    if any(there) and not all(there):
        yield "the case was not whole"
    if size_before and not (all(there) and case_file.load(case).size <= size_before):
        yield "the case grew or was lost"
    if all(there):
        argv = [*installed().launcher("iree-compile"), case / "reduced.mlir", *FLAGS]
        if b"failed to legalize" not in subprocess.run(argv, capture_output=True).stderr:
            yield "the case did not fail"


def main(wanted="1000"):
    chance, counts, size = random.Random(12), Counter(), None
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name)).joinpath("tmp").mkdir()
        shutil.copy(MODEL, folder / "model.mlir")
        while counts["kills"] < int(wanted):
            has_traceback, was_killed = run_and_kill(folder, chance)
            counts.update(["kills"] * was_killed + ["a traceback"] * has_traceback)
            counts.update(faults(folder, size))
            record = (folder / "case/case.toml").exists() and case_file.load(folder / "case")
            size = record and record.size
            counts["kills that left a case"] += bool(record and was_killed)
            if record and (record.finished or chance.random() < 0.2):
                shutil.rmtree(folder / "case")
                size = None
            print(dict(counts), end="\r", file=sys.stderr)
    print(dict(counts))


if __name__ == "__main__":
    main(*sys.argv[1:])
