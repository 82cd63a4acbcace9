import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


class Result(subprocess.CompletedProcess):
    @property
    def json(self):
        return json.loads(self.stdout)


@pytest.fixture
def cli(tmp_path):
    """Runs the real command in `tmp_path`. No run may end in a traceback."""

    def run(*arguments, **options):
        argv = [sys.executable, "-m", "triage", *map(str, arguments)]
        options.setdefault("cwd", tmp_path)
        done = subprocess.run(argv, capture_output=True, text=True, timeout=900, **options)
        assert "Traceback (most recent call last)" not in done.stderr, done.stderr
        return Result(argv, done.returncode, done.stdout, done.stderr)

    return run


@pytest.fixture(scope="session")
def shared():
    """Material that cannot be committed, such as other people's threads."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("needs the ../shared folder, which is not part of the repository")
    return folder
