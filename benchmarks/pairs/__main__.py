"""Prints how often two bugs are taken for one, and one bug for two."""

import argparse
import json
import sys
import tempfile
from pathlib import Path

import msgspec

from benchmarks.pairs.table import JUDGES, STORED, cases, mistakes, pairs
from triage.core.failure.stacks import own_frames
from triage.execution.options import Options
from triage.execution.pinpoint.trace import trace
from triage.projects.iree.find import resolve
from triage.reproduction.attempts import Result, attempt

_MOST_FRAMES = 16


def observe(entry):
    """Compiles the entry's program, and gives its row of failures.jsonl."""
    runner = Options().runner(resolve(entry.record.toolchain))
    run = attempt(runner, entry.record.case, [])
    if run.result is not Result.SAME:
        sys.exit(f"{entry.name} does not fail: {run.failure or run.result}")
    failure = msgspec.to_builtins(run.failure) | {"locations": (), "excerpt": "", "files": ()}
    labels = own_frames(run.failure)[:_MOST_FRAMES]
    failure["frames"] = [{"index": at, "function": label} for at, label in enumerate(labels)]
    blamed = trace(runner, run.case, run.failure)
    return {
        "name": entry.name,
        "pass": blamed.pass_name,
        "cause": msgspec.to_builtins(blamed.cause),
        "failure": {key: value for key, value in failure.items() if value},
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--compile", action="store_true", help="store the failures anew first")
    if parser.parse_args().compile:
        with tempfile.TemporaryDirectory() as folder:
            rows = [observe(entry) for _, _, entry in cases(Path(folder))]
        STORED.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    print('| Judge | Pairs of two bugs | False "same" | Pairs of one bug | False "different" |')
    print("| --- " * 5 + "|")
    with tempfile.TemporaryDirectory() as folder:
        table = pairs(Path(folder))
        of_one = sum(pair.is_one_bug for pair in table)
        for name, judge in JUDGES.items():
            merged, split = mistakes(judge, table)
            print(f"| {name} | {len(table) - of_one} | {len(merged)} | {of_one} | {len(split)} |")
            for word, wrong in (("merges", merged), ("splits", split)):
                print(*(f"{name} {word} {pair}\n" for pair in wrong), sep="", file=sys.stderr)


if __name__ == "__main__":
    main()
