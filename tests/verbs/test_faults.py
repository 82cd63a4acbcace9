import json
import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import time

import psutil
import pytest

from tests.programs import CPU, CRASH, GOOD, TASKS, compiling
from triage.corpus.entries import read_corpus, shipped_corpus
from triage.corpus.shipping import files_in, pack

MODEL = TASKS / "convnet_complex_segv/input.mlir"
COMMAND = ["--json", "-o", "case", "--", "iree-compile", str(MODEL), CPU[0], "--compile-to=flow"]


def start(tmp_path, *arguments):
    (tmp_path / "tmp").mkdir(exist_ok=True)
    return subprocess.Popen(
        [sys.executable, "-m", "triage", *arguments],
        cwd=tmp_path,
        env={**os.environ, "TMPDIR": str(tmp_path / "tmp")},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def leaves_nothing(tmp_path):
    def started_here():
        for each in psutil.process_iter(["environ"]):
            if (each.info["environ"] or {}).get("TMPDIR", "").startswith(str(tmp_path)):
                yield each

    return not any(started_here()) and not any((tmp_path / "tmp").iterdir())


@pytest.fixture(scope="module")
def uninterrupted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    start(folder, "reduce", *COMMAND).communicate()
    return (folder / "case/reduced.mlir").read_text()


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=str)
@pytest.mark.slow
def test_an_interrupted_reduction_is_whole_and_resumes(cli, tmp_path, how, uninterrupted):
    child = start(tmp_path, "reduce", *COMMAND)
    wait_for((tmp_path / "case/case.toml").exists)
    time.sleep(random.Random(int(how)).uniform(0, 0.1))
    child.send_signal(how)
    out, err = child.communicate()
    assert "Traceback" not in err
    if how is not signal.SIGKILL:
        assert (child.returncode, json.loads(out)["finished"]) == (130, False)
    wait_for(lambda: leaves_nothing(tmp_path))
    assert cli("repro", "case").returncode == 0
    assert cli("reduce", *COMMAND).json["finished"]
    assert (tmp_path / "case/reduced.mlir").read_text() == uninterrupted
    assert not list((tmp_path / "case").glob(".*"))


@pytest.mark.slow
def test_max_time_stops_with_a_verified_case_and_the_rest_can_follow(cli, tmp_path, uninterrupted):
    assert not cli("reduce", "--max-time=0.01", *COMMAND).json["finished"]
    assert "cut short" in (tmp_path / "case/issue.md").read_text()
    assert cli("reduce", *COMMAND).json["finished"]
    assert (tmp_path / "case/reduced.mlir").read_text() == uninterrupted


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL], ids=str)
def test_a_stubborn_tool_and_its_children_do_not_outlive_us(tmp_path, faulty_tool, how):
    tool = faulty_tool(f"trap '' TERM INT ABRT; sleep 600 & touch {tmp_path}/started; sleep 600")
    child = start(tmp_path, "reduce", *compiling(tmp_path, GOOD, ["--cse"], tool))
    wait_for((tmp_path / "started").exists)
    child.send_signal(how)
    assert "Traceback" not in child.communicate()[1]
    assert child.returncode == (130 if how is signal.SIGINT else -signal.SIGKILL)
    wait_for(lambda: leaves_nothing(tmp_path))


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=str)
@pytest.mark.slow
def test_an_interrupted_corpus_is_whole_and_the_work_goes_on(cli, tmp_path, how, monkeypatch):
    monkeypatch.setenv("IREE_TRIAGE_CACHE", str(tmp_path / "cache"))
    names = ["empty-dot-fpe", "torch-circular-pad", "vulkan-unsigned-compare"]
    for name in names:
        shutil.copytree(shipped_corpus() / name, tmp_path / "inbox" / name)
    given = pack(files_in(tmp_path / "inbox"))
    moments = random.Random(int(how))

    def interrupt(verb, once):
        child = start(tmp_path, "corpus", *verb, "--corpus=bugs", "-j1")
        wait_for(once)
        time.sleep(moments.uniform(0, 0.1))
        child.send_signal(how)
        assert "Traceback" not in child.communicate()[1]
        wait_for(lambda: leaves_nothing(tmp_path))
        assert not read_corpus(tmp_path / "bugs").damaged

    interrupt(["add", "inbox"], (tmp_path / "bugs" / names[0]).exists)
    assert cli("corpus", "add", "inbox", "--corpus=bugs").returncode == 0
    interrupt(["run", "--update"], lambda: any(tmp_path.glob("cache/findings/*.json")))
    cases = cli("corpus", "run", "--corpus=bugs", "--json").json["cases"]
    assert {case["name"]: case["runs"][0]["result"] for case in cases} == dict.fromkeys(
        names, "same"
    )
    assert not list((tmp_path / "bugs").glob(".*"))
    assert pack(files_in(tmp_path / "inbox")) == given


