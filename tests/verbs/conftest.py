import os
import subprocess
import sys
from pathlib import Path

import pytest

from triage.projects.iree.find import installed

BIN = Path(sys.executable).parent


@pytest.fixture(autouse=True)
def our_tools_on_path(monkeypatch):
    monkeypatch.setenv("PATH", f"{BIN}{os.pathsep}{os.environ['PATH']}")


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
