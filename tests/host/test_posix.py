"""What macOS has in common with Linux, run without `/proc`, `prlimit` or GNU's tools."""

import shutil
import subprocess
import sys

import psutil
import pytest

from triage.report.templating import render
from triage.system import process
from triage.system.host.posix import MacOS
from triage.system.process import running


def is_gone(pid):
    try:
        return not psutil.wait_procs([psutil.Process(pid)], 0.2)[1] or (
            psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        )
    except psutil.NoSuchProcess:
        return True


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX")
def test_the_host_for_macos_aborts_a_tool_and_ends_its_children(monkeypatch):
    monkeypatch.setattr(running, "HOST", MacOS())
    script = "trap 'echo aborted; exit' ABRT; sleep 60 & echo $!; wait"
    done = process.run(["sh", "-c", script], limits=process.Limits(seconds=0.3))
    child, word = done.stdout.split()
    assert (done.stopped, word) == (process.Stop.TIME, "aborted")
    assert is_gone(int(child))


@pytest.mark.parametrize(("step", "status"), [("sleep 60", 124), ("sh -c 'exit 3'", 3)])
def test_a_time_limit_in_repro_sh_needs_only_what_macos_has(tmp_path, step, status):
    for name in ("sh", "perl", "dirname", "mktemp", "rm", "sleep"):
        (tmp_path / name).symlink_to(shutil.which(name))
    steps = [f"within 1 {step}"]
    text = render("repro.sh", steps=steps, tools=[], is_timed=True, title="", repeats=1)
    (tmp_path / "repro.sh").write_text(text)
    done = subprocess.run([tmp_path / "sh", tmp_path / "repro.sh"], env={"PATH": str(tmp_path)})
    assert done.returncode == status
