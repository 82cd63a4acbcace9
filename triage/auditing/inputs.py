"""From what the user named to binaries with their packages, linker inputs and export lists."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import mkdtemp

from triage.auditing import naming
from triage.auditing.finding import RULES, Finding, Severity, error_if
from triage.auditing.library_index import explain_misplaced_file, fits
from triage.auditing.package import Package, distributions_around, read_distribution, unpack
from triage.auditing.requirements import Interpreter, resolve
from triage.core.failure.logs import read_failures
from triage.core.kinds.table import is_link_failure
from triage.system import files
from triage.system.binary.model import Binary, UnreadableError
from triage.system.binary.read import FileKind, head_of, kind_of, read_binaries
from triage.system.errors import TriageError

UNCHECKED = RULES["unchecked"]
UNREADABLE = RULES["unreadable"]
_BUILD_FILES = ("CMakeCache.txt", "build.ninja", "compile_commands.json", "flags.make", "link.txt")
# Build systems keep their probes of the compiler in folders like these.
_NOT_OUTPUT = re.compile(
    r"/(?:\.git|__pycache__|meson-private|CMake(?:Tmp|Scratch)|CMakeFiles/(?!.*\.dir$).*)$"
)
_LARGEST_LOG = 64 << 20
_LINKER_SCRIPT = re.compile(rb"\s*(?:/\*|INPUT|GROUP|OUTPUT_FORMAT)")


@dataclass(frozen=True)
class Listed:
    """One entry of an export list."""

    name: str
    is_demangled: bool = False
    is_pattern: bool = False


@dataclass(frozen=True)
class ExportList:
    path: Path
    entries: tuple[Listed, ...]


@dataclass(eq=False)
class LinkerLog:
    """A failed link's output. `symbols` are as it prints them, and `files` the base names in it."""

    path: Path
    text: str
    symbols: list[str]
    duplicates: set[str]
    files: set[str]


