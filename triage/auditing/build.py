"""A build tree: the commands that it records, and which objects go into which link."""

import json
import os
import re
import shlex
import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby, pairwise
from pathlib import Path

from triage.auditing import library_index, loader, naming
from triage.auditing.inputs import Inputs
from triage.auditing.library_index import LibraryIndex
from triage.system import process
from triage.system.binary import elf
from triage.system.binary.model import Binary, Format, ObjectFile, UnreadableError
from triage.system.binary.read import archive_index, read_objects
from triage.system.files import text_or_empty, with_real_folder

File = Binary | ObjectFile

_DRIVER = re.compile(r"(?:.*[-/])?(?:g?cc|[gc]\+\+|clang(?:\+\+)?|ar)(?:-[\d.]+)?")
_TAKES_VALUE = ("-o", "-soname", "-h", "--soname", "--out-implib", "--exclude-libs", "-x")
_IGNORES_ORDER = re.compile(r"(?:-fuse-ld|--ld-path)=.*(?:lld|mold).*")
_TARGET = re.compile(r"CMakeFiles/([^/]+)\.dir/")


@dataclass(frozen=True, eq=False)
class BuildCommand:
    """One run of a compiler, a linker or `ar`."""

    words: tuple[str, ...]
    folder: Path
    output: Path

    @cached_property
    def target(self) -> str:
        """The CMake target that it belongs to, if any. A link may hold other targets' objects."""
        names: list[str] = _TARGET.findall(" ".join(self.words))
        own = [name for name in names if name in self.output.name]
        first = max(own, key=len) if own else next(iter(names), "")
        return first if "-c" in self.words else first.removeprefix("obj.")

    @cached_property
    def paths(self) -> set[Path]:
        """The objects that it names."""
        return {with_real_folder(self.folder / word) for word in self.words if word.endswith(".o")}

    @cached_property
    def macros(self) -> dict[str, str]:
        """What its `-D` and `-U` options leave defined."""
        found = {}
        for before, word in pairwise(self.words):
            option = before + word if before in ("-D", "-U") else word
            name, has_value, value = option[2:].partition("=")
            if option.startswith("-D") and name:
                found[name] = value if has_value else "1"
            elif option.startswith("-U"):
                found.pop(name, None)
        return found

    @property
    def is_link(self) -> bool:
        return {"-c", "-S", "-E", "-r"}.isdisjoint(self.words) and "-o" in self.words

    def has(self, pattern: str | re.Pattern[str]) -> bool:
        """Whether one of its words matches."""
        return any(re.fullmatch(pattern, word) for word in self.words)


@dataclass(frozen=True)
class _Input:
    """A file on a link line. Of a lazy one the linker takes only what is still undefined."""

    files: Sequence[File]
    is_lazy: bool
    group: int = 0
    """The same for the archives between one --start-group and its --end-group."""


