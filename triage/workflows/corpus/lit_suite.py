"""A corpus as a lit suite: each case is a test, and an open bug is an expected failure."""

import atexit
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lit import Test  # type: ignore[import-untyped]

from triage.corpus.checking import check
from triage.corpus.entries import CANNOT_RUN, PASSES, case_folders, read_entry
from triage.corpus.results import Cell, Column
from triage.execution.options import Options
from triage.projects.table import toolchain_for
from triage.system.errors import TriageError


def configure(config: Any, lit_config: Any, corpus: Path) -> None:
    """For the lit.cfg.py of a corpus. It takes `--param toolchain=X` and `--param allow-exec=1`."""
    settings = lit_config.params
    config.name = corpus.name
    config.test_source_root = str(corpus)
    config.test_exec_root = tempfile.mkdtemp(prefix="lit-")
    atexit.register(shutil.rmtree, config.test_exec_root, ignore_errors=True)
    config.test_format = CaseFormat(settings.get("toolchain"), settings.get("allow-exec") == "1")
    # Each case folder is a suite of its own too, which lit would enter.
    config.excludes = {path.name for path in corpus.iterdir()}


@dataclass(frozen=True)
class CaseFormat:
    """lit's interface for a format of tests. Nothing is downloaded, and nothing is cached."""

    toolchain: str | None
    allow_exec: bool

    def getTestsInDirectory(self, suite: Any, path: Any, _lit: Any, config: Any) -> Iterator[Any]:
        for folder in () if path else case_folders(Path(suite.source_root)):
            yield Test.Test(suite, (folder.name,), config)

    def getTestsForPath(self, *_where: Any) -> Iterator[Any]:
        return iter(())

    def execute(self, test: Any, _lit: Any) -> Any:
        options, name = Options(allow_exec=self.allow_exec, offline=True), self.toolchain
        try:
            entry = read_entry(Path(test.getSourcePath()))
            try:
                toolchain = toolchain_for(entry.tool, name, options.downloads)
            except TriageError as error:
                return Test.Result(Test.UNSUPPORTED, str(error))
            finding = check(entry.folder, toolchain, None, options)
        except (TriageError, OSError) as error:
            return Test.Result(Test.UNRESOLVED, str(error))
        cell = Cell.of(entry, Column(toolchain.version), toolchain.version, finding)
        said = f"{cell.standing.status} on {toolchain.description}: {finding.detail}"
        return Test.Result(_code(cell), "\n".join([said, *finding.notes, finding.evidence]).strip())


def _code(cell: Cell) -> Any:
    result = cell.finding.result
    if cell.standing.changed:
        return Test.XPASS if result == PASSES else Test.FAIL
    return {PASSES: Test.PASS, CANNOT_RUN: Test.UNSUPPORTED}.get(result, Test.XFAIL)