@dataclass
class Inputs:
    """Collects the binaries and the evidence that the user named.

    `scratch` is where wheels are unpacked.
    """

    interpreter: Interpreter
    scratch: Path
    unpacks_whole: bool = False
    """Whether wheels are to be imported, and so need their data files too."""
    wheels: list[Package] = field(default_factory=list)
    imported: list[Package] = field(default_factory=list)
    """The installed distributions that were added for a module's name."""
    packages: dict[Binary, Package] = field(default_factory=dict)
    linker_inputs: list[Path] = field(default_factory=list)
    built_inputs: list[Path] = field(default_factory=list)
    """Those of `linker_inputs` that no distribution ships."""
    folders: list[Path] = field(default_factory=list)
    build_files: list[Path] = field(default_factory=list)
    """Where a build system records its commands."""
    logs: list[LinkerLog] = field(default_factory=list)
    export_lists: list[ExportList] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    labels: dict[str, str] = field(default_factory=dict)
    """How to show a path: as the user spelled it, or as a member of its wheel."""
    _seen: set[Path] = field(default_factory=set)

    def read(
        self, paths: Iterable[str | Path], exports: Iterable[str | Path], modules: Iterable[str]
    ) -> None:
        """Reads all that the user named, and the distributions that have `modules`."""
        self.export_lists += [read_export_list(Path(path)) for path in exports]
        for path in paths:
            self._add(path)
        for module in modules:
            self._add_module(module)
        if not (self.packages or self.findings or self.built_inputs or self.logs):
            raise TriageError(
                "There is nothing to audit.",
                "Name a program, a library, an archive, a build folder or a linker's output.",
            )

    def read_baseline(self, path: str | Path) -> "Inputs":
        """Reads an earlier build, apart from what is audited."""
        old = Inputs(self.interpreter, self.scratch)
        old._add(path)
        fix = "Give --baseline an earlier build of what is audited, for the same platform."
        if faults := [each for each in old.findings if each.severity is Severity.ERROR]:
            raise TriageError(f"The baseline cannot be read: {faults[0].cause}", fix)
        if not any(self.counterparts(*each) for each in old.packages.items()):
            raise TriageError(f"The baseline {path} has no library to compare with.", fix)
        self.labels.update(old.labels | self.labels)
        return old

    def counterparts(self, old: Binary, package: Package) -> list[Binary]:
        """The audited files that can be of the project and platform of a baseline's file."""
        same = (b for b, p in self.packages.items() if package.name in (p.name, "") or not p.name)
        return [each for each in same if fits(each, old)]

    def _add(self, given: str | Path) -> None:
        """Reads a file, a folder, a wheel or an installed distribution."""
        path = Path(given)
        if os.path.isdir(path):  # noqa: PTH112 (Path's raises if the name is too long)
            with self._noting_if_empty(path):
                self._add_folder(path)
        elif os.path.isfile(path):  # noqa: PTH113
            self._add_named_file(path)
        elif info := self.interpreter.installed(str(given)):
            with self._noting_if_empty(info):
                self._add_package(read_distribution(info))
        elif finding := explain_misplaced_file(path):
            self.findings.append(finding)
        else:
            raise TriageError(
                f"{given} is not a file, a folder or an installed distribution.",
                "Check the name, or say with --python in which environment it is installed.",
            )

    def _add_module(self, module: str) -> None:
        """Reads the installed distributions that have this module, unless an input has it."""

        def has_it(package: Package) -> bool:
            return any(f"{name}.".startswith(f"{module}.") for name in package.modules)

        if any(map(has_it, {*self.wheels, *self.imported, *self.packages.values()})):
            return
        places = (folder / module.partition(".")[0] for folder in self.interpreter.folders)
        owners = (list(filter(has_it, distributions_around(place))) for place in places)
        if not (found := next(filter(None, owners), None)):
            raise TriageError(
                f"The module {module} of --import is neither among the inputs nor installed.",
                "Name it as an import statement does, and say with --python where it is installed.",
            )
        self.imported += found
        for package in found:
            # The binaries of jax are in jaxlib.
            required = [] if package.libraries else resolve(package, [], self.interpreter).packages
            for each in (package, *(p for p in required if p.name.startswith(package.name))):
                self._add_package(each)

    def environments(self) -> list["Inputs"]:
        """Splits the inputs so that no part has two wheels that cannot be installed together."""
        groups: list[list[Package]] = []
        for package in filter(set(self.packages.values()).__contains__, self.wheels):
            fitting = (group for group in groups if all(map(package.coexists_with, group)))
            if (group := next(fitting, None)) is None:
                groups.append(group := [])
            group.append(package)
        items = self.packages.items()
        return [
            replace(self, packages={b: p for b, p in items if not p.wheel or p in group})
            for group in groups or [[]]
        ]

    def _add_named_file(self, path: Path) -> None:
        if path.suffix.lower() in (".whl", ".zip"):
            self._add_wheel(path)
        elif (text := _text_of(path)) and path.suffix.lower() in SUFFIXES:
            self.export_lists.append(read_export_list(path))
        elif log := _read_log(path, text):
            self.logs.append(log)
        else:
            place = files.with_real_folder(path)
            self.labels[str(place)] = str(path)
            owners = (each for each in distributions_around(place.parent) if place in each.files)
            loose = Package(place.parent, (*place.parent.glob("*.py"), place))
            self._add_file(place, next(owners, loose), is_named=True)

    def _add_folder(self, folder: Path) -> None:
        root = folder.resolve()
        paths = list(_walk(root))
        self.folders.append(root)
        self.labels.setdefault(str(root), str(folder))
        self.build_files += (path for path in paths if path.name in _BUILD_FILES)
        below = (p.parent for p in paths if p.name == "RECORD" and p.parent.suffix == ".dist-info")
        packages = [*distributions_around(root)]
        packages += (read_distribution(info) for info in below if info.parent != root)
        owners = {path: each for each in packages for path in each.files}
        if (root / "pyvenv.cfg").is_file():  # Its links lead to an interpreter from elsewhere.
            paths = [path for path in paths if path in owners or not path.is_symlink()]
        loose = Package(root, tuple(path for path in paths if path not in owners))
        # A link comes last, so that a library is known by its own name.
        for path in sorted(paths, key=Path.is_symlink):
            label = folder / path.relative_to(root)
            if path.suffix == ".whl" and path.parent == root:
                self._add_wheel(label)
            else:
                self.labels.setdefault(str(path), str(label))
                self._add_file(path, owners.get(path, loose))

    def _add_package(self, package: Package) -> None:
        for path in filter(Path.is_file, package.files):
            self._add_file(path, package)

    def _add_wheel(self, path: Path) -> None:
        if not self._is_new(path):
            return
        prefix = Path(mkdtemp(dir=self.scratch)).resolve()
        try:
            package, members = unpack(path, prefix, self.unpacks_whole)
        except UnreadableError as error:
            self._note_unreadable(path, error, Severity.ERROR)
            return
        self.wheels.append(package)
        with self._noting_if_empty(path):
            for place, member in members.items():
                self.labels[str(place)] = f"{path}/{member}"
                self._add_file(place, package)

    def _add_file(self, path: Path, package: Package, *, is_named: bool = False) -> None:
        is_library = naming.looks_like_library(path.name)
        kind = FileKind.OTHER
        try:
            head = head_of(path)
            kind = kind_of(head)
            is_expected = is_named or (is_library and not _LINKER_SCRIPT.match(head))
            if (kind is FileKind.OTHER and not is_expected) or not self._is_new(path):
                return
            if kind is FileKind.LINKER_INPUT and is_library:
                raise UnreadableError("is an object file or a static archive, not a shared library")
            if kind is FileKind.LINKER_INPUT:
                self.linker_inputs.append(path)
                self.built_inputs += [path] * (not package.is_distribution)
            elif binaries := read_binaries(path):
                self.packages.update(dict.fromkeys(binaries, package))
            elif is_named:
                raise UnreadableError("is not a program or library for a processor that we know")
        except UnreadableError as error:
            # Packages ship placeholders, and damaged files as test data.
            is_meant = kind is FileKind.LINKED or naming.has_extension_suffix(path.name)
            if is_named or is_library or kind is FileKind.LINKED:
                is_fault = is_named or (is_library and (is_meant or not package.is_distribution))
                self._note_unreadable(path, error, error_if(is_fault))

    def _is_new(self, path: Path) -> bool:
        count = len(self._seen)
        self._seen.add(path.resolve())
        return len(self._seen) > count

    def _note_unreadable(self, path: Path, error: UnreadableError, severity: Severity) -> None:
        fix = "Check that this is the file you meant, and build or download it again."
        self.findings.append(UNREADABLE.found(severity, [path], (), f"{path.name} {error}.", fix))

    @contextmanager
    def _noting_if_empty(self, path: Path) -> Iterator[None]:
        seen = len(self._seen)
        yield
        if len(self._seen) == seen:
            cause = f"There is no program or shared library in {path}."
            fix = "If there should be one, or the install is editable, name the build folder."
            self.findings.append(UNCHECKED.note([path], cause, fix))


