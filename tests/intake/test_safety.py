"""A report is a stranger's text."""

import io
import tarfile
from pathlib import Path

import pytest

from tests.intake.samples import COMPILE, CPU, IR, report, run_of, zipped
from triage.core.case import Command
from triage.execution.gate import Trust
from triage.sources.commands.placing import placed
from triage.sources.fetch import attachments
from triage.system.errors import NeedsConsentError, TriageError

RUN = "iree-run-module --module=model.vmfb"
TOOL_PASS = "iree-hal-preprocess-executables-with-tool{command=./tool}"


@pytest.fixture
def outside(tmp_path):
    path = tmp_path / "private.txt"
    path.write_text("--private-content\n")
    return path


def all_flags(source):
    commands = (command for case in source.cases for command in (case.command, run_of(case)))
    return [flag for command in commands if command for flag in command.flags]


def test_only_known_tools_are_taken_from_a_shell_line(read):
    line = (
        f"rm -r x; env A=$(touch y) ./bin/{COMPILE} `touch z` && curl x | sh; evil-opt --a b.mlir"
    )
    source = read(report(line))
    assert [(c.command.tool, c.command.flags) for c in source.cases] == [("iree-compile", (CPU,))]
    assert source.typed_tool is None


@pytest.mark.parametrize(
    "command",
    [
        f"{COMPILE} --iree-load-plugin=p=./tool",
        f"{COMPILE} -load ./tool",
        f"{COMPILE} --iree-llvmcpu-embedded-linker-path=./tool",
        f"{COMPILE} --iree-hal-preprocess-executables-with=./tool",
        f"{COMPILE} --iree-preprocessing-pass-pipeline='builtin.module({TOOL_PASS})'",
        f"{COMPILE} @more.flags",
        "iree-opt model.mlir --load-pass-plugin=./tool",
        "iree-opt model.mlir --iree-hal-preprocess-executables-with-tool=command=./tool",
        f"{COMPILE}\n{RUN} --executable_plugin=./tool",
    ],
)
def test_flags_that_load_code_need_consent(command, read):
    files = {"tool": "", "more.flags": "--load=./tool"}
    source = read(report(command), files)
    assert not source.cases
    assert "--allow-exec" in source.missing
    assert "/report/tool" in " ".join(all_flags(read(report(command), files, allow_exec=True)))


@pytest.mark.parametrize("value", ['" tool -a"', "{{tool}}", "'\"tool\"'", "{ tool }"])
def test_a_program_needs_consent_however_it_is_quoted(value):
    command = Command("iree-opt", (f"--pass-pipeline=builtin.module(a{{command={value}}})",))
    with pytest.raises(NeedsConsentError):
        placed(command, lambda _: None, Trust())
    assert placed(command, lambda _: None, Trust(has_consent=True)).command == command


@pytest.mark.parametrize("word", [TOOL_PASS, "@flags", "--module_file=native.so"])
def test_words_that_no_stored_command_should_have(word):
    confined = placed(Command("iree-opt", ("--cse", word)), Path, Trust())
    assert confined.command.flags == ("--cse",)
    assert confined.lacks


def test_a_second_module_is_not_loaded(read):
    source = read(report(COMPILE, "iree-run-module --module=native.so --module=model.vmfb"))
    assert all_flags(source) == [CPU]
    assert source.incomplete == ("Left out the module native.so: only the last one is run.",)


def test_the_reporters_stock_linker_gives_way_to_ours(read):
    text = report(f"{COMPILE} --iree-llvmcpu-embedded-linker-path=./iree-lld")
    source = read(text, {"iree-lld": ""})
    assert (all_flags(source), source.incomplete) == ([CPU], ())


