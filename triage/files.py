"""Reading text, writing atomically, and where caches live."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs
import webencodings


def cache_folder(name: str) -> Path:
    """A folder in the user's cache. It is not created here."""
    root = os.environ.get("IREE_TRIAGE_CACHE") or platformdirs.user_cache_dir("iree-triage")
    return Path(root).absolute() / name


def decode(data: bytes) -> str | None:
    """The text in `data` with plain line ends, or None if it is binary."""
    text: str = webencodings.decode(data, "utf-8")[0]
    return None if "\0" in text else text.replace("\r\n", "\n").replace("\r", "\n")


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
    with replacing(path) as partial:
        partial.write_bytes(content.encode() if isinstance(content, str) else content)
