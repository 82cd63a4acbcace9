"""A sweep as JSON, as JUnit XML and as one HTML page."""

import base64
import hashlib
import re
from dataclasses import asdict

from triage.core.kinds.table import stack_lines
from triage.corpus.dedup import related
from triage.corpus.entries import CANNOT_RUN, DIFFERENT, PASSES, SAME, Entry, text_in
from triage.corpus.results import Cell, Sweep
from triage.report.error_plot import plot_of
from triage.report.listing import entry_json, title_of
from triage.report.templating import render

_LONGEST_SHOWN = 40_000
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_RECORDED = {
    SAME: "failing",
    DIFFERENT: "failing differently",
    PASSES: "passing",
    CANNOT_RUN: "unable to run",
}


def status_words(status: str) -> str:
    return status.replace("-", " ")


def explanation(cell: Cell) -> str:
    """Such as `fixed (was failing): compiled`."""
    was = _RECORDED.get(cell.standing.expected or "") if cell.standing.changed else None
    status = status_words(cell.standing.status)
    return f"{status}{f' (was {was})' if was else ''}: {cell.finding.detail}"


def sweep_json(done: Sweep) -> dict[str, object]:
    rows = zip(done.corpus.entries, done.rows, strict=True)
    return {
        "corpus": str(done.corpus.folder),
        "changed": len(done.changes),
        "counts": done.counts,
        "seconds": round(done.seconds, 2),
        "cases": [entry_json(entry) | {"runs": [*map(_cell_json, row)]} for entry, row in rows],
        "damaged": list(map(asdict, done.corpus.damaged)),
    }


def junit(done: Sweep) -> str:
    """A suite for each column. A change is a failure, and what could not run is skipped."""
    suites = [(column, [row[i] for row in done.rows]) for i, column in enumerate(done.columns)]
    return legal_in_markup(render("sweep.xml", sweep=done, suites=suites, explanation=explanation))


def html(done: Sweep) -> str:
    near = related(done.corpus.entries)
    rows = zip(done.corpus.entries, done.rows, strict=True)
    cases = [_case(entry) | {"cells": row, "related": near[entry.name]} for entry, row in rows]
    name = done.corpus.folder.resolve().name
    # The page's policy lets this one script run, and nothing else.
    script = render("sweep.js")
    script_hash = f"sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}"
    page = render(
        "sweep.html",
        sweep=done,
        name=name,
        cases=cases,
        script=script,
        script_hash=script_hash,
        explanation=explanation,
        words=status_words,
    )
    return legal_in_markup(page)


def _cell_json(cell: Cell) -> dict[str, object]:
    where = {"toolchain": cell.release, "target": cell.column.target or cell.entry.target}
    return where | asdict(cell.standing) | asdict(cell.finding) | {"cached": cell.cached}


def _case(entry: Entry) -> dict[str, object]:
    record, failure = entry.record, entry.record.failure
    return {
        "name": entry.name,
        "title": title_of(entry),
        "kind": failure.kind if failure else "unknown",
        "target": entry.target or "none",
        "record": record,
        "plot": plot_of(record.blame),
        "program": _shown(entry, record.case.program.name),
        "stack": "\n".join([failure.excerpt, *stack_lines(failure)]).strip() if failure else "",
        "issue": _shown(entry, "issue.md"),
    }


def _shown(entry: Entry, name: str) -> str:
    text = text_in(entry, name, 4 * _LONGEST_SHOWN)
    return text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}\n[cut short]"


def legal_in_markup(text: str) -> str:
    """The text without the characters that no escape makes legal in XML."""
    return _NOT_IN_XML.sub("\ufffd", text)