@dataclass(eq=False)
class LinkStep:
    """What the linker takes for one output. Without a command, the inputs are a guess."""

    output: Path
    command: BuildCommand | None = None
    binary: Binary | None = None
    objects: list[ObjectFile] = field(default_factory=list)
    left_out: list[ObjectFile] = field(default_factory=list)
    """The members of its archives that are not taken."""
    libraries: list[Binary] = field(default_factory=list)
    named: set[Path] = field(default_factory=set)
    """The real path of each file on its line, read or not."""
    is_pending: bool = False
    """Whether its command has left no output, or one that is older than an input."""
    unread: list[str] = field(default_factory=list)
    """The inputs that are missing, or whose symbols cannot be read."""
    undefined: dict[str, File] = field(default_factory=dict)
    """Each with a file that refers to it."""
    too_early: dict[str, tuple[File, File]] = field(default_factory=dict)
    """Each with a file that refers to it, and the one that has it but stands before that."""
    duplicates: dict[str, tuple[ObjectFile, ObjectFile]] = field(default_factory=dict)
    definitions: dict[str, File] = field(default_factory=dict)

    @property
    def files(self) -> list[File]:
        """All that is on the link line, taken or not."""
        return [*self.objects, *self.left_out, *self.libraries]

    @cached_property
    def by_source(self) -> dict[str, list[ObjectFile]]:
        """Its objects, by the base name of their source file."""
        found = defaultdict(list)
        for each in self.objects:
            found[Path(each.source).name].append(each)
        return found

    def resolve(self, inputs: Sequence[_Input], index: LibraryIndex) -> None:
        """Goes through the inputs as GNU ld does, and then again for what that leaves undefined."""
        taken: set[File] = set()
        for _, run in groupby(inputs, lambda each: each.group or id(each)):
            group = list(run)
            for file in (f for each in group if not each.is_lazy for f in each.files):
                taken.add(file)
                self._take(file, index, is_late=False)
            self._search(group, taken, index, is_late=False)
        self._search(inputs, taken, index, is_late=True)
        rest = dict.fromkeys(f for each in inputs for f in each.files if f not in taken)
        self.left_out = [each for each in rest if isinstance(each, ObjectFile)]
        self.libraries += (each for each in rest if isinstance(each, Binary))

    def _search(
        self, inputs: Sequence[_Input], taken: set[File], index: LibraryIndex, *, is_late: bool
    ) -> None:
        """Takes the files that define something undefined, until there is none."""
        count = -1
        while count < len(taken):
            count = len(taken)
            for file in (f for each in inputs for f in each.files if f not in taken):
                if not self.undefined.keys().isdisjoint(file.exports.keys()):
                    taken.add(file)
                    self._take(file, index, is_late=is_late)

    def _take(self, file: File, index: LibraryIndex, *, is_late: bool) -> None:
        for name in self.undefined.keys() & file.exports.keys():
            user = self.undefined.pop(name)
            if is_late:
                self.too_early[name] = (user, file)
        if isinstance(file, Binary):
            self.libraries.append(file)
            self.definitions = dict.fromkeys(file.exports, file) | self.definitions
            wanted = _unsupplied(file, index)
        else:
            self.objects.append(file)
            for name in file.strong:
                first = self.definitions.get(name)
                if isinstance(first, ObjectFile) and name in first.strong:
                    self.duplicates.setdefault(name, (first, file))
                else:
                    self.definitions[name] = file
            self.definitions |= dict.fromkeys(file.exports.keys() - self.definitions.keys(), file)
            wanted = file.undefined
        for name in sorted(name for name in wanted if name not in self.definitions):
            self.undefined.setdefault(name, file)


def _unsupplied(library: Binary, index: LibraryIndex) -> set[str]:
    """The imports that an audited library leaves to the link that it goes into."""
    if library not in index.audited:
        return set()
    load = loader.load(index, library)
    return {wanted.name for wanted, supplier in load.suppliers(library) if not supplier}


