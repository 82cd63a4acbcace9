"""What goes in and what comes out: inputs, reports, suppressions and the pytest helper."""

import json
import os
import re
import zipfile
from pathlib import Path

import pytest

from tests.audit.build_tree import EXT, HERE, WORK, faults, only
from triage.audit.finding import Finding, Severity
from triage.audit.rules import RULES
from triage.errors import TriageError
from triage.report.sarif import sarif_log
from triage.testing import assert_clean
from triage.workflows.audit import audit

ACCEPTED = '[[suppress]]\nrule = "missing-init"\nreason = "opened by hand"\n'


@pytest.fixture
def broken(tree):
    return tree.extension(module="other")


def test_report_json_and_exit_codes(cli, tree, broken):
    text = cli("audit", broken.name)
    assert text.returncode == 1
    assert f"error: {broken.name} [missing-init]" in text.stdout
    assert "no DWARF" in text.stdout
    first = cli("audit", broken.name, "--json").json["findings"][0]
    assert list(first) == ["rule", "severity", "symbols", "files", "cause", "fix"]
    assert (first["severity"], first["files"]) == ("error", [broken.name])
    assert cli("audit", tree.extension()).returncode == 0
    assert cli("audit", "no-such-thing").returncode == 2


def test_sarif(cli, tree, broken):
    tree.write("ok.toml", ACCEPTED)
    done = cli("audit", tree.wheel(broken.name), "--sarif", "out.sarif", "--suppress", "ok.toml")
    assert done.returncode == 0
    (run,) = json.loads((tree.folder / "out.sarif").read_text())["runs"]
    result = run["results"][-1]
    assert result["ruleId"] in {rule["id"] for rule in run["tool"]["driver"]["rules"]}
    assert result["suppressions"][0]["justification"] == "opened by hand"
    uri = result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
    assert re.fullmatch(rf"pkg-1.0-.*\.whl/demo{EXT}", uri)
    assert [each["suppressions"] for each in run["results"][:-1]] == [[]]


def test_sarif_keeps_names_and_paths_literal(tree, monkeypatch):
    monkeypatch.chdir(tree.folder)
    cause = "f[abi:cxx11](int)::{lambda()#1}"
    finding = Finding("missing-init", Severity.ERROR, (), ("a/../é b/c:d.so",), cause, "None.")
    (result,) = sarif_log([finding])["runs"][0]["results"]
    assert result["message"]["text"] == "f[abi:cxx11] (int)::{{lambda()#1}} Fix: None."
    uri = result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
    assert uri == "%C3%A9%20b/c%3Ad.so"


def test_sarif_replaces_only_an_earlier_report(cli, tree, broken):
    wheel = tree.wheel(broken.name)
    content = wheel.read_bytes()
    assert cli("audit", "--sarif", wheel, broken).returncode == 2
    assert wheel.read_bytes() == content
    tree.write("out.json", json.dumps(sarif_log([])))
    assert cli("audit", "--sarif", "out.json", broken).returncode == 1
    assert "PyInit_demo" in (tree.folder / "out.json").read_text()


@pytest.mark.parametrize(
    ("extra", "is_covered"),
    [
        ("", True),
        ('files = ["demo.*"]\nsymbols = "PyInit_*"', True),
        ('files = ["other.*"]', False),
        ('symbols = ["PyInit_demo"]', False),
    ],
)
def test_suppression(tree, broken, extra, is_covered):
    result = audit([broken], suppress=tree.write("ok.toml", ACCEPTED + extra))
    assert bool(result.suppressed) == is_covered == (not result.errors)
    assert is_covered != any(each.rule == "unused-suppression" for each in result.findings)


@pytest.mark.parametrize(
    "text", ["[[suppress]]\nrule = 'missing-init'", ACCEPTED + "file = 'x'", "[", "suppress = 1"]
)
def test_bad_suppression_file(tree, broken, text):
    with pytest.raises(TriageError, match=r"ok\.toml"):
        audit([broken], suppress=tree.write("ok.toml", text))


def test_pytest_helper(tree, broken):
    with pytest.raises(AssertionError, match="PyInit_demo"):
        assert_clean(broken)
    with pytest.raises(AssertionError, match="no binary"):
        assert_clean("pytest")
    assert assert_clean(tree.extension(), strict=True).files


@pytest.mark.parametrize(
    "content", [b"", b"text\n", b"\x7fELF\2\1\1", b"MZ\0\0", b"\xcf\xfa\xed\xfe"]
)
def test_bad_file_is_named_and_the_others_are_audited(tree, broken, content):
    (tree.folder / "libbad.so").write_bytes(content)
    for paths in ([tree.folder], [tree.folder / "libbad.so", broken]):
        errors = audit(paths).errors
        assert [each.rule for each in errors] == ["unreadable", "missing-init"]
        assert "libbad.so" in errors[0].cause


def test_nothing_readable_is_no_answer(cli, tree):
    done = cli("audit", tree.write("notes.txt", "text").name)
    assert (done.returncode, done.stdout) == (2, "")
    assert "notes.txt is not an ELF" in done.stderr


def test_folder_with_things_that_are_not_libraries(tree):
    library = tree.library("libwork.so.1", WORK, "-g")
    tree.run("objcopy --only-keep-debug libwork.so.1 libwork.so.1.debug")
    tree.write("libscript.so", "INPUT(libwork.so.1)")
    (tree.folder / "libwork.so").symlink_to(library)
    (tree.folder / "loop.so").symlink_to("loop.so")
    (tree.folder / "again").symlink_to(".")
    os.mkfifo(tree.folder / "pipe.so")
    result = audit([tree.folder])
    assert (result.files, faults(result)) == ((str(library),), [])


@pytest.mark.parametrize("name", ["../up.so", "/abs.so", "a/../../up.so", "..\\up.so", "C:/x.so"])
def test_escaping_path_is_refused(tree, name):
    with zipfile.ZipFile(tree.folder / "bad.whl", "w") as archive:
        archive.writestr(zipfile.ZipInfo(name), b"\x7fELF")
    assert "escapes" in only(audit([tree.folder / "bad.whl"])).cause


def test_archive_bomb_is_refused(tree):
    with zipfile.ZipFile(tree.folder / "bomb.whl", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("zeros.so", bytes(65 << 20))
    assert "archive bomb" in only(audit([tree.folder / "bomb.whl"])).cause


def test_truncated_wheel(tree, broken):
    wheel = tree.wheel(broken.name)
    wheel.write_bytes(wheel.read_bytes()[:-100])
    assert only(audit([wheel])).files == (str(wheel),)


def test_distribution_by_name_in_another_environment(tree, monkeypatch):
    tree.library("libwork.so", WORK)
    wheel = tree.wheel(tree.extension("", f"{HERE} -lwork").name, "libwork.so")
    zipfile.ZipFile(wheel).extractall(tree.folder / "site")
    monkeypatch.setenv("PYTHONPATH", str(tree.folder / "site"))
    assert len(assert_clean("PKG").files) == 2
    (tree.folder / "site/libwork.so").unlink()
    assert "RECORD" in only(audit(["pkg"])).cause


@pytest.mark.parametrize("name", ["iree-base-compiler", "iree-base-runtime", "numpy"])
def test_installed_distribution_is_clean(name):
    assert faults(assert_clean(name)) == []


def test_the_manual_lists_every_rule():
    manual = (Path(__file__).parents[2] / "docs/audit.md").read_text()
    assert set(re.findall(r"^\| `([a-z][a-z-]+)` \|", manual, re.MULTILINE)) == set(RULES)
