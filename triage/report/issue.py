"""issue.md, in the form that the case's project asks for, and an archive for what is too long."""

import re
import shutil
import textwrap
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from triage.core.blame import Nature
from triage.core.case import Build, Case, Command, ScriptCase, ToolCase
from triage.core.failure.messages import split_printed_op
from triage.core.kinds import table
from triage.core.kinds.table import is_at_a_limit, is_wrong_result, kind_of
from triage.core.outcome import Failure, Stage
from triage.execution.runner import output_name
from triage.execution.runtime.values import written_out
from triage.projects.flag_roles import anchored, commands_of, files_read, with_commands
from triage.projects.iree import calls, targets, tools
from triage.projects.table import project_importing, project_of
from triage.report import steps
from triage.report.templating import render, shell
from triage.sources.folder.record import ZIP, Record
from triage.sources.scripts.workspace import imports_of
from triage.system.host.table import host_description
from triage.system.privacy import public

LARGEST_ATTACHMENT = 25_000_000
"""What GitHub takes. It also refuses most of our extensions, and a text of 65,536 characters."""
_LONGEST_PROGRAM = 30_000
_LONGEST_MESSAGE = 120
_OUTER_OP = re.compile(r'^  %[^=\n]*= (?:torch.operator )?"?(\w+\.[\w.]+)', re.MULTILINE)
_SUPPORT = re.compile(r"const|literal|empty|fill|Construct", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"[ :]*(?:for backend[ :]*)?#[\w.]+<.*")
_BRACKETS = re.compile(r"(?<=\w)<(?:[^<>]|->|<…>){2,}>|\[(?:[^][]|\[…\]){2,}\]")
_SHORTEST_MESSAGE = 20
_WORD_END = re.compile(r"(?<=[^\s:;,]) ")
_CLAUSE_END = re.compile(r"(?<=\S)[:;,.] | \(")
_FRONTENDS = ("stablehlo.", "chlo.", "torch.", "tosa.")
_LONGEST_EXTRA = 8_000
# Advice on our own options is for the terminal.
_ADVICE = re.compile(r"(?:^|(?<=\. ))[^.]*--(?:against|test|toolchain|python|allow-exec)\b[^.]*\.")


def short_text(path: Path, longest: int = _LONGEST_PROGRAM) -> str | None:
    """The file's text, if it is fit to paste."""
    if path.stat().st_size > longest:
        return None
    try:
        return path.read_bytes().decode()
    except UnicodeDecodeError:
        return None


def write_zip(folder: Path, names: Iterable[str | Path]) -> Path:
    """Packs these files and folders of `folder`, with no time or owner."""
    paths = (inner for name in names for inner in (folder / name, *(folder / name).rglob("*")))
    with ZipFile(folder / ZIP, "w") as archive:
        for path in filter(Path.is_file, paths):
            entry = ZipInfo.from_file(path, path.relative_to(folder), strict_timestamps=False)
            entry.date_time, entry.compress_type = (1980, 1, 1, 0, 0, 0), ZIP_DEFLATED
            with path.open("rb") as source, archive.open(entry, "w") as target:
                shutil.copyfileobj(source, target)
    return folder / ZIP


def title(record: Record) -> str:
    """The failure in one line, after its target if few others have it."""
    if not (failure := record.failure):
        return "A reduced test case"
    target = targets.target_of(record.case.command)
    affected = [name for name, result in record.targets.items() if result == "same"]
    is_particular = target is not None and len(affected) <= len(record.targets) // 2
    label = f"[{target.name}] " if target and is_particular else ""
    what, has_checks = kind_of(failure).what_happened(failure), bool(record.case.checks)
    is_of_values = is_wrong_result(failure) and not has_checks
    text = what if is_of_values else _phrase(_headline(failure), len(what))
    ops, cause = [] if has_checks else _few_ops(record), record.blame.cause
    if cause and failure.culprit:
        is_lacking = cause.nature is Nature.UNIMPLEMENTED
        text = f"'{cause.op}' is not lowered" if is_lacking else f"'{cause.op}' causes {text}"
    if len(ops) == 1:  # Every ONNX op goes by this one name.
        text = text.replace("'torch.operator'", f"'{ops[0]}'")
    if ops and not any(op in text for op in ops):
        text += f"{'' if text == what else ','} from {' and '.join(ops)}"
    guilty = cause.pass_name if cause else record.blame.pass_name
    if guilty and not is_at_a_limit(failure):  # Its headline names the pass already.
        text += f" ({guilty})"
    return label + text[0].upper() + text[1:]


