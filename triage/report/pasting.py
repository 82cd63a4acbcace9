"""What can stand in an issue's text, and the one archive for all that cannot."""

import shutil
import zipfile
from collections.abc import Iterable
from pathlib import Path

from triage.sources.folder.record import ZIP

LARGEST_ATTACHMENT = 25_000_000
"""What GitHub takes. It also refuses most of our extensions, and a text of 65,536 characters."""
_LONGEST_PROGRAM = 30_000


def short_text(path: Path, longest: int = _LONGEST_PROGRAM) -> str | None:
    """The file's text, if it is fit to paste."""
    if path.stat().st_size > longest:
        return None
    try:
        return path.read_bytes().decode()
    except UnicodeDecodeError:
        return None


def write_zip(folder: Path, names: Iterable[str | Path]) -> Path:
    """Packs these files and folders of `folder`, with no time or owner."""
    paths = (inner for name in names for inner in (folder / name, *(folder / name).rglob("*")))
    with zipfile.ZipFile(folder / ZIP, "w") as archive:
        for path in filter(Path.is_file, paths):
            entry = zipfile.ZipInfo.from_file(
                path, path.relative_to(folder), strict_timestamps=False
            )
            entry.date_time, entry.compress_type = (1980, 1, 1, 0, 0, 0), zipfile.ZIP_DEFLATED
            with path.open("rb") as source, archive.open(entry, "w") as target:
                shutil.copyfileobj(source, target)
    return folder / ZIP
