"""`--checkout` and `git bisect run`, on a small repository that is laid out like IREE's."""

import os
import re
import subprocess
from dataclasses import replace

import pytest

from tests.programs import CPU, CRASH, REPORTS, UNSIGNED, VULKAN, command
from triage import Options
from triage.core.blame import Blame, Nature, RootCause
from triage.core.outcome import Failure, Frame, Kind, Stage
from triage.diagnosis.bisection import Bisection
from triage.diagnosis.source_code import find_places, with_source
from triage.projects.iree import find, releases
from triage.projects.iree.checkout import LLVM, URL, Checkout
from triage.reproduction.search import search
from triage.reproduction.sources import open_source
from triage.reproduction.verdicts import failing_ir
from triage.system.errors import TriageError
from triage.system.files import cache_folder

FOLDER = "compiler/src/iree/compiler"
PAD, SPIRV, EMPTY = (f"{FOLDER}/{name}.cpp" for name in ("A/Pad", "B/Spirv", "C/Annotate"))
SOURCES = {
    PAD: "struct TensorPadToTensorInsertSlicePass final : impl::PadBase<X> {\n};\n",
    SPIRV: 'void emulate(Op op) {\n  fail("bitwidth emulation is not implemented yet");\n}\n',
    EMPTY: "// First.\nstatic std::string summarizeDispatchRegion(Region &region) {\n}\n",
}
EMPTY_DOT = (REPORTS.parents[1] / "corpora/empty-dot-fpe/reduced.mlir").read_text()


def git(folder, *arguments):
    argv = ["git", "-c", "user.name=a", "-c", "user.email=a@example.org", *arguments]
    return subprocess.run(argv, cwd=folder, check=True, capture_output=True, text=True).stdout