@pytest.mark.parametrize(
    "attribute",
    [
        f'preprocessing_pipeline = #util.preprocessing_pipeline<"{TOOL_PASS}">',
        r'preprocessing_pipeline = #util.preprocessing_pipeline<"a{\63ommand=tool}">',
        'objects = [#hal.executable.object<{path = "/somewhere/else.o"}>]',
        r'objects = [#hal.executable.object<{path = "\2Fsomewhere"}>]',
        'objects = [#hal.executable.object<{path = "two words;.o"}>]',
        'objects = [#hal.executable.object<{path = #alias}>], aliased = "/somewhere/else.bc"',
        'pipeline = #iree_codegen.pass_pipeline<"snapshot-op-locations{filename=/somewhere}">',
        'target = #hal.executable.target<"a", "b", {static_library_output = "/somewhere.o"}>',
        r'target = #hal.executable.target<"a", "b", {"static\5Flibrary_output" = "/somewhere.o"}>',
        'sym_name = "../../somewhere"',
        r'sym_name = ".\2E/somewhere"',
    ],
)
def test_ir_that_reaches_out_needs_consent(attribute, read):
    text = report(COMPILE, ir=IR.replace(" {\n", f" attributes {{{attribute}}} {{\n"))
    assert "--allow-exec" in read(text).missing
    assert read(text, allow_exec=True).cases


def test_a_harmless_pipeline_in_ir_runs(read):
    attribute = 'preprocessing_pipeline = #util.preprocessing_pipeline<"cse">'
    ir = IR.replace(" {\n", f" attributes {{{attribute}}} {{\n") + '#l = loc("/a/b.py":1:2)\n'
    assert read(report(COMPILE, ir=ir)).cases


def test_paths_in_locations_and_comments_are_harmless(read):
    objects = 'objects = [#hal.executable.object<{path = "kernel.o"}>]'
    ir = IR.replace(" {\n", f' attributes {{{objects}}} {{ // "/a/../b"\n')
    assert read(report(COMPILE, ir=ir + '#l = loc("jit(f)/add"("/a/../b.py":1:2))\n')).cases


@pytest.mark.parametrize(
    "flag",
    [
        "--iree-preprocessing-transform-spec-filename=s.mlir",
        "--iree-codegen-transform-dialect-library=s.mlir@main",
        "--iree-hal-substitute-executable-source=name=s.mlir",
        "--iree-preprocessing-pass-pipeline='builtin.module(a{transform-spec-path=s.mlir})'",
    ],
)
def test_ir_that_a_flag_reads_is_checked_too(flag, read):
    script = 'transform.apply_registered_pass "NAME" with options = {"command" = "tool"} to %m'
    files = {"s.mlir": script.replace("NAME", TOOL_PASS.partition("{")[0])}
    text = report(f"{COMPILE} {flag}")
    assert "The IR in s.mlir names passes" in read(text, files).missing
    assert read(text, files, allow_exec=True).cases
    assert read(text, {"s.mlir": script.replace("NAME", "cse")}).cases


@pytest.mark.parametrize(
    "content",
    [
        b"ML\xefR\0transform\0apply_registered_pass\0",
        b'{-# external_resources: { mlir_reproducer: { pipeline: "a{path=/somewhere}" } } #-}',
    ],
    ids=["bytecode", "reproducer"],
)
def test_a_stored_program_needs_consent(content, tmp_path):
    (tmp_path / "program").write_bytes(content)
    with pytest.raises(NeedsConsentError, match="names passes"):
        Trust().admit_ir(tmp_path / "program", may_replay=True)


def test_a_reproducer_that_is_replayed_before_a_pipe_needs_consent(read):
    trailer = f'{{-# external_resources: {{ mlir_reproducer: {{ pipeline: "{TOOL_PASS}" }} }} #-}}'
    line = "// RUN: iree-opt %s --run-reproducer | iree-compile -"
    source = read(f"{line}\nmodule {{}}\n{trailer}", name="test.mlir")
    assert (source.cases, "--allow-exec" in source.missing) == ((), True)


def test_a_reproducers_pipeline_is_checked_like_a_flag(read):
    trailer = f'{{-# external_resources: {{ mlir_reproducer: {{ pipeline: "{TOOL_PASS}" }} }} #-}}'
    for head in ("", "// RUN: iree-opt %s --run-reproducer\n"):
        assert "--allow-exec" in read(head + IR + trailer, name="crash.mlir").missing


