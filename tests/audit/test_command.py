"""What goes in and what comes out: inputs, reports, suppressions and the pytest helper."""

import json
import os
import re
import zipfile
from pathlib import Path

import pytest

from tests.audit.build_tree import EXT, HERE, WORK, faults, only
from triage.auditing.finding import RULES, Finding, Severity
from triage.report.sarif import sarif_log
from triage.system.errors import TriageError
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


def test_sarif_is_as_github_reads_it(cli, tree, broken):
    tree.write("ok.toml", ACCEPTED)
    done = cli("audit", tree.wheel(broken.name), "--sarif", "out.sarif", "--suppress", "ok.toml")
    assert done.returncode == 0
    (run,) = json.loads((tree.folder / "out.sarif").read_text())["runs"]
    assert {each["ruleId"] for each in run["results"]} == {"unchecked"}
    for rule in run["tool"]["driver"]["rules"]:
        assert len(rule["shortDescription"]["text"]) < len(rule["fullDescription"]["text"]) <= 1024
        assert rule["id"] in rule["help"]["text"]


def test_sarif_keeps_a_finding_s_identity_from_release_to_release(tree, monkeypatch):
    monkeypatch.chdir(tree.folder)
    places = []
    for version, digest in (("1.0", "0123abcd"), ("2.0.post1", "4567cdef")):
        name = f"libwork-{digest}.so.1"
        tree.library(name, WORK, "-Wl,-z,execstack")
        wheel = tree.wheel(tree.extension("", f"{HERE} ./{name}").name, name, version=version)
        (result,) = sarif_log(audit([wheel]).errors)["runs"][0]["results"]
        places.append((result["locations"], result["partialFingerprints"]))
    assert places[0] == places[1]
    assert places[0][0][0]["physicalLocation"]["artifactLocation"]["uri"] == "pkg.whl/libwork.so.1"
    assert re.fullmatch(r"\w{16}:1", places[0][1]["primaryLocationLineHash"])


def test_strict_fails_on_a_warning_but_not_on_a_note(cli, tree):
    warned = tree.library("libplugin.so", "int hosts(); int start() { return hosts(); }")
    assert [cli("audit", *flag, warned).returncode for flag in ([], ["--strict"])] == [0, 1]
    assert not audit([tree.library("libclean.so", WORK, "-s")]).fails(strict=True)


def test_one_cause_in_many_files_is_one_finding_and_each_is_suppressed_alone(tree):
    for name in ("one", "two", "three"):
        tree.extension(WORK, "-Wl,-z,nodlopen", f"{name}{EXT}", name)
    assert len(only(audit([tree.folder])).files) == 3
    accepted = ACCEPTED.replace("missing-init", "refused-file") + 'files = ["one.*"]'
    assert len(only(audit([tree.folder], suppress=tree.write("ok.toml", accepted))).files) == 2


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
    assert "notes.txt is not an ELF" in cli("audit", "notes.txt", "--json").json["error"]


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
