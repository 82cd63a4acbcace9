"""Prints the tables of docs/benchmarks.md, and leaves results.json and a plot in --work."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.reduction import ours, peers, summary
from benchmarks.reduction.tasks import all_tasks, count_ops, prepare_check


def measure_ours(task, folder, **settings):
    result = ours.measure(task.command, folder, **settings)
    reduced = folder / "reduced.mlir"
    subprocess.run([task.write_test(folder / "test.sh"), reduced], check=True)
    return result | {"ops": count_ops(reduced), "bytes": reduced.stat().st_size}


def measure_task(task, folder, arguments, cached):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    jobs, cap = arguments.jobs, arguments.cap
    row = {"failing_seconds": task.failing_seconds(folder), "tools": {}}
    row["tools"][summary.OURS] = measure_ours(task, folder / "ours", jobs=jobs, **task.options)
    if arguments.peers:
        row["tools"][summary.WITH_TEST] = measure_ours(
            task, folder / "with-test", jobs=jobs, test=folder / "test.sh", max_time=cap
        )
    for peer in arguments.peers:
        row["tools"][peer] = cached.get(peer) or peers.measure(peer, task, folder / peer, jobs, cap)
    return row


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", help="parts of task names; by default all tasks")
    parser.add_argument(
        "--work", type=Path, default=Path(tempfile.gettempdir(), "reduction-benchmark")
    )
    parser.add_argument("--peers", nargs="*", choices=peers.NAMES, default=())
    parser.add_argument("--reuse-peers", action="store_true", help="take them from the last run")
    parser.add_argument("--cap", type=float, default=600, help="CPU seconds for each peer and task")
    parser.add_argument("--jobs", type=int, default=2)
    arguments = parser.parse_args()
    if missing := [p for p in arguments.peers if p != "iree-reduce" and not shutil.which(p)]:
        parser.error(f"{', '.join(missing)} not on PATH: see docs/benchmarks.md, or use --peers")
    work = arguments.work.absolute()
    work.mkdir(parents=True, exist_ok=True)
    prepare_check(work)
    tasks = [t for t in all_tasks() if any(part in t.name for part in arguments.tasks or [""])]
    stored = work / "results.json"
    results = json.loads(stored.read_text()) if arguments.reuse_peers else {}
    for task in tasks:
        print(task.name, file=sys.stderr)
        cached = results.get(task.name, {}).get("tools", {})
        results[task.name] = measure_task(task, work / task.name, arguments, cached)
        stored.write_text(json.dumps(results))
    print(summary.tables(tasks, results))
    summary.plot(tasks, results, work / "reduction.png")


main()
