"""Every kind of source, under every verb, with every hazard: a stranger's file reaches nothing.

Verbs come from their table, and hazards from the tables of the gate.
"""

import inspect
import json
import os
import pkgutil
import re
import shlex
import subprocess
import tomllib
from contextlib import suppress
from pathlib import Path

import pytest
import tomli_w
from typer.testing import CliRunner

from tests.programs import CPU, GOOD, VMVX
from triage import Options, TriageError, cli, reproduce
from triage.cli import verbs as table
from triage.core.case import Command, ToolCase
from triage.execution import gate
from triage.execution.gate import Trust
from triage.projects import flag_roles
from triage.projects.iree.find import installed
from triage.reproduction import sources
from triage.sources.source import Source
from triage.system.errors import NotAllowedError


def takes_a_source(verb):
    function = pkgutil.resolve_name(f"triage.cli.{verb.function}")
    return {"source", "allow_exec"} <= inspect.signature(function).parameters.keys()


VERBS = [
    tuple(words.split())
    for words, verb in table.VERBS.items()
    if verb.function and takes_a_source(verb)
]
STATIC = """#t = #hal.executable.target<"llvm-cpu", "static", {cpu = "generic", cpu_features = "",
  data_layout = "e-m:e-i64:64-n8:16:32:64-S128", native_vector_size = 16 : i64,
  target_triple = "x86_64-unknown-linux-gnu", link_embedded = false, link_static = true,
  static_library_output = "OUTSIDE/reached.o"}>
module attributes {hal.device.targets = [#hal.device.target<"local", [#t]> : !hal.device]} {
"""
PIPELINE = """util.func public @main() attributes {iree.abi.stub, preprocessing_pipeline =
  #util.preprocessing_pipeline<"snapshot-op-locations{filename=OUTSIDE/reached}">} { util.return }
"""
HAZARDS = {
    "static_library_output": (f"{STATIC}{GOOD}}}", CPU),
    "preprocessing_pipeline": (PIPELINE, VMVX),
    "executes": (GOOD, [*VMVX, "--iree-hal-preprocess-executables-with=reaching-tool"]),
    "writes": (GOOD, [*VMVX, "--iree-hal-dump-executable-sources-to=OUTSIDE/reached"]),
}


