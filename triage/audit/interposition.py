"""Names that two ELF files define, where the loader gives one file the other's definition."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import combinations

from triage.audit.loader import Load, definitions
from triage.audit.subject import Subject
from triage.binary.demangle import demangle
from triage.binary.model import Binary, Binding, Format, Symbol

# Made by the linker or the compiler, part of a static C++ runtime, or there to be replaced.
_EXPECTED = re.compile(
    r"(?:_init|_fini|_?_?(?:end|edata|etext|bss_start|bss_end|data_start)(?:__)?|main|xerbla_\w*"
    r"|__.*|_Unwind_.*|_Z(?:n[wa]|d[la]|GTt|N?K?(?:S[tabsiod]|9__gnu_cxx|10__cxxabiv1)).*"
    r"|Py(?:Init|ModExport)U?_.*|malloc|calloc|realloc|free)\Z"
)
# Local statics, guards, thunks, vtables and type information.
_GENERATED = ("_ZZ", "_ZGV", "_ZT")


@dataclass(frozen=True)
class Clash:
    """A name whose definition in one file takes the place of that in another.

    `is_used`: whether code that was linked against the loser's definition gets the winner's.
    """

    winning: Symbol
    losing: Symbol
    is_used: bool

    @property
    def name(self) -> str:
        return self.losing.name

    @property
    def differs_in_size(self) -> bool:
        sizes = (self.winning.size, self.losing.size)
        return self.losing.is_data and all(sizes) and sizes[0] != sizes[1]


def interpositions(subject: Subject) -> dict[tuple[Binary, Binary], list[Clash]]:
    """The interposed names, by winner and loser, without those that healthy programs have."""
    found: dict[tuple[Binary, Binary], dict[str, Clash]] = defaultdict(dict)
    shared = cache(_shared_names)
    for load in subject.loads:
        for winner, loser in combinations(load.scope, 2) if load.root.format is Format.ELF else ():
            if loser in load.added and (subject.is_ours(winner) or subject.is_ours(loser)):
                for clash in _in_scope(load, winner, loser, shared(winner, loser)):
                    known = found[winner, loser].get(clash.name)
                    if not (known and known.is_used):
                        found[winner, loser][clash.name] = clash
    return {pair: list(each.values()) for pair, each in found.items() if each}


def starts_alike(one: Binary, other: Binary, name: str) -> bool:
    """Whether a variable has one initial value in both files, the targets of pointers aside."""
    first, second = (each.content(each.exports[name][0]) or b"" for each in (one, other))

    def is_pointer(binary: Binary, word: bytes) -> bool:
        value = int.from_bytes(word, "little")
        return len(word) == 8 and (value == 0 or binary.could_point_inside(value))

    words = ((first[at : at + 8], second[at : at + 8]) for at in range(0, len(first), 8))
    return all(a == b or (is_pointer(one, a) and is_pointer(other, b)) for a, b in words)


def _shared_names(winner: Binary, loser: Binary) -> list[str]:
    names = winner.exports.keys() & loser.exports.keys()
    return sorted(name for name in names if _may_differ(winner, loser, name))


def _may_differ(winner: Binary, loser: Binary, name: str) -> bool:
    one, other = winner.exports[name][0], loser.exports[name][0]
    if _EXPECTED.match(name):
        return False
    if Clash(one, other, False).differs_in_size:
        return True
    if winner.has_copy_of(name) or one.binding is not Binding.STRONG or _is_inline(other):
        return False
    is_constant = other.is_data and not loser.is_writable(other)
    return not (is_constant and starts_alike(winner, loser, name))


def _is_inline(symbol: Symbol) -> bool:
    """Whether each user of a header emits it. Some linkers make those strong, so names count."""
    if symbol.binding is not Binding.STRONG or symbol.name.startswith(_GENERATED):
        return True
    return "<" in demangle(symbol.name).partition("(")[0].partition("operator")[0]


def _in_scope(load: Load, winner: Binary, loser: Binary, names: list[str]) -> Iterator[Clash]:
    if not names:
        return
    users = [each for each in load.added if loser in load.needed_by(each)]
    # A file that was linked against both got the winner at link time too.
    misled = {i.name for each in users if winner not in load.needed_by(each) for i in each.imports}
    imported = {i.name for each in users for i in each.imports}
    for name in names:
        losing = max(loser.exports[name], key=lambda symbol: symbol.is_default_version)
        is_used = name in loser.looked_up or name in misled
        scope = [each for each in load.scope if each is winner or not each.has_copy_of(name)]
        first = next(definitions(scope, name, losing.version), None)
        if first and first[0] is winner and (is_used or name in imported):
            yield Clash(first[1], losing, is_used)
