"""Dumps that real programs print now, named without running them again."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from refresh_releases import REPORT_LOAD_ADDRESSES, load_addresses

from triage.core.case import Command
from triage.core.failure.frames import read_frames
from triage.core.failure.stacks import short_name
from triage.projects.iree import dumps, find
from triage.projects.iree.toolchain import COMPILER_LIBRARY
from triage.projects.iree.tools import COMPILER
from triage.projects.iree.translate import translate
from triage.projects.releases import Downloads
from triage.system import process
from triage.system.binary.demangle import demangle
from triage.system.errors import TriageError
from triage.workflows.symbolize import symbolize

DUMPS = Path(__file__).with_name("dumps")

ROOT = Path(__file__).parents[2]
CRASH = (ROOT / "benchmarks/tasks/lora_rank0_fpe/best.mlir").read_text()
OFFLINE = Downloads(offline=True)


def crash(toolchain, text, **env):
    flags = translate(Command(COMPILER, ("--iree-hal-target-backends=vmvx",)), toolchain)[0].flags
    with process.scratch() as folder:
        (folder / "in.mlir").write_text(text)
        argv = [*toolchain.launcher(COMPILER), "in.mlir", *flags]
        return process.run(argv, cwd=folder, env={"LLVM_DISABLE_SYMBOLIZATION": "1", **env}).stderr


@pytest.fixture(scope="module")
def dump():
    return crash(find.installed(), CRASH)


def functions(text, **options):
    (stack,) = symbolize(text, downloads=OFFLINE, **options)
    return {frame.index: frame.function for frame in stack.frames}


def test_release_and_frames_from_addresses_alone(cli, dump):
    result = cli("symbolize", "-", "--json", "--offline", input=dump)
    assert (result.returncode, result.json["toolchain"]) == (0, "3.14.0")
    own = [frame for frame in result.json["frames"] if frame["module"] == COMPILER_LIBRARY]
    assert all(frame["function"] for frame in own)
    assert any("AnnotateDispatchesPass::runOnOperation" in frame["function"] for frame in own)


def test_dump_without_its_first_frames(dump):
    tail = functions(dump[dump.index("\n6 ") :])
    assert tail == {index: name for index, name in functions(dump).items() if index >= 6}


def test_dump_of_an_unknown_build_gets_no_names(cli, dump):
    def moved(address):
        return f"0x{int(address[0], 16) + 0x30:016x}"

    result = cli("symbolize", "-", "--json", input=re.sub(r"0x\w{16}", moved, dump))
    assert (result.returncode, result.json["toolchain"]) == (1, None)
    assert "--binary" in result.json["reason"]
    assert [f["function"] for f in result.json["frames"]] == [f.function for f in read_frames(dump)]


def test_build_that_shares_only_the_handler_with_a_release_gets_no_names(dump):
    def moved(line):
        return f"{line[1]}0x{int(line[2], 16) + 0x130:016x}"

    (stack,) = symbolize(re.sub(r"(?m)^((?:[4-9]|\d\d) +\S+ +)(0x\w+)", moved, dump))
    assert stack.problem and stack.toolchain is None


@pytest.mark.parametrize("flags", [["-g"], ["-gdwarf-4", "-no-pie"]], ids=" ".join)
def test_own_build_gets_files_and_lines(cli, build_crasher, flags):
    program = build_crasher(*flags)
    log = process.run([program, "dump"]).stderr
    result = cli("symbolize", "-", "--binary", program, input=log)
    assert result.returncode == 0, result.stdout + result.stderr
    assert re.search(r"demo::fall\(int\*\) at \S*crasher.cpp:12\n", result.stdout)
    assert re.search(r"demo::walk\(int\*, int\) at \S*crasher.cpp:13\n", result.stdout)


@pytest.mark.parametrize("flags", [["-g", "-O2"], ["-gdwarf-4"]], ids=" ".join)
def test_inlined_calls_are_frames_with_their_own_lines(build_crasher, flags):
    program = build_crasher(*flags)
    (stack,) = symbolize(process.run([program, "dump", "inlined"]).stderr, binaries=[program])
    innermost = next(frame for frame in stack.frames if frame.inlined)
    assert [
        (short_name(frame.function), Path(frame.file).name, frame.line, frame.inlined)
        for frame in stack.frames
        if frame.index == innermost.index
    ] == [
        ("demo::peek", "crasher.cpp", 17, True),
        ("demo::Box::open", "crasher.cpp", 18, True),
        ("demo::unpack", "crasher.cpp", 19, False),
    ]


def test_another_build_of_the_same_program_is_refused(crasher, build_crasher):
    log = process.run([crasher, "dump"]).stderr
    (stack,) = symbolize(log, binaries=[build_crasher("-O1")])
    assert "do not fit" in stack.problem


def test_stripped_build_says_so(build_crasher):
    program = build_crasher("-s")
    (stack,) = symbolize(process.run([program, "dump"]).stderr, binaries=[program])
    assert "no symbols" in stack.problem


@pytest.mark.parametrize("name", ["macos-nearest-export", "windows-nearest-export"])
def test_nearest_export_is_never_given_as_the_function(cli, name):
    log = Path(__file__).with_name("logs") / f"{name}.log"
    result = cli("symbolize", log, "--json", "--offline")
    marked = [frame for frame in result.json["frames"] if frame["nearest_export"]]
    assert result.returncode == 1
    assert marked and not any(frame["function"] for frame in marked)


def test_damaged_index_is_rebuilt(cli, dump, tmp_path, monkeypatch):
    monkeypatch.setenv("IREE_TRIAGE_CACHE", str(tmp_path))
    cold = cli("symbolize", "-", input=dump).stdout
    for index in (tmp_path / "symbols").iterdir():
        index.write_bytes(index.read_bytes()[::-1])
    assert cli("symbolize", "-", input=dump).stdout == cold
    assert "AnnotateDispatchesPass" in cold


@pytest.mark.parametrize(
    ("content", "arguments", "words"),
    [
        (b"", [], "no stack frames"),
        (b"\x7fELF\0\0\0\x01\xff", [], "is not text"),
        (b"0 a.so 0x10\n1 a.so 0x20", ["--binary", "missing"], "does not exist"),
        (b"0 a.so 0x10\n1 a.so 0x20", ["--binary", "log"], "not a readable ELF,"),
    ],
)
def test_bad_input_gets_one_message(cli, tmp_path, content, arguments, words):
    (tmp_path / "log").write_bytes(content)
    result = cli("symbolize", "log", *arguments)
    assert result.returncode == 2 and words in result.stderr


def test_release_is_told_even_when_it_cannot_be_fetched(tmp_path, monkeypatch):
    monkeypatch.setenv("IREE_TRIAGE_CACHE", str(tmp_path))
    with pytest.raises(TriageError, match=r"looks like that of IREE 3\.0\.0"):
        functions((DUMPS / "empty-contraction/dump.txt").read_text())


@pytest.mark.slow
@pytest.mark.parametrize("name", ["parameter-slice", "while-lifetime"])
def test_pasted_dumps(name):
    truth = json.loads((DUMPS / name / "truth.json").read_text())
    (stack,) = symbolize((DUMPS / name / "dump.txt").read_text())
    named = {str(frame.index): frame.function for frame in stack.frames}
    assert stack.toolchain == truth["release"]
    # Older demanglers put a space between closing brackets.
    assert {i: named[i] for i in truth["frames"]} == {
        i: re.sub(r"> (?=>)", ">", function) for i, function in truth["frames"].items()
    }


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("llvm-symbolizer"), reason="needs llvm-symbolizer")
@pytest.mark.parametrize("version", ["20240410.859", "3.5.0", "3.9.0", "3.11.0"])
def test_old_release_is_named_as_by_llvm_given_the_load_address(version, too_deep):
    toolchain = find.resolve(version)
    log = crash(toolchain, too_deep, **REPORT_LOAD_ADDRESSES)
    base = load_addresses(log)[COMPILER_LIBRARY]
    (stack,) = symbolize(log[log.index("Stack dump without") :])
    own = [frame for frame in stack.frames[:24] if dumps.is_compiler_library(frame.module)]
    argv = ["llvm-symbolizer", "--no-demangle", f"--obj={toolchain.folder / COMPILER_LIBRARY}"]
    theirs = subprocess.check_output([*argv, *(hex(f.address - base) for f in own)], text=True)
    assert stack.toolchain == version
    assert [frame.function for frame in own] == [*map(demangle, theirs.splitlines()[::3])]


@pytest.mark.slow
def test_wrong_release_names_nothing(dump):
    (stack,) = symbolize(dump, toolchain="3.11.0")
    assert "look like those of IREE 3.14.0" in stack.problem


@pytest.mark.slow
def test_release_without_symbols_says_so(too_deep):
    (stack,) = symbolize(crash(find.resolve("20220109.9"), too_deep), toolchain="20220109.9")
    assert "no symbols" in stack.problem


@pytest.mark.slow
def test_cut_dump_is_named_from_the_release_that_the_text_gives():
    whole = crash(find.resolve("3.9.0"), CRASH)
    cut = whole[whole.index("\n6 ") :]
    assert symbolize(cut)[0].problem
    assert symbolize(f"iree-base-compiler 3.11.0\n{cut}")[0].problem
    (stack,) = symbolize(f"iree-base-compiler 3.9.0\n{cut}")
    assert stack.toolchain == "3.9.0"
    assert all(frame.function == functions(whole)[frame.index] for frame in stack.frames[:3])
