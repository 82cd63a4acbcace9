"""Triages one of IREE's lists of failing ONNX tests, beside the bare compiler.

Run: python -m benchmarks.suite CONFIG iree-test-suites/onnx_ops
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from triage.projects import mlir_driver
from triage.projects.iree.find import installed
from triage.sources.suite import Suite


def timed(argv, **settings):
    """What the command printed, and the CPU seconds of it and of all that it started."""
    before = sum(os.times()[2:4])
    done = subprocess.run(argv, capture_output=True, text=True, check=False, **settings)
    return done.stdout, sum(os.times()[2:4]) - before


def bare_seconds(suite, folder, names, scratch):
    """Of the native compiler, without its Python wrapper and without LLVM's symbolizer."""
    compiler = [*installed().launcher("iree-compile"), *suite.iree_compile_flags, "-o", os.devnull]
    environment = os.environ | mlir_driver.ENVIRONMENT | {"TMPDIR": str(scratch)}
    programs = (program for name in names for program in (folder / name).glob("*.mlir*"))
    return sum(timed([*compiler, program], env=environment)[1] for program in programs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--runs", action="store_true", help="take the expected run failures too")
    parser.add_argument("--jobs", default="1")
    parser.add_argument("--max-time", default="86400")
    parser.add_argument("--keep", type=Path, help="a new folder for the corpus and the summary")
    given = parser.parse_args()
    suite = Suite.read(given.config)
    lists = vars(suite) | ({} if given.runs else {"expected_run_failures": ()})
    names = Suite(**lists).expected_failures(given.folder)
    with tempfile.TemporaryDirectory() as scratch:
        (out := given.keep or Path(scratch)).mkdir(exist_ok=not given.keep)
        (out / "config.json").write_text(json.dumps(lists))
        argv = [sys.executable, "-m", "triage", "corpus", "add", given.folder, "-j", given.jobs]
        argv += ["--suite", out / "config.json", "--corpus", out / "bugs", "--json"]
        argv += ["--max-time", given.max_time]
        printed, ours = timed([*argv, "--summary", out / "summary.md", "--offline"])
        (out / "answer.json").write_text(printed)
        bare = bare_seconds(suite, given.folder, names, scratch)
        length = len((out / "summary.md").read_text())
    sources, causes = (json.loads(printed)[key] for key in ("sources", "causes"))
    outcomes = Counter("filed" if each["case"] else each["outcome"] for each in sources)
    constants = [each for each in causes if re.search(r"constant\.|literal|List[C]", each["title"])]
    print(f"{len(sources)} tests: {dict(outcomes)}")
    print(f"{len(causes)} causes from {sum(each['reduced'] for each in sources)} reductions")
    print(f"{len(constants)} named after a constant; the summary has {length:,} characters")
    print(f"{ours:.0f} CPU seconds, {ours / bare:.1f} times the {bare:.0f} of the bare compiles")


if __name__ == "__main__":
    main()
