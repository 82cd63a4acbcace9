"""Files that are shipped together, and what their metadata and Python code say about loading."""

import contextlib
import csv
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import PathDistribution
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.tags import Tag, parse_tag

from triage.audit import naming

SOURCE_SUFFIXES = (".py", ".pth")

_LARGEST_SOURCE = 4 << 20
_OPENS_LIBRARY = re.compile(r"CDLL|WinDLL|LoadLibrary|dlopen\(|load_\w*lib|RTLD_GLOBAL")
_SHARES_SYMBOLS = re.compile(r"RTLD_GLOBAL|setdlopenflags")
_EXTENDS_DLL_PATH = re.compile(r"add_dll_directory|DllDirectory|environ\[.PATH.\]|putenv\(")
_LISTS_FOLDER = re.compile(r"glob\(|listdir\(|iterdir\(")
_IMPORT = re.compile(r"^[ \t]*(?:from|import) (?:[^\n(#]*\([^)]{0,9999}|[^\n#]*)", re.MULTILINE)


@dataclass(frozen=True, eq=False)
class Package:
    """A distribution, or loose files from a build tree. `root` would be on `sys.path`."""

    root: Path
    files: tuple[Path, ...]
    is_distribution: bool = False
    requirements: tuple[Requirement, ...] = ()
    tags: frozenset[Tag] = frozenset()
    wheel: Path | None = None
    """The archive that was unpacked into `root`."""

    def opens_libraries(self) -> bool:
        """Whether the Python code loads anything through ctypes or the like."""
        return bool(self._loading_code)

    def preloads(self, library: Path) -> bool:
        """Whether the Python code seems to load this library itself."""
        name = re.compile(rf"(?i)(?<![a-z0-9])(?:lib)?{re.escape(naming.stem(library.name))}")
        is_named = not naming.is_hash_renamed(library.name)
        folder = re.compile(rf"""["'/]{re.escape(library.parent.name)}["'/]""")
        return any(
            (is_named and name.search(code)) or (_LISTS_FOLDER.search(code) and folder.search(code))
            for code in self._loading_code
        )

    def opens(self, module: str) -> bool:
        """Whether code that loads libraries through ctypes or the like names this one."""
        quoted = re.compile(rf"""["'./]{re.escape(module)}["'.*]""")
        return any(map(quoted.search, self._loading_code))

    def imports(self, module: str) -> bool:
        """Whether any import statement of the Python code names `module`."""
        return module in self._imported_names

    @cached_property
    def shares_symbols(self) -> bool:
        """Whether the Python code puts libraries in the global scope."""
        return any(map(_SHARES_SYMBOLS.search, self._sources()))

    @cached_property
    def extends_dll_path(self) -> bool:
        """Whether the Python code adds folders to Windows' search for DLLs."""
        return any(map(_EXTENDS_DLL_PATH.search, self._sources()))

    @cached_property
    def _loading_code(self) -> list[str]:
        return list(filter(_OPENS_LIBRARY.search, self._sources()))

    @cached_property
    def _imported_names(self) -> set[str]:
        statements = (each for code in self._sources() for each in _IMPORT.findall(code))
        return {name for statement in statements for name in re.findall(r"\w+", statement)}

    def _sources(self) -> Iterator[str]:
        for path in self.files:
            if path.suffix in SOURCE_SUFFIXES and path.is_file():
                with contextlib.suppress(OSError), path.open(errors="replace") as file:
                    yield file.read(_LARGEST_SOURCE)


def read_distribution(info: Path) -> Package:
    """Reads a `.dist-info` folder. `files` are those in its RECORD, existing or not."""
    tags: set[Tag] = set()
    for tag in re.findall(r"^Tag: *(\S+)", _text(info / "WHEEL"), re.MULTILINE):
        with contextlib.suppress(ValueError):
            tags |= parse_tag(tag)
    files = tuple(Path(os.path.normpath(info.parent / name)) for name in _recorded(info))
    return Package(info.parent, files, True, tuple(_requirements(info)), frozenset(tags))


def distributions_around(path: Path) -> Iterator[Package]:
    """The installed or unpacked distributions that have files in or at `path`."""
    for folder in (path, *path.parents):
        top = "" if folder == path else path.relative_to(folder).parts[0]
        for info in sorted(folder.glob("*.dist-info")):
            if top in _text(info / "RECORD"):
                yield read_distribution(info)


def _recorded(info: Path) -> Iterator[str]:
    with contextlib.suppress(csv.Error):
        for row in csv.reader(_text(info / "RECORD").splitlines()):
            if row and "\0" not in row[0]:
                yield row[0]


def _requirements(info: Path) -> Iterator[Requirement]:
    with contextlib.suppress(OSError, ValueError, KeyError):
        for line in PathDistribution(info).requires or ():
            with contextlib.suppress(InvalidRequirement):
                yield Requirement(line)


def _text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return ""