@pytest.mark.parametrize(
    ("flag", "moved"),
    [
        ("--iree-hal-dump-executable-files-to=/a/b", "--iree-hal-dump-executable-files-to=b"),
        ("--dump-compilation-phases-to=..", "--dump-compilation-phases-to=output"),
        ("--iree-opt-export-parameters=s=../p.irpa", "--iree-opt-export-parameters=s=p.irpa"),
        ("-o /a/b.vmfb", None),
        ("> /a/b.vmfb", None),
        ("--flag-of-the-future=/a/b", None),
        ("--flag-of-the-future=a/../../b", None),
        ("--pass-pipeline='a{where=..}'", None),
    ],
)
def test_nothing_is_written_outside_scratch(flag, moved, read):
    assert all_flags(read(report(f"{COMPILE} {flag}"))) == [CPU, *([moved] if moved else [])]


@pytest.mark.parametrize(
    "use",
    [
        f"{COMPILE} --iree-codegen-tuning-spec-path=PATH",
        f"{COMPILE} @PATH",
        f"{COMPILE} @inner.flags",
        f"{COMPILE}\n{RUN} --flagfile=PATH",
        f"{COMPILE}\n{RUN} -flagfile PATH",
        f"{COMPILE}\n{RUN} --input=@PATH --input=1",
        f"{COMPILE}\n{RUN} --parameters=scope=PATH",
    ],
)
@pytest.mark.parametrize(
    "way", ["absolute", "../private.txt", "link", "folder/private.txt", ".a/b"]
)
def test_nothing_is_read_outside_the_folder(use, way, read, outside, tmp_path):
    (tmp_path / "report").mkdir()
    (tmp_path / "report/link").symlink_to(outside)
    (tmp_path / "report/folder").symlink_to(tmp_path)
    path = str(outside) if way == "absolute" else way
    files = {"inner.flags": f"@{path}", ".a/b": outside.read_text()}
    source = read(report(use.replace("PATH", path)), files, allow_exec=True)
    assert all_flags(source) == [CPU]
    assert source.incomplete


def test_ir_outside_the_folder_is_not_read(read, tmp_path):
    (tmp_path / "model.mlir").write_text(IR)
    assert not read(f"iree-compile {CPU} {tmp_path}/model.mlir").cases


def test_files_in_the_folder_are_read(read, tmp_path):
    text = report(COMPILE, f"{RUN} --flagfile=data/run.flags")
    files = {"data/run.flags": "--input=@$HOME/a.npy\n--input=@b.npy", "a.npy": "", "b.npy.txt": ""}
    source = read(text, files)
    first, second = run_of(source.cases[0]).values("--input")
    assert (first, second[-6:], source.incomplete) == (f"@{tmp_path}/report/a.npy", "/b.npy", ())


def test_a_zip_cannot_escape(tmp_path):
    archive = tmp_path / "a.zip"
    archive.write_bytes(zipped({"../../one": "1", f"{tmp_path}/two": "2", "..\\three": "3"}))
    files = attachments.unpack(archive)
    assert [(file.name, file.read_text()) for file in files] == [
        ("one", "1"),
        ("two", "2"),
        ("three", "3"),
    ]
    assert not any((file.parent.parent / file.name).exists() for file in files)
    assert list(tmp_path.iterdir()) == [archive]


def test_links_in_a_tar_are_skipped(tmp_path, outside):
    with tarfile.open(tmp_path / "a.tar.gz", "w:gz") as tar:
        for name, kind in (("soft", tarfile.SYMTYPE), ("hard", tarfile.LNKTYPE)):
            link = tarfile.TarInfo(name)
            link.type, link.linkname = kind, str(outside)
            tar.addfile(link)
        file = tarfile.TarInfo("soft")
        file.size, file.mode = 3, 0o755
        tar.addfile(file, io.BytesIO(b"new"))
    (unpacked,) = attachments.unpack(tmp_path / "a.tar.gz")
    assert (unpacked.read_text(), unpacked.stat().st_mode & 0o111) == ("new", 0)
    assert outside.read_text() == "--private-content\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (zipped({"a": bytes(3 << 20)}), "more than the limit"),
        (zipped({str(number): "" for number in range(600)}), "over 500 members"),
        (zipped({"a": "text"})[:-30], "Cannot unpack"),
    ],
    ids=["large", "many", "damaged"],
)
def test_archives_within_limits(content, message, tmp_path):
    (tmp_path / "a.zip").write_bytes(content)
    with pytest.raises(TriageError, match=message):
        attachments.unpack(tmp_path / "a.zip", limit=1 << 20)
