"""What the machine does to a tool is never the compiler's failure."""

import os
import resource
import subprocess
import sys
import threading
import time

import pytest

from reducers.mlir.parser import DEEPEST
from tests.programs import CPU, CRASH, GOOD, command, compiling
from triage import Options, TriageError, reduce, reproduce
from triage.system import process
from triage.system.errors import CancelledError, MachineError
from triage.system.host.posix import container_limits

CRASH_ON_EXP = 'grep -q math.exp "$1" && kill -SEGV $$'


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("kill -KILL $$", "killed from outside (SIGKILL)"),
        ("kill -TERM $$", "killed from outside (SIGTERM)"),
        ("kill -XFSZ $$", "ulimit -f"),
        ("echo 'LLVM ERROR: IO failure: No space left on device' >&2; kill -ABRT $$", "No space"),
        ("echo 'error: cannot open x: Too many open files' >&2; exit 1", "ulimit -n"),
    ],
)
def test_a_fault_is_cannot_tell_with_its_cause(tmp_path, faulty_tool, lines, cause):
    answer = reproduce(command(tmp_path, GOOD, ["--cse"], faulty_tool(lines)))
    assert (answer.verdict, answer.latest.result) == ("cannot-tell", "cannot-run")
    assert cause in answer.reason


def test_a_tool_that_is_killed_once_is_run_again(tmp_path, faulty_tool):
    tool = faulty_tool(f"mkdir {tmp_path}/killed 2>/dev/null && kill -KILL $$")
    assert reproduce(command(tmp_path, GOOD, ["--cse"], tool)).verdict == "not-reproduced"


def test_a_fault_in_the_search_is_not_remembered(tmp_path, faulty_tool):
    (full := tmp_path / "full").touch()
    tool = faulty_tool(f"""[ -e {full} ] && ! grep -q addf "$1" && kill -KILL $$
        {CRASH_ON_EXP}""")
    words, case = command(tmp_path, GOOD, ["--cse"], tool), tmp_path / "case"
    with pytest.raises(MachineError):
        reduce(words, output=case)
    full.unlink()
    record = reduce(words, output=case).record
    assert (record.finished, record.ops_after, record.failure.signal) == (True, 4, "SIGSEGV")


def test_our_own_cancelling_is_no_answer():
    threading.Timer(0.05, (cancel := threading.Event()).set).start()
    with pytest.raises(CancelledError):
        process.run(["sleep", "600"], cancel=cancel, limits=process.Limits(seconds=300))


def test_the_memory_limit_counts_children():
    grow = f"{sys.executable} -c 'import time; x = b\"x\" * 2**27; time.sleep(600)'"
    limits = process.Limits(seconds=120, memory=200 << 20)
    assert process.run(["sh", "-c", f"{grow} & {grow} & wait"], limits=limits).stopped == "memory"


@pytest.mark.parametrize(
    ("line", "files", "limits"),
    [
        ("0::/a/b", {"a/b/memory.max": "max", "a/memory.max": "4096"}, [4096]),
        ("4:memory:/docker/1", {"memory/memory.limit_in_bytes": "8192"}, [8192]),
        ("3:cpu:/", {"memory.max": "1"}, []),
    ],
)
def test_the_containers_limit_is_read(tmp_path, line, files, limits):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in {**files, "proc/self/cgroup": line}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert list(container_limits(tmp_path)) == limits


def test_too_few_open_files_is_one_message(cli, tmp_path):
    def few():
        resource.setrlimit(resource.RLIMIT_NOFILE, (8, 8))

    done = cli("repro", *compiling(tmp_path, CRASH), preexec_fn=few)
    assert (done.returncode, "ulimit -n" in done.stdout + done.stderr) == (2, True)


def test_staged_files_all_arrive_or_none_does(tmp_path):
    (tmp_path / "a").write_text("old")
    with pytest.raises(KeyboardInterrupt), process.staged(tmp_path) as new:
        (new / "a").write_text("new")
        raise KeyboardInterrupt
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a": "old"}
    (tmp_path / ".staged").mkdir()  # As when the machine stops while they are being moved.
    (tmp_path / ".staged/b").write_text("new")
    process.settle(tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "b"]