@pytest.mark.slow
def test_two_runs_do_not_share_a_folder(cli, tmp_path):
    first = start(tmp_path, "reduce", *COMMAND)
    wait_for(lambda: any((tmp_path / "case").glob(".journal-*")))
    first.send_signal(signal.SIGSTOP)
    second = cli("reduce", *COMMAND)
    first.send_signal(signal.SIGCONT)
    assert (second.returncode, "Another iree-triage is writing" in second.stderr) == (2, True)
    assert json.loads(first.communicate()[0])["ops_after"] == 4


@pytest.mark.parametrize(
    ("lines", "options", "kind"),
    [
        ("yes flood >&2", [], "hang"),
        ("trap '' TERM ABRT; sleep 600", ["--timeout=0.5"], "hang"),
        ("sleep 600 & kill -SEGV $$", [], "crash"),
        (
            f"exec {sys.executable} -c 'x = b\"x\" * 2**29; input()' < /dev/zero",
            ["--memory=0.2"],
            "out-of-memory",
        ),
    ],
    ids=["flood", "deaf", "grandchild", "memory"],
)
@pytest.mark.slow
def test_a_tool_that_misbehaves_is_stopped_and_named(tmp_path, faulty_tool, lines, options, kind):
    command = compiling(tmp_path, GOOD, ["--cse"], faulty_tool(lines))
    out, _ = start(tmp_path, "repro", "--json", *options, *command).communicate()
    assert json.loads(out)["failure"]["kind"] == kind
    wait_for(lambda: leaves_nothing(tmp_path))


def test_a_hang_whose_stack_is_cut_short_is_stopped_once_more(cli, tmp_path, faulty_tool):
    stack = "".join(f"{n}  libMLIR.so 0x00007f5c07f747f{n}\n" for n in range(5))
    tool = faulty_tool(f"""mkdir {tmp_path}/ran 2>/dev/null && printf '{stack}' >&2 && sleep 600
        printf 'Stack dump:\n0.  Running pass "Slow" on it\n' >&2; sleep 600""")
    done = cli("repro", "--json", "--timeout=1", *compiling(tmp_path, GOOD, ["--cse"], tool))
    assert (done.json["failure"]["kind"], done.json["failure"]["pass"]) == ("hang", "Slow")


def test_a_full_disk_is_one_message_and_leaves_no_torn_file(cli, tmp_path):
    command = compiling(tmp_path, CRASH)
    cli("repro", *command)  # Fills the cache of symbols.
    (tmp_path / "case").mkdir()

    def no_room():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))

    done = cli("reduce", "-o", "case", *command, preexec_fn=no_room)
    assert done.returncode == 2
    assert "Free some space" in done.stderr
    assert not list((tmp_path / "case").glob("*.*l"))


def test_a_read_only_folder_is_one_message(cli, tmp_path, plain_rights):
    (tmp_path / "locked").mkdir(0o555)
    done = cli("reduce", "-o", "locked/case", *compiling(tmp_path, CRASH), under=plain_rights)
    assert done.returncode == 2
    assert done.stderr.splitlines()[-1].startswith("error: locked/case: Permission denied.")


def test_a_corrupt_cache_of_symbols_is_rebuilt(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("IREE_TRIAGE_CACHE", str(tmp_path / "cache"))
    command = ["repro", "--json", *compiling(tmp_path, CRASH)]
    signature = cli(*command).json["failure"]["signature"]
    for path in filter(lambda path: path.is_file(), (tmp_path / "cache").rglob("*")):
        path.write_bytes(path.read_bytes()[:1000])
    assert cli(*command).json["failure"]["signature"] == signature
