"""A SOURCE that is named on the command line: a report, an .mlir test or a script."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from triage.core.case import Call, Script
from triage.execution.gate import Trust
from triage.projects.arguments import IR_SUFFIXES
from triage.projects.mlir_driver import BYTECODE_MAGIC
from triage.sources.build_log import find_failed_step
from triage.sources.commands.typed import read_run
from triage.sources.fetch.bundle import read_bundle
from triage.sources.lit import read_test
from triage.sources.source import Source
from triage.sources.text.document import with_fences_closed
from triage.system.errors import TriageError
from triage.system.files import STDIN, decode, opened

LARGEST_REPORT = 50 << 20
# What a tracker's page puts above a post.
_OF_A_THREAD = re.compile(r"^(?:\S+ )?(?:opened (?:this issue|on)|commented) ", re.MULTILINE)


def read_source(
    name: str,
    *,
    allow_exec: bool = False,
    offline: bool = False,
    run: str | Sequence[str] | None = None,
    tools: Sequence[str] = (),
) -> Source:
    """Reads a report, a lit test or a script into cases.

    `name` is a file, `-` or a GitHub issue's URL. `run` is the value of `--run`, and `tools`
    are the programs in `--toolchain`.
    """
    run_step = None if run is None else read_run(run)
    if name.startswith(("https://", "http://")):
        return _read_issue(name, run_step, tools, allow_exec=allow_exec, offline=offline)
    path = Path(name)
    if path.suffix.lower() == ".py":
        with opened(name):
            return Source(script=Script(path.absolute(), trusted=True), name=path.stem, origin=name)
    if path.suffix.lower() in IR_SUFFIXES:
        source = read_test(path, name, run_step, allow_exec=allow_exec)
        return replace(source, name=path.stem, origin=name)
    folder = None if name == STDIN else path.absolute().parent
    own = find_failed_step(text := text_of(name))
    if own and allow_exec:
        return replace(own.as_source(run_step), origin=name)
    source = read_bundle(
        text, folder, run_step, allow_exec=allow_exec, offline=offline, tools=tools
    )
    is_filed = _OF_A_THREAD.search(text) is not None
    source = replace(source, is_filed=is_filed, trust=Trust(folder=folder))
    if own and not source.cases:
        source = replace(source, missing=own.how_to_consent)
    if name == STDIN:
        return replace(source, name="report", origin="stdin")
    return replace(source, name=path.stem, origin=name)


def _read_issue(
    url: str, run: Call | None, tools: Sequence[str], *, allow_exec: bool, offline: bool
) -> Source:
    from triage.sources.fetch.github import read_issue  # httpx is slow to import.
    from triage.sources.fetch.web import Web

    if offline:
        raise TriageError(
            f"{url} cannot be read with --offline.",
            "Save the issue's text to a file, and name that.",
        )
    issue = read_issue(url, Web.from_environment(), LARGEST_REPORT)
    text = "\n\n---\n\n".join(map(with_fences_closed, issue.posts))
    source = read_bundle(
        text, None, run, issue.opened, allow_exec=allow_exec, offline=False, tools=tools
    )
    return replace(source, name=issue.name, origin=url, is_filed=True)


def text_of(name: str) -> str:
    """The text of a report or a log."""
    label = "The report on stdin" if name == STDIN else name
    with opened(name) as stream:
        is_too_big = name != STDIN and os.fstat(stream.fileno()).st_size > LARGEST_REPORT
        data = b"" if is_too_big else stream.read(LARGEST_REPORT + 1)
    if is_too_big or len(data) > LARGEST_REPORT:
        raise TriageError(
            f"{label} is over {LARGEST_REPORT >> 20} MB, too big for a report.",
            "Cut the logs short, and keep the IR in a file beside the report.",
        )
    text = None if data.startswith(BYTECODE_MAGIC) else decode(data)
    if text is None:
        raise TriageError(f"{label} is a binary file, not a report.", "Name the report's text.")
    if not re.search(r"\w", text):
        raise TriageError(f"{label} is empty.", "Paste the report's text into it.")
    return text
