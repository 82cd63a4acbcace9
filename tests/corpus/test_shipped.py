import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from triage.corpus.entries import read_corpus, read_entry, shipped_corpus
from triage.corpus.shipping import files_in
from triage.projects.iree.targets import TARGETS

CRASH = "empty-dot-fpe"


def lit(*arguments):
    argv = [Path(sys.executable).with_name("lit"), *arguments]
    done = subprocess.run(argv, capture_output=True, text=True, timeout=900)
    found = re.findall(r"^([A-Z]+): \S+ :: (\S+) \(", done.stdout, re.MULTILINE)
    return done.returncode, {name: code for code, name in found}


def test_it_covers_every_target_and_kind_of_failure():
    corpus = read_corpus(shipped_corpus())
    assert len(corpus.entries) >= 25
    assert not corpus.damaged
    assert {entry.target for entry in corpus.entries} >= {target.name for target in TARGETS}
    kinds = {f"{e.record.failure.stage} {e.record.failure.kind}" for e in corpus.entries}
    compiling = ("diagnostic", "crash", "link", "hang", "out-of-memory")
    assert kinds >= {f"compile {kind}" for kind in compiling}
    assert kinds >= {f"run {kind}" for kind in ("crash", "hang", "status", "wrong-result")}


def test_its_files_are_small_and_name_no_local_path():
    for entry in read_corpus(shipped_corpus()).entries:
        for path in files_in(entry.folder).values():
            assert path.stat().st_size < 32_000, path
            assert not re.search(rb"(?<![\w.])/(?:tmp|home|root|work)/", path.read_bytes()), path


def test_lit_expects_open_bugs_and_is_surprised_by_a_fix(put, corpus, healthy):
    shutil.copy(shipped_corpus() / "lit.cfg.py", corpus)
    put(CRASH, "open")
    put(CRASH, "mended", healthy)
    put(CRASH, "long-fixed", healthy, toolchain="3.9.0", releases={"3.11.0": "passes"})
    put(CRASH, "back", toolchain="3.9.0", releases={"3.11.0": "passes"})
    case = read_entry(shipped_corpus() / "vmvx-float-to-int-wrong").record.case
    call = replace(case.call, flags=("--device=absent",))
    put("vmvx-float-to-int-wrong", "no-device", case=replace(case, call=call))
    (corpus / "models").mkdir()
    (corpus / "models" / "model.mlir").write_text(healthy)
    before = sorted(corpus.rglob("*"))

    codes = {"open": "XFAIL", "mended": "XPASS", "long-fixed": "PASS", "back": "FAIL"}
    assert lit("-a", corpus) == (1, codes | {"no-device": "UNSUPPORTED"})
    status, codes = lit("-a", corpus, "--param", "toolchain=3.99.0")
    assert (status, set(codes.values())) == (0, {"UNSUPPORTED"})
    assert sorted(corpus.rglob("*")) == before


@pytest.mark.slow
def test_lit_finds_every_shipped_case_as_recorded():
    status, codes = lit("-a", shipped_corpus())
    assert status == 0, codes
    assert set(codes) == {entry.name for entry in read_corpus(shipped_corpus()).entries}
