"""Scripts that stay scripts."""

import shutil
import signal
import subprocess
import sys
import time

import psutil
import pytest

NOISE = """
import json, math
def unused(n):
    return [math.sqrt(i) for i in range(n)]  # never a problem
print(unused(3))
"""


def reduced_text(cli, path, *options):
    done = cli("reduce", path, "-o", path.parents[1] / "case", "--json", *options)
    assert done.returncode == 0, done.stderr
    return (path.parents[1] / "case/reduced.py").read_text(), done.json


def test_an_exception_gives_a_folder_that_works_and_is_a_source(cli, script, tmp_path, bare_python):
    path = script(NOISE + "def main():\n    json.loads('{')\nmain()\n")
    text, answer = reduced_text(cli, path, "--python", bare_python)
    assert text == "import json\njson.loads('{')\n"
    assert answer["argv"] == ["python", "reduced.py"] and answer["finished"]
    folder = (tmp_path / "case").rename(tmp_path / "moved case")
    assert "### What happened?" in (folder / "issue.md").read_text()
    lit = [sys.executable, "-c", "from lit.main import main; main()", "-v", folder / "test.mlir"]
    for command in ([folder / "repro.sh"], lit):
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode and "JSONDecodeError" in done.stdout + done.stderr
    assert "--allow-exec" in cli("repro", folder).stderr
    assert cli("repro", folder, "--allow-exec").returncode == 0
    (folder / "reduced.py").write_text("")
    assert [subprocess.run(each).returncode for each in ([folder / "repro.sh"], lit)] == [0, 0]


@pytest.mark.slow
def test_an_onnx_model_that_a_script_builds_stays_valid(cli, script, monkeypatch):
    onnx = pytest.importorskip("onnx", reason="needs the onnx extra")
    text = """from onnx import helper
x, y = [helper.make_tensor_value_info(name, 1, [3]) for name in "xy"]
node = helper.make_node("Relu", ["x"], ["y"])
model = helper.make_model(helper.make_graph([node], "g", [x], [y]))
{}[model.graph.node[0].op_type]
"""
    made, make = [], onnx.helper.make_model
    monkeypatch.setattr(onnx.helper, "make_model", lambda g: made.append(make(g)) or made[0])
    with pytest.raises(KeyError, match="Relu"):
        exec(reduced_text(cli, script(text))[0], {})
    onnx.checker.check_model(made[0], full_check=True)


@pytest.mark.slow
def test_a_fatal_signal(cli, script):
    text, answer = reduced_text(cli, script(NOISE + "import ctypes\nctypes.string_at(0)\n"))
    assert text == "import ctypes\nctypes.string_at(0)\n"
    assert answer["failure"]["signal"] == "SIGSEGV"


@pytest.mark.slow
def test_a_hang_stays_in_its_own_loop(cli, script):
    loops = "i = 0\nwhile i < 3:\n    i += 1\nx = 0.0\nwhile x != 1:\n    x += 0.3\n"
    text, answer = reduced_text(cli, script(loops), "--timeout", 1)
    assert text == "x = 0.0\nwhile x != 1:\n    x += 0.3\n"
    assert answer["failure"]["kind"] == "hang"


@pytest.mark.slow
def test_a_failed_check_keeps_its_values(cli, script):
    check = "a = math.floor(2.5)\nb = a * 2\nassert b == 5\n"
    text, _ = reduced_text(cli, script(NOISE + check + "assert False\n"))
    assert text == "import math\n" + check


def test_siblings_and_data_come_along_and_are_left_alone(cli, script, tmp_path):
    path = script("""
        import helper
        from pathlib import Path
        Path(__file__).with_name("log.txt").write_text("new")
        helper.parse(open(f"data/{1}.txt").read())
    """)
    script("def parse(text):\n    return int(text)\n", "helper.py")
    for name in ("data/1.txt", "data/2.txt", "log.txt"):
        script("old", name)
    before = {each: each.stat().st_mtime_ns for each in path.parent.rglob("*")}
    reduced_text(cli, path)
    assert {each: each.stat().st_mtime_ns for each in path.parent.rglob("*")} == before
    kept = [
        name
        for name in ("helper.py", "data/1.txt", "data/2.txt", "log.txt")
        if (tmp_path / "case" / name).exists()
    ]
    assert kept == ["helper.py", "data/1.txt"]
    assert cli("repro", "case", "--allow-exec").returncode == 0


@pytest.mark.slow
def test_no_candidate_deletes_what_the_script_did_not(cli, script):
    precious = script("keep", "home/precious.txt")
    time.sleep(2.5)  # It has to be older than the run.
    path = script(f"""
        import os, shutil
        home = {str(precious.parent)!r}
        cache = os.path.join(home, "cache")
        int(str(shutil.rmtree(cache, ignore_errors=True)))
    """)
    reduced_text(cli, path)
    assert precious.read_text() == "keep"


@pytest.mark.slow
def test_a_fork_does_not_hide_a_missing_import(cli, script):
    text, _ = reduced_text(
        cli, script("import xml\nimport xml.dom\nxml.dom.getDOMImplementation('no')\n")
    )
    assert "import xml.dom" in text


