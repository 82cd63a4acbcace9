"""Rewrites fixes.csv: the tests that crash on the release before the commit that added them."""

import argparse
import itertools
import re
import sys

from benchmarks.history.fixes import (
    Fix,
    commands,
    crashes,
    git,
    iree_triage,
    passes,
    splits,
    write_fixes,
)


def fixes_in(checkout, commit, before, after):
    """Each part of a test that the commit added, and that crashes before but passes after."""
    changed = ("diff-tree", "-r", "-M", "--no-commit-id", "--name-only", "--diff-filter=AM")
    for path in git(checkout, *changed, commit, "--", "compiler/*.mlir").split():
        text = git(checkout, "show", f"{commit}:{path}")
        old = set(splits(git(checkout, "show", f"{commit}~:{path}")))
        new = {index: part for index, part in enumerate(splits(text)) if part not in old}
        together = "// -----\n".join(new.values())
        for command in commands(text) if new else ():
            if not crashes(before, f"{command} --split-input-file", together):
                continue
            for index, part in new.items():
                if crashes(before, command, part) and passes(after, command, part):
                    yield Fix(commit, path, index, before, after, command)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", help="a clone of IREE, bare or not")
    parser.add_argument("--first", default="3.0.0", help="the oldest release to try")
    arguments = parser.parse_args()
    checkout, found = arguments.checkout, []
    listed = reversed(iree_triage("toolchain", "list", "--all")["toolchains"])
    releases = [each for each in listed if re.fullmatch(r"\d\.\d+\.0", each["version"])]
    releases = itertools.dropwhile(lambda each: each["version"] != arguments.first, releases)
    for before, after in itertools.pairwise(releases):
        # A clone that is older than a release has only some of the commits that went into it.
        end = after["commit"] if git(checkout, "cat-file", "-t", after["commit"]) else "HEAD"
        span = f"{before['commit']}..{end}"
        for commit in git(checkout, "rev-list", "--reverse", span, "--", "compiler/*.mlir").split():
            if fix := next(fixes_in(checkout, commit, before["version"], after["version"]), None):
                print(fix.name, fix.before, fix.path, file=sys.stderr)
                found.append(fix)
                write_fixes(found)


main()
