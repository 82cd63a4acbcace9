"""The files that show a case's failure without us: a shell script and a lit test."""

from triage.folder.record import Record
from triage.report import steps
from triage.report.pasting import short_text
from triage.report.templating import render
from triage.report.title import title


def replay_files(record: Record) -> dict[str, str]:
    """Their texts, by name. `record`'s paths are relative to the case folder."""
    repeats = record.rate[1] if record.rate else 1
    ir = short_text(record.case.program) if steps.fits_lit(record) else None
    run_lines = steps.for_lit(record, repeats, embedded=bool(ir))
    return {
        "test.mlir": render("test.mlir", steps=run_lines, ir=ir),
        "lit.cfg.py": render("lit.cfg.py"),
        "repro.sh": render(
            "repro.sh", title=title(record), steps=steps.for_shell(record), repeats=repeats
        ),
    }