@pytest.mark.slow
def test_the_users_own_test(cli, script):
    test = script('#!/bin/sh\ngrep -q "sqrt" "$1"\n', "test.sh")
    test.chmod(0o755)
    text, _ = reduced_text(cli, script(NOISE), "--test", test)
    assert "sqrt" in text and "json" not in text


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("import not_a_package", "not_a_package"),
        ("print 'old'", "SyntaxError"),
        ("from collections import Mapping", "another version"),
        ("import numpy\nnumpy.float", "another version"),
    ],
)
def test_what_cannot_start_is_cannot_tell(cli, script, text, reason):
    done = cli("repro", script(text), "--json")
    assert (done.returncode, done.json["verdict"]) == (2, "cannot-tell")
    assert reason in done.json["reason"]
    assert cli("reduce", script(text)).returncode == 2


def test_data_in_the_current_folder_is_found_but_our_own_output_is_not(cli, script, tmp_path):
    (tmp_path / "data.txt").write_text("x")
    path = script("out = 'out'\nint(open('data.txt').read())\n")
    first, again = (cli("reduce", path, "-o", "out", "--json").json for _ in range(2))
    assert first["failure"]["message"].startswith("ValueError")
    assert (again["finished"], again["oracle_calls"]) == (True, 0)


def test_python_chooses_the_interpreter(cli, script, bare_python):
    path = script("import numpy")
    answer = cli("repro", path, "--python", bare_python, "--json").json
    assert (answer["verdict"], answer["latest"]) == ("cannot-tell", "passes")
    assert "--python" in cli("repro", path, "--python", "/bin/true").stderr


@pytest.mark.parametrize("verb", ["bisect", "matrix", "blame"])
@pytest.mark.slow
def test_verbs_that_need_ir_say_so(cli, script, verb):
    done = cli(verb, script("1 / 0"))
    assert done.returncode == 2 and "needs IR" in done.stderr


@pytest.mark.parametrize(
    ("code", "verdict"),
    [
        ("json.loads('[')", "reproduced"),
        ("int('x')", "different"),
        ("json.load(model)", "cannot-tell"),
    ],
)
@pytest.mark.slow
def test_a_reports_script_is_held_to_its_traceback(cli, script, code, verdict):
    log = 'Traceback (most recent call last):\n  File "a.py", line 2, in <module>\n'
    log += "json.decoder.JSONDecodeError: Expecting value: line 1 column 2 (char 1)"
    report = script(f"```python\nimport json\n{code}\n```\n```\n{log}\n```\n", "report.md")
    assert cli("repro", report, "--allow-exec", "--json").json["verdict"] == verdict


@pytest.mark.parametrize(
    ("source", "rule"),
    [
        ("void *PyInit_other(void) { return 0; }", "missing-init"),
        ("void *gone(void); void *PyInit_broken(void) { return gone(); }", "unresolved-import"),
    ],
)
def test_an_extension_that_does_not_load_is_audited(cli, script, source, rule):
    c = script(source, "broken.c")
    subprocess.run(["cc", "-shared", "-fPIC", c, "-o", c.with_suffix(".so")], check=True)
    answer = cli("repro", script("import numpy\nimport broken\n"), "--json").json
    assert answer["failure"]["kind"] == "import"
    assert any(f"broken.so [{rule}]" in note for note in answer["notes"])


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("llvm-config-14"), reason="needs Debian's llvm-14-dev")
def test_extensions_that_register_an_option_twice_are_audited(cli, script):
    def config(*options):
        return subprocess.check_output(["llvm-config-14", *options], text=True).split()

    source = script(
        """
        #include <llvm/Support/CommandLine.h>
        static llvm::cl::opt<bool> verbose("chatty");
        """,
        "plugin.cc",
    )
    built = source.with_name("one.so")
    flags = [*config("--cxxflags"), "-shared", "-fPIC", *config("--ldflags", "--libs")]
    subprocess.run(["c++", source, *flags, "-o", built], check=True)
    shutil.copy(built, built.with_name("two.so"))
    path = script("import ctypes\nctypes.CDLL('./one.so')\nctypes.CDLL('./two.so')\n")
    answer = cli("repro", path, "--json").json
    assert (answer["failure"]["kind"], answer["failure"]["symbols"]) == ("odr", ["chatty"])
    assert any("one.so" in note and "two.so" in note for note in answer["notes"])


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.slow
def test_nothing_outlives_an_interrupt_and_it_resumes(cli, script, tmp_path, ending):
    path = script(NOISE + "import time\nint(str(time.sleep(0.3)))\n")
    command = [sys.executable, "-m", "triage", "reduce", path, "-o", tmp_path / "case"]
    running = psutil.Popen(command)
    while not (tmp_path / "case/case.toml").exists():
        assert running.poll() is None
        time.sleep(0.05)
    time.sleep(0.2)
    children = running.children(recursive=True)
    running.send_signal(ending)
    assert running.wait() == (130 if ending is signal.SIGINT else -ending)
    _, left = psutil.wait_procs(children, timeout=5)
    assert children and [each for each in left if each.status() != psutil.STATUS_ZOMBIE] == []
    assert reduced_text(cli, path)[1]["finished"]
