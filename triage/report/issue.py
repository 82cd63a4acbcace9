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
from triage.model.case import Case, ScriptCase
from triage.model.command import Command
from triage.privacy import public
from triage.projects.case_paths import commands_of, with_commands
from triage.projects.flag_roles import anchored, files_read
from triage.projects.iree.calls import EXPECTED, INPUT
from triage.projects.iree.targets import target_of
from triage.projects.iree.tools import COMPILER, OPTIMIZER
from triage.projects.table import project_importing, project_of
from triage.report import steps
from triage.report.templating import render, shell
from triage.runtime.values import written_out
from triage.scripts.workspace import imports_of

_LONGEST_PASTED_IR = 30_000  # GitHub takes 65,536 characters.
_OUTER_OP = re.compile(r'^  %[^=\n]*= (?:torch.operator )?"?(\w+\.[\w.]+)', re.MULTILINE)
_SUPPORT = re.compile(r"const|literal|empty|fill|Construct", re.IGNORECASE)
_FRONTENDS = ("stablehlo.", "chlo.", "torch.", "tosa.")


def title(record: Record) -> str:
    """The failure in one line, after its target if few others have it."""
    if not record.failure:
        return "A reduced test case"
    target = target_of(record.case.command)
    affected = [name for name, result in record.targets.items() if result == "same"]
    is_particular = target is not None and len(affected) <= len(record.targets) // 2
    label = f"[{target.name}] " if target and is_particular else ""
    kind = kind_of(record.failure)
    what = kind.what_happened(record.failure)
    text = what if kind.is_in_results else wording.headline(record.failure)
    ops = _few_ops(record.case.program)
    if text == what and not ops and record.blame.pass_name:
        text += f" in {record.blame.pass_name}"
    elif ops and text == what:
        text += f" from {' and '.join(ops)}"
    elif len(ops) == 1:  # Every ONNX op goes by this one name.
        text = text.replace("'torch.operator'", f"'{ops[0]}'")
    return label + text[0].upper() + text[1:]


def issue_text(record: Record, folder: Path, extras: Collection[str]) -> str:
    """The text. `record`'s paths are relative to `folder`, which already holds the files."""
    case = with_commands(record.case, lambda command: _self_contained(command, folder))
    name = case.program.name
    commands = steps.steps(replace(record, case=case), name, steps.output_name(case.command))
    # What was cut short is still much of the model, and is not to be pasted unread.
    ir = short_text(folder / name) if record.finished or not record.own_data else None
    read = (path for each in commands_of(case) for path in files_read(each))
    attached = [*dict.fromkeys(read), *(path.relative_to(folder) for _, path in case.files)]
    reference = case.call.reference if case.call else None
    return render(
        _template(case),
        record=record,
        title=title(record),
        what=record.failure and kind_of(record.failure).what_happened(record.failure),
        evidence=_evidence(record.failure) if record.failure else "",
        ir=ir,
        attached=([] if ir else [name]) + [path for path in attached if (folder / path).exists()],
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


def short_text(path: Path) -> str | None:
    """The file's text, if it is fit to paste."""
    if path.stat().st_size > _LONGEST_PASTED_IR:
        return None
    try:
        return path.read_bytes().decode()
    except UnicodeDecodeError:
        return None


def _few_ops(program: Path) -> list[str]:
    """What the function does, if one or two op names can say it."""
    named = _OUTER_OP.findall(short_text(program) or "")
    ops = list(dict.fromkeys(name for name in named if not _SUPPORT.search(name)))
    return ops if len(ops) <= 2 else []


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
