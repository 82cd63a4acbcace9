"""Where the user's pip would look for wheels, and how it would connect.

Read from pip's files and variables, since an environment made by uv has no pip to ask.
"""

import configparser
import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from triage import host
from triage.errors import TriageError

_DEFAULT_INDEX = "https://pypi.org/simple"
_SECTIONS = ("global", "download", "install")
_SYNONYMS = {"default-timeout": "timeout", "pypi-url": "index-url"}
_TRUE = ("y", "yes", "t", "true", "on", "1")
_UV_INDEX_NAME = re.compile(r"^[\w.-]+=")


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
    uv_default = _uv_indexes("UV_DEFAULT_INDEX") or _uv_indexes("UV_INDEX_URL")
    uv_find_links = filter(None, os.environ.get("UV_FIND_LINKS", "").split(","))
    indexes = (
        *_uv_indexes("UV_INDEX"),
        *_uv_indexes("UV_EXTRA_INDEX_URL"),
        options.get("index-url") or next(iter(uv_default), _DEFAULT_INDEX),
        *options.get("extra-index-url", "").split(),
    )
    no_index = options.get("no-index", "").lower() in _TRUE
    timeout = options.get("timeout", "")
    return PipSettings(
        indexes=() if no_index else indexes,
        find_links=(*options.get("find-links", "").split(), *uv_find_links),
        trusted_hosts=tuple(options.get("trusted-host", "").split()),
        certificates=options.get("cert")
        or os.environ.get("REQUESTS_CA_BUNDLE")
        or os.environ.get("CURL_CA_BUNDLE"),
        client_certificate=options.get("client-cert"),
        proxy=options.get("proxy"),
        timeout=float(timeout) if timeout.replace(".", "", 1).isdecimal() else 15,
    )


def _uv_indexes(variable: str) -> list[str]:
    """uv lets an index have a name: `internal=https://...`."""
    return [_UV_INDEX_NAME.sub("", word) for word in os.environ.get(variable, "").split()]


def _options() -> dict[str, str]:
    """By pip's long option names.

    A later file overrides an earlier one within a section, and may take a value back with an
    empty one. Then a command's section overrides `global`, and variables override both.
    """
    sections: dict[str, dict[str, str]] = {name: {} for name in _SECTIONS}
    for parser in map(_parsed, _files()):
        for name in filter(parser.has_section, _SECTIONS):
            sections[name] |= {_option(key): value for key, value in parser.items(name)}
    variables = {
        _option(name.removeprefix("PIP_")): value
        for name, value in os.environ.items()
        if name.startswith("PIP_")
    }
    layers = (*sections.values(), variables)
    return {option: value for layer in layers for option, value in layer.items() if value}


def _option(key: str) -> str:
    name = key.lower().replace("_", "-").removeprefix("--")
    return _SYNONYMS.get(name, name)


def _parsed(path: Path) -> configparser.RawConfigParser:
    parser = configparser.RawConfigParser()
    try:
        parser.read(path)
    except (configparser.Error, UnicodeError) as error:
        raise TriageError(f"pip's configuration in {path} cannot be read.", "Mend it.") from error
    return parser


def _files() -> list[Path]:
    chosen = os.environ.get("PIP_CONFIG_FILE")
    if chosen == os.devnull:
        return []
    files = host.system_pip_configuration()
    if not (chosen and Path(chosen).exists()):
        files += [Path.home() / ".pip/pip.conf", platformdirs.user_config_path("pip") / "pip.conf"]
    return [*files, Path(sys.prefix, "pip.conf"), *([Path(chosen)] if chosen else [])]
