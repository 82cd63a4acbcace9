"""Downloads the gists, uploads and archives that a report links to."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import httpx

from triage.sources.fetch import archives
from triage.sources.fetch.attachments import EXTERNAL_DATA, new_file
from triage.sources.fetch.github import GistFile, read_gist
from triage.sources.fetch.web import Web, parsed
from triage.system.errors import TriageError

MOST_BYTES = 256 << 20
"""For all of one report's links together."""

_LINK = re.compile(r"""https?://[^\s<>"'`()\[\]|]{1,2000}""")
_GIST = re.compile(r"(?:/gist)?(?:/[\w-]+)?/((?:[0-9a-f]{20,32}|[0-9]{1,10})(?:/[0-9a-f]{40})?)/?")
_UPLOAD = re.compile(r"/(?:user-attachments|[\w.-]+/[\w.-]+)/files/\d+/[^/]+|.*/raw(?:/.*)?")
_INPUT_SUFFIXES = (".mlir", ".mlirbc", ".onnx", ".pt2", ".npy", ".irpa", *archives.SUFFIXES)
_OF_NO_USE = re.compile(r"\.(?:vmfb|png|jpe?g|gif|pdf|mp4|tracy|tflite|so)(?:\.txt)?$")
_MOST_LINKS = 16
_MOST_GIST_FILES = 30
_LARGEST_GIST = 50 << 20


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
