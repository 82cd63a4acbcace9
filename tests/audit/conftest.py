import pytest

from tests.audit.build_tree import BuildTree


@pytest.fixture
def tree(tmp_path, monkeypatch):
    monkeypatch.delenv("LD_LIBRARY_PATH", raising=False)
    return BuildTree(tmp_path)