class BuildFolder:
    """The objects, archives and recorded commands among the inputs, and the links they make."""

    def __init__(self, inputs: Inputs, index: LibraryIndex) -> None:
        self._inputs, self._index = inputs, index
        self._objects: dict[Path, list[ObjectFile]] = {}
        loose = (each for each, package in inputs.packages.items() if not package.is_distribution)
        self.binaries = [each for each in loose if each.format is Format.ELF]
        """The ELF files that were built here."""

    @cached_property
    def objects(self) -> list[ObjectFile]:
        """All among the inputs, loose or in an archive."""
        return [each for path in self._inputs.linker_inputs for each in self.read(path)]

    @cached_property
    def own_objects(self) -> list[ObjectFile]:
        """The ELF objects that were built here. One that is also in an archive counts there."""
        found = [each for path in self._inputs.built_inputs for each in self.read(path)]
        archived = {each.checksum for each in found if each.member}
        return [o for o in found if o.checksum and (o.member or o.checksum not in archived)]

    @property
    def files(self) -> list[File]:
        """The objects and the binaries that were built here."""
        return [*self.own_objects, *self.binaries]

    def read(self, path: Path) -> list[ObjectFile]:
        """The objects in a file, or none if it cannot be read."""
        if (real := path.resolve()) not in self._objects:
            try:
                self._objects[real] = read_objects(path)
            except UnreadableError as error:
                self._objects[real], self._index.damaged[path] = [], error
        return self._objects[real]

    @cached_property
    def commands(self) -> dict[Path, BuildCommand]:
        """By their output."""
        found = [each for path in self._inputs.build_files for each in _recorded_commands(path)]
        folders = [*self._inputs.folders, Path.cwd()]
        for log in self._inputs.logs:
            # A log does not say where a command ran, but only there are its objects.
            readings = (list(_commands(log.text, each)) for each in (*folders, log.path.parent))
            found[:0] = max(readings, key=lambda commands: sum(map(_count_present, commands)))
        return {each.output: each for each in found}

    @cached_property
    def links(self) -> list[LinkStep]:
        """One for each recorded link and each binary; and a guess for objects that are in none."""
        binaries = {each.path.resolve(): each for each in self.binaries}
        recorded = [each for each in self.commands.values() if each.is_link]
        found = [self._recorded(each, binaries.get(each.output.resolve())) for each in recorded]
        known = {each.binary for each in found}
        found += (self._evident(each) for each in self.binaries if each not in known)
        return found if recorded else [*found, *self._guessed(found)]

    def link_of(self, binary: Binary) -> LinkStep:
        known = (each for each in self.links if each.binary is binary)
        return next(known, LinkStep(binary.path, binary=binary))

    def command_of(self, file: File | None) -> BuildCommand | None:
        """The command that compiled an object, or that linked a binary."""
        if not isinstance(file, ObjectFile):
            return self.link_of(file).command if file else None
        # Two targets may compile one source to the same bytes.
        twins, archive = self._compiled.get(file.checksum, []), self.commands.get(file.path)
        own = (c for c in twins if c.output == file.path or (archive and c.output in archive.paths))
        return next(own, next(iter(twins), None))

    def target_of(self, file: File | None) -> str:
        """The CMake target that makes its file, if that is known."""
        command = self.commands.get(file.path) or self.command_of(file) if file else None
        return command.target if command else ""

    def cmake_line(self, function: str, file: File | None, argument: str) -> str:
        """A sentence with the lines that give `argument` to a file's targets, if it has any."""
        targets = [self.target_of(file)]
        # LLVM's macros compile the sources of a library in an object library of their own.
        if function.startswith("target_compile") and (command := self.command_of(file)):
            targets.append(command.target)
        calls = [
            f"`{function}({each} {self._scope(function, each)}{argument})`"
            for each in dict.fromkeys(filter(None, targets))
        ]
        return f" In CMake, add {' and '.join(calls)}." if calls else ""

    def _scope(self, function: str, target: str) -> str:
        if function != "target_link_libraries":
            return "PRIVATE " if function == "target_compile_options" else "PUBLIC "
        # CMake refuses to mix the calls with and without a keyword for one target.
        plain = rf"(?i:{function})\s*\(\s*{re.escape(target)}\s+(?!PRIVATE|PUBLIC|INTERFACE|\s)"
        return "" if any(re.search(plain, each) for each in self._cmake_lists) else "PUBLIC "

    def cmake_link_line(self, user: File, library: File) -> str:
        """A sentence with the line that links `library` to the target of `user`."""
        # LLVM's imported targets bring their dependencies along, so they are better than paths.
        name = re.match(r"lib((MLIR|LLVM)\w*)\.(?:a|so)", library.path.name)
        is_imported = name and f"\n{name[2]}_DIR:" in self._cmake_cache
        target = self.target_of(library) or (name[1] if name and is_imported else str(library.path))
        return self.cmake_line("target_link_libraries", user, target)

    def installed(self, link: LinkStep, names: Sequence[str]) -> Iterator[File]:
        """The libraries beside those on a link line, as in LLVM's `lib`, that may have a name."""
        if not (command := link.command):
            return
        for name in ("libstdc++.so.6", "libm.so.6", "libatomic.so.1"):
            yield from self._index.on_this_machine(name)
        # Before the archives: a static LLVM beside the shared one would be a second copy.
        for library in link.libraries:
            found = (self._index.search(need.name, [library], True)[0] for need in library.needs)
            yield from filter(None, found)
        folders = {path.parent for _, path, _ in _link_line(command) if path}
        folders |= {command.folder / word[2:] for word in command.words if word.startswith("-L")}
        packages = re.findall(r"(?m)^\w+_DIR:\w+=(.+)/cmake/[^/\n]+$", self._cmake_cache)
        folders = {each.resolve() for each in (*folders, *map(Path, packages))}
        needles = [f"\0{name}\0".encode() for name in names]
        for folder in sorted(folders - {*library_index.linker_folders()}):
            for path in sorted(folder.glob("*.a")):
                with suppress(UnreadableError):
                    if any(map(archive_index(path).__contains__, needles)):
                        yield from self.read(path)

    @cached_property
    def _cmake_cache(self) -> str:
        caches = (path for path in self._inputs.build_files if path.name == "CMakeCache.txt")
        return "".join(map(text_or_empty, caches))

    @cached_property
    def _cmake_lists(self) -> list[str]:
        homes = re.findall(r"(?m)^CMAKE_HOME_DIRECTORY:\w+=(.+)", self._cmake_cache)
        return [
            text_or_empty(path) for home in homes for path in Path(home).rglob("CMakeLists.txt")
        ]

    @cached_property
    def _compiled(self) -> dict[int, list[BuildCommand]]:
        found: dict[int, list[BuildCommand]] = {}
        for each in self.objects:
            if not each.member and (command := self.commands.get(each.path)):
                found.setdefault(each.checksum, []).append(command)
        return found

    def _recorded(self, command: BuildCommand, binary: Binary | None) -> LinkStep:
        link, inputs = LinkStep(command.output, command, binary), []
        line, own = list(_link_line(command)), set(self._inputs.linker_inputs)
        # A failed run of lld leaves the output of the last good one.
        times = [path.stat().st_mtime for _, path, _ in line if path in own and path]
        made = command.output.stat().st_mtime if command.output.exists() else -1
        link.is_pending = made < max(times, default=0)
        link.named = {path.resolve() for _, path, _ in line if path}
        for word, path, state in line:
            # Reading a toolchain's archives takes seconds, and only a failure needs them.
            if path and not (link.is_pending or path in own or path.suffix == ".o"):
                continue
            if path and (shared := self._index.at(path) if ".so" in path.name else []):
                inputs.append(_Input(shared, bool(state["as-needed"])))
            elif path and ".so" not in path.name and (found := self.read(path)):
                is_lazy = bool(found[0].member) and not state["whole-archive"]
                inputs.append(_Input(found, is_lazy, state["group"]))
            elif not naming.is_runtime(path.name if path else f"lib{word[2:]}.so"):
                link.unread.append(word)
        link.resolve(inputs, self._index)
        if command.has(_IGNORES_ORDER):
            link.too_early.clear()
        return link

    def _evident(self, binary: Binary) -> LinkStep:
        """Without a link line, the binary's symbol table shows which objects are in it."""
        link = LinkStep(binary.path, binary=binary)
        if not self.own_objects:
            return link
        symbols = [*(each[0] for each in binary.exports.values()), *binary.hidden_symbols()]
        present = {(each.name, each.size): each for each in symbols}
        sources = elf.source_names(binary.path)

        def likeness(file: ObjectFile) -> tuple[float, bool]:
            """The share of its symbols that the binary has, and whether one has the same bytes."""
            # An object that exports nothing is known by its initializer.
            marks = [file.exports[name] for name in sorted(file.strong)]
            marks = marks or [m for n, m in file.private.items() if n.startswith("_GLOBAL__sub_I")]
            found = [present[m.name, m.size] for m in marks if (m.name, m.size) in present]
            if not found or (sources and file.source and file.source not in sources):
                return 0, False
            own = file.contents.get(found[0].name, b"")
            return len(found) / len(marks), (binary.content(found[0]) or b"").startswith(own)

        scores = {each: likeness(each) for each in self.own_objects}
        for each in sorted(scores, key=scores.__getitem__, reverse=True):
            if scores[each][0] and link.definitions.keys().isdisjoint(each.strong):
                link.objects.append(each)
                link.definitions.update(dict.fromkeys(each.strong, each))
        taken = set(link.objects)
        archives = {each.path for each in taken}
        if not binary.is_stripped:
            link.left_out = [o for o in self.own_objects if o.path in archives and o not in taken]
        return link

    def _guessed(self, known: Sequence[LinkStep]) -> Iterator[LinkStep]:
        """Each `main` that no binary holds, with all that it could be linked to."""
        linked = {each for link in known for each in link.objects}
        mains = [o for o in self.own_objects if "main" in o.strong and not o.member]
        rest = [each for each in self.own_objects if each not in mains]
        libraries = [each for each in self.binaries if not each.is_program]
        starts = [[each] for each in mains if each not in linked]
        for start in starts or ([rest] if rest and not known else []):
            loose = [o for o in rest if not (o.member or known or mains[1:] or start is rest)]
            link = LinkStep(start[0].path)
            inputs = [_Input([*start, *loose], False), _Input([*rest, *libraries], True)]
            link.resolve(inputs, self._index)
            link.too_early.clear()
            yield link


