import subprocess
import sys
import textwrap
from pathlib import Path

import pytest


@pytest.fixture
def samples():
    return Path(__file__).with_name("samples")


@pytest.fixture
def script(tmp_path):
    """Writes a file in a folder of the user's, which is not the one that the command runs in."""

    def write(text, name="script.py"):
        path = tmp_path / "theirs" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"))
        return path

    return write


@pytest.fixture(scope="session")
def bare_python(tmp_path_factory):
    """An interpreter with no packages at all."""
    folder = tmp_path_factory.mktemp("bare")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    return folder / "bin" / "python"
