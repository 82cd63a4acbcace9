"""A bug report's text, read into cases."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from triage.core.case import Call, Script
from triage.core.kinds.table import kind_of
from triage.sources.cases import make_cases
from triage.sources.contents import Contents, read_contents
from triage.sources.fetch.attachments import Attachments
from triage.sources.machine import for_the_reporters_machine
from triage.sources.python.script import script_in
from triage.sources.source import Source
from triage.sources.text.candidates import alias_lines
from triage.sources.text.document import clean
from triage.sources.text.ir_blocks import Flaw
from triage.sources.text.versions import broken_install, read_clues, read_versions

_ASK = "Ask the reporter for the input .mlir file"
_FLAWS = {
    Flaw.CUT_OFF: "The report's IR is cut off or has parts left out.",
    Flaw.DUMP: "The only IR in the report is a dump from between passes, not the input.",
    Flaw.ECHO: "The only IR in the report is what a diagnostic printed, not the input.",
}
_EDGE = 500_000
_LOGGED_ERROR = re.compile(r"^.*: (?:error|note): .*", re.MULTILINE)


def read_report(
    text: str,
    attachments: Attachments,
    run: Call | None = None,
    written: date | None = None,
    *,
    allow_exec: bool = False,
    tools: Sequence[str] = (),
) -> Source:
    """Reads a report's text into cases, claimed failures and clues to its release.

    `tools` are programs of the user's own build, which the report may start too.
    """
    text = clean(text)
    contents = read_contents(text, attachments, tools)
    source = make_cases(contents, attachments, run, allow_exec=allow_exec)
    script = script_in(text, contents)
    missing = source.missing
    if not (source.cases or missing or (script and allow_exec)):
        missing = _why_nothing_runs(contents, script)
    words, project = _without_middle(contents.words), replace(source, script=script).project
    source = replace(
        source,
        claimed=tuple(contents.claimed),
        version=read_clues(words, written, project),
        versions=read_versions(words, project),
        words=_LOGGED_ERROR.sub("", words),
        quotes=contents.quotes,
        spare_ir=(*alias_lines(words), *(p.text for p in contents.programs if not p.path)),
        broken_install=broken_install(words, contents.claimed),
        script=script,
        missing=missing,
    )
    return for_the_reporters_machine(source, words)


def _without_middle(text: str) -> str:
    """Nobody speaks in the middle of a long log."""
    return text if len(text) <= 2 * _EDGE else f"{text[:_EDGE]}\n{text[-_EDGE:]}"


def _why_nothing_runs(contents: Contents, script: Script | None) -> str:
    if script:
        return (
            "The reproducer is a Python script, and reading it gave no IR to compile. "
            "Look it over, then pass --allow-exec to run it."
        )
    if any(kind_of(claim).is_in_loading for claim in contents.claimed):
        return (
            "The failure lies in the reporter's own binaries, which the report does not have. "
            "Ask them to run `iree-triage audit` on the library, plugin or wheel."
        )
    if contents.is_about_binaries and not contents.steps:
        return (
            "The failure is in a build, which a report cannot repeat. "
            "Ask the reporter for the commit, the build settings and the whole log."
        )
    if contents.foreign_tool:
        return f"The report runs {contents.foreign_tool}. Give its build folder to --toolchain."
    if flaw := next((flaw for flaw in _FLAWS if flaw in contents.flaws), None):
        return f"{_FLAWS[flaw]} {_ASK}, and put it beside the report."
    names = [step.input for step in contents.steps if step.input and not step.is_run]
    if name := next((name for name in names if "." in name), None):
        return (
            f"The report compiles {name[:200]}, which is neither in it nor beside it. "
            "Put that file beside the report, or ask the reporter for it."
        )
    if contents.steps:
        return f"The report has a command but no IR. {_ASK}."
    return f"The report has no IR and no command. {_ASK} and the command that fails."
