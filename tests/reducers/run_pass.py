"""run_pass.py FILE PATTERN runs the pass that FILE is named after, and prints what is left.

A candidate is kept if it verifies, and its custom form has a match for PATTERN.
"""

import re
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from reducers.engine import Engine
from reducers.mlir import parser
from reducers.mlir.schedule import BULK, schedule
from reducers.model import Answer, Schedule
from triage.projects.iree.find import installed


def iree_opt(text, *flags):
    # The local scope has no aliases, which is easier to check, but no resources either.
    scope = [] if "dialect_resources: {" in text else ["--mlir-print-local-scope"]
    argv = [*installed().launcher("iree-opt"), *scope, *flags]
    return subprocess.run(argv, input=text, capture_output=True, text=True).stdout


def all_passes():
    whole = schedule(lambda _module, op: op.get("suspect") is not None)
    tiers = (whole.opening, *whole.tiers, *BULK.tiers)
    return {each.name: each for tier in tiers for each in tier}


def main(path, pattern):
    def custom_form(module):
        with tempfile.NamedTemporaryFile("r") as file:
            module.write(Path(file.name))
            return iree_opt(file.read(), *["--mlir-print-debuginfo"] * module.prints_locations)

    def oracle(module, _cancel):
        return Answer.SAME if re.search(pattern, custom_form(module), re.DOTALL) else Answer.PASSES

    module = parser.parse(
        iree_opt(path.read_text(), "--mlir-print-op-generic", "--mlir-print-debuginfo")
    )
    module = replace(module, prints_locations=path.stem == "locations")
    print(custom_form(Engine(module, oracle).run(Schedule([[all_passes()[path.stem]]]))))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
