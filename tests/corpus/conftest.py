import shutil
from dataclasses import replace

import pytest

from triage.corpus.entries import shipped_corpus
from triage.sources.folder import case_file


@pytest.fixture(autouse=True)
def _own_corpus_and_findings(tmp_path, monkeypatch):
    """Toolchains and symbols stay shared: they are slow to get."""
    from triage.system.files import cache_folder

    cache = tmp_path / ".cache"
    cache.mkdir()
    for name in ("toolchains", "symbols"):
        cache_folder(name).mkdir(parents=True, exist_ok=True)
        (cache / name).symlink_to(cache_folder(name))
    monkeypatch.setenv("IREE_TRIAGE_CACHE", str(cache))
    monkeypatch.setenv("IREE_TRIAGE_CORPUS", str(tmp_path / "mine"))


@pytest.fixture
def corpus(tmp_path):
    folder = tmp_path / "bugs"
    folder.mkdir()
    return folder


@pytest.fixture
def put(corpus):
    """Copies a shipped case into `corpus`, with another program or other fields of its record."""

    def copy(shipped, name=None, program=None, **changes):
        folder = shutil.copytree(shipped_corpus() / shipped, corpus / (name or shipped))
        record = replace(case_file.load(folder), **{"releases": {}, **changes})
        (folder / "case.toml").write_text(case_file.dumps(record))
        if program:
            (folder / "reduced.mlir").write_text(program)
        return folder

    return copy


@pytest.fixture
def healthy():
    return "func.func @main(%a: tensor<f32>) -> tensor<f32> {\n  return %a : tensor<f32>\n}\n"
