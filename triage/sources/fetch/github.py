"""Issues, and the files that a report links to: gists, uploads and files in a repository."""

import base64
import io
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

import httpx

from triage.sources.fetch.attachments import ARCHIVES, EXTERNAL_DATA, new_file
from triage.sources.fetch.web import Web, parsed
from triage.system.errors import TriageError

MOST_BYTES = 256 << 20
"""For all of one report's links together."""
_LINK = re.compile(r"""https?://[^\s<>"'`()\[\]|]{1,2000}""")
_GIST = re.compile(r"(?:/gist)?(?:/[\w-]+)?/((?:[0-9a-f]{20,32}|[0-9]{1,10})(?:/[0-9a-f]{40})?)/?")
_UPLOAD = re.compile(r"/(?:user-attachments|[\w.-]+/[\w.-]+)/files/\d+/[^/]+|.*/raw(?:/.*)?")
_INPUT_SUFFIXES = (".mlir", ".mlirbc", ".onnx", ".pt2", ".npy", ".irpa", *ARCHIVES, *EXTERNAL_DATA)
_OF_NO_USE = re.compile(r"\.(?:vmfb|png|jpe?g|gif|pdf|mp4|tracy|tflite|so)(?:\.txt)?$")
_MOST_LINKS = 16
_MOST_GIST_FILES = 30
_LARGEST_GIST = 50 << 20
_ISSUE = re.compile(r"/(\w[\w.-]*)/(?!\.\.?/)([\w.-]+)/(?:issues|pull)/([0-9]{1,10})(?:/\w*)?")
_MOST_PAGES = 20


class Issue(NamedTuple):
    """The text of a GitHub issue, and the day on which it was opened."""

    name: str
    posts: tuple[str, ...]
    """The title with the description, and each comment; of a pull request, its reviews too."""
    opened: date


def read_issue(address: str, web: Web, limit: int) -> Issue:
    """Fetches an issue with its comments. `limit` is in bytes, for all pages together."""
    url = parsed(address)
    is_github = url and (url.host in ("github.com", "www.github.com") or web.allows(url))
    if not (url and is_github and (found := _ISSUE.fullmatch(url.path))):
        raise TriageError(
            f"{address[:200]} is not the URL of a GitHub issue.",
            "Give https://github.com/OWNER/REPO/issues/NUMBER, or save the report to a file.",
        )
    web = web.serving(url)
    owner, repository, number = found.groups()
    path = f"repos/{owner}/{repository}/issues/{number}"
    with _checking_the_answer():
        issue, _, size = _get(web.api.join(path), web, limit)
        posts = [f"{issue['title']}\n\n{issue.get('body') or ''}"]
        # An issue that was moved to another repository has its comments there.
        lists = [issue.get("comments_url") or f"{path}/comments"] * (issue.get("comments") != 0)
        if "pull_request" in issue:
            pull = issue["pull_request"].get("url") or path.replace("/issues/", "/pulls/")
            lists += [f"{pull}/comments", f"{pull}/reviews"]
        comments = []
        for each in lists:
            page: httpx.URL | None = web.api.join(each).copy_set_param("per_page", 100)
            for _ in range(_MOST_PAGES):
                if page:
                    limit -= size
                    more, page, size = _get(page, web, limit)
                    comments += more
        if len(lists) > 1:
            comments.sort(key=lambda each: each.get("created_at") or each.get("submitted_at") or "")
        posts += [comment.get("body") for comment in comments]
        opened = date.fromisoformat(issue["created_at"][:10])
        return Issue(f"{repository}-{number}", tuple(str(post) for post in posts if post), opened)


