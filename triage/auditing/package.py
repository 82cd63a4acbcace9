"""Files that are shipped together: wheels, installed distributions and loose builds."""

import contextlib
import csv
import os
import re
import shutil
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.metadata import PathDistribution
from pathlib import Path, PurePosixPath, PureWindowsPath

from packaging.requirements import InvalidRequirement, Requirement
from packaging.tags import Tag, parse_tag
from packaging.utils import canonicalize_name, parse_wheel_filename

from triage.auditing import naming
from triage.auditing.tags import are_compatible
from triage.system.binary.model import UnreadableError
from triage.system.binary.read import HEAD, FileKind, kind_of
from triage.system.files import text_or_empty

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
        return sorted(
            name
            for name, path in self.modules.items()
            if (path.suffix == ".py" or naming.has_extension_suffix(path.name))
            and not any(each in self.modules for each in naming.dotted_prefixes(name)[:-1])
        )

    def meets(self, requirement: Requirement) -> bool:
        """Whether its version is one that the requirement allows."""
        with contextlib.suppress(ValueError):
            return requirement.specifier.contains(self.version, prereleases=True)
        return False

    def installs_with(self, other: "Package") -> bool:
        """Whether the tags of the two allow them in one environment."""
        pairs = [(one, another) for one in self.tags for another in other.tags]
        return not pairs or any(are_compatible(*pair) for pair in pairs)

    def coexists_with(self, other: "Package") -> bool:
        """Whether both can be installed at once, which two builds of one project cannot."""
        return self.name != other.name and self.installs_with(other)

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
    for tag in re.findall(r"^Tag: *(\S+)", text_or_empty(info / "WHEEL"), re.MULTILINE):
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
            if top in text_or_empty(info / "RECORD"):
                yield read_distribution(info)


def _recorded(info: Path) -> Iterator[str]:
    with contextlib.suppress(csv.Error):
        for row in csv.reader(text_or_empty(info / "RECORD").splitlines()):
            if row:
                yield row[0]


def _requirements(info: Path) -> Iterator[Requirement]:
    with contextlib.suppress(OSError, ValueError, KeyError):
        for line in PathDistribution(info).requires or ():
            with contextlib.suppress(InvalidRequirement):
                yield Requirement(line)


MOST_MEMBERS = 500_000
MOST_BYTES = 16 << 30
MOST_COMPRESSION = 100
"""For a wheel that unpacks to more than `ALWAYS_ALLOWED`. Real ones stay under 10."""
ALWAYS_ALLOWED = 64 << 20

_SITE = "lib/python3/site-packages"
_SCHEME = {"purelib": _SITE, "platlib": _SITE, "scripts": "bin", "data": ""}
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)


def unpack(wheel: Path, prefix: Path, is_whole: bool = False) -> tuple[Package, dict[Path, str]]:
    """Unpacks under `prefix`. Returns the package, and the member's name for each file.

    Only binaries, Python code and metadata are written, unless the whole is asked for.
    """
    written = {}
    try:
        with zipfile.ZipFile(wheel) as archive:
            _refuse_if_unsafe(archive.infolist(), wheel.stat().st_size)
            for member in archive.infolist():
                path = prefix / _installed_at(member.filename)
                if not member.is_dir() and _extract(archive, member, path, is_whole):
                    written[path] = member.filename
    except OSError as error:
        if shutil.disk_usage(prefix).free < ALWAYS_ALLOWED:
            raise
        raise UnreadableError(f"cannot be unpacked: {error.strerror or error}") from error
    except _DAMAGE as error:
        raise UnreadableError(f"is truncated, corrupt or not a wheel ({error})") from error
    root = prefix / _SITE
    info = min(root.glob("*.dist-info"), default=None)
    package = read_distribution(info) if info else Package(root, (), True)
    with contextlib.suppress(ValueError):  # Installers go by the name, if it has tags.
        package = replace(package, tags=parse_wheel_filename(wheel.name)[3])
    files = tuple(dict.fromkeys([*written, *package.files]))
    return replace(package, files=files, wheel=wheel), written


def link_beside(package: Package, required: Sequence[Package]) -> None:
    """Links what an unpacked wheel requires into its folder, for paths like `$ORIGIN/../torch`."""
    homes: dict[tuple[str, ...], set[Path]] = defaultdict(set)
    for other in required:
        depth = len(other.root.parts)
        for parts in (path.parts for path in other.files if path.parts[:depth] == other.root.parts):
            for end in range(depth + 1, len(parts) + 1):
                homes[parts[depth:end]].add(other.root)
    # A folder that several packages share, such as a namespace, is made here and gets links itself.
    shared: set[tuple[str, ...]] = {()}
    for parts, roots in homes.items():
        if parts[:-1] in shared:
            place, target = package.root.joinpath(*parts), min(roots).joinpath(*parts)
            with contextlib.suppress(OSError):
                is_shared = place.is_dir() or (len(roots) > 1 and target.is_dir())
                if place.is_symlink() or not is_shared:
                    place.symlink_to(target)
                else:
                    place.mkdir(exist_ok=True)
                    shared.add(parts)


def _refuse_if_unsafe(members: list[zipfile.ZipInfo], packed: int) -> None:
    size = sum(member.file_size for member in members)
    is_dense = size > max(ALWAYS_ALLOWED, MOST_COMPRESSION * packed)
    if is_dense or size > MOST_BYTES or len(members) > MOST_MEMBERS:
        raise UnreadableError(f"is refused as an archive bomb: {packed:,} bytes hold {size:,}")
    for member in members:
        path = PureWindowsPath(member.filename)  # Splits at either kind of slash.
        if path.anchor or ".." in path.parts:
            raise UnreadableError(f"is refused: its path {member.filename} escapes the archive")
        # zipfile bounds what it inflates at a time for deflate alone, which is what wheels use.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise UnreadableError(f"is refused: {member.filename} is not stored or deflated")


def _installed_at(name: str) -> PurePosixPath:
    parts = PurePosixPath(name).parts
    if len(parts) > 2 and parts[0].endswith(".data") and parts[1] in _SCHEME:
        return PurePosixPath(_SCHEME[parts[1]], *parts[2:])
    return PurePosixPath(_SITE, *parts)


def _extract(
    archive: zipfile.ZipFile, member: zipfile.ZipInfo, path: Path, is_wanted: bool
) -> bool:
    with archive.open(member) as source:
        head = source.read(HEAD)
        is_text = is_wanted or path.suffix in SOURCE_SUFFIXES or path.parent.suffix == ".dist-info"
        is_binary = kind_of(head) is not FileKind.OTHER or naming.looks_like_library(path.name)
        if not (is_text or is_binary):
            return False
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as target:
            target.write(head)
            shutil.copyfileobj(source, target, 1 << 20)
    return True