def _link_line(command: BuildCommand) -> Iterator[tuple[str, Path | None, dict[str, int]]]:
    """Each input as written, its file, and the options that are in force there."""
    split = (word.split(",")[1:] if word.startswith("-Wl,") else [word] for word in command.words)
    pairs = list(pairwise(word for words in split for word in words if word != "-Xlinker"))
    given = [b if a == "-L" else b[2:] for a, b in pairs if a == "-L" or re.match("-L.", b)]
    folders = [*(command.folder / each for each in given), *library_index.linker_folders()]
    # Most distributions' GCC passes --as-needed by itself.
    state = {"as-needed": int("clang" not in command.words[0]), "whole-archive": 0, "group": 0}
    state["Bstatic"], saved = command.has("-static"), []
    for number, (before, word) in enumerate(pairs, 1):
        option = word.lstrip("-").replace("Bdynamic", "no-Bstatic")
        if word.startswith("-") and option.removeprefix("no-") in state:
            state[option.removeprefix("no-")] = not option.startswith("no-")
        elif option in ("start-group", "(", "end-group", ")"):
            state["group"] = number if option in ("start-group", "(") else 0
        elif word == "--push-state":
            saved.append(dict(state))
        elif word == "--pop-state" and saved:
            state = saved.pop()
        elif before not in _TAKES_VALUE and re.fullmatch(r"-l.+|[^-].*\.(?:o|a|so[.\d]*)", word):
            places = [command.folder / word]
            if word.startswith("-l"):
                suffixes = [".a"] if state["Bstatic"] else [".so", ".a"]
                names = [word[3:]] if word[2] == ":" else [f"lib{word[2:]}{s}" for s in suffixes]
                places = [folder / name for folder in folders for name in names]
            path = next((with_real_folder(each) for each in places if each.is_file()), None)
            yield word, path, dict(state)


