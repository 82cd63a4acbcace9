"""Windows' own Python and IREE's wheels for Windows, under Wine."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
import zlib
from pathlib import Path

import pytest
from filelock import FileLock

from triage.system.files import cache_folder

ROOT = Path(__file__).parents[2]
NEEDED = [
    *tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"],
    "iree-base-compiler==3.14.0",
    "iree-base-runtime==3.14.0",
    # Later ones bring pydantic_core, which does not load on Wine 8.
    "typer==0.20.0",
    "click==8.2.1",
]


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


class Wine:
    """Runs Windows programs. `home` has Python with our dependencies, and Wine's own files."""

    def __init__(self, home):
        self.python = home / "python"
        self.site = self.python / "Lib/site-packages"
        self.env = {
            "HOME": str(home),
            "LANG": "C.UTF-8",
            "PATH": os.environ["PATH"],
            "PYTHONPATH": windows_path(ROOT),
            "WINEPREFIX": str(home / "prefix"),
            "WINEDLLOVERRIDES": "mscoree,mshtml=;winedbg.exe=d;ucrtbase=n,b",
            "WINEDEBUG": "-all",
            "WINEPATH": ";".join(
                windows_path(each)
                for each in (
                    self.python,
                    self.site / "iree/compiler/_mlir_libs",
                    self.site / "iree/_runtime_libs",
                )
            ),
        }

    def install(self):
        conda = ["micromamba", "create", "-qy", "--platform=win-64", "--channel=conda-forge"]
        subprocess.run([*conda, "-p", self.python, "python=3.11"], check=True)
        uv = [sys.executable, "-m", "uv", "pip", "install", "-q", f"--target={self.site}"]
        uv += ["--python-platform=windows", "--python-version=3.11"]
        subprocess.run([*uv, *NEEDED], check=True)

    def start(self):
        """Starts Wine's services, which would else hold the first program's pipes open."""
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        Path(self.env["WINEPREFIX"]).mkdir(exist_ok=True)
        subprocess.run(["wineserver", "-p30"], env=self.env, **quiet)
        subprocess.run(["wine", "cmd", "/c", "exit"], env=self.env, check=True, **quiet)

    def run(self, *argv, cwd):
        self.start()
        done = subprocess.run(
            ["wine", *map(str, argv)],
            cwd=cwd,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=600,
        )
        assert "Traceback (most recent call last)" not in done.stderr, done.stderr
        return done

    def triage(self, verb, *arguments, cwd, status=0):
        """The JSON that a verb prints."""
        done = self.run("python", "-m", "triage", *verb.split(), "--json", *arguments, cwd=cwd)
        assert done.returncode == status, done.stdout + done.stderr
        return json.loads(done.stdout)


@pytest.fixture(scope="session")
def wine():
    if not (shutil.which("wine") and shutil.which("micromamba")):
        pytest.skip("needs wine, and micromamba to fetch Windows' Python")
    pytest.importorskip("uv", reason="needs uv, to fetch the wheels for Windows")
    home = cache_folder("wine") / f"{zlib.crc32(repr(NEEDED).encode()):x}"
    home.mkdir(parents=True, exist_ok=True)
    windows = Wine(home)
    with FileLock(home / "lock"):
        if not (home / "ready").exists():
            windows.install()
            windows.start()
            (home / "ready").touch()
    return windows