def test_max_time_holds_while_the_original_compiles(tmp_path, faulty_tool):
    words = command(tmp_path, GOOD, ["--cse"], faulty_tool("sleep 600"))
    with pytest.raises(TriageError, match="--max-time ran out"):
        reduce(words, output=tmp_path / "case", max_time=0.1)


def test_a_resumed_run_that_is_cut_short_keeps_the_best_case(tmp_path, faulty_tool):
    words = command(tmp_path, GOOD, ["--cse"], faulty_tool(CRASH_ON_EXP))
    case = tmp_path / "case"

    def interrupt(text):
        if text.startswith("verifying"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        reduce(words, Options(progress=interrupt), output=case)
    assert "addf" not in (case / "reduced.mlir").read_text()
    assert reduce(words, output=case, max_time=0.001).record.ops_after == 4
    assert "addf" not in (case / "reduced.mlir").read_text()


def test_a_finished_case_is_checked_again(tmp_path, faulty_tool):
    words = command(tmp_path, GOOD, ["--cse"], faulty_tool(CRASH_ON_EXP))
    program = reduce(words, output=tmp_path / "case").folder / "reduced.mlir"
    program.write_text(program.read_text().replace("math.exp", "math.log"))
    with pytest.raises(TriageError, match="no longer fails this way"):
        reduce(words, output=tmp_path / "case")


@pytest.mark.parametrize(
    ("program", "run", "cause"),
    [
        (GOOD, "--input=4xf32=1 --expected_output=@empty.npy", "empty.npy is empty"),
        (GOOD[:-12], None, "cut short"),
    ],
)
def test_a_damaged_input_is_no_pass(tmp_path, monkeypatch, program, run, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty.npy").touch()
    try:
        answer = reproduce(command(tmp_path, program), Options(run=run))
        assert answer.verdict == "cannot-tell"
        reason = answer.reason
    except TriageError as error:
        reason = str(error)
    assert cause in reason


def nested(depth):
    body = "scf.if %c {\n" * depth + "%0 = math.exp %x : f32\n" + "}" * depth
    return f"func.func @f(%c: i1, %x: f32) {{\n{body}\nreturn }}"


def test_deep_ir_is_a_tree_and_deeper_ir_is_refused(tmp_path, faulty_tool):
    tool = faulty_tool(CRASH_ON_EXP)
    record = reduce(command(tmp_path, nested(400), ["--cse"], tool), output=tmp_path / "a").record
    assert (record.ops_before, record.ops_after) == (804, 4)
    with pytest.raises(TriageError, match=f"more than {DEEPEST} deep"):
        reduce(command(tmp_path, nested(DEEPEST + 1), ["--cse"], tool), output=tmp_path / "b")


def test_a_closed_pipe_is_quiet_and_a_full_disk_is_exit_2():
    argv = [sys.executable, "-m", "triage", "toolchain", "list"]
    reading, writing = os.pipe()
    os.close(reading)
    closed = subprocess.run(argv, stdout=writing, stderr=subprocess.PIPE, text=True)
    assert (closed.returncode, closed.stderr) == (141, "")
    with open("/dev/full", "w") as sink:  # noqa: PTH123
        full = subprocess.run(argv, stdout=sink, stderr=subprocess.PIPE, text=True)
    assert (full.returncode, full.stderr.count("\n"), "No space" in full.stderr) == (2, 1, True)


def test_debug_logs_commands_that_can_be_pasted_and_temps_can_be_kept(cli, tmp_path):
    env = {**os.environ, "TMPDIR": str(tmp_path)}
    done = cli("repro", "--debug", "--keep-temps", *compiling(tmp_path, GOOD, CPU), env=env)
    assert "stage: running model.mlir" in done.stderr
    line = next(line for line in done.stderr.splitlines() if "model.mlir --iree-hal" in line)
    time.sleep(0.3)  # Long enough for the janitor to have removed them.
    assert subprocess.run(line.partition("$ ")[2], shell=True).returncode == 0