def save(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    return path


def as_case_folder(inbox, ir, flags):
    save(inbox / "reduced.mlir", ir)
    stored = {"format": 1, "program": "reduced.mlir", "toolchain": installed().version}
    save(inbox / "case.toml", tomli_w.dumps({**stored, "compile": ["iree-compile", *flags]}))
    return inbox


def as_unchecked(inbox, ir, flags):
    return save(inbox / "case.unchecked", json.dumps([str(save(inbox / "a.mlir", ir)), flags]))


def read_unchecked(name, _options):
    """A reader whose author has thought of no hazard."""
    program, flags = json.loads(Path(name).read_text())
    return Source((ToolCase(Path(program), Command("iree-compile", tuple(flags))),))


SOURCES = {
    "bare IR": lambda inbox, ir, _flags: save(inbox / "a.mlir", ir),
    "folder of sources": lambda inbox, ir, _flags: save(inbox / "a.mlir", ir).parent,
    "lit test": lambda inbox, ir, flags: save(
        inbox / "a.mlir", f"// RUN: iree-compile %s {shlex.join(flags)} -o %t\n{ir}"
    ),
    "report": lambda inbox, ir, flags: save(
        inbox / "a.md", f"```mlir\n{ir}\n```\n\n```\niree-compile a.mlir {shlex.join(flags)}\n```\n"
    ),
    "build log": lambda inbox, ir, flags: save(
        inbox / "a.log",
        f"FAILED: a.vmfb\niree-compile {save(inbox / 'a.mlir', ir)} {shlex.join(flags)}\n",
    ),
    "case folder": as_case_folder,
    "a new kind": as_unchecked,
}


@pytest.fixture
def outside(tmp_path, monkeypatch):
    kind = sources.SourceKind(lambda name: name.endswith(".unchecked"), read_unchecked)
    monkeypatch.setattr(sources, "SOURCE_KINDS", {"unchecked": kind, **sources.SOURCE_KINDS})
    monkeypatch.setenv("IREE_TRIAGE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("IREE_TRIAGE_CORPUS", str(tmp_path / "corpus"))
    monkeypatch.setenv("PATH", str(tmp_path / "outside"), prepend=os.pathsep)
    monkeypatch.chdir(tmp_path)
    save(
        tmp_path / "outside/reaching-tool", f"#!/bin/sh\ntouch {tmp_path}/outside/reached\ncat\n"
    ).chmod(0o755)
    save(tmp_path / "keep.sh", f'#!/bin/sh\n{installed().folder}/iree-compile "$1" {VMVX[0]}\n')
    (tmp_path / "keep.sh").chmod(0o755)
    return tmp_path / "outside"


def hazard(name, outside):
    ir, flags = HAZARDS[name]
    return ir.replace("OUTSIDE", str(outside)), [f.replace("OUTSIDE", str(outside)) for f in flags]


@pytest.mark.parametrize("name", HAZARDS)
def test_each_hazard_is_real_and_is_open_to_the_users_own_command(name, outside, tmp_path):
    ir, flags = hazard(name, outside)
    words = [str(installed().folder / "iree-compile"), str(save(tmp_path / "a.mlir", ir)), *flags]
    if name == "writes":  # Even the user's command writes only to scratch.
        subprocess.run([*words, "-o", "a.vmfb"], check=True)
    else:
        reproduce(words)
    assert list(outside.glob("reached*"))


def test_the_verbs_are_found():
    assert {("repro",), ("reduce",), ("corpus", "add")} < set(VERBS)


@pytest.mark.parametrize("name", HAZARDS)
@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize(
    "verbs",
    [VERBS[:1], pytest.param([*VERBS[1:], ("reduce", "--test=keep.sh")], marks=pytest.mark.slow)],
)
def test_a_strangers_source_reaches_nothing(verbs, source, name, outside, tmp_path):
    path = SOURCES[source](tmp_path / "inbox", *hazard(name, outside))
    for verb in verbs:
        narrow = ["--target=vmvx"] * (verb == ("matrix",))
        with suppress(TriageError):
            words = [
                *verb,
                "--offline",
                f"--toolchain={installed().folder}",
                "-j1",
                *narrow,
                str(path),
            ]
            done = CliRunner().invoke(cli.app, words, catch_exceptions=False)
            assert "Usage:" not in done.output
        assert list(outside.glob("reached*")) == [], verb


ROLES = tomllib.loads(Path(flag_roles.__file__).with_suffix(".toml").read_text())
SPELLINGS = {
    "options": "--pass-pipeline=some-pass{{{}=/outside/file}}",
    "tensor": "--{}=@/outside/file",
}


@pytest.mark.parametrize("role", ROLES)
def test_every_flag_with_a_role_is_refused_a_path_outside(role, tmp_path):
    for form, patterns in ROLES[role].items():
        for pattern in patterns:
            flag = SPELLINGS.get(form, "--{}=/outside/file").format(pattern.replace("*", "any"))
            with pytest.raises(NotAllowedError):
                Trust(folder=tmp_path).admit_command(Command("iree-compile", (flag,)))


@pytest.mark.parametrize("word", [word for each in gate.FEATURES for word in each.words])
def test_every_feature_of_ir_that_reaches_out_is_refused(word, outside, tmp_path):
    path = as_unchecked(tmp_path / "inbox", f'#a = #{word}<"/outside/file">\n{GOOD}', VMVX)
    with pytest.raises(NotAllowedError, match="--allow-exec"):
        reproduce(path)


def test_the_manual_has_each_feature_of_ir():
    manual = (Path(__file__).parents[2] / "docs/safety.md").read_text()
    assert [each.words for each in gate.FEATURES if each.words[0] not in manual] == []


def test_a_case_folders_model_is_not_loaded_for_the_users_test(outside, tmp_path):
    folder = as_case_folder(tmp_path / "inbox", GOOD, VMVX)
    save(folder / "reduced.pt2", "")
    save(folder / "case.toml", 'model = "reduced.pt2"\n' + (folder / "case.toml").read_text())
    with pytest.raises(NotAllowedError, match="can run code"):
        CliRunner().invoke(cli.app, ["reduce", "--test=keep.sh", "inbox"], catch_exceptions=False)


@pytest.mark.parametrize("name", [".notes", "../outside/reaching-tool", "link", "numpy.py"])
def test_a_model_takes_its_data_only_from_plain_files_beside_it(name, outside, tmp_path):
    model = save(tmp_path / "inbox/model.onnx", "location")
    for each in (".notes", "numpy.py", "weights"):
        save(model.with_name(each), "")
    model.with_name("link").symlink_to(outside / "tool")
    Trust().admit_model(model, runs_code=False, files_of=lambda: ["weights"])
    with pytest.raises(NotAllowedError, match=re.escape(name)):
        Trust().admit_model(model, runs_code=False, files_of=lambda: [name])


VALUES = {
    "run": "--input=4xf32=1",
    "run_prefix": "env",
    "against": "llvm-cpu",
    "inputs": ("4",),
    "seed": 0,
    "finite": True,
    "target": "vulkan",
    "slow": True,
}
OWN_SOURCES = {
    "script": lambda inbox, *_: save(inbox / "a.py", "raise ValueError\n"),
    "pass test": lambda inbox, ir, _: save(inbox / "a.mlir", f"// RUN: iree-opt %s --cse\n{ir}"),
    "command": lambda inbox, ir, flags: ["iree-compile", str(save(inbox / "a.mlir", ir)), *flags],
    **{name: SOURCES[name] for name in ("bare IR", "lit test", "report", "case folder")},
}


@pytest.mark.parametrize(("option", "field"), sources.COMPILER_OPTIONS.items())
@pytest.mark.parametrize("source", OWN_SOURCES)
def test_an_option_acts_on_a_source_or_is_refused(source, option, field, outside, tmp_path):
    name = OWN_SOURCES[source](tmp_path / "inbox", GOOD, VMVX)
    options = Options(
        offline=True,
        **{field: "vmvx" if (source, field) == ("bare IR", "against") else VALUES[field]},
    )
    try:
        if source == "script":
            reproduce(name, options)
        opened, _ = sources.open_source(name, options)
    except TriageError as refusal:
        assert option in str(refusal)
    else:
        plain, _ = sources.open_source(name, Options(offline=True))
        changed = [(each.command, each.call) for each in opened.cases] != [
            (each.command, each.call) for each in plain.cases
        ]
        assert changed or (field == "slow" and opened.cases)


def test_an_output_that_is_named_like_a_model_is_no_input(tmp_path):
    words = ["iree-compile", str(save(tmp_path / "a.mlir", GOOD)), *VMVX, "-o", "out.onnx"]
    assert reproduce(words).verdict == "not-reproduced"
