"""Issues and gists, through GitHub's REST API."""

import base64
import io
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

import httpx

from triage.sources.fetch.web import Web, parsed
from triage.system.errors import TriageError

_ISSUE = re.compile(r"/(\w[\w.-]*)/(?!\.\.?/)([\w.-]+)/(?:issues|pull)/([0-9]{1,10})(?:/\w*)?")
_MOST_PAGES = 20


@dataclass(frozen=True)
class Issue:
    """The text of a GitHub issue, and the day on which it was opened."""

    name: str
    posts: tuple[str, ...]
    """The title with the description, and each comment; of a pull request, its reviews too."""
    opened: date


@dataclass(frozen=True)
class GistFile:
    """One file of a gist, as the API lists it."""

    name: str
    content: bytes | None
    """None if the API cut it short; all of it is then at `url`."""
    url: httpx.URL
    size: int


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


def read_gist(identifier: str, web: Web, limit: int) -> list[GistFile]:
    """Fetches the list of a gist's files. `identifier` is `ID` or `ID/REVISION`."""
    url = web.api.join(f"gists/{identifier}")
    with _checking_the_answer():
        try:
            gist, _, _ = _get(url, web, limit)
        except TriageError:
            if not web.token:
                raise
            # Anyone may read a gist, yet not every token may.
            gist, _, _ = _get(url, replace(web, token=None), limit)
        return [
            GistFile(
                name,
                _content(file),
                httpx.URL(file["raw_url"]),
                int(file.get("size", 0)),
            )
            for name, file in gist["files"].items()
        ]


def _content(file: dict[str, Any]) -> bytes | None:
    if file.get("truncated") or "content" not in file:
        return None
    if file.get("encoding") == "base64":
        return base64.b64decode(file["content"])
    return str(file["content"]).encode(errors="replace")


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
