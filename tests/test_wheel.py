import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


@pytest.mark.slow
def test_the_wheel_has_the_templates_the_tables_and_the_corpus(tmp_path):
    build = [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, ROOT]
    subprocess.run(build, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        shipped = set(wheel.namelist())
        wheel.extractall(tmp_path / "site")
    for package, prefix in (("triage", ""), ("reducers", ""), ("corpora", "triage/")):
        files = (p for p in (ROOT / package).rglob("*") if p.is_file() and p.suffix != ".pyc")
        assert {f"{prefix}{path.relative_to(ROOT)}" for path in files} <= shipped
    code = "from triage.corpus.entries import shipped_corpus; print(shipped_corpus())"
    found = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path / "site", text=True)
    assert Path(found.strip()) == tmp_path / "site/triage/corpora"
    main = "from triage.cli import main; main()"
    words = ["reduce", "--", "iree-compile", "triage/corpora/vulkan-unsigned-compare/reduced.mlir"]
    argv = [sys.executable, "-c", main, *words, "--iree-hal-target-device=vulkan"]
    subprocess.run(argv, cwd=tmp_path / "site", check=True)
    assert "[vulkan]" in (tmp_path / "site/reduced-reduced/issue.md").read_text()