def _headline(failure: Failure) -> str:
    """The failure in one line, whose types are shortened before a long message is cut."""
    message = split_printed_op(failure.message)[0][:_LONGEST_EXTRA]
    return table.headline(replace(failure, message=_with_short_brackets(message)))


def _phrase(headline: str, start: int) -> str:
    """The headline without printed attributes, cut after a clause or else a word that fits."""
    least, text = start + _SHORTEST_MESSAGE, headline.rstrip(".:")
    if (attribute := _ATTRIBUTE.search(text, least)) and _is_closed(text[: attribute.start()]):
        text = text[: attribute.start()]
    if len(text) <= _LONGEST_MESSAGE:
        return text
    for boundary, first, mark in ((_CLAUSE_END, least, ""), (_WORD_END, least, " ...")):
        ends = (found.start() for found in boundary.finditer(text, first, _LONGEST_MESSAGE))
        if whole := [end for end in ends if _is_closed(text[:end])]:
            return text[: whole[-1]] + mark
    return textwrap.shorten(text, _LONGEST_MESSAGE, placeholder=" ...")


def _with_short_brackets(text: str) -> str:
    """Empties the longest types and lists until the text fits."""
    while len(text) > _LONGEST_MESSAGE and (groups := list(_BRACKETS.finditer(text))):
        longest = max(groups, key=lambda group: len(group[0]))
        text = f"{text[: longest.start() + 1]}…{text[longest.end() - 1 :]}"
    return text.replace("…", "...")


def _is_closed(text: str) -> bool:
    """Whether the text ends outside all quotes and brackets."""
    bare = re.sub(r"->|(?<=\w)'(?=\w)| [<>]=? ", "", text)
    pairs = ("<>", "()", "[]", "{}")
    return not bare.count("'") % 2 and all(bare.count(p[0]) <= bare.count(p[1]) for p in pairs)


def _few_ops(record: Record) -> list[str]:
    """What the function does, if one or two op names can say it."""
    named = _OUTER_OP.findall(short_text(record.case.program) or "")
    ops = list(dict.fromkeys(name for name in named if not _SUPPORT.search(name)))
    return ops if len(ops) <= 2 else []


def issue_text(record: Record, folder: Path, extras: Collection[str]) -> str:
    """The text. `record`'s paths are relative to `folder`, which already holds the files.

    Those that it names and does not show go into one archive, once the case is finished.
    """
    case = with_commands(record.case, lambda command: _self_contained(command, folder))
    name, model = case.program.name, case.model
    commands = steps.steps(replace(record, case=case), name, output_name(case.command))
    if record.test:
        commands = [[f"./{record.test}", (model or case.program).name]]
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
        shown=shown,
        attached=attached,
        archive=archive and archive.name,
        is_too_large=archive and archive.stat().st_size > LARGEST_ATTACHMENT,
        notes=list(filter(None, (_ADVICE.sub("", note).strip() for note in record.notes))),
        commands=public("\n".join(map(shell, commands))),
        reference=public("\n".join(map(shell, steps.reference_steps(case.call, name)))),
        reference_release=reference.toolchain if isinstance(reference, Build) else None,
        components=_components(record, ir or ""),
        version="\n".join([*record.banner.splitlines(), "", host_description()]).strip(),
        printer=tools.OPTIMIZER if case.command.tool == tools.COMPILER else case.command.tool,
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
        literal = written_out(value) if name in (calls.INPUT, calls.EXPECTED) else value
        flags.append(relative if literal == value else f"{name}={literal}")
    return replace(command, flags=tuple(flags))


def _evidence(failure: Failure) -> str:
    lines = [kind_of(failure).evidence(failure), *table.stack_lines(failure)]
    return public("\n".join(lines).strip())


def _components(record: Record, ir: str) -> str:
    if record.failure and record.failure.stage is Stage.RUN:
        return "Compiler, Runtime"
    in_frontend = record.blame.phase == "input" and any(name in ir for name in _FRONTENDS)
    return "Frontends, Compiler" if in_frontend else "Compiler"
