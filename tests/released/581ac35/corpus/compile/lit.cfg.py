"""`lit test.mlir` fails while the bug is there. It runs the tools that are on PATH."""

import atexit
import shutil
import tempfile
from pathlib import Path

import lit.formats

config.name = Path(__file__).resolve().parent.name
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir"]
config.excludes = ["reduced.mlir", "pass.mlir", "others", "files"]
config.test_exec_root = tempfile.mkdtemp(prefix="lit-")
atexit.register(shutil.rmtree, config.test_exec_root, ignore_errors=True)
