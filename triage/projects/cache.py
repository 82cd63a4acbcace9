"""The releases on disk, one folder of unpacked wheels each, and how pip fetches one.

A release is put together in a staging folder, under its lock, and renamed into place. So a folder
with a release's name is whole, unless something has damaged it since, which its manifest tells.
"""

import errno
import functools
import json
import os
import re
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from packaging.version import Version

from triage.projects.releases import Downloads
from triage.system import files, process
from triage.system.errors import TriageError
from triage.system.host.table import HOST
from triage.system.progress import Progress, silent

# -P, or a pip.py among a report's files would be run.
_PYTHON = (sys.executable, "-P")
_QUIET = ("--disable-pip-version-check", "--no-input")
PIP = (*_PYTHON, "-m", "pip", *_QUIET)
# Even with no index, pip follows the links in a local page. This pip cannot open a connection.
_REFUSED = "refused by --offline"
_WITHOUT_NETWORK = f"""
import runpy, sys
def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        sys.exit({_REFUSED!r})
sys.addaudithook(refuse)
runpy.run_module("pip", run_name="__main__", alter_sys=True)
"""
_OFFLINE_PIP = (*_PYTHON, "-c", _WITHOUT_NETWORK, *_QUIET)
_INSTALL = ("install", "--no-deps", "--only-binary=:all:", "--no-compile", "--no-cache-dir")
# These settings are meant for the user's environment, which a release never enters.
_OVERRIDES = {"PIP_CONSTRAINT": os.devnull} | dict.fromkeys(
    ("PIP_USER", "PIP_REQUIRE_HASHES", "PIP_REQUIRE_VIRTUALENV"), "0"
)
_CHECK_THE_NETWORK = "Check the network and pip's configuration (`pip config list`), and try again."
_DAMAGED = re.compile(r"DO NOT MATCH THE HASHES|Wheel .* is invalid|BadZipFile|zlib\.error")
_MANIFEST = "manifest.json"
_STAGING = ".staging"