def _text_of(path: Path) -> str:
    """Its text, unless it is a binary. MSVC's `.exp` is one, though named like an export list."""
    with suppress(UnreadableError):
        if kind_of(head_of(path)) is FileKind.OTHER and path.stat().st_size <= _LARGEST_LOG:
            return files.text_or_empty(path)
    return ""


def _read_log(path: Path, text: str) -> LinkerLog | None:
    """The linker's errors in the text, if it has any."""
    failures = [each for each in read_failures(text) if is_link_failure(each)]
    symbols = list(dict.fromkeys(name for each in failures for name in each.symbols))
    duplicates = {name for f in failures if f.message.startswith("duplicate") for name in f.symbols}
    names = {name for each in failures for name in each.files}
    return LinkerLog(path, text, symbols, duplicates, names) if symbols else None


def _walk(root: Path) -> Iterator[Path]:
    for folder, folders, names in os.walk(root):
        above = Path(folder).name
        folders[:] = sorted(each for each in folders if not _NOT_OUTPUT.search(f"/{above}/{each}"))
        yield from filter(Path.is_file, (Path(folder, name) for name in sorted(names)))


SUFFIXES = (".map", ".ver", ".version", ".lds", ".ld", ".def", ".exp", ".exports", ".sym", ".syms")

_FORMS = "Give a version script, a .def file or a file with one name on each line."
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|#[^\n]*", re.DOTALL)
_TOKEN = re.compile(r'"[^"\n]*"|(?:global|local)\s*:(?!:)|[{};]|[^\s{};"]+')
_DEF_SECTION = re.compile(r"(?:LIBRARY|NAME|SECTIONS|HEAPSIZE|STACKSIZE|VERSION|DESCRIPTION)\b")


def read_export_list(path: Path) -> ExportList:
    text = files.decode(path.read_bytes()) or ""
    if re.search(r"^[ \t]*EXPORTS\b", text, re.MULTILINE):
        entries = _module_definition(text)
    elif "{" in text:
        entries = _version_script(_COMMENT.sub(" ", text))
    else:
        entries = _plain_list(path, text)
    if not entries:
        raise TriageError(f"{path} lists no exported name.", _FORMS)
    return ExportList(path, tuple(entries))


def _plain_list(path: Path, text: str) -> list[Listed]:
    """Other text is refused: a linker's map of its output is a `.map` file too."""
    entries = []
    for line in filter(None, map(str.strip, _COMMENT.sub(" ", text).splitlines())):
        if "(" in line or "::" in line:
            entries.append(Listed(line, is_demangled=True, is_pattern=line.endswith("*")))
        elif len(line.split()) == 1:
            entries.append(_listed(line))
        else:
            raise TriageError(f"{path} has a line that is not a name: {line[:60]}.", _FORMS)
    return entries


def _module_definition(text: str) -> list[Listed]:
    names, is_exports = [], False
    for line in text.splitlines():
        statement = line.partition(";")[0].strip()
        if re.match(r"EXPORTS\b", statement):
            statement, is_exports = statement.removeprefix("EXPORTS").strip(), True
        elif _DEF_SECTION.match(statement):
            is_exports = False
        name = re.match(r'"?([^\s="]+)', statement)
        if is_exports and name and "NONAME" not in statement.split():
            names.append(Listed(name[1]))
    return names


def _version_script(text: str) -> list[Listed]:
    entries: list[Listed] = []
    languages: list[str] = []  # One for each open brace.
    is_global = True
    tokens = _TOKEN.findall(text)
    for before, token, after in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
        if token == "{":
            is_global = is_global or not languages
            languages.append(before)
        elif token == "}":
            del languages[-1:]
        elif token.endswith(":"):
            is_global = token.startswith("global")
        elif languages and is_global and token != ";" and after in (";", "}"):
            entries.append(_listed(token, is_demangled=languages[-1] == '"C++"'))
    return entries


def _listed(token: str, is_demangled: bool = False) -> Listed:
    is_pattern = not token.startswith('"') and any(mark in token for mark in "*?[")
    return Listed(token.strip('"'), is_demangled, is_pattern)
