"""`lit test.mlir` fails while the bug is there. It runs the tools that are on PATH."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

import lit.formats

here, scratch = Path(__file__).resolve().parent, Path(tempfile.mkdtemp(prefix="lit-"))
atexit.register(shutil.rmtree, scratch, ignore_errors=True)
# lit pastes paths into commands as they are, so it gets the folder under a plain one.
link = shutil.copy if os.name == "nt" else os.symlink
shutil.copytree(here, scratch / "case", copy_function=link)

config.name = here.name
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir"]
config.excludes = [path.name for path in here.iterdir() if path.name != "test.mlir"]
config.test_source_root = str(scratch / "case")
config.test_exec_root = str(scratch / "output")
