"""A case folder is made to be posted, and survives any path."""

import os
import subprocess

import numpy as np
import pytest
from iree.runtime import ParameterIndex

from tests.programs import GOOD, VMVX, command
from triage import Options, reduce
from triage.system.privacy import is_credential, public

SCALED = """util.global private @scale = #stream.parameter.named<"model"::"scale"> : tensor<16xf32>
func.func @main(%x: tensor<16xf32>) -> tensor<16xf32> {
  %scale = util.global.load @scale : tensor<16xf32>
  %0 = arith.remf %x, %scale : tensor<16xf32>
  return %0 : tensor<16xf32>
}"""


def everything_in(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def test_a_script_leaves_its_secrets_and_its_home_behind(tmp_path, monkeypatch):
    (home := tmp_path / "margarethe").mkdir()
    monkeypatch.chdir(home)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("HUB_LOGIN", "made-up-login")
    (home / ".env").write_text("made-up-token")
    (home / "test.mlir").write_text("mine")
    (home / "train.py").write_text(f"""import os
token, mine = open(".env").read(), open("{home}/test.mlir").read()
if len(token) + len(mine) == 17:
    raise ValueError(os.environ["HUB_LOGIN"])
""")
    record = reduce("train.py", output=tmp_path / "case").record
    held = everything_in(tmp_path / "case")
    assert [word for word in (b"made-up", b"margarethe") if word in held] == []
    assert any(".env" in lack for lack in record.lacks)
    assert (tmp_path / "case/files/test.mlir").read_text() == "mine"
    assert record.own_data == ("the file test.mlir",)


def test_only_the_parameters_that_are_read_stay(tmp_path):
    index = ParameterIndex()
    index.add_buffer("scale", np.full(16, 2, np.float32))
    index.add_buffer("ranking_head", np.ones(1000, np.float32))
    index.create_archive_file(str(tmp_path / "all.irpa"))
    run = f"--parameters=model={tmp_path}/all.irpa --input=16xf32=7 --expected_output=16xf32=5"
    done = reduce(command(tmp_path, SCALED, VMVX), Options(run=run), output=tmp_path / "case")
    assert b"ranking_head" not in everything_in(done.folder)
    assert done.record.own_data[0] == "the values of the parameters that it reads"


@pytest.mark.parametrize(
    ("text", "posted"),
    [
        ("error at /srv/team/net.py:3", "error at net.py:3"),
        ("https://me:hunter22@example.com/x", "https://[secret]@example.com/x"),
        ("hf_" + "a" * 30, "[secret]"),
        ("bad key opensesame", "bad key $MY_API_KEY"),
        ("3/4 of tensor<4xf32>", "3/4 of tensor<4xf32>"),
    ],
)
def test_what_a_log_may_not_tell(monkeypatch, text, posted):
    monkeypatch.setenv("MY_API_KEY", "opensesame")
    assert public(text) == posted


@pytest.mark.parametrize(
    ("name", "is_secret"),
    [(".netrc", True), ("a/.git/config", True), ("id_rsa", True), ("tokenizer.json", False)],
)
def test_files_that_are_never_copied(tmp_path, name, is_secret):
    assert is_credential(name, tmp_path / name) == is_secret


@pytest.mark.parametrize("odd", ["it's", "a`b`$(c)", "two\nlines", os.fsdecode(b"caf\xe9")])
def test_no_character_breaks_the_case(tmp_path, standalone, odd):
    (folder := tmp_path / odd).mkdir()

    words = command(folder, GOOD.replace("math.exp", "math.cosh"), VMVX)
    done = reduce(words, output=folder / "case")
    assert "failed to legalize operation 'math.cosh'" in (done.folder / "issue.md").read_text()
    script = subprocess.run([done.folder / "repro.sh"], capture_output=True)
    assert b"math.cosh" in script.stderr
    assert standalone(done.folder)
