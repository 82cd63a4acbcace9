"""issue.md, in the fields of IREE's bug template, or of TVM's."""

import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from triage import host
from triage.failure.model import RUNAWAYS, Failure, Kind, Stage
from triage.folder.record import Record
from triage.kinds import wording
from triage.model.case import Command
from triage.projects.flag_roles import anchored, files_read
from triage.projects.iree.targets import target_of
from triage.report import steps
from triage.report.templating import render, shell
from triage.runtime.values import written_out
from triage.scripts.workspace import imports_of

_LONGEST_PASTED_IR = 30_000  # GitHub takes 65,536 characters.
_OUTER_OP = re.compile(r'^  %[^=\n]*= (?:torch.operator )?"?(\w+\.[\w.]+)', re.MULTILINE)
_SUPPORT = re.compile(r"const|literal|empty|fill|Construct", re.IGNORECASE)
_FRONTENDS = ("stablehlo.", "chlo.", "torch.", "tosa.")


def title(record: Record) -> str:
    if not record.failure:
        return "A reduced test case"
    target = target_of(record.case.compile)
    affected = [name for name, result in record.targets.items() if result == "same"]
    is_particular = target is not None and len(affected) <= len(record.targets) // 2
    label = f"[{target.name}] " if target and is_particular else ""
    text = wording.headline(record.failure)
    if record.failure.kind is Kind.WRONG_RESULT:
        text = wording.what_happened(record.failure)
    ops = _few_ops(record.case.program)
    if ops and text == wording.what_happened(record.failure):
        text += f" from {' and '.join(ops)}"
    elif len(ops) == 1:  # Every ONNX op goes by this one name.
        text = text.replace("'torch.operator'", f"'{ops[0]}'")
    return label + text[0].upper() + text[1:]


def issue_text(record: Record, folder: Path, extras: Collection[str]) -> str:
    """`record`'s paths are relative to `folder`, which already holds the files."""
    pasted = replace(record, case=record.case.with_commands(lambda c: _self_contained(c, folder)))
    case, name = pasted.case, record.case.program.name
    commands = steps.steps(pasted, name, steps.output_name(case.compile))
    reference = (
        case.run and case.reference and steps.reference_steps(case.reference, case.run, name)
    )
    ir = short_text(folder / name)
    attached = [path for each in (case.compile, case.run) if each for path in files_read(each)]
    attached += [Path(beside) for beside, _ in case.files]
    return render(
        _template(record),
        record=record,
        title=title(record),
        what=record.failure and wording.what_happened(record.failure),
        evidence=_evidence(record.failure) if record.failure else "",
        ir=ir and (wording.without_folders(ir) if "loc(" in ir else ir),
        attached=([] if ir else [name]) + attached,
        commands=wording.without_folders("\n".join(map(shell, commands))),
        reference=wording.without_folders("\n".join(map(shell, reference or ()))),
        components=_components(record, ir or ""),
        version="\n".join([*record.banner.splitlines(), "", host.description()]).strip(),
        extras=extras,
    )


def _template(record: Record) -> str:
    if not record.case.is_script:
        return "issue.md"
    uses_tvm = any(package.startswith("tvm") for package, _ in imports_of(record.case))
    return "tvm_issue.md" if uses_tvm else "script_issue.md"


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
        literal = written_out(value) if name in ("--input", "--expected_output") else value
        flags.append(relative if literal == value else f"{name}={literal}")
    return replace(command, flags=tuple(flags))


def _evidence(failure: Failure) -> str:
    is_runaway = failure.kind in RUNAWAYS
    said = "" if is_runaway else failure.excerpt or failure.message
    return wording.without_folders("\n".join([said, *wording.stack_lines(failure)]).strip())


def _components(record: Record, ir: str) -> str:
    if record.failure and record.failure.stage is Stage.RUN:
        return "Compiler, Runtime"
    in_frontend = record.blame.phase == "input" and any(name in ir for name in _FRONTENDS)
    return "Frontends, Compiler" if in_frontend else "Compiler"
