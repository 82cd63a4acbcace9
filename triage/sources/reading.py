"""A SOURCE that is named on the command line: a report, an .mlir test or a script."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

from triage.core.case import Script
from triage.execution.gate import Trust
from triage.execution.options import DEFAULT_OPTIONS, Options
from triage.projects.arguments import IR_SUFFIXES
from triage.projects.mlir_driver import BYTECODE_MAGIC
from triage.sources import build_log, lit
from triage.sources.commands.typed import read_run
from triage.sources.fetch.attachments import Attachments, names_in, unpack_all
from triage.sources.report import read_report
from triage.sources.source import Source
from triage.sources.text.candidates import head_if_ir
from triage.sources.text.document import Document
from triage.system.errors import TriageError
from triage.system.files import STDIN, decode, opened

_ATTACHMENT = re.compile(r"\.(?:zip|tar|tgz|gz|xz|bz2|log|sh|py|txt)\b(?!\"|\.\w)")
_MAY_LINK = re.compile(
    r"://(?:(?!://)\S)*?(?:gist|/files/|/raw|\.(?:mlir|onnx|pt2|data|bin|npy|irpa|zip|tar|t?gz))"
)
_MOST_ATTACHMENTS = 12
_TEXT_SUFFIXES = (".txt", ".log", ".sh", ".py", ".md", "")
LARGEST_REPORT = 50 << 20
# What a tracker's page puts above a post.
_OF_A_THREAD = re.compile(r"^(?:\S+ )?(?:opened (?:this issue|on)|commented) ", re.MULTILINE)


def read_source(name: str, options: Options = DEFAULT_OPTIONS) -> Source:
    """Reads a report, a test or a script into cases. `name` is a file, `-` or an issue's URL."""
    run = read_run(options.run) if options.run else None
    if name.startswith(("https://", "http://")):
        return _read_issue(name, options)
    path = Path(name)
    if path.suffix.lower() == ".py":
        with opened(name):
            return Source(script=Script(path.absolute(), trusted=True), name=path.stem, origin=name)
    if path.suffix.lower() in IR_SUFFIXES:
        source = lit.read_test(path, name, run, allow_exec=options.allow_exec)
        return replace(source, name=path.stem, origin=name)
    own = build_log.find_failed_step(text := text_of(name))
    if own and options.allow_exec:
        return replace(own.as_source(run), origin=name)
    folder = None if name == STDIN else path.absolute().parent
    source = read_bundle(text, folder, options)
    source = replace(source, is_filed=bool(_OF_A_THREAD.search(text)), trust=Trust(folder=folder))
    if own and not source.cases:
        source = replace(source, missing=own.how_to_consent)
    stem, origin = ("report", "stdin") if name == STDIN else (path.stem, name)
    return replace(source, name=stem, origin=origin)


def _read_issue(url: str, options: Options) -> Source:
    from triage.sources.fetch import github, web  # httpx is slow to import.

    if options.offline:
        next_step = "Save the issue's text to a file, and name that."
        raise TriageError(f"{url} cannot be read with --offline.", next_step)
    issue = github.read_issue(url, web.Web.from_environment(), LARGEST_REPORT)
    posts = (post.replace("\r\n", "\n") for post in issue.posts)
    # GitHub ends an open code fence with its post.
    closed = (f"{post}\n```" if Document(post).is_fenced(len(post)) else post for post in posts)
    source = read_bundle("\n\n---\n\n".join(closed), None, options, issue.opened)
    return replace(source, name=issue.name, origin=url, is_filed=True)


def read_bundle(
    text: str, folder: Path | None, options: Options, day: date | None = None
) -> Source:
    """Reads a report with the logs, scripts and archives that it names or links to.

    The links of an issue that was opened on GitHub on that `day` are always followed. Those of a
    saved report are followed only if it is not enough by itself.
    """
    named = map(Attachments(folder).find, names_in(text, _ATTACHMENT))
    files = list(filter(None, named))[:_MOST_ATTACHMENTS]

    def read(notes: Sequence[str] = ()) -> Source:
        unpacked, problems = unpack_all(files)
        attachments, notes = Attachments(folder, tuple(unpacked)), [*notes, *problems]
        source = read_report("\n\n".join([text, *_quoted(attachments)]), attachments, options, day)
        taken = [f"Also read {', '.join(file.name for file in files)}."] if files else []
        missing = source.missing and " ".join([source.missing, *notes[:2]])
        notes = (*taken, *source.notes, *notes)
        return replace(source, notes=notes, missing=missing, fetched=attachments.fetched)

    source = None if day else read()
    if source and (not _MAY_LINK.search(text) or (source.cases and not source.incomplete)):
        return source
    from triage.sources.fetch.github import follow_links  # httpx is slow to import.

    linked = follow_links(text, offline=options.offline)
    files += linked.files
    return read(linked.notes) if not source or linked.files or linked.notes else source


def _quoted(attachments: Attachments) -> Iterator[str]:
    """Logs, scripts and notes are read as if they had been pasted."""
    texts = [file for file in attachments.fetched if file.suffix in _TEXT_SUFFIXES]
    for file in texts[:_MOST_ATTACHMENTS]:
        if head_if_ir(file) is None and (content := attachments.text_of(file.name)):
            yield content if "```" in content else f"{file.name}\n```\n{content}\n```"


def text_of(name: str) -> str:
    """The text of a report or a log."""
    label = "The report on stdin" if name == STDIN else name
    with opened(name) as stream:
        is_too_big = name != STDIN and os.fstat(stream.fileno()).st_size > LARGEST_REPORT
        data = b"" if is_too_big else stream.read(LARGEST_REPORT + 1)
    if is_too_big or len(data) > LARGEST_REPORT:
        raise TriageError(
            f"{label} is over {LARGEST_REPORT >> 20} MB, too big for a report.",
            "Cut the logs short, and keep the IR in a file beside the report.",
        )
    text = None if data.startswith(BYTECODE_MAGIC) else decode(data)
    if text is None:
        raise TriageError(f"{label} is a binary file, not a report.", "Name the report's text.")
    if not re.search(r"\w", text):
        raise TriageError(f"{label} is empty.", "Paste the report's text into it.")
    return text
