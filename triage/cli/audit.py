"""`iree-triage audit`."""

import json
import shutil
import sys
import textwrap
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from triage.cli import output
from triage.cli.options import AsJson, Python, listed
from triage.cli.output import say
from triage.report.sarif import sarif_log
from triage.system import files
from triage.system.errors import TriageError
from triage.system.progress import counted
from triage.workflows import audit as workflow
from triage.workflows.audit import Audit

_STYLES = {"error": "bold red", "warning": "bold yellow", "note": "bold"}


def audit(
    paths: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="PATH...",
            help="Binaries, archives, objects, build folders, a linker's output, wheels or "
            "installed distributions.",
        ),
    ] = None,
    host: Annotated[
        str | None, typer.Option(metavar="FILE", help="The program that loads these plugins.")
    ] = None,
    require: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A name that must be exported.")
    ] = None,
    exports: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="A version script or .def file of such names."),
    ] = None,
    preload: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="A library that is in the global scope beforehand."),
    ] = None,
    imports: Annotated[
        list[str] | None,
        typer.Option("--import", metavar="A,B", help="Modules, in the order of their import."),
    ] = None,
    baseline: Annotated[
        str | None, typer.Option(metavar="OLD", help="An earlier build, whose exports must stay.")
    ] = None,
    python: Python = None,
    allow_exec: Annotated[
        bool, typer.Option("--allow-exec", help="Also import the packages. This runs their code.")
    ] = False,
    strict: Annotated[bool, typer.Option("--strict", help="Exit 1 on a warning too.")] = False,
    suppress: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Accepted findings, with reasons (TOML).")
    ] = None,
    sarif: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write SARIF, for code scanning.")
    ] = None,
    as_json: AsJson = False,
) -> None:

    if sarif:
        _refuse_to_overwrite(sarif)
    with output.progress() as progress:
        result = workflow.audit(
            paths or (),
            host=host,
            require=require or (),
            preload=preload or (),
            python=python,
            exports=exports or (),
            suppress=suppress,
            imports=[name.strip() for name in listed(imports)],
            baseline=baseline,
            allow_exec=allow_exec,
            progress=progress,
        )
    if sarif:
        files.write_atomically(sarif, json.dumps(sarif_log(result.findings), indent=2) + "\n")
    obstacles = result.obstacles
    causes = " ".join(each.cause for each in obstacles)
    no_answer = TriageError(causes, obstacles[0].fix) if obstacles else None
    if as_json:
        output.print_json(_json(result) | ({"error": str(no_answer)} if no_answer else {}))
    elif result.files or not no_answer:
        _print(result)
    if no_answer:
        output.complain(no_answer)
    raise typer.Exit(2 if no_answer else int(result.fails(strict)))


def _refuse_to_overwrite(sarif: Path) -> None:
    """In `--sarif dist/*.whl`, the first wheel is the option's value."""
    if sarif.is_file():
        with sarif.open("rb") as file:
            head = file.read(1024).strip()
        if head and not (head.startswith(b"{") and b"sarif" in head):
            raise TriageError(
                f"{sarif} is not a SARIF file, and --sarif would overwrite it.",
                "Name the file to write, as in --sarif audit.sarif.",
            )


def _json(result: Audit) -> dict[str, object]:
    return {
        "findings": [each.as_json() for each in result.findings],
        "suppressed": [each.as_json() | {"reason": reason} for each, reason in result.suppressed],
        "files": result.files,
    }


def _print(result: Audit) -> None:

    def paragraph(text: str, first: str = "  ") -> None:
        if sys.stdout.isatty():
            width = shutil.get_terminal_size().columns - 2
            lines = textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)
            text = "\n  ".join(lines)
        say(first + text)

    unchecked = [each for each in result.findings if each.rule == "unchecked"]
    findings = [each for each in result.findings if each.rule != "unchecked"]
    for finding in findings:
        say(finding.headline, _STYLES[finding.severity])
        paragraph(finding.cause)
        paragraph(f"Fix: {finding.fix}")
        say()
    if unchecked:
        say("Not checked:", "bold")
        for finding in unchecked:
            paragraph(finding.cause, "- ")
        say()
    counts = Counter(str(each.severity) for each in findings)
    totals = [counted(counts[severity], severity) for severity in _STYLES]
    if result.suppressed:
        totals.append(f"{len(result.suppressed)} suppressed")
    say(f"Audited {counted(len(result.files), 'file')}: {', '.join(totals)}.")
