"""What a loader sees in a binary, in the same terms for ELF, PE and Mach-O."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

_CHUNK, _OVERLAP = 4 << 20, 1 << 10
_LOWEST_POINTER = 0x200


class UnreadableError(Exception):
    """A file cannot be read as a binary.

    The message continues a sentence that begins with the file's name.
    """


class Format(StrEnum):
    ELF = "ELF"
    PE = "PE"
    MACH_O = "Mach-O"


class Binding(StrEnum):
    """How the loader ranks a definition against others of its name."""

    STRONG = "strong"
    WEAK = "weak"
    UNIQUE = "unique"


class Symbol(NamedTuple):
    """A definition. A tuple, because libraries have them by the hundred thousand."""

    name: str
    is_data: bool = False
    binding: Binding = Binding.STRONG
    size: int = 0
    address: int | None = None
    version: str | None = None
    is_default_version: bool = True
    is_first_version: bool = True
    """Whether it has no version, or the first one that its file defines."""


class Import(NamedTuple):
    """A symbol that a file takes from another.

    `library` is where the linker found it, if the file records that.
    """

    name: str
    library: str | None = None
    version: str | None = None


@dataclass(frozen=True)
class Need:
    """A library to load.

    Loading goes on without an optional one. The exports of a reexported one count as those of the
    file that needs it: ELF calls that file a filter.
    """

    name: str
    is_optional: bool = False
    is_reexported: bool = False
    versions: tuple[str, ...] = ()


@dataclass(frozen=True)
class Segment:
    """A part of the file that is mapped. `stored` is how many of its bytes are in the file."""

    addresses: range
    offset: int
    stored: int
    is_writable: bool


@dataclass(frozen=True)
class Demands:
    """What a file's headers ask of the loader and of the machine."""

    executable_stack: bool = False
    forbids_dlopen: bool = False
    foreign_os_abi: str | None = None
    x86_64_level: int = 1
    static_tls: int = 0
    """Bytes of its thread-local storage, if it uses the initial-exec model for any of them."""
    alignment: int = 0
    """The least alignment that one of its segments declares."""
    misaligned_at: int = 0
    """The least page size at which a segment's offset and address disagree, up to its alignment."""
    macos: tuple[int, int] | None = None
    """The oldest macOS that it was built for."""


