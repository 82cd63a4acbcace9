"""Runs `repro` on IREE's lit tests, half of them with a spoilt line, beside real lit.

    python benchmarks/lit_tests.py CHECKOUT --seed 1 --count 500 [--stand-in]

Real lit needs LLVM's FileCheck and `not`, which are looked for in `--llvm`. With `--stand-in`, we
are denied that FileCheck, and use PyPI's.
"""

import argparse
import os
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import triage
from triage.execution import file_check
from triage.projects.iree.find import installed

CONFIG = """import lit.formats
config.name, config.suffixes = "iree", [".mlir"]
config.test_format = lit.formats.ShTest()
config.environment["LLVM_DISABLE_SYMBOLIZATION"] = "1"
"""
EXPECTATION = re.compile(r"//\s*(?:CHECK[\w-]*:|expected-\w+.*\{\{).*[a-z]{3}")
VERDICTS = {"PASS": "not-reproduced", "FAIL": "reproduced"}


def spoil(path, rng):
    """Misspells, doubles or moves one line that says what is expected."""
    lines = path.read_text().splitlines(keepends=True)
    if not (places := [at for at, line in enumerate(lines) if EXPECTATION.search(line)]):
        return
    at, how = rng.choice(places), rng.choice(("misspell", "misspell", "double", "move"))
    if how == "misspell":
        lines[at] = re.sub(r"(.*[a-z]{2})([a-z])", r"\1q\2", lines[at])
    else:
        lines.insert(rng.choice(places), lines[at] if how == "double" else lines.pop(at))
    path.write_text("".join(lines))


def by_lit(root, tests, llvm):
    (root / "lit.cfg.py").write_text(CONFIG)
    toolchain = installed()
    path = f"{toolchain.folder}:{toolchain.runtime_folder}:{llvm}:/usr/bin:/bin"
    argv = [Path(sys.executable).with_name("lit"), "-j1", "--show-all", "--timeout=60", *tests]
    done = subprocess.run(argv, env={**os.environ, "PATH": path}, capture_output=True, text=True)
    assert done.stdout, done.stderr
    found = re.findall(r"^(\w+): iree :: (\S+) \(", done.stdout, re.MULTILINE)
    return {root / name: result for result, name in found}


def by_us(test):
    try:
        answer = triage.reproduce(test, triage.Options(timeout=60, jobs=1, offline=True))
    except triage.TriageError as error:
        return "cannot-tell", str(error)
    return answer.verdict, answer.reason


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=500)
    parser.add_argument("--llvm", default="/usr/lib/llvm-19/bin")
    parser.add_argument("--stand-in", action="store_true")
    given = parser.parse_args()
    if given.stand_in:
        file_check._llvm_file_check = lambda _toolchain: None
    rng, tally = random.Random(given.seed), Counter()
    with tempfile.TemporaryDirectory() as folder:
        root, wanted = Path(folder), ["HEAD", "compiler/*.mlir", "tools/*.mlir"]
        archive = subprocess.check_output(["git", "-C", given.checkout, "archive", *wanted])
        subprocess.run(["tar", "-x", "-C", root], input=archive, check=True)
        tests = [each for each in sorted(root.rglob("*.mlir")) if b"RUN:" in each.read_bytes()]
        # The clone may be older than the installed release, which then fails some of them.
        some = rng.sample(tests, min(len(tests), given.count * 5 // 4))
        passing = [test for test, said in by_lit(root, some, given.llvm).items() if said == "PASS"]
        tests = rng.sample(sorted(passing), min(len(passing), given.count))
        for test in tests[::2]:
            spoil(test, rng)
        for test, result in by_lit(root, tests, given.llvm).items():
            verdict, reason = by_us(test)
            tally[result, verdict] += 1
            if verdict != VERDICTS.get(result):
                print(result, verdict, test.relative_to(root), reason[:200], flush=True)
    for (result, verdict), count in sorted(tally.items()):
        print(f"lit {result}, we {verdict}: {count}")


if __name__ == "__main__":
    main()
