import pytest

from tests.audit.workshop import Workshop


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.delenv("LD_LIBRARY_PATH", raising=False)
    return Workshop(tmp_path)
