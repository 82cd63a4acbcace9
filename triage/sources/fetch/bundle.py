"""A report together with the files that it points to, beside it or on GitHub."""

import re
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

from triage.core.call import Call
from triage.sources.fetch import archives
from triage.sources.fetch.attachments import EXTERNAL_DATA, Attachments, names_in
from triage.sources.report import read_report
from triage.sources.source import Source
from triage.sources.text.candidates import head_if_ir
from triage.system.errors import TriageError

_ATTACHMENT = re.compile(r"\.(?:zip|tar|tgz|gz|xz|bz2|log|sh|py|txt)\b(?!\"|\.\w)")
_MAY_LINK = re.compile(
    r"://(?:(?!://)\S)*?(?:gist|/files/|/raw|\.(?:mlir|onnx|pt2|data|bin|npy|irpa|zip|tar|t?gz))"
)
_MOST_ATTACHMENTS = 12


def read_bundle(
    text: str,
    folder: Path | None,
    run: Call | None,
    opened: date | None = None,
    *,
    allow_exec: bool,
    offline: bool,
    tools: Sequence[str] = (),
) -> Source:
    """Reads a report with the logs, scripts and archives that it names or links to.

    `opened` is the day of an issue that came from GitHub. Its links are always followed.

    Those in a saved report are followed only if it is not enough by itself.
    """
    beside = Attachments(folder)
    files = list(filter(None, map(beside.find, names_in(text, _ATTACHMENT))))[:_MOST_ATTACHMENTS]

    def read(notes: Sequence[str] = ()) -> Source:
        unpacked, problems = _unpacked(files)
        attachments = Attachments(folder, tuple(unpacked))
        whole = "\n\n".join([text, *_quoted(unpacked, attachments)])
        source = read_report(whole, attachments, run, opened, allow_exec=allow_exec, tools=tools)
        notes = [*notes, *problems]
        taken = [f"Also read {', '.join(file.name for file in files)}."] if files else []
        missing = source.missing and " ".join([source.missing, *notes[:2]])
        notes = [*taken, *source.notes, *notes]
        return replace(source, notes=tuple(notes), missing=missing, fetched=attachments.fetched)

    source = None if opened else read()
    if source and (not _MAY_LINK.search(text) or (source.cases and not source.incomplete)):
        return source
    from triage.sources.fetch.links import follow_links  # httpx is slow to import.

    fetched = follow_links(text, offline=offline)
    files += fetched.files
    return read(fetched.notes) if not source or fetched.files or fetched.notes else source


def _unpacked(files: Sequence[Path]) -> tuple[list[Path], list[str]]:
    result: list[Path] = []
    problems = []
    room = archives.MOST_BYTES
    for file in files:
        if not file.name.endswith(archives.SUFFIXES):
            result.append(file)
            continue
        try:
            members = archives.unpack(file, room)
        except TriageError as error:
            problems.append(str(error))
        else:
            result += members
            room -= sum(member.stat().st_size for member in members)
    return _with_data_beside_the_model(result), problems


def _with_data_beside_the_model(files: list[Path]) -> list[Path]:
    """Each fetched file has a folder of its own, and an ONNX model looks for its data beside it."""
    if not (model := next((file for file in files if file.suffix == ".onnx"), None)):
        return files
    return [
        Path(shutil.copyfile(file, place))
        if file.suffix in EXTERNAL_DATA and not (place := model.with_name(file.name)).exists()
        else file
        for file in files
    ]


def _quoted(files: Sequence[Path], attachments: Attachments) -> Iterator[str]:
    """Logs, scripts and notes are read as if they had been pasted."""
    texts = (file for file in files if file.suffix in (".txt", ".log", ".sh", ".py", ".md", ""))
    for file in list(texts)[:_MOST_ATTACHMENTS]:
        if head_if_ir(file) is None and (content := attachments.text_of(file.name)):
            yield content if "```" in content else f"{file.name}\n```\n{content}\n```"
