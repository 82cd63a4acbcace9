"""Where the user's pip would look for wheels, and how it would connect.

Read from pip's files and variables, since an environment made by uv has no pip to ask.
"""

import configparser
import os
import sys
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from triage import host
from triage.errors import TriageError

_DEFAULT_INDEX = "https://pypi.org/simple"
_SECTIONS = ("global", "download", "install")
_SYNONYMS = {"default-timeout": "timeout", "pypi-url": "index-url"}
_UV_VARIABLES = {
    "UV_INDEX_URL": "index-url",
    "UV_DEFAULT_INDEX": "index-url",
    "UV_EXTRA_INDEX_URL": "extra-index-url",
}


@dataclass(frozen=True)
class PipSettings:
    indexes: tuple[str, ...]
    find_links: tuple[str, ...]
    trusted_hosts: tuple[str, ...]
    certificates: str | None
    client_certificate: str | None
    proxy: str | None
    timeout: float


def read() -> PipSettings:
    options = _options()
    indexes = (
        options.get("index-url", _DEFAULT_INDEX),
        *options.get("extra-index-url", "").split(),
    )
    no_index = options.get("no-index", "").lower() in ("1", "true", "yes", "on")
    timeout = options.get("timeout", "")
    return PipSettings(
        indexes=() if no_index else indexes,
        find_links=tuple(options.get("find-links", "").split()),
        trusted_hosts=tuple(options.get("trusted-host", "").split()),
        certificates=options.get("cert")
        or os.environ.get("REQUESTS_CA_BUNDLE")
        or os.environ.get("CURL_CA_BUNDLE"),
        client_certificate=options.get("client-cert"),
        proxy=options.get("proxy"),
        timeout=float(timeout) if timeout.replace(".", "", 1).isdecimal() else 15,
    )


def _options() -> dict[str, str]:
    """By pip's long option names. Later sources override earlier ones."""
    parser = configparser.RawConfigParser()
    for path in _files():
        try:
            parser.read(path)
        except (configparser.Error, UnicodeError) as error:
            raise TriageError(
                f"pip's configuration in {path} cannot be read.", "Mend it, or use --offline."
            ) from error
    pairs = [(option, os.environ.get(name, "")) for name, option in _UV_VARIABLES.items()]
    pairs += [pair for name in _SECTIONS if name in parser for pair in parser.items(name)]
    pairs += [(name[4:], value) for name, value in os.environ.items() if name.startswith("PIP_")]
    options = {}
    for name, value in pairs:
        option = name.lower().replace("_", "-").removeprefix("--")
        if value:
            options[_SYNONYMS.get(option, option)] = value
    return options


def _files() -> list[Path]:
    chosen = os.environ.get("PIP_CONFIG_FILE")
    if chosen == os.devnull:
        return []
    files = host.system_pip_configuration()
    if not (chosen and Path(chosen).exists()):
        files += [Path.home() / ".pip/pip.conf", platformdirs.user_config_path("pip") / "pip.conf"]
    return [*files, Path(sys.prefix, "pip.conf"), *([Path(chosen)] if chosen else [])]
