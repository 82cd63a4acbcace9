"""Reads lists of files: the simple repository API in HTML and JSON, and folders."""

import json
from contextlib import suppress
from dataclasses import dataclass
from html.parser import HTMLParser
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urldefrag, urljoin, urlsplit
from urllib.request import url2pathname

_JSON = "application/vnd.pypi.simple.v1+json"
ACCEPT = f"{_JSON}, application/vnd.pypi.simple.v1+html;q=0.2, text/html;q=0.1, */*;q=0.01"
_ALGORITHMS = ("sha512", "sha384", "sha256", "sha224", "sha1", "md5")


@dataclass(frozen=True)
class Link:
    """`digest` is the name of a hash function and the value that the file must have."""

    name: str
    url: str
    digest: tuple[str, str] | None = None
    is_yanked: bool = False


def to(url: str, *, is_yanked: bool = False) -> Link:
    """The URL's path ends in the file's name, and its fragment may hold a hash."""
    address, fragment = urldefrag(url)
    algorithm, _, value = fragment.partition("=")
    name = Path(unquote(urlsplit(address).path)).name
    return Link(name, address, _strongest({algorithm: value}), is_yanked)


def in_page(text: str, url: str, content_type: str = "text/html") -> list[Link]:
    """Raises ValueError for JSON that is no project's page."""
    if not content_type.lower().startswith(_JSON):
        return _Anchors(text, url).links
    try:
        return [_from_json(file, url) for file in json.loads(text)["files"]]
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise ValueError("its answer is not a list of files") from error


def on_disk(path: Path) -> list[Link]:
    """Those of a page, or of a folder and its index.html."""
    page = path / "index.html" if path.is_dir() else path
    listed = in_page(page.read_text(errors="replace"), page.as_uri()) if page.is_file() else []
    return [*listed, *(to(wheel.as_uri()) for wheel in sorted(path.glob("*.whl")))]


def as_url(place: str) -> str:
    return place if "://" in place else Path(place).expanduser().absolute().as_uri()


def local_path(url: str) -> Path | None:
    parts = urlsplit(url)
    return Path(url2pathname(parts.path)) if parts.scheme == "file" else None


def _from_json(file: dict[str, Any], page: str) -> Link:
    name, url = Path(file["filename"]).name, urljoin(page, file["url"])
    return Link(name, url, _strongest(file.get("hashes", {})), bool(file.get("yanked")))


def _strongest(hashes: dict[str, str]) -> tuple[str, str] | None:
    return next(((name, hashes[name].lower()) for name in _ALGORITHMS if hashes.get(name)), None)


class _Anchors(HTMLParser):
    def __init__(self, html: str, base: str) -> None:
        super().__init__()
        self._base = base
        self.links: list[Link] = []
        with suppress(AssertionError):  # how the parser refuses a malformed declaration
            self.feed(html)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = dict(attrs)
        target = attributes.get("href")
        with suppress(ValueError):
            if target and tag == "base":
                self._base = urljoin(self._base, target)
            elif target and tag == "a":
                url = urljoin(self._base, target)
                self.links.append(to(url, is_yanked="data-yanked" in attributes))
