"""Flags that name something on the reporter's machine, or that only new runtimes have."""

import pytest

from tests.intake.samples import COMPILE, report
from tests.programs import compiling, elementwise
from triage import Options
from triage.core.case import Command
from triage.execution.gate import Trust
from triage.projects.flag_roles import files_read
from triage.sources.commands.placing import SEARCH_PATH, placed
from triage.sources.reading import read_source

LINKING = """module attributes {hal.executable.objects = [
  #hal.executable.object<{path = "kernels/a.o"}>]} {}
"""


@pytest.mark.parametrize(("place", "trusted"), [("a.o", False), ("build/kernels/a.o", True)])
def test_objects_are_gathered_without_the_rest_of_their_folder(tmp_path, place, trusted):
    (tmp_path / "build/kernels").mkdir(parents=True)
    (tmp_path / "build/other").touch()
    (tmp_path / place).write_text("code")
    text = report(f"{COMPILE} {SEARCH_PATH}={tmp_path}/build", ir=LINKING)
    (tmp_path / "report.md").write_text(text)
    command = read_source(str(tmp_path / "report.md"), Options(allow_exec=trusted)).cases[0].command
    (folder,) = files_read(command)
    assert [path.name for path in folder.rglob("*")] == ["kernels", "a.o"]
    # As when a case folder is read.
    assert placed(command, lambda _: folder, Trust(folder=folder)).command == command


def test_hips_library_is_kept_with_consent(tmp_path):
    command = Command("iree-run-module", (f"--hip_dylib_path={tmp_path}",))
    assert placed(command, lambda _: None, Trust(has_consent=True)).command == command
    refused = placed(command, lambda _: None, Trust())
    assert not refused.command.flags and "--allow-exec" in refused.notes[0]


@pytest.mark.slow
@pytest.mark.parametrize(("expected", "latest"), [("2.05", "passes"), ("3", "same")])
def test_a_bound_for_bf16_holds_on_a_runtime_without_that_flag(cli, tmp_path, expected, latest):
    program = elementwise("%r = arith.addf %a, %a : T", "bf16", "bf16")
    run = f"--input=8xbf16=1 --expected_output=8xbf16={expected} --expected_bf16_threshold=0.1"
    command = compiling(tmp_path, program)
    done = cli("repro", "--json", "--toolchain=3.11.0", f"--run={run}", *command)
    assert done.json["runs"][0]["result"] == latest
