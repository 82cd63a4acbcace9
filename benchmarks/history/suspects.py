"""Prints where `blame --checkout` ranks the real fix of each crash, for each half of the fixes."""

import argparse
import shlex
import sys
import tempfile
from pathlib import Path

from benchmarks.history.fixes import INPUT, iree_triage, read_fixes

HALVES = ("tuning", "held-out")


def rank(fix, checkout):
    """The fix's place among the suspects, from 1. None if it is not among them."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, INPUT).write_text(fix.program(checkout))
        flags = ["--toolchain", fix.before, "--checkout", checkout, "-j", "1"]
        answer = iree_triage("blame", *flags, "--", *shlex.split(fix.command), cwd=folder)
    commits = [suspect["commit"] for suspect in answer.get("suspects", ())]
    place = commits.index(fix.commit) + 1 if fix.commit in commits else None
    source = answer.get("source") or {}
    print(fix.name, place, answer.get("error") or source.get("function"), file=sys.stderr)
    return place


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, help="a clone of IREE, bare or not")
    parser.add_argument("--half", nargs="*", choices=HALVES, default=HALVES)
    arguments = parser.parse_args()
    print(
        "| Half | Fixes | First | Among the first five | Among the 25 |",
        "| --- " * 5 + "|",
        sep="\n",
    )
    for half in arguments.half:
        fixes = read_fixes()[HALVES.index(half) :: 2]
        places = [rank(fix, str(arguments.checkout.absolute())) for fix in fixes]
        counts = (sum(0 < (place or 0) <= most for place in places) for most in (1, 5, 25))
        print(f"| {half} | {len(fixes)} | {' | '.join(map(str, counts))} |")


main()
