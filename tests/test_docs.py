"""The manual's commands are run, page by page, in a folder with the files that they name."""

import doctest
import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.programs import CHECKS, CRASH, REPORTS, UNSIGNED, WRONG

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
TUTORIALS = sorted(ROOT.glob("docs/tutorial-*.md"))
VERBS = ["repro", "reduce", "symbolize", "bisect", "matrix", "blame", "workaround", "audit"]
VERBS += [f"corpus {verb}" for verb in ("add", "list", "run")]
VERBS += [f"toolchain {verb}" for verb in ("list", "install", "remove")]
NEEDS_THE_READERS_OWN = re.compile(
    r"://|~/|--find-links|--nightlies|--checkout|--suite|slow\.mlir|link\.log|\.pt2"
)
# These rightly answer "no" for the files on the desk. Every other command must answer "yes".
ANSWERS_NO = re.compile(r"--op hal\.fence\.create|bisect report\.md")


def commands_in(page):
    command = rf"iree-triage (?:{'|'.join(VERBS)}) .*"
    text = page.read_text().replace("\\\n", "")
    return re.findall(rf"^(?: {{4}}|.*&& \.venv/bin/)?({command})", text, re.M)


@pytest.mark.parametrize("verb", VERBS)
def test_help_has_an_example_and_every_option_that_the_manual_uses(cli, verb):
    help_text = cli(*verb.split(), "--help").stdout
    assert f"iree-triage {verb}" in " ".join(help_text.partition("Example")[2].split())
    assert not re.search(r"<(?:int|float|str|path)\b", help_text)
    used = (each for page in PAGES for each in commands_in(page) if f"triage {verb} " in each)
    words = (word for each in used for word in shlex.split(each.partition(" -- ")[0]))
    listed = re.findall(r"^  (?:-\w, )?(--[\w-]+)", help_text, re.M)
    assert [word for word in words if word.startswith("--") and word not in listed] == []


def test_help_gives_each_summary_whole_and_the_common_options_first(cli):
    assert not re.search(r"\w\.\.\.$", cli("--help").stdout, re.M)
    text = cli("reduce", "--help").stdout
    assert text.index("--output") < text.index("How to run it:") < text.index("--runner")


def test_the_shell_completes_verbs_and_options():
    def complete(line):
        env = {"_IREE_TRIAGE_COMPLETE": "complete_bash", "COMP_WORDS": f"iree-triage {line}"}
        env["COMP_CWORD"] = str(len(line.split()))
        program = Path(sys.executable).with_name("iree-triage")
        return subprocess.run([program], env=env, capture_output=True, text=True).stdout.split()

    assert complete("re") == ["repro", "reduce"]
    assert complete("reduce --ag") == ["--against"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


@pytest.fixture
def desk(tmp_path, cli):
    (tmp_path / "corpora").symlink_to(ROOT / "corpora")
    shutil.copytree(ROOT / "corpora/vulkan-unsigned-compare", tmp_path / "model-reduced")
    shutil.copy(ROOT / "tests/scripts/samples/iree_api_crash.py", tmp_path / "crash.py")
    for name in ("reports", "build", "dist"):
        (tmp_path / name).mkdir()
    report = (REPORTS / "while-lifetime-segv/report.md").read_text()
    files = {
        "report.md": report,
        "reports/1.md": report,
        "model.mlir": UNSIGNED,
        "wrong.mlir": WRONG,
        "check.mlir": CHECKS,
        "test.mlir": f"// RUN: iree-compile %s --compile-to=flow\n{CRASH}",
        "ci.log": "FAILED: t.vmfb\niree-compile test.mlir --compile-to=flow -o t.vmfb\n",
        "keep.sh": '#!/bin/sh\ngrep -q compare "$1"\n',
        "a.c": "int NAME(void) { return 1; }",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "keep.sh").chmod(0o755)
    for library, entry in (
        ("build/libMyPlugin.so", "iree_get_compiler_plugin_info"),
        ("mypackage.abi3.so", "PyInit_mypackage"),
    ):
        argv = ["gcc", "-shared", "-fPIC", f"-DNAME={entry}", "a.c", "-o", library]
        subprocess.run(argv, cwd=tmp_path, check=True)
    with zipfile.ZipFile(tmp_path / "dist/mypackage.whl", "w") as wheel:
        wheel.write(tmp_path / "mypackage.abi3.so", "mypackage.abi3.so")
    with (tmp_path / "crash.log").open("w") as log:
        argv = [Path(sys.executable).with_name("iree-compile"), "test.mlir", "--compile-to=flow"]
        subprocess.run(argv, cwd=tmp_path, stderr=log, env={"LLVM_DISABLE_SYMBOLIZATION": "1"})
    return tmp_path


@pytest.mark.slow
@pytest.mark.parametrize("page", list(filter(commands_in, PAGES)), ids=lambda page: page.name)
def test_each_command_gives_an_answer(page, desk):
    env = {**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    if "model.onnx" in page.read_text():
        onnx = pytest.importorskip("onnx", reason="needs the onnx extra")
        from tests.models.onnx_models import grid_sample

        onnx.save(grid_sample("nearest"), desk / "model.onnx")
    if "toolchain remove" in page.read_text():
        env["IREE_TRIAGE_CACHE"] = str(desk / "cache")
    for command in commands_in(page):
        if not NEEDS_THE_READERS_OWN.search(command):
            done = subprocess.run(
                command, shell=True, cwd=desk, env=env, capture_output=True, text=True
            )
            expected = int(bool(ANSWERS_NO.search(command)))
            assert done.returncode == expected, f"{command}\n{done.stdout}{done.stderr}"
            assert done.stdout, f"{command}\n{done.stderr}"


@pytest.mark.slow
def test_the_example_of_the_api(desk):
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL)
    done = subprocess.run([sys.executable, "-c", code], cwd=desk, capture_output=True, text=True)
    assert done.stdout.startswith("reproduced On IREE"), done.stderr
    assert "4 # [vulkan] Error" in done.stdout


def without_times(text):
    return re.sub(r"[\d.]+ m?s\b", "N s", text)


@pytest.mark.slow
@pytest.mark.parametrize("page", TUTORIALS, ids=lambda page: page.name)
def test_a_tutorial_prints_what_it_shows(page, tmp_path):
    """A block after "`NAME`:" is saved as that file. In a console block, `...` is any text."""
    for module in {"onnx", "torch"} & {*re.findall(r"^import (\w+)", page.read_text(), re.M)}:
        pytest.importorskip(module, reason=f"needs the {module} extra")
    env = {**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    env |= {"COLUMNS": "100", "IREE_TRIAGE_CORPUS": str(tmp_path / "corpus")}
    blocks = re.findall(r"(?:`(\S+)`:\n\n)?^(```+)(\w*)\n(.*?)^\2$", page.read_text(), re.M | re.S)
    assert any(language == "console" for _, _, language, _ in blocks)
    for name, _, language, text in blocks:
        if language != "console" and name:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        for each in re.split(r"(?m)^\$ ", text)[1:] if language == "console" else ():
            command, shown = re.split(r"(?<!\\)\n", each, maxsplit=1)
            done = subprocess.run(
                ["bash", "-c", f"({command}) 2>&1"], cwd=tmp_path, env=env, capture_output=True
            )
            printed = done.stdout.decode().replace(f"{tmp_path}/", "")
            flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
            assert doctest.OutputChecker().check_output(
                without_times(shown), without_times(printed), flags
            ), f"$ {command}\n{printed}"
