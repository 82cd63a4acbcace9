"""issue.md, in the form that the case's project asks for."""

import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from triage.failure.model import Failure, Stage
from triage.folder.record import Record
from triage.host.table import host_description
from triage.kinds import wording
from triage.kinds.table import kind_of
from triage.model.call import Build
from triage.model.case import Case, ScriptCase, ToolCase
from triage.model.command import Command
from triage.privacy import public
from triage.projects.case_paths import commands_of, with_commands
from triage.projects.flag_roles import anchored, files_read
from triage.projects.iree.calls import EXPECTED, INPUT
from triage.projects.iree.tools import COMPILER, OPTIMIZER
from triage.projects.table import project_importing, project_of
from triage.report import steps
from triage.report.pasting import LARGEST_ATTACHMENT, short_text, write_zip
from triage.report.templating import render, shell
from triage.report.title import title
from triage.runtime.values import written_out
from triage.scripts.workspace import imports_of

_FRONTENDS = ("stablehlo.", "chlo.", "torch.", "tosa.")


_LONGEST_EXTRA = 8_000
# Advice on our own options is for the terminal.
_ADVICE = re.compile(r"(?:^|(?<=\. ))[^.]*--(?:against|test|toolchain|python|allow-exec)\b[^.]*\.")


def issue_text(record: Record, folder: Path, extras: Collection[str]) -> str:
    """The text. `record`'s paths are relative to `folder`, which already holds the files.

    Those that it names and does not show go into one archive, once the case is finished.
    """
    case = with_commands(record.case, lambda command: _self_contained(command, folder))
    name, model = case.program.name, case.model if isinstance(case, ToolCase) else None
    commands = steps.steps(replace(record, case=case), name, steps.output_name(case.command))
    if record.test:
        commands = [[f"./{record.test}", model.name if model else name]]
    # What was cut short is still much of the model, and is not to be pasted unread.
    ir = short_text(folder / name) if record.finished or not record.own_data else None
    beside = [*extras, *([str(record.test)] if record.test else [])]
    shown = {each: text for each in beside if (text := short_text(folder / each, _LONGEST_EXTRA))}
    needed = [
        *([] if ir else [name]),
        *(path for each in commands_of(case) for path in files_read(each)),
        *(path.relative_to(folder) for _, path in case.files),
        *([model.name] if model else []),
        *(each for each in beside if each not in shown),
    ]
    attached = [path for path in dict.fromkeys(map(str, needed)) if (folder / path).exists()]
    archive = write_zip(folder, attached) if attached and record.finished else None
    reference = case.call.reference if case.call else None
    return render(
        "reply.md" if record.is_filed else _template(case),
        record=record,
        title=title(record),
        what=record.failure and kind_of(record.failure).what_happened(record.failure),
        evidence=_evidence(record.failure) if record.failure else "",
        ir=ir,
        language="mlir" if isinstance(case, ToolCase) else "python",
        shown={each: public(text) if "/" in each else text for each, text in shown.items()},
        attached=attached,
        archive=archive and archive.name,
        is_too_large=archive and archive.stat().st_size > LARGEST_ATTACHMENT,
        notes=list(filter(None, (_ADVICE.sub("", note).strip() for note in record.notes))),
        commands=public("\n".join(map(shell, commands))),
        reference=public("\n".join(map(shell, steps.reference_steps(case.call, name)))),
        reference_release=reference.toolchain if isinstance(reference, Build) else None,
        components=_components(record, ir or ""),
        version="\n".join([*record.banner.splitlines(), "", host_description()]).strip(),
        printer=OPTIMIZER if case.command.tool == COMPILER else case.command.tool,
        extras=extras,
    )


def _template(case: Case) -> str:
    if isinstance(case, ScriptCase):
        return project_importing(package for package, _ in imports_of(case)).script_template
    return project_of(case.command.tool).issue_template


def _self_contained(command: Command, folder: Path) -> Command:
    """With small inputs and expected values written out, so that nothing need be attached."""
    flags = []
    for relative, absolute in zip(command.flags, anchored(command, folder).flags, strict=True):
        name, _, value = absolute.partition("=")
        literal = written_out(value) if name in (INPUT, EXPECTED) else value
        flags.append(relative if literal == value else f"{name}={literal}")
    return replace(command, flags=tuple(flags))


def _evidence(failure: Failure) -> str:
    said = "" if kind_of(failure).is_runaway else failure.excerpt or failure.message
    return public("\n".join([said, *wording.stack_lines(failure)]).strip())


def _components(record: Record, ir: str) -> str:
    if record.failure and record.failure.stage is Stage.RUN:
        return "Compiler, Runtime"
    in_frontend = record.blame.phase == "input" and any(name in ir for name in _FRONTENDS)
    return "Frontends, Compiler" if in_frontend else "Compiler"
