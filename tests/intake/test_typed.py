import io
import sys
from pathlib import Path

import pytest

from tests.intake.samples import run_of
from triage.core.case import Command
from triage.projects.arguments import parse_flags
from triage.projects.flag_roles import anchored, files_read, with_paths
from triage.sources.commands.typed import read_command
from triage.system.errors import TriageError

IR = b"func.func @f() { return }\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("m.mlir").write_bytes(IR)
    pipe(monkeypatch, b"")


def pipe(monkeypatch, data):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))


def case_of(line, run=None):
    return read_command(line.split(), run).cases[0]


@pytest.mark.parametrize(
    "output", ["-o a.vmfb", "-o=a.vmfb", "--o a.mlir", "--o=a", "-oa.vmfb", "-o -", "-o/tmp/a", ""]
)
def test_every_spelling_of_the_output_is_dropped(output, tmp_path):
    case = case_of(f"iree-compile {output} m.mlir --output-format=vm-c")
    assert case.command == Command("iree-compile", ("--output-format=vm-c",))
    assert case.program == tmp_path / "m.mlir"


def test_flags_get_one_spelling():
    case = case_of("/bin/mlir-opt-19 -cse --split-input-file m.mlir --x host -p a(b) --n -1")
    flags = ("--cse", "--split-input-file", "--x=host", "--pass-pipeline=a(b)", "--n=-1")
    assert case.command == Command("mlir-opt-19", flags)


def test_an_input_without_a_suffix_is_not_a_flags_value():
    Path("model").write_bytes(IR)
    case = case_of("iree-opt --cse model")
    assert (case.program.name, case.command.flags) == ("model", ("--cse",))


def test_flag_files():
    Path("a.rsp").write_text("--a='1 2' @b.rsp")
    Path("b.rsp").write_bytes("--b\r\n".encode("utf-16"))
    Path("c.txt").write_text('# comment\n--input="2xf32=1 2"\n\n--function=f\n')
    case = case_of("iree-compile @a.rsp m.mlir", "iree-run-module --module=m --flagfile=c.txt")
    assert case.command.flags == ("--a=1 2", "--b")
    assert run_of(case) == Command("iree-run-module", ("--function=f", "--input=2xf32=1 2"))


@pytest.mark.parametrize(("data", "suffix"), [(IR, ".mlir"), (b"ML\xefR\0\1", ".mlirbc")])
@pytest.mark.parametrize("line", ["iree-opt --cse -", "iree-opt --cse"])
def test_stdin(line, data, suffix, monkeypatch):
    pipe(monkeypatch, data * 20000)
    program = case_of(line).program
    assert (program.read_bytes(), program.suffix) == (data * 20000, suffix)


def test_reads_become_absolute_and_writes_bare(tmp_path):
    case = case_of(
        "iree-compile m.mlir --iree-codegen-tuning-spec-path spec.mlir"
        " --dump-compilation-phases-to=/home/me/phases/ --iree-hal-dump-executable-files-to=.."
        " --iree-parameter-export=model=out/w.irpa --iree-codegen-dump-tuning-specs-to=-"
        " --pass-pipeline=a(b{path=/x/y},c{transform-library-paths=t.mlir},d)",
        "--input=@x.npy --input=2xf32=+1,2 --output=@/data/y.npy",
    )
    assert case.command.flags == (
        f"--iree-codegen-tuning-spec-path={tmp_path}/spec.mlir",
        "--dump-compilation-phases-to=phases",
        "--iree-hal-dump-executable-files-to=output",
        "--iree-parameter-export=model=w.irpa",
        "--iree-codegen-dump-tuning-specs-to=-",
        f"--pass-pipeline=a(b{{path=y}},c{{transform-library-paths={tmp_path}/t.mlir}},d)",
    )
    assert case.call.inputs == (f"@{tmp_path}/x.npy", "2xf32=+1,2")
    assert case.call.flags == ("--output=@y.npy",)


@pytest.mark.parametrize(
    "form",
    [
        "--input=@{}",
        "--input=*{}",
        "--input=2xf32=@{}",
        "--expected_output=@{}",
        "--parameters={}",
        "--parameters=scope={}",
        "--iree-codegen-transform-dialect-library={}@entry",
        "--iree-link-bitcode=x86={}",
        "--iree-hal-substitute-executable-source=dispatch_0={}",
    ],
)
def test_files_move_into_a_folder_and_back(form):
    command = Command("tool", (form.format("/data/f.bin"), "--input=1xf32=2"))
    assert files_read(command) == [Path("/data/f.bin")]
    moved = with_paths(command, {Path("/data/f.bin"): "files/0.bin"})
    assert moved.flags[0] == form.format("files/0.bin")
    assert anchored(moved, Path("/case")).flags[0] == form.format("/case/files/0.bin")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "No command"),
        ("iree-compile gone.mlir", "does not exist"),
        ("iree-compile empty.mlir", "is empty"),
        ("iree-compile model.onnx", "binary file"),
        ("iree-compile wide.mlir", "UTF-16"),
        ("iree-compile .", "is a folder"),
        ("iree-compile --a=b", "No input"),
        ("iree-compile m.mlir m.mlir", "several inputs"),
        ("iree-compile m.mlir @loop", "includes itself"),
        ("iree-compile m.mlir @gone", "does not exist"),
        ("clang m.mlir", "not iree-compile"),
        ("iree-run-module --module=m.vmfb", "--run"),
    ],
)
def test_bad_input(line, message):
    Path("empty.mlir").write_text("\n")
    Path("model.onnx").write_bytes(b"\x08\x07\x12\x00")
    Path("wide.mlir").write_text("module {}", encoding="utf-16")
    Path("loop").write_text("@loop")
    with pytest.raises(TriageError, match=message):
        case_of(line)


def test_quoted_flags():
    assert parse_flags("-a --b 'c d' -o x") == ("--a", "--b=c d")
    with pytest.raises(TriageError, match="quotes"):
        parse_flags("--a='b")
