"""Finds and downloads wheels, wherever `--find-links` and the user's pip point."""

import hashlib
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import httpx
from packaging.utils import parse_wheel_filename
from packaging.version import Version

from triage import host
from triage.errors import TriageError
from triage.projects.iree import connection, links, pip_settings
from triage.projects.iree.connection import CHECK_THE_NETWORK, Connection
from triage.projects.iree.links import Link
from triage.toolchain.downloads import Downloads

_ATTEMPTS = 3
_OUR_PYTHON = f"cp{sys.version_info.major}{sys.version_info.minor}"


@dataclass(frozen=True)
class Wheel:
    project: str
    version: Version
    link: Link


class Index:
    """Every place that wheels may come from: `--find-links` first, then what pip would use."""

    def __init__(self, downloads: Downloads) -> None:
        pip = pip_settings.read()
        self._downloads = downloads
        self._find_links = [*map(links.as_url, (*downloads.find_links, *pip.find_links))]
        self._indexes = [*map(links.as_url, pip.indexes)]
        self._connection = Connection(pip, [*self._find_links, *self._indexes])
        self._pages: dict[str, list[Wheel]] = {}
        self.trouble: TriageError | None = None
        """Why a place could not be read, if one could not."""

    def wheels(self, project: str) -> Iterator[Wheel]:
        """Those that run on this machine. A place is read only once those before it are used up.

        Yanked files come last. They are not left out, since we only ever ask for exact versions.
        """
        pages = [*self._find_links, *(f"{url.rstrip('/')}/{project}/" for url in self._indexes)]
        for is_yanked in (False, True):
            for page in pages:
                for wheel in self._wheels_on(page):
                    if wheel.project == project and wheel.link.is_yanked == is_yanked:
                        yield wheel

    def download(self, wheel: Wheel, folder: Path) -> Path:
        """The wheel as a local file whose hash is the one that was promised."""
        link = wheel.link
        local = links.local_path(link.url)
        if local and not local.is_file():
            raise TriageError(f"{local} is listed, but does not exist.", "Check --find-links.")
        path = local or folder / link.name
        for _ in range(1 if local else _ATTEMPTS):
            try:
                if not local:
                    self._save(wheel, path)
                if _hash_matches(link, path):
                    return path
                problem = "its hash is not the one that the index lists"
            except connection.ERRORS as error:
                problem = connection.explain(error)
        raise TriageError(f"Cannot download {link.name}: {problem}.", CHECK_THE_NETWORK)

    def _save(self, wheel: Wheel, path: Path) -> None:
        what = f"{wheel.project} {wheel.version}{' (yanked)' if wheel.link.is_yanked else ''}"
        as_it_is = {"Accept-Encoding": "identity"}
        with self._connection.get(wheel.link.url, as_it_is) as response, path.open("wb") as file:
            length = response.raise_for_status().headers.get("Content-Length", "")
            total = f" of {int(length) / 1e6:.0f}" if length.isdecimal() else ""
            for chunk in response.iter_bytes(1 << 18):
                file.write(chunk)
                self._downloads.progress(f"Downloading {what}: {file.tell() / 1e6:.0f}{total} MB")

    def _wheels_on(self, page: str) -> list[Wheel]:
        if page not in self._pages:
            wheels = filter(None, map(_wheel_at, self._links_on(page)))
            # The tools are the same for every Python; ours makes the bindings usable too.
            self._pages[page] = sorted(wheels, key=lambda w: f"-{_OUR_PYTHON}-" not in w.link.name)
        return self._pages[page]

    def _links_on(self, page: str) -> list[Link]:
        try:
            path = links.local_path(page)
            if self._downloads.offline and not path:
                return []
            if (link := links.to(page)).name.endswith(".whl"):
                return [link]
            return links.on_disk(path) if path else self._remote_links(page)
        except (*connection.ERRORS, ValueError) as error:
            shown = page.partition("://")[2].rpartition("@")[2]  # without any password
            cause = f"Cannot read {shown}: {connection.explain(error)}."
            self.trouble = TriageError(cause, CHECK_THE_NETWORK)
            return []

    def _remote_links(self, page: str, attempts: int = _ATTEMPTS) -> list[Link]:
        try:
            with self._connection.get(page, {"Accept": links.ACCEPT}) as response:
                if response.status_code == httpx.codes.NOT_FOUND and page not in self._find_links:
                    return []  # An index need not have every project.
                response.raise_for_status().read()
        except connection.ERRORS:
            if attempts == 1:
                raise
            return self._remote_links(page, attempts - 1)
        content_type = response.headers.get("Content-Type", "")
        listed = links.in_page(response.text, str(response.url), content_type)
        # A server has no say over the files on this machine.
        return [link for link in listed if not links.local_path(link.url)]


def _wheel_at(link: Link) -> Wheel | None:
    try:
        project, version, _, tags = parse_wheel_filename(link.name)
    except ValueError:
        return None
    runs_here = any(host.runs_wheel_platform(tag.platform) for tag in tags)
    return Wheel(project, version, link) if runs_here else None


def _hash_matches(link: Link, path: Path) -> bool:
    if link.digest is None:
        return True  # Unpacking still checks each file's CRC.
    algorithm, promised = link.digest
    with path.open("rb") as file:
        return hashlib.file_digest(file, algorithm).hexdigest() == promised