def commit(folder, subject, files):
    """Appends to the files, and gives the commit's hash."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (folder / name).open("a") as file:
            file.write(text)
    git(folder, "add", ".")
    git(folder, "commit", "-m", subject)
    return git(folder, "rev-parse", "HEAD").strip()


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    """A bare clone, and two releases with some commits between them."""
    folder = tmp_path_factory.mktemp("iree")
    git(folder, "init")
    older = commit(folder, "Start", SOURCES)
    commit(folder, "Avoid a crash on an empty dot", {EMPTY: "// summarizeDispatchRegion\n"})
    commit(folder, "Integrate LLVM", {LLVM: "1"})
    commit(folder, "Rename a variable, NFC", {EMPTY: "//\n"})
    commit(folder, "Tile a convolution", {f"{FOLDER}/Codegen/SPIRV/Pad.cpp": "//\n"})
    commit(folder, "Read the word convolution", {"runtime/src/iree/tokenizer/pad.c": "//\n"})
    newer = commit(folder, "Add a page", {"docs/page.md": "Text."})
    git(folder, "clone", "--bare", ".", "bare.git")
    edges = zip(releases.all_releases()[-2:], (older, newer), strict=True)
    return folder / "bare.git", *(replace(release, commit=hash_) for release, hash_ in edges)


@pytest.fixture
def blamed(history, tmp_path):
    def run(*case):
        options = Options(toolchain="3.14.0", checkout=history[0])
        seen = failing_ir(search(*open_source(command(tmp_path, *case), options)))
        return with_source(Blame(), seen, options, Bisection(None, None, *history[1:], runs=()))

    return run


def test_a_crash_is_placed_by_its_first_own_frame_and_the_fix_comes_first(blamed, history):
    before = {path: path.stat().st_mtime_ns for path in history[0].rglob("*")}
    blame = blamed(EMPTY_DOT)
    assert (blame.source.file, blame.source.function) == (EMPTY, "summarizeDispatchRegion")
    assert blame.source.url == f"{URL}/blob/{releases.by_version('3.14.0').commit}/{EMPTY}"
    assert "its HEAD was read" in blame.source_notes[0]
    subjects = [suspect.subject for suspect in blame.suspects]
    assert subjects == ["Avoid a crash on an empty dot", "Rename a variable, NFC"]
    assert {path: path.stat().st_mtime_ns for path in history[0].rglob("*")} == before


def test_an_error_is_placed_by_its_text(blamed):
    source = blamed(UNSIGNED, VULKAN).source
    assert (source.file, source.function) == (SPIRV, "emulate")


def test_invalid_ir_is_placed_by_the_pass_that_left_it_and_not_by_its_text(history, tmp_path):
    options = Options(toolchain="3.14.0", checkout=history[0])
    seen = failing_ir(search(*open_source(command(tmp_path, UNSIGNED, VULKAN), options)))
    name = "TensorPadToTensorInsertSlicePass"
    blame = Blame(pass_name=name, cause=RootCause("arith.cmpi", name, "", Nature.BUG))
    found = with_source(blame, seen, options, Bisection(None, None, *history[1:], runs=()))
    assert found.source.file == PAD


def test_a_crash_inside_mlir_is_placed_by_its_pass_and_suspects_the_integrates(blamed):
    blame = blamed(CRASH)
    assert blame.source.file == PAD
    assert "inside LLVM or MLIR" in blame.source_notes[-1]
    assert [suspect.subject for suspect in blame.suspects] == ["Integrate LLVM"]


def test_a_commit_to_another_target_or_to_code_that_is_not_run_is_no_suspect(history, tmp_path):
    def subjects(flags):
        options = Options(toolchain="3.14.0", checkout=history[0])
        seen = failing_ir(search(*open_source(command(tmp_path, CRASH, flags), options)))
        failure = replace(seen.failure, frames=(), pass_name=None)
        seen = replace(seen, outcome=replace(seen.outcome, failure=failure))
        seen = replace(seen, case=replace(seen.case, program=tmp_path / "words.mlir"))
        seen.case.program.write_text('module attributes {a.b = "convolution"} {}')
        found = with_source(Blame(), seen, options, Bisection(None, None, *history[1:], runs=()))
        return {suspect.subject for suspect in found.suspects}

    assert subjects(VULKAN) - subjects(CPU) == {"Tile a convolution"}
    assert "Read the word convolution" not in subjects(CPU)


def test_a_namesake_in_another_namespace_is_passed_over(tmp_path):
    git(tmp_path, "init")
    text = "namespace mlir::iree_compiler::{} {{\nunsigned widthOf(Type t) {{\n}}\n}}\n"
    files = {f"{FOLDER}/A/Width.h": text.format("Util"), f"{FOLDER}/B/B.cpp": text.format("Flow")}
    commit(tmp_path, "Start", files)
    frames = (Frame(0, function="mlir::iree_compiler::Util::widthOf"),)
    failure = Failure(Stage.COMPILE, Kind.CRASH, frames=frames)
    assert find_places(Checkout(tmp_path), "HEAD", failure, None).own[0].file.endswith("Width.h")


def test_a_folder_that_is_no_clone_is_refused(tmp_path):
    with pytest.raises(TriageError, match="is not a clone of IREE"):
        search(*open_source(command(tmp_path, CRASH), Options(checkout=tmp_path)))


@pytest.mark.slow
def test_the_line_for_git_bisect_finds_the_fix_when_it_is_pasted(cli, tmp_path, monkeypatch):
    broken, fixed = find.resolve("3.11.0").folder, find.installed().folder
    (toolchains := tmp_path / "cache/toolchains").mkdir(parents=True)
    (toolchains / "3.11.0").symlink_to(cache_folder("toolchains") / "3.11.0")
    monkeypatch.setenv("IREE_TRIAGE_CACHE", str(toolchains.parent))
    (tmp_path / "my model.mlir").write_text(
        (REPORTS / "parameter-slice-segv/input.mlir").read_text()
    )
    compiling = ["iree-compile", "my model.mlir", "--iree-hal-target-backends=llvm-cpu"]
    said = cli("bisect", "--offline", "--toolchain", "3.11.0", "--", *compiling).stdout
    (line,) = re.findall(r"git bisect run .*", said)

    # To build a commit is to link to the release that the last line of `tools` names.
    (tree := tmp_path / "tree").mkdir()
    (cmake := tmp_path / "cmake").write_text('#!/bin/sh\nln -sfn "$(tail -n 1 tools)" build\n')
    cmake.chmod(0o755)
    git(tree, "init")
    builds = (broken, broken, fixed, fixed, fixed)
    commits = [commit(tree, "Change", {"tools": f"{folder}\n"}) for folder in builds]
    git(tree, "bisect", "start", commits[-1], commits[0])
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    done = subprocess.run(line, shell=True, cwd=tree, capture_output=True, text=True)
    assert f"{commits[2]} is the first bad commit" in done.stdout, done.stdout + done.stderr


def test_a_submodule_that_was_moved_has_its_own_range_of_commits(tmp_path):
    git(tmp_path, "init")
    modules = f'[submodule "{LLVM}"]\nurl = https://example.org/llvm.git\n'
    commit(tmp_path, "Begin", {".gitmodules": modules})
    for pinned in ("a" * 40, "b" * 40):
        git(tmp_path, "update-index", "--add", "--cacheinfo", f"160000,{pinned},{LLVM}")
        git(tmp_path, "commit", "-m", "Integrate")
    (moved,) = Checkout(tmp_path).moved_submodules("HEAD~1", "HEAD")
    assert moved.url == f"https://example.org/llvm/compare/{'a' * 12}...{'b' * 12}"
    assert Checkout(tmp_path).moved_submodules("HEAD", "HEAD") == []
