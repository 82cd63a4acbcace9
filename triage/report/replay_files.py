"""The files that show a case's failure without us: a shell script and a lit test."""

from triage.report import steps
from triage.report.issue import short_text, title
from triage.report.templating import render
from triage.sources.folder.record import FILES, Record
from triage.system.host.table import HOST


def replay_files(record: Record) -> dict[str, str]:
    """Their texts, by name. `record`'s paths are relative to the case folder."""
    repeats = record.rate[1] if record.rate else 1
    ir = short_text(record.case.program) if steps.fits_lit(record) else None
    run_lines = steps.for_lit(record, repeats, embedded=bool(ir))
    shared = {"title": title(record), "repeats": repeats}
    texts = {
        "test.mlir": render("test.mlir", steps=run_lines, ir=ir),
        "lit.cfg.py": render("lit.cfg.py"),
        "repro.sh": render(
            "repro.sh", steps=steps.for_shell(record), is_timed=record.limits.seconds, **shared
        ),
    }
    if not HOST.has_shell:
        moved = FILES if steps.is_moved(record.case) else None
        texts["repro.cmd"] = render(
            "repro.cmd", steps=steps.for_windows(record), moved=moved, **shared
        )
    return texts
