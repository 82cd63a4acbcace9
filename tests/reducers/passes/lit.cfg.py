import os
import shlex
import sys
from pathlib import Path

import lit.formats

config.name = "passes"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir"]
config.test_exec_root = lit_config.params.get("scratch") or os.environ.get("TMPDIR", "/tmp")
config.substitutions += [
    ("%run-pass", shlex.join([sys.executable, str(Path(__file__).parent.parent / "run_pass.py")])),
    ("%filecheck", shlex.join([sys.executable, "-m", "filecheck"])),
]