@dataclass
class LinkedFiles:
    """The files that a report's links led to, and a note on each link that gave none."""

    files: list[Path] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def _bytes_left(self) -> int:
        return max(0, MOST_BYTES - sum(file.stat().st_size for file in self.files))

    def add_file(self, url: httpx.URL, web: Web, name: str, size: int = 0) -> None:
        """Downloads a file that has at least `size` bytes."""
        with (path := new_file(name)).open("wb") as file:
            web.download(url, file, self._bytes_left)
        if path.stat().st_size < size:  # GitHub promises no more than 10 MB of a gist's file.
            next_step = "Clone the gist, and put the file beside a copy of the report."
            raise TriageError(f"GitHub sent only a part of {path.name}.", next_step)
        self.files.append(path)

    def add_gist(self, identifier: str, web: Web) -> None:
        """Saves the files of a gist. `identifier` is `ID` or `ID/REVISION`."""
        url, limit = web.api.join(f"gists/{identifier}"), min(_LARGEST_GIST, self._bytes_left)
        try:
            gist, _, _ = _get(url, web, limit)
        except TriageError:
            if not web.token:
                raise
            # Anyone may read a gist, yet not every token may.
            gist, _, _ = _get(url, replace(web, token=None), limit)
        useful = [item for item in gist["files"].items() if not _OF_NO_USE.search(item[0])]
        # Downloads come last, so that one that fails does not cost the files that are at hand.
        for name, file in sorted(useful[:_MOST_GIST_FILES], key=lambda item: _is_cut(item[1])):
            if _is_cut(file):
                self.add_file(httpx.URL(file["raw_url"]), web, name, int(file.get("size", 0)))
                continue
            data = str(file["content"]).encode(errors="replace")
            path = new_file(name)
            path.write_bytes(base64.b64decode(data) if file.get("encoding") == "base64" else data)
            self.files.append(path)


def _is_cut(gist_file: dict[str, Any]) -> bool:
    return bool(gist_file.get("truncated")) or "content" not in gist_file


def follow_links(text: str, *, offline: bool) -> LinkedFiles:
    """Downloads the files that `text` links to on GitHub, with a note for each that fails."""
    found = (parsed(link.rstrip(".,;:!?*")) for link in dict.fromkeys(_LINK.findall(text)))
    links = dict.fromkeys(url.copy_with(fragment=None) for url in found if url and _has_files(url))
    linked = LinkedFiles()
    for url in list(links)[:_MOST_LINKS]:
        web = Web.from_environment()
        if offline or not web.allows(url):
            reason = "--offline was given" if web.allows(url) else "it is not on GitHub"
            linked.notes.append(f"Did not fetch {str(url)[:200]}: {reason}.")
            continue
        try:
            if gist := _gist_of(url):
                with _checking_the_answer():
                    linked.add_gist(gist, web.serving(url))
            else:
                raw = re.sub(rb"^(/[^/]+/[^/]+)/blob/", rb"\1/raw/", url.raw_path)
                linked.add_file(url.copy_with(raw_path=raw), web, url.path)
        except TriageError as error:
            linked.notes.append(str(error))
    return linked


def _has_files(url: httpx.URL) -> bool:
    is_input = url.path.removesuffix(".txt").endswith(_INPUT_SUFFIXES)
    is_useful = is_input or _gist_of(url) or _UPLOAD.fullmatch(url.path)
    return bool(is_useful) and not _OF_NO_USE.search(url.path)


def _gist_of(url: httpx.URL) -> str | None:
    """GitHub Enterprise Server keeps its gists under /gist."""
    is_gist = url.host == "gist.github.com" or url.path.startswith("/gist/")
    found = _GIST.fullmatch(url.path)
    return found[1] if is_gist and found else None


def _get(url: httpx.URL, web: Web, limit: int) -> tuple[Any, httpx.URL | None, int]:
    """The answer, its next page and its size."""
    body = io.BytesIO()
    following = web.download(url, body, limit, from_api=True)
    return json.loads(body.getvalue()), following, body.tell()


@contextmanager
def _checking_the_answer() -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError, httpx.InvalidURL) as error:
        raise TriageError(
            "The answer is not what GitHub's REST API sends.",
            "Check GITHUB_API_URL and any proxy, or save the report to a file.",
        ) from error
