"""Has pip unpack one version of a project, whichever Python its wheels were built for."""

import functools
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from packaging.version import Version

from triage.projects.downloads import Downloads
from triage.system import process
from triage.system.errors import TriageError
from triage.system.host.table import HOST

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
        self._folder = folder
        self.unreachable: TriageError | None = None

    def install(self, project: str, version: Version, tags: Sequence[str] = ()) -> Path | None:
        """Returns a new folder with the unpacked wheel, or None if no place has one.

        `tags` are the platform tags to take, if not those of this machine.
        """
        target = self._folder / project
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
        path = self._folder / "pip.log"
        path.write_text("")
        env = _OVERRIDES | settings | HOST.variables(self._folder)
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
