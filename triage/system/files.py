"""Reading text, writing atomically, and where caches live."""

import functools
import hashlib
import os
import sys
import tomllib
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import platformdirs
import webencodings
from filelock import FileLock

from triage.system.errors import TriageError

STDIN = "-"


@contextmanager
def opened(name: str) -> Iterator[BinaryIO]:
    """The named file, or stdin for `-`."""
    if name == STDIN:
        if sys.stdin is None or sys.stdin.isatty():
            raise TriageError("No input was named, and nothing is piped in.", "Name a file.")
        yield sys.stdin.buffer
        return
    try:
        stream = Path(name).open("rb")  # noqa: SIM115
    except FileNotFoundError as error:
        raise TriageError(f"{name} does not exist.", "Check the path.") from error
    except IsADirectoryError as error:
        raise TriageError(f"{name} is a folder.", "Name a file in it.") from error
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise TriageError(f"Cannot read {name}: {cause}.", "Check the path.") from error
    with stream:
        yield stream


def cache_folder(name: str) -> Path:
    """A folder in the user's cache. It is not created here."""
    root = os.environ.get("IREE_TRIAGE_CACHE") or platformdirs.user_cache_dir("iree-triage")
    return Path(root).absolute() / name


def decode(data: bytes) -> str | None:
    """The text in `data` with plain line ends, or None if it is binary."""
    text: str = webencodings.decode(data, "utf-8")[0]
    return None if "\0" in text else text.replace("\r\n", "\n").replace("\r", "\n")


def text_or_empty(path: Path) -> str:
    """The text of a file, or nothing if it is missing, unreadable, special or binary."""
    with suppress(OSError, ValueError):
        return (decode(path.read_bytes()) or "") if path.is_file() else ""
    return ""


def with_real_folder(path: Path) -> Path:
    """The absolute path with the links among its folders resolved. The file keeps its name."""
    return path.parent.resolve() / path.name


def crc32(path: Path) -> int:
    """The checksum of a file, which is never held in memory as a whole."""
    crc = 0
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            crc = zlib.crc32(chunk, crc)
    return crc


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a path to write; it takes the place of `path` only if the block completes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_atomically(path: Path, content: str | bytes) -> None:
    """Writes the file so that it is never seen half written."""
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    with replacing(path) as partial:
        partial.write_bytes(data)


def lock_for(key: object) -> FileLock:
    """A lock that holds against other threads and processes. Its file is in the cache."""
    (folder := cache_folder("locks")).mkdir(parents=True, exist_ok=True)
    return FileLock(folder / hashlib.sha256(os.fsencode(str(key))).hexdigest()[:32])


@functools.cache
def table_of(module_file: str) -> dict[str, Any]:
    """The data of one of our modules: the TOML file of its name beside it."""
    return tomllib.loads(Path(module_file).with_suffix(".toml").read_text("utf-8"))