def _recorded_commands(path: Path) -> Iterator[BuildCommand]:
    """Those in a compilation database, a ninja file, or what CMake leaves for make."""
    if path.name == "link.txt" and path.parent.suffix == ".dir":
        yield from _commands(text_or_empty(path), path.parents[2])
    elif path.name == "flags.make":
        flags = " ".join(re.findall(r"(?m)^C(?:XX)?_(?:DEFINES|FLAGS) = (.*)", text_or_empty(path)))
        for each in path.parent.rglob("*.o"):
            yield BuildCommand(("cc", "-c", *_split(flags), str(each)), path.parents[2], each)
    elif path.name == "compile_commands.json":
        yield from _database(text_or_empty(path))
    elif path.name == "build.ninja" and (ninja := shutil.which("ninja")):
        # This tool of ninja's only prints: it neither builds nor configures again.
        listing = process.run([ninja, "-t", "compdb", "-x"], cwd=path.parent)
        yield from _database(listing.stdout)


def _database(text: str) -> Iterator[BuildCommand]:
    with suppress(ValueError, TypeError, KeyError, AttributeError):
        for entry in json.loads(text):
            line = entry.get("command") or shlex.join(entry.get("arguments", ()))
            yield from _commands(line, Path(entry["directory"]))


def _commands(text: str, folder: Path) -> Iterator[BuildCommand]:
    """The runs of a compiler, a linker or `ar` among lines for a shell. Nothing is run."""
    for line in text.splitlines():
        place = folder
        for _, group in groupby(_split(line), lambda word: word in ("&&", ";")):
            words = list(group)
            if words[0] == "cd" and words[1:]:
                place = place / words[1]
            start = next((n for n, w in enumerate(words[:3]) if _DRIVER.fullmatch(w)), len(words))
            words = [each for word in words[start:] for each in _expanded(word, place)]
            outputs = [b for a, b in pairwise(words) if a == "-o"]
            if words and words[0].rstrip("-0123456789.").endswith("ar"):
                outputs = [word for word in words if word.endswith(".a")]
            if outputs:
                yield BuildCommand(tuple(words), place, with_real_folder(place / outputs[0]))


def _expanded(word: str, folder: Path) -> list[str]:
    """The words of a response file, or else the word itself."""
    return _split(text_or_empty(folder / word[1:])) if word.startswith("@") else [word]


def _split(line: str) -> list[str]:
    """shlex takes a hundred times as long as `split`, so it gets only what needs it."""
    with suppress(ValueError):
        return shlex.split(line) if re.search(r"""["'\\]""", line) else line.split()
    return []


def _count_present(command: BuildCommand) -> int:
    return sum(os.path.isfile(command.folder / word) for word in command.words)  # noqa: PTH113


def differing_macros(commands: Iterable[BuildCommand]) -> set[str]:
    """Those that are not the same in all, but for the one that CMake gives each shared library."""
    settings = {frozenset(each.macros.items()) for each in commands}
    differing = frozenset().union(*settings) - frozenset.intersection(*settings) if settings else ()
    return {name for name, _ in differing if not name.endswith("_EXPORTS")}
