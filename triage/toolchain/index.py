"""Lists and downloads wheels: from simple indexes (PEP 503), pages of links, and folders."""

import hashlib
import netrc
import os
import ssl
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urldefrag, urljoin, urlsplit
from urllib.request import url2pathname

import httpx
from packaging.utils import parse_wheel_filename
from packaging.version import Version

from triage import host
from triage.errors import TriageError
from triage.toolchain import pip_settings
from triage.toolchain.downloads import Downloads

_ATTEMPTS = 3
_HASHES = ("sha256", "sha384", "sha512", "sha224", "sha1", "md5")
_OUR_PYTHON = f"cp{sys.version_info.major}{sys.version_info.minor}"
_NETWORK_ERRORS = (httpx.HTTPError, httpx.InvalidURL)
_CHECK_THE_NETWORK = "Check the network and pip's configuration (`pip config list`), and try again."


@dataclass(frozen=True)
class Wheel:
    """The fragment of `url` has the file's hash, where the index gives one."""

    name: str
    project: str
    version: Version
    url: str


class Index:
    """Every place that wheels may come from: `--find-links` first, then what pip would use."""

    def __init__(self, downloads: Downloads) -> None:
        self._downloads = downloads
        self._pip = pip_settings.read()
        self._pages: dict[str, list[Wheel]] = {}
        self.trouble: TriageError | None = None
        """Why a place could not be read, if one could not."""

    def wheels(self, project: str) -> Iterator[Wheel]:
        """Those that run on this machine. A place is read only once those before it are used up."""
        pages = [
            *map(_as_url, (*self._downloads.find_links, *self._pip.find_links)),
            *(f"{_as_url(index).rstrip('/')}/{project}/" for index in self._pip.indexes),
        ]
        for page in pages:
            if page not in self._pages:
                self._pages[page] = self._wheels_on(page)
            yield from (wheel for wheel in self._pages[page] if wheel.project == project)

    def download(self, wheel: Wheel, folder: Path) -> Path:
        """The wheel as a local file whose hash is the one that was promised."""
        local = _local_path(wheel.url)
        path = local or folder / wheel.name
        for _ in range(1 if local else _ATTEMPTS):
            try:
                if not local:
                    self._save(wheel, path)
                if _hash_matches(wheel, path):
                    return path
                problem = "its hash is not the one that the index lists"
            except _NETWORK_ERRORS as error:
                problem = _explain(error)
        raise TriageError(f"Cannot download {wheel.name}: {problem}.", _CHECK_THE_NETWORK)

    def _save(self, wheel: Wheel, path: Path) -> None:
        with self._get(wheel.url) as response, path.open("wb") as file:
            length = response.raise_for_status().headers.get("Content-Length", "")
            total = f" of {int(length) / 1e6:.0f}" if length.isdecimal() else ""
            for chunk in response.iter_bytes(1 << 18):
                file.write(chunk)
                done = f"{file.tell() / 1e6:.0f}{total} MB"
                self._downloads.progress(f"Downloading {wheel.project} {wheel.version}: {done}")

    def _wheels_on(self, page: str) -> list[Wheel]:
        wheels = filter(None, map(_wheel_at, self._links_on(page)))
        # The tools are the same for every Python; ours makes the bindings usable too.
        return sorted(wheels, key=lambda wheel: f"-{_OUR_PYTHON}-" not in wheel.name)

    def _links_on(self, page: str) -> list[str]:
        if path := _local_path(page):
            return _local_links(path)
        if self._downloads.offline:
            return []
        for _ in range(_ATTEMPTS):
            try:
                with self._get(page) as response:
                    if response.status_code == httpx.codes.NOT_FOUND:
                        return []
                    html = response.raise_for_status().read().decode(errors="replace")
                    links = _Links(html, str(response.url)).urls
                    return [link for link in links if not _local_path(link)]
            except _NETWORK_ERRORS as error:
                problem = _explain(error)
        shown = page.partition("://")[2].rpartition("@")[2]  # without any password
        self.trouble = TriageError(f"Cannot read {shown}: {problem}.", _CHECK_THE_NETWORK)
        return []

    @contextmanager
    def _get(self, url: str) -> Iterator[httpx.Response]:
        address, proxy = httpx.URL(url), self._pip.proxy
        trusted = {address.host, address.netloc.decode()} & set(self._pip.trusted_hosts)
        try:
            client = httpx.Client(
                verify=False if trusted else self._tls(),
                proxy=f"http://{proxy}" if proxy and "://" not in proxy else proxy,
                auth=self._credentials(address),
                timeout=self._pip.timeout,
                follow_redirects=True,
            )
        except (OSError, ValueError, ImportError) as error:
            raise TriageError(
                f"The configured certificates or proxy cannot be used: {error}.", _CHECK_THE_NETWORK
            ) from error
        accept = {"Accept": "text/html, */*;q=0.1", "Accept-Encoding": "identity"}
        with client, client.stream("GET", url, headers=accept) as response:
            yield response

    def _tls(self) -> ssl.SSLContext:
        context = httpx.create_ssl_context()
        context.load_default_certs()
        if self._pip.certificates:
            path = Path(self._pip.certificates).expanduser()
            context.load_verify_locations(*((None, path) if path.is_dir() else (path, None)))
        if self._pip.client_certificate:
            context.load_cert_chain(Path(self._pip.client_certificate).expanduser())
        return context

    def _credentials(self, address: httpx.URL) -> httpx.Auth | None:
        """Those in the URL of a configured place on the same server, else those in .netrc."""
        for place in (*self._downloads.find_links, *self._pip.find_links, *self._pip.indexes):
            with suppress(httpx.InvalidURL):
                url = httpx.URL(place)
                if url.username and (url.scheme, url.netloc) == (address.scheme, address.netloc):
                    return httpx.BasicAuth(url.username, url.password)
        with suppress(OSError, netrc.NetrcParseError):
            return httpx.NetRCAuth(os.environ.get("NETRC"))
        return None


