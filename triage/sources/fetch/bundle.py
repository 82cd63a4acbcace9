"""A report with the files that it points to: beside it, or in gists, uploads and archives."""

import re
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

import httpx

from triage.core.case import Call
from triage.sources.fetch import attachments
from triage.sources.fetch.attachments import EXTERNAL_DATA, Attachments, names_in, new_file
from triage.sources.fetch.github import GistFile, read_gist
from triage.sources.fetch.web import Web, parsed
from triage.sources.report import read_report
from triage.sources.source import Source
from triage.sources.text.candidates import head_if_ir
from triage.system.errors import TriageError

MOST_BYTES = 256 << 20
"""For all of one report's links together."""
_LINK = re.compile(r"""https?://[^\s<>"'`()\[\]|]{1,2000}""")
_GIST = re.compile(r"(?:/gist)?(?:/[\w-]+)?/((?:[0-9a-f]{20,32}|[0-9]{1,10})(?:/[0-9a-f]{40})?)/?")
_UPLOAD = re.compile(r"/(?:user-attachments|[\w.-]+/[\w.-]+)/files/\d+/[^/]+|.*/raw(?:/.*)?")
_INPUT_SUFFIXES = (".mlir", ".mlirbc", ".onnx", ".pt2", ".npy", ".irpa", *attachments.SUFFIXES)
_OF_NO_USE = re.compile(r"\.(?:vmfb|png|jpe?g|gif|pdf|mp4|tracy|tflite|so)(?:\.txt)?$")
_MOST_LINKS = 16
_MOST_GIST_FILES = 30
_LARGEST_GIST = 50 << 20
_ATTACHMENT = re.compile(r"\.(?:zip|tar|tgz|gz|xz|bz2|log|sh|py|txt)\b(?!\"|\.\w)")
_MAY_LINK = re.compile(
    r"://(?:(?!://)\S)*?(?:gist|/files/|/raw|\.(?:mlir|onnx|pt2|data|bin|npy|irpa|zip|tar|t?gz))"
)
_MOST_ATTACHMENTS = 12


@dataclass(frozen=True)
class LinkedFiles:
    """The files that a report's links led to."""

    files: tuple[Path, ...] = ()
    notes: tuple[str, ...] = ()
    """On what could not be had."""


def follow_links(text: str, *, offline: bool) -> LinkedFiles:
    """Downloads the files that `text` links to on GitHub, with a note for each that fails."""
    found = (parsed(link.rstrip(".,;:!?*")) for link in dict.fromkeys(_LINK.findall(text)))
    links = dict.fromkeys(url.copy_with(fragment=None) for url in found if url and _has_files(url))
    if not links:
        return LinkedFiles()
    web = Web.from_environment()
    files: list[Path] = []
    notes = []
    for url in list(links)[:_MOST_LINKS]:
        if offline or not web.allows(url):
            reason = "--offline was given" if web.allows(url) else "it is not on GitHub"
            notes.append(f"Did not fetch {str(url)[:200]}: {reason}.")
            continue
        try:
            for file in _fetched(url, web, files):
                files.append(file)  # At once, since it counts against the limit on the next.
        except TriageError as error:
            notes.append(str(error))
    return LinkedFiles(tuple(files), tuple(notes))


def _has_files(url: httpx.URL) -> bool:
    is_input = url.path.removesuffix(".txt").endswith(_INPUT_SUFFIXES + EXTERNAL_DATA)
    is_useful = is_input or _gist_of(url) or _UPLOAD.fullmatch(url.path)
    return bool(is_useful) and not _OF_NO_USE.search(url.path)


def _gist_of(url: httpx.URL) -> str | None:
    """GitHub Enterprise Server keeps its gists under /gist."""
    is_gist = url.host == "gist.github.com" or url.path.startswith("/gist/")
    found = _GIST.fullmatch(url.path)
    return found[1] if is_gist and found else None


def _fetched(url: httpx.URL, web: Web, earlier: list[Path]) -> Iterator[Path]:
    if not (gist := _gist_of(url)):
        raw = re.sub(r"^(/[^/]+/[^/]+)/blob/", r"\1/raw/", url.raw_path.decode())
        yield _downloaded(url.copy_with(raw_path=raw.encode()), url.path, web, earlier)
        return
    files = read_gist(gist, web.serving(url), min(_LARGEST_GIST, _bytes_left(earlier)))
    useful = [file for file in files if not _OF_NO_USE.search(file.name)][:_MOST_GIST_FILES]
    # Downloads come last, so that one that fails does not cost the files that are at hand.
    for file in sorted(useful, key=lambda file: file.content is None):
        yield _from_gist(file, web, earlier)


def _from_gist(file: GistFile, web: Web, earlier: list[Path]) -> Path:
    if file.content is not None:
        path = new_file(file.name)
        path.write_bytes(file.content)
        return path
    path = _downloaded(file.url, file.name, web, earlier)
    if path.stat().st_size < file.size:  # GitHub promises no more than 10 MB this way.
        path.unlink()
        raise TriageError(
            f"GitHub sent only a part of {path.name}.",
            "Clone the gist, and put the file beside a copy of the report.",
        )
    return path


def _downloaded(url: httpx.URL, name: str, web: Web, earlier: list[Path]) -> Path:
    path = new_file(name)
    try:
        with path.open("wb") as file:
            web.download(url, file, _bytes_left(earlier))
    except TriageError:
        path.unlink()
        raise
    return path


def _bytes_left(files: list[Path]) -> int:
    return max(0, MOST_BYTES - sum(file.stat().st_size for file in files))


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
    from triage.sources.fetch.bundle import follow_links  # httpx is slow to import.

    fetched = follow_links(text, offline=offline)
    files += fetched.files
    return read(fetched.notes) if not source or fetched.files or fetched.notes else source


def _unpacked(files: Sequence[Path]) -> tuple[list[Path], list[str]]:
    result: list[Path] = []
    problems = []
    room = attachments.MOST_BYTES
    for file in files:
        if not file.name.endswith(attachments.SUFFIXES):
            result.append(file)
            continue
        try:
            members = attachments.unpack(file, room)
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
