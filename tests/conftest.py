import json
import os
import shutil
import subprocess
import sys

import pytest
from hypothesis import settings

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