class Installer:
    """Installs from `--find-links` first, then from wherever the user's pip and uv point.

    All that it writes is inside `folder`. `unreachable` tells of a place that could not be read.
    """

    def __init__(self, downloads: Downloads, folder: Path) -> None:
        for place in downloads.find_links:
            if "://" not in place and not Path(place).expanduser().exists():
                raise TriageError(
                    f"--find-links {place} does not exist.", "Name a folder or a URL."
                )
        self._downloads = downloads
        self.folder = folder
        self.unreachable: TriageError | None = None

    def install(self, project: str, version: Version, tags: Sequence[str] = ()) -> Path | None:
        """Returns a new folder with the unpacked wheel, or None if no place has one.

        `tags` are the platform tags to take, if not those of this machine.
        """
        target = self.folder / project
        wheel = re.escape(f"{project.replace('-', '_')}-{version}")
        for settings in self._searches(project):
            if not self._downloads.offline:
                self._downloads.progress(f"Downloading {project} {version}")
            arguments = [f"{project}=={version}", f"--target={target}"]
            arguments += (f"--platform={tag}" for tag in tags)
            log = self._run(arguments, settings)
            # The tools are the same for every Python; ours makes the bindings usable too.
            for minor in sorted(set(re.findall(rf"{wheel}-cp3(\d+)-", log)), key=int, reverse=True):
                if not target.exists():
                    log = self._run([*arguments, f"--python-version=3.{minor}"], settings)
            if "is a yanked version" in log:
                self._downloads.progress(f"Using {project} {version} (yanked)")
            if target.exists():
                return target
        return None

    def listed(self, project: str) -> set[str]:
        """The versions of the project's wheels in the places that `--find-links` names."""
        pages = [each for each in self._searches(project) if "PIP_NO_INDEX" in each]
        log = "".join(self._run([f"{project}==0"], settings) for settings in pages)
        return set(re.findall(rf"\b{project.replace('-', '_')}-(\d[\w.]*)-[\w.-]+\.whl", log))

    def _searches(self, project: str) -> list[dict[str, str]]:
        """pip's variables for each search in turn. By itself, pip prefers no place to another.

        They are not flags, because others on the machine could read a password in those.
        """
        links = [*self._downloads.find_links, *os.environ.get("UV_FIND_LINKS", "").split(",")]
        default = _uv_indexes("UV_DEFAULT_INDEX") or _uv_indexes("UV_INDEX_URL")
        extra = [*_uv_indexes("UV_INDEX"), *_uv_indexes("UV_EXTRA_INDEX_URL")]
        settings = {}
        if default and not self._configured("index-url"):
            settings["PIP_INDEX_URL"] = default[0]
        if extra:
            settings["PIP_EXTRA_INDEX_URL"] = " ".join(extra + self._configured("extra-index-url"))
        if self._downloads.offline:
            indexes = (*default, *extra, *self._configured("(?:extra-)?index-url"))
            links += self._configured("find-links")
            links += (f"{url.rstrip('/')}/{project}" for url in indexes)
            links = [link for link in links if link.startswith("file:") or "://" not in link]
        urls = " ".join(_as_url(link) for link in links if link)
        first = [{"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": urls}] if urls else []
        return first if self._downloads.offline else [*first, settings]

    @functools.cached_property
    def _configuration(self) -> str:
        return process.run([*PIP, "config", "list"]).stdout

    def _configured(self, option: str) -> list[str]:
        pattern = rf"^(?:global|install|:env:)\.{option}='(.*)'$"
        return " ".join(re.findall(pattern, self._configuration, re.M)).replace(r"\n", " ").split()

    def _run(self, arguments: list[str], settings: dict[str, str]) -> str:
        """Runs pip and returns its log, which names the wheels that it passed over."""
        path = self.folder / "pip.log"
        path.write_text("")
        env = _OVERRIDES | settings | HOST.variables(self.folder)
        pip = _OFFLINE_PIP if self._downloads.offline else PIP
        argv: list[str | Path] = [*pip, *_INSTALL, *arguments, "--log", path]
        finished = process.run(argv, cwd=Path.cwd(), env=env, deadline=self._downloads.deadline)
        is_missing = "No matching distribution" in finished.stderr or _REFUSED in finished.stderr
        if not finished.succeeded and not is_missing:
            raise _failure(arguments[0], finished.stderr)
        log = path.read_text("utf-8", errors="replace")
        for url, why in re.findall(r"Could not fetch URL (\S+): (.*) - skipping", log):
            # An index need not have every project.
            if "PIP_NO_INDEX" in settings or not why.startswith("404"):
                self.unreachable = _network_error(f"Cannot read {url}: {why}")
        return log


def _uv_indexes(variable: str) -> list[str]:
    """The URLs in one of uv's variables, where an index may have a name: `ours=https://...`."""
    return [re.sub(r"^[\w.-]+=", "", word) for word in os.environ.get(variable, "").split()]


def _as_url(place: str) -> str:
    return place if "://" in place else Path(place).expanduser().absolute().as_uri()


def _failure(requirement: str, stderr: str) -> Exception:
    if full := re.search(r"(?:Errno |OSError\()(27|28|122)\b", stderr):
        return OSError(int(full[1]), os.strerror(int(full[1])))
    if _DAMAGED.search(stderr):
        cause = f"The wheel of {requirement} is damaged, or is not the one that the index lists."
        return TriageError(cause, "Try again, or get the wheel from another place.")
    errors = [] if "Traceback" in stderr else re.findall(r"^(?:ERROR:|×) +(.*)", stderr, re.M)  # noqa: RUF001
    why = errors[0] if errors else stderr.strip().rpartition("\n")[2]
    return _network_error(f"Cannot download {requirement}: {why}")


