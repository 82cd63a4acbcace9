"""Reduces the test of each crash fix on the release before it, and prints a table for each half."""

import argparse
import json
import os
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.history.fixes import INPUT, commands, git, iree_triage, passes, read_fixes, tools

HALVES = ("tuning", "held-out")


def measure(fix, checkout, folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    (folder / INPUT).write_text(program := fix.program(checkout))
    tools(fix.after)  # Once it is in the cache, a reduction may ask it.
    flags = ["--toolchain", fix.before, "-j", "1", "-o", "case"]
    answer = iree_triage("reduce", *flags, "--", *shlex.split(fix.command), cwd=folder)
    (folder / "answer.json").write_text(json.dumps(answer))
    if "error" in answer:
        return None
    reduced = (folder / "case/reduced.mlir").read_text()
    return {
        "Ops before": answer["ops_before"],
        "Ops after": answer["ops_after"],
        "Bytes before": len(program),
        "Bytes after": len(reduced),
        "Calls": answer["oracle_calls"],
        "The fix changed the cause's pass": is_changed(fix, checkout, answer["blame"]["cause"]),
        "Passes once fixed": passes(fix.after, fix.command, reduced),
        "Its test fails, then passes": is_regression_test(fix, folder / "case/regression.mlir"),
    }


def is_changed(fix, checkout, cause):
    """Whether the commit changed the file that is named after the pass, or a test that runs it."""
    name = cause["pass"] if cause else None
    for path in git(checkout, "show", "--name-only", "--format=", fix.commit).split():
        stem = Path(path).stem.lower().removesuffix("pass")
        if name and path.endswith(".cpp") and name.replace("-", "").endswith(stem):
            return True
        runs = " ".join(commands(git(checkout, "show", f"{fix.commit}:{path}")))
        if name and re.search(rf"(?<![\w])-*{name}(?![\w-])", runs):
            return True
    return False


def is_regression_test(fix, path):
    """Whether the file's own RUN line fails on the release before, and passes on the one after."""
    if not path.exists():
        return False
    line = path.read_text().partition("\n")[0].removeprefix("// RUN: ")
    script = line.replace("FileCheck", "filecheck").replace("%s", shlex.quote(str(path)))

    def holds(version):
        environment = {"PATH": f"{tools(version)}:{os.environ['PATH']}"}
        argv = ["bash", "-o", "pipefail", "-c", f"ulimit -c 0 -t 60; {script}"]
        return subprocess.run(argv, env=environment, capture_output=True).returncode == 0

    return not holds(fix.before) and holds(fix.after)


def table(results):
    rows = {name: row for name, row in results.items() if row}
    columns = list(next(iter(rows.values())))
    counts, answers = columns[:-3], columns[-3:]
    medians = [statistics.median(row[key] or 0 for row in rows.values()) for key in counts]
    lines = [
        ["Fix", *columns],
        ["---"] * (len(columns) + 1),
        *([name, *row.values()] for name, row in rows.items()),
        ["median", *medians, *(f"{sum(row[key] for row in rows.values())} yes" for key in answers)],
    ]
    text = "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
    return text + "".join(f"\n\n{name} was refused." for name in results if name not in rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", help="a clone of IREE, bare or not")
    parser.add_argument("commits", nargs="*", help="their first digits; by default all")
    parser.add_argument("--half", nargs="*", choices=HALVES, default=HALVES)
    parser.add_argument(
        "--work", type=Path, default=Path(tempfile.gettempdir(), "history-benchmark")
    )
    arguments = parser.parse_args()
    for half in arguments.half:
        results = {}
        for fix in read_fixes()[HALVES.index(half) :: 2]:
            if fix.commit.startswith(tuple(arguments.commits or [""])):
                results[fix.name] = measure(fix, arguments.checkout, arguments.work / fix.name)
                print(fix.name, results[fix.name], file=sys.stderr)
        if any(results.values()):
            print(f"### The {half} half\n\n{table(results)}\n")


main()
