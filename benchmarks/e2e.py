"""Runs `repro` on IREE's end-to-end check tests, and holds it against their build files.

    python benchmarks/e2e.py CHECKOUT RELEASE

The tests are taken from the clone at that release's commit. Each test that a suite lists for a
backend must be `not-reproduced`. For each that no suite lists, the verdict is printed.
"""

import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from itertools import groupby
from pathlib import Path

import triage
from triage.projects.iree import releases

BACKENDS = {"llvm-cpu": ["--iree-llvmcpu-target-cpu=generic"], "vmvx": []}
SUITE = re.compile(r"^iree_check_single_backend_test_suite\((.*?)^\)", re.MULTILINE | re.DOTALL)


def suites(cmake):
    """Each suite of a CMakeLists.txt, as its keywords with their words."""
    for body in SUITE.findall(cmake.read_text()):
        groups = (list(words) for _, words in groupby(shlex.split(body), is_keyword))
        yield {keywords[-1]: next(groups, []) for keywords in groups}


def is_keyword(word):
    return re.fullmatch("[A-Z_]+", word) is not None


def tests(root, backend):
    """Each test with the flags of the first suite that lists it, and whether one does."""
    for cmake in sorted(root.rglob("CMakeLists.txt")):
        own = [each for each in suites(cmake) if each["TARGET_BACKEND"] == [backend]]
        own = [each for each in own if each.get("DRIVER") in (["local-task"], ["local-sync"])]
        for path in sorted(cmake.parent.glob("*.mlir")) if own else ():
            listing = [each for each in own if path.name in each["SRCS"]]
            suite = (listing or own)[0]
            flags = suite.get("COMPILER_FLAGS", BACKENDS[backend])
            flags = [*flags, *(f"--iree-input-type={each}" for each in suite.get("INPUT_TYPE", ()))]
            if "check.expect" in path.read_text():
                yield path, flags, bool(listing)


def main(checkout, release):
    options = triage.Options(toolchain=release, run="iree-check-module", timeout=120, jobs=1)
    commit, counts = releases.by_version(release).commit, Counter()
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "-C", checkout, "archive", commit, "tests/e2e"])
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        for backend in BACKENDS:
            for path, flags, is_listed in tests(Path(folder), backend):
                words = ["iree-compile", str(path), f"--iree-hal-target-backends={backend}", *flags]
                answer = triage.reproduce(words, options)
                counts[backend, "listed" if is_listed else "not listed", answer.verdict] += 1
                if answer.verdict != "not-reproduced" or not is_listed:
                    name = path.relative_to(folder)
                    print(backend, is_listed, name, answer.verdict, answer.reason[:200], flush=True)
    print("| Backend | Tests | Verdict | Count |\n|---|---|---|---|")
    for key, count in sorted(counts.items()):
        print(f"| {' | '.join(key)} | {count} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
