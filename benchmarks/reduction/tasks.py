"""The tasks, and the test that judges their candidates."""

import json
import os
import re
import shlex
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from benchmarks.reduction.check import SYMBOL_WIDTH
from triage.projects.iree.find import installed

FOLDER = Path(__file__).parent.parent / "tasks"
TOOLS = installed().folder


@dataclass(frozen=True)
class Task:
    name: str
    facts: dict

    @property
    def folder(self):
        return FOLDER / self.name

    @property
    def command(self):
        return [
            str(self.folder / word) if word == "input.mlir" else word for word in self.facts["argv"]
        ]

    @property
    def options(self):
        """What a user would add for this kind of failure."""
        if self.facts["kind"] == "hang":
            return {"timeout": self.facts["signature"]["cpu_seconds"]}
        return {"against": "llvm-cpu"} if self.facts["kind"] == "mismatch" else {}

    def write_test(self, path):
        check = [sys.executable, Path(__file__).with_name("check.py"), self.folder / "task.json"]
        check[1:1] = [] if self.facts["kind"] == "mismatch" else ["-S"]
        path.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, check))} "${{1:-input.mlir}}"\n')
        path.chmod(0o755)
        return path

    def failing_seconds(self, scratch):
        """One run of the test on the original."""
        started = time.monotonic()
        subprocess.run(
            [self.write_test(scratch / "test.sh"), self.folder / "input.mlir"], check=True
        )
        return time.monotonic() - started


def all_tasks():
    tasks = [Task(p.parent.name, json.loads(p.read_text())) for p in FOLDER.glob("*/task.json")]
    return sorted(tasks, key=lambda task: (task.facts["set"], task.name))


def count_ops(program):
    """None if it does not verify."""
    argv = [TOOLS / "iree-opt", "--mlir-print-op-generic", program]
    done = subprocess.run(argv, capture_output=True, errors="replace")
    ops = re.findall(r'^\s*(?:%[^=]*= )?"[\w.]+"\(', done.stdout, re.MULTILINE)
    return None if done.returncode else len(ops)


def prepare_check(work):
    """Sets up the environment of check.py."""
    symbols = work / "symbols"
    os.environ.update(
        COMPILER=str(TOOLS / "iree-compile"),
        RUNTIME=installed().launcher("iree-run-module")[0],
        SYMBOLS=str(symbols),
    )
    if not symbols.exists():
        argv = ["nm", "-nC", "--defined-only", TOOLS / "libIREECompiler.so"]
        lines = subprocess.run(argv, capture_output=True, text=True, check=True).stdout.splitlines()
        entries = (f"{line[:16]} {_bare(line[19:])}" for line in lines if line[17] in "tTwW")
        symbols.write_text("".join(entry[:SYMBOL_WIDTH].ljust(SYMBOL_WIDTH) for entry in entries))


def _bare(name):
    name, removed = name.replace("(anonymous namespace)::", ""), 1
    while removed:
        name, removed = re.subn(r"<[^<>]*>", "", name)
    return name.partition("(")[0].rpartition(" ")[2]