def _network_error(cause: str) -> TriageError:
    without_passwords = re.sub(r"(?<=://)[^/\s]*@", "", cause)
    return TriageError(f"{without_passwords.rstrip('.')}.", _CHECK_THE_NETWORK)


def root() -> Path:
    """The folder that holds the cached releases."""
    return files.cache_folder("toolchains")


def lookup(name: str) -> Path | None:
    """The folder of a release, if it is here and undamaged."""
    return root() / name if _is_intact(root() / name) else None


def size(name: str) -> int:
    """The bytes that a cached release takes."""
    return sum(path.stat().st_size for path in (root() / name).rglob("*") if path.is_file())


@contextmanager
def staging(name: str, progress: Progress = silent) -> Iterator[Path]:
    """An empty folder, and the sole right to change this release until the block ends."""
    folder = root() / _STAGING / name
    folder.parent.mkdir(parents=True, exist_ok=True)
    _remove_abandoned(folder.parent)
    lock = FileLock(f"{folder}.lock")
    while not lock.is_locked:
        try:
            lock.acquire(timeout=1)
        except Timeout:
            progress(f"Waiting for another run that is fetching {name}")
    try:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        lock.release()


def _install(name: str, site: Path, staging_folder: Path) -> Path:
    """Moves the unpacked wheels in `site` into the cache, in place of any earlier copy."""
    paths = filter(Path.is_file, site.rglob("*"))
    _write_manifest(site, {each.relative_to(site).as_posix(): files.crc32(each) for each in paths})
    _move_aside(name, staging_folder)
    return site.rename(root() / name)


def remove(name: str, progress: Progress = silent) -> None:
    with staging(name, progress) as folder:
        _move_aside(name, folder)


def _move_aside(name: str, staging_folder: Path) -> None:
    with suppress(FileNotFoundError):
        (root() / name).rename(staging_folder / "retired")


def _remove_abandoned(staging_root: Path) -> None:
    """Removes what killed runs have left: each staging folder whose lock nobody holds."""
    for folder in filter(Path.is_dir, staging_root.iterdir()):
        with suppress(Timeout), FileLock(f"{folder}.lock", timeout=0):
            shutil.rmtree(folder, ignore_errors=True)


def _stamp(path: Path) -> list[int]:
    status = path.stat()
    return [status.st_size, status.st_mode & 0o100, status.st_mtime_ns]


def _write_manifest(site: Path, checksums: dict[str, int]) -> None:
    manifest = {name: [crc, *_stamp(site / name)] for name, crc in checksums.items()}
    files.write_atomically(site / _MANIFEST, json.dumps(manifest))


def _is_intact(site: Path) -> bool:
    """Only files whose time has changed are read, as after copying the cache."""
    try:
        manifest = json.loads((site / _MANIFEST).read_bytes())
        touched = False
        for name, (crc, *stamp) in manifest.items():
            now = _stamp(site / name)
            if now != stamp and (now[:-1] != stamp[:-1] or files.crc32(site / name) != crc):
                return False
            touched |= now != stamp
    except (OSError, ValueError, TypeError, AttributeError):
        return False
    if touched:
        with suppress(OSError):
            _write_manifest(site, {name: entry[0] for name, entry in manifest.items()})
    return bool(manifest)


def fetch(name: str, label: str, downloads: Downloads, unpack: Callable[[Installer], Path]) -> Path:
    """The folder of a release, which `unpack` makes unless an undamaged copy is here."""
    if found := lookup(name):
        return found
    try:
        with staging(name, downloads.progress) as folder:
            return lookup(name) or _install(name, unpack(Installer(downloads, folder)), folder)
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        fix = "Free some space (`iree-triage toolchain remove`)" if is_full else "Make it writable"
        raise TriageError(
            f"Cannot put {label} into {root()}: {error.strerror or error}.",
            f"{fix}, or set IREE_TRIAGE_CACHE to another folder.",
        ) from error
