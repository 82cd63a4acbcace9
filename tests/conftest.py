import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from triage.projects.iree.find import installed

BIN = Path(sys.executable).parent

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


class Result(subprocess.CompletedProcess):
    @property
    def json(self):
        return json.loads(self.stdout)


@pytest.fixture
def cli(tmp_path):
    """Runs the real command in `tmp_path`. No run may end in a traceback."""

    def run(*arguments, under=(), **options):
        argv = [*under, sys.executable, "-m", "triage", *map(str, arguments)]
        options.setdefault("cwd", tmp_path)
        done = subprocess.run(argv, capture_output=True, text=True, timeout=900, **options)
        assert "Traceback (most recent call last)" not in done.stderr, done.stderr
        return Result(argv, done.returncode, done.stdout, done.stderr)

    return run


@pytest.fixture(scope="session")
def plain_rights():
    """What to run a command under, so that even root cannot write to a read-only folder."""
    if os.geteuid() != 0:
        return []
    wrapper = ["setpriv", "--bounding-set=-dac_override", "--"]
    if not shutil.which("setpriv") or subprocess.run([*wrapper, "true"]).returncode:
        pytest.skip("root can write to any folder, and setpriv cannot take that right away")
    return wrapper


@pytest.fixture
def standalone():
    """Whether repro.sh and the lit test of a case folder fail, given only a toolchain."""

    def run(folder, toolchain=None):
        toolchain = toolchain or installed()
        path = f"{toolchain.folder}:{toolchain.runtime_folder}:/usr/bin:/bin"
        env = {"PATH": path, "LLVM_DISABLE_SYMBOLIZATION": "1"}
        before = sorted(folder.rglob("*"))
        script = subprocess.run([folder / "repro.sh"], env=env, capture_output=True, text=True)
        lit = subprocess.run([BIN / "lit", "-v", folder], env=env, capture_output=True, text=True)
        assert sorted(folder.rglob("*")) == before
        assert "Total Discovered Tests: 1" in lit.stdout, lit.stdout + lit.stderr
        assert "not found" not in (script.stderr + lit.stdout).lower().replace("_", " ")
        assert (script.returncode != 0) == (lit.returncode != 0), script.stderr + lit.stdout
        return script.returncode != 0

    return run


@pytest.fixture
def faulty_tool(tmp_path):
    """Makes `faulty-opt`, which runs some shell lines before it becomes the real iree-opt."""

    def make(lines):
        path = tmp_path / "bin" / "faulty-opt"
        path.parent.mkdir(exist_ok=True)
        real = installed().launcher("iree-opt")[0]
        path.write_text(f'#!/bin/sh\ncase "$*" in *--cse*)\n{lines}\nesac\nexec {real} "$@"\n')
        path.chmod(0o755)
        return str(path)

    return make