class _Links(HTMLParser):
    def __init__(self, html: str, base: str) -> None:
        super().__init__()
        self._base = base
        self.urls: list[str] = []
        with suppress(AssertionError):  # how the parser refuses a malformed declaration
            self.feed(html)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        target = dict(attrs).get("href")
        with suppress(ValueError):
            if target and tag == "base":
                self._base = urljoin(self._base, target)
            elif target and tag == "a":
                self.urls.append(urljoin(self._base, target))


def _as_url(place: str) -> str:
    return place if "://" in place else Path(place).expanduser().absolute().as_uri()


def _local_path(url: str) -> Path | None:
    return Path(url2pathname(urlsplit(url).path)) if url.startswith("file:") else None


def _local_links(path: Path) -> list[str]:
    if path.suffix == ".whl":
        return [path.as_uri()] if path.is_file() else []
    page = path / "index.html" if path.is_dir() else path
    links = _Links(page.read_text(errors="replace"), page.as_uri()).urls if page.is_file() else []
    return [*links, *(wheel.as_uri() for wheel in sorted(path.glob("*.whl")))]


def _wheel_at(url: str) -> Wheel | None:
    try:
        name = Path(unquote(urlsplit(url).path)).name
        project, version, _, tags = parse_wheel_filename(name)
    except ValueError:
        return None
    runs_here = any(host.runs_wheel_platform(tag.platform) for tag in tags)
    return Wheel(name, project, version, url) if runs_here else None


def _hash_matches(wheel: Wheel, path: Path) -> bool:
    algorithm, _, promised = urldefrag(wheel.url).fragment.partition("=")
    if algorithm not in _HASHES:
        return True  # Unpacking still checks each file's CRC.
    with path.open("rb") as file:
        return hashlib.file_digest(file, algorithm).hexdigest() == promised.lower()


def _explain(error: Exception) -> str:
    if isinstance(error, httpx.HTTPStatusError):  # whose own text may hold a password
        return f"the server answered {error.response.status_code} {error.response.reason_phrase}"
    return str(error).rstrip(".") or type(error).__name__
