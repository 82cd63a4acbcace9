import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from triage.core.case import Command, ToolCase
from triage.core.outcome import Failure, Kind, Stage
from triage.report.case_folder import write_case
from triage.sources.folder import case_file
from triage.sources.folder.reading import read_case_folder
from triage.sources.folder.record import Record
from triage.system.errors import TriageError

FORMAT_1 = Path(__file__).with_name("format-1")
HOSTILE = "``` <script> $(touch pwned) `touch pwned` '; touch pwned #\n// RUN: touch pwned\n@all %s"


def test_a_folder_of_format_1_opens_whole():
    """That folder stands for what users have stored. Never regenerate it."""
    record = read_case_folder(FORMAT_1)
    call = record.case.call
    assert call.inputs[0] == f"@{FORMAT_1}/inputs/0.npy"
    assert "--iree-hal-local-target-device-backends=llvm-cpu" in call.reference.compile.flags
    assert (record.failure.kind, record.targets["vmvx"]) == (Kind.WRONG_RESULT, "same")
    assert case_file.dumps(case_file.load(FORMAT_1)) == (FORMAT_1 / "case.toml").read_text()


@pytest.fixture
def edited(tmp_path):
    def edit(old, new):
        folder = shutil.copytree(FORMAT_1, tmp_path / "case", dirs_exist_ok=True)
        text = (folder / "case.toml").read_text()
        assert old in text
        (folder / "case.toml").write_text(text.replace(old, new, 1), newline="")
        return folder

    return edit


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 1", "format = 2", "newer iree-triage"),
        ("format = 1", "format = [", "is damaged"),
        ('kind = "wrong-result"', 'kind = "odd"', "is damaged"),
        ('"iree-compile",', "7,", "is damaged"),
        ('"iree-compile",', '"sh",', "sh is not a tool"),
        ('"iree-compile",', '"iree-compile", "--iree-load-plugin=a=b.so",', "--allow-exec"),
        ("@inputs/0.npy", f"@{FORMAT_1}/inputs/0.npy", "not among the files"),
        ('"reduced.mlir"', f'"{FORMAT_1}/reduced.mlir"', "is not in it"),
    ],
)
def test_a_damaged_or_reaching_folder_is_refused(edited, old, new, message):
    with pytest.raises(TriageError, match=message):
        read_case_folder(edited(old, new))


def test_a_case_file_saved_on_windows_reads_the_same(edited):
    folder = edited("format = 1", "\ufeffformat = 1")
    (folder / "case.toml").write_bytes((folder / "case.toml").read_bytes().replace(b"\n", b"\r\n"))
    assert case_file.load(folder).failure == case_file.load(FORMAT_1).failure


@given(st.data())
def test_any_value_in_any_key_is_read_or_refused(tmp_path_factory, data):
    lines = (FORMAT_1 / "case.toml").read_text().splitlines()
    index = data.draw(st.sampled_from([i for i, line in enumerate(lines) if " = " in line]))
    value = data.draw(
        st.sampled_from(["1", "-1.5", '""', "[]", "[[1]]", "{}", "true", "2020-01-01"])
    )
    lines[index] = f"{lines[index].partition(' = ')[0]} = {value}"
    folder = tmp_path_factory.getbasetemp()
    (folder / "case.toml").write_text("\n".join(lines))
    try:
        assert case_file.load(folder).case.command.tool == "iree-compile"
    except TriageError as error:
        assert "damaged" in error.cause


def test_a_strangers_text_stays_text_in_every_file(tmp_path):
    (tmp_path / "a.mlir").write_text(f"// {HOSTILE.replace(chr(10), chr(10) + '// ')}\n")
    case = ToolCase(tmp_path / "a.mlir", Command("echo", (f"--flag={HOSTILE}",)))
    failure = Failure(Stage.COMPILE, Kind.DIAGNOSTIC, HOSTILE, excerpt=HOSTILE)
    write_case(folder := tmp_path / "case", Record(case, failure, "3.14.0"))
    script = subprocess.run([folder / "repro.sh"], capture_output=True, text=True)
    lit = [Path(sys.executable).with_name("lit"), "-a", folder]
    log = subprocess.run(lit, capture_output=True, text=True, cwd=folder).stdout
    assert HOSTILE in script.stdout
    assert log.count("# executed command:") == 1
    assert not list(tmp_path.rglob("pwned"))
    issue = (folder / "issue.md").read_text()
    assert f"````\n{HOSTILE}\n````" in issue
    assert "\\<script>" in issue.splitlines()[0]
    assert "@all" not in issue.splitlines()[0]