@dataclass(frozen=True, eq=False)
class Binary:
    """A program or shared library for one architecture. Mach-O names lose their underscore."""

    path: Path
    format: Format
    architecture: str
    is_program: bool
    soname: str | None
    needs: tuple[Need, ...]
    exports: Mapping[str, tuple[Symbol, ...]] = field(repr=False)
    imports: tuple[Import, ...] = field(repr=False)
    """Without weak ones, which may stay unresolved."""
    read_hidden: Callable[[bool], Iterable[Symbol]] | None = field(default=None, repr=False)
    """Reads the definitions that are not exported. None if the file is stripped."""
    rpath: tuple[str, ...] = ()
    """Searched for the needs of this file, and of all that it loads."""
    runpath: tuple[str, ...] = ()
    """Searched for the needs of this file alone."""
    skips_default_folders: bool = False
    """Whether it was linked with `-z nodefaultlib`."""
    versions: frozenset[str] = frozenset()
    looked_up: frozenset[str] = field(default=frozenset(), repr=False)
    """Its own exports that the file reaches through the loader, which may pick another's."""
    producers: str = ""
    """The compilers and the linker that signed the file."""
    has_dwarf: bool = False
    segments: tuple[Segment, ...] = field(default=(), repr=False)
    demands: Demands = Demands()
    constants: tuple[range, ...] = field(default=(), repr=False)
    """Where in the file its string constants are. If that is unknown, all of it is searched."""

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def is_stripped(self) -> bool:
        return self.read_hidden is None

    def hidden_symbols(self, only_data: bool = False) -> Iterable[Symbol]:
        """The definitions that are not exported, read anew at each call."""
        return self.read_hidden(only_data) if self.read_hidden else ()

    def offers(self, name: str) -> bool:
        """Whether `dlsym` finds it, which passes over all versions but the default."""
        return any(symbol.is_default_version for symbol in self.exports.get(name, ()))

    def has_copy_of(self, name: str) -> bool:
        """Whether this is a program with room for a library's variable (a copy relocation)."""
        return self.is_program and name in self.looked_up and self.exports[name][0].is_data

    def is_writable(self, symbol: Symbol) -> bool:
        """Whether the symbol is a variable that can change at run time."""
        segment = self._segment(symbol)
        return symbol.is_data and (segment is None or segment.is_writable)

    def content(self, symbol: Symbol) -> bytes | None:
        """The symbol's first bytes before the program runs."""
        segment = self._segment(symbol)
        if segment is None or symbol.address is None:
            return None
        start, size = symbol.address - segment.addresses.start, min(symbol.size, 1 << 16)
        with self.path.open("rb") as file:
            file.seek(segment.offset + min(start, segment.stored))
            return file.read(max(0, min(size, segment.stored - start))).ljust(size, b"\0")

    def could_be_pointer(self, word: bytes) -> bool:
        """Whether these 8 bytes could be a pointer before its relocation."""
        value, end = int.from_bytes(word, "little"), max(s.addresses.stop for s in self.segments)
        return len(word) == 8 and (value == 0 or _LOWEST_POINTER <= value < end)

    def is_pointer_table(self, symbol: Symbol) -> bool:
        """Whether a variable starts as pointers alone. One that starts as zero is not stored."""
        segment, data = self._segment(symbol), self.content(symbol) or b""
        if not segment or (symbol.address or 0) >= segment.addresses.start + segment.stored:
            return False
        return all(self.could_be_pointer(data[at : at + 8]) for at in range(0, len(data), 8))

    def mentions(self, texts: Iterable[str]) -> set[str]:
        """Those of `texts` that occur among the file's constants."""
        needles = {text: text.encode() for text in texts}
        return {text for chunk in self._chunks() for text in needles if needles[text] in chunk}

    def strings(self, pattern: re.Pattern[bytes]) -> set[str]:
        """The matches of `pattern` among the file's constants. It should match up to their end."""
        found = (match for chunk in self._chunks() for match in pattern.findall(chunk))
        return {each.decode(errors="replace") for each in found}

    def _chunks(self) -> Iterator[bytes]:
        size = self.path.stat().st_size
        with self.path.open("rb") as file:
            for span in self.constants or [range(size)]:
                for start in range(span.start, min(span.stop, size), _CHUNK):
                    file.seek(start)
                    first = b"\0" * (start == span.start)  # As if a string had ended before.
                    yield first + file.read(min(_CHUNK + _OVERLAP, span.stop - start))

    def _segment(self, symbol: Symbol) -> Segment | None:
        if symbol.address is None:
            return None
        return next((each for each in self.segments if symbol.address in each.addresses), None)


@dataclass(eq=False, repr=False)
class ObjectFile:
    """An input of the linker. `member` is its name inside the archive at `path`.

    Of PE and Mach-O objects only `exports` and `hidden` are read.
    """

    path: Path
    member: str | None
    exports: dict[str, Symbol] = field(default_factory=dict)
    """What other objects of its link can refer to."""
    hidden: set[str] = field(default_factory=set)
    """Those of `exports` whose visibility keeps them from leaving the link."""
    undefined: set[str] = field(default_factory=set)
    private: dict[str, Symbol] = field(default_factory=dict)
    """Its local symbols."""
    variables: list[str] = field(default_factory=list)
    """The symbols, local or not, that can change at run time."""
    contents: dict[str, bytes] = field(default_factory=dict)
    """The first bytes of each export, before relocation."""
    source: str = ""
    producers: str = ""
    checksum: int = 0
    """The same for an object and its copy in an archive. 0 unless it is ELF."""
    has_dwarf: bool = False
    has_initializer: bool = False
    is_slim_lto: bool = False

    @property
    def name(self) -> str:
        return f"{self.path.name}({self.member})" if self.member else self.path.name

    @cached_property
    def visible(self) -> set[str]:
        return self.exports.keys() - self.hidden

    @cached_property
    def strong(self) -> set[str]:
        """The exports that a link may have only once."""
        return {name for name, each in self.exports.items() if each.binding is Binding.STRONG}
