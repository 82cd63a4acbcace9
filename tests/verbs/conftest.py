import os
import sys
from pathlib import Path

import pytest

BIN = Path(sys.executable).parent


@pytest.fixture(autouse=True)
def our_own_corpus(tmp_path, monkeypatch):
    monkeypatch.setenv("IREE_TRIAGE_CORPUS", str(tmp_path / "no-corpus"))


@pytest.fixture(autouse=True)
def our_tools_on_path(monkeypatch):
    monkeypatch.setenv("PATH", f"{BIN}{os.pathsep}{os.environ['PATH']}")
