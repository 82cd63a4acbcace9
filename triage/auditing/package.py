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
from packaging.utils import canonicalize_name

from triage.auditing import naming
from triage.auditing.tags import are_compatible

SOURCE_SUFFIXES = (".py", ".pth")

_LARGEST_SOURCE = 4 << 20
_OPENS_LIBRARY = re.compile(r"CDLL|WinDLL|LoadLibrary|dlopen\(|load_\w*lib|RTLD_GLOBAL")
_SHARES_SYMBOLS = re.compile(r"RTLD_GLOBAL|setdlopenflags")
_EXTENDS_DLL_PATH = re.compile(r"add_dll_directory|DllDirectory|environ\[.PATH.\]|putenv\(")
_LISTS_FOLDER = re.compile(r"glob\(|listdir\(|iterdir\(|scandir\(")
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
    name: str = ""
    """The distribution's, in its canonical form."""
    version: str = ""

    @cached_property
    def libraries(self) -> list[Path]:
        """Its files that are named like shared libraries or extensions."""
        return [path for path in self.files if naming.looks_like_library(path.name)]

    @cached_property
    def top_folders(self) -> set[str]:
        """The names directly in `root` that hold its files."""
        depth = len(self.root.parts)
        return {path.parts[depth] for path in self.files if path.parts[:depth] == self.root.parts}

    @cached_property
    def import_root(self) -> Path:
        """The folder to put on `sys.path`. It is above `root` if that is inside a package."""
        root = self.root
        while not self.is_distribution and (root / "__init__.py").is_file() and root.name:
            root = root.parent
        return root

    @cached_property
    def modules(self) -> dict[str, Path]:
        """The file that Python would import for each dotted name, going by names alone."""
        root, depth = self.import_root, len(self.import_root.parts)
        found: dict[str, Path] = {}
        sources = (path for path in self.files if path.suffix == ".py")
        for path in (*sources, *(p for p in self.libraries if p.suffix in (".so", ".pyd"))):
            parts = [*path.parts[depth:-1], path.name.partition(".")[0]]
            if path.parts[:depth] == root.parts and all(map(str.isidentifier, parts)):
                name = ".".join(parts).removesuffix(".__init__")
                # An extension comes before a source file, and a package before both.
                is_plain = path.name == f"{parts[-1]}.so"
                if name not in found or not (is_plain or found[name].stem == "__init__"):
                    found[name] = path
        return found

    @cached_property
    def top_modules(self) -> list[str]:
        """The modules and packages that are inside no other of its packages."""
        found = []
        for name, path in self.modules.items():
            parts = name.split(".")
            if not any(".".join(parts[:end]) in self.modules for end in range(1, len(parts))):
                is_module = path.suffix == ".py" or naming.has_extension_suffix(path.name)
                found += [name] * is_module
        return sorted(found)

    def meets(self, requirement: Requirement) -> bool:
        """Whether its version is one that the requirement allows."""
        with contextlib.suppress(ValueError):
            return requirement.specifier.contains(self.version, prereleases=True)
        return False

    def installs_with(self, other: "Package") -> bool:
        """Whether the tags of the two allow them in one environment."""
        pairs = [(one, another) for one in self.tags for another in other.tags]
        return not pairs or any(are_compatible(*pair) for pair in pairs)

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

    def imports_only_on_demand(self, module: str) -> bool:
        """Whether it is imported, but only inside a `try`, an `if` or a function."""
        return self._imported_names.get(module) is False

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
    def _imported_names(self) -> dict[str, bool]:
        """Each with whether a statement that is not indented names it."""
        names: dict[str, bool] = {}
        for statement in (each for code in self._sources() for each in _IMPORT.findall(code)):
            for name in re.findall(r"\w+", statement):
                names[name] = names.get(name, False) or not statement[0].isspace()
        return names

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
    name, _, version = info.stem.partition("-")
    requirements, name = tuple(_requirements(info)), canonicalize_name(name)
    return Package(info.parent, files, True, requirements, frozenset(tags), None, name, version)


def distributions_in(folder: Path) -> dict[str, Path]:
    """The `.dist-info` folders directly in `folder`, by canonical name."""
    found = folder.glob("*.dist-info")
    return {canonicalize_name(info.stem.partition("-")[0]): info for info in found}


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
