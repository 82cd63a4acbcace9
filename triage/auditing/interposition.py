"""Names that two ELF files define, where the loader gives one file the other's definition."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import combinations

from triage.auditing.loader import Load, definitions
from triage.auditing.subject import Subject
from triage.system.binary.demangle import demangle
from triage.system.binary.model import Binary, Binding, Format, Symbol

# Made by the linker or the compiler, part of a static C++ runtime, or there to be replaced.
_EXPECTED = re.compile(
    r"(?:_init|_fini|_?_?(?:end|edata|etext|bss_start|bss_end|data_start)(?:__)?|main|xerbla_\w*"
    r"|__.*|_Unwind_.*|_Z(?:n[wa]|d[la]|GTt|N?K?(?:S[tabsiod]|9__gnu_cxx|10__cxxabiv1)).*"
    r"|Py(?:Init|ModExport)U?_.*|malloc|calloc|realloc|free)\Z"
)
# More shared names than this are one library linked twice, not an accident of naming.
_MOST_COLLISIONS = 2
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
    shared = cache(shared_names)
    for load in subject.loads:
        for winner, loser in combinations(load.scope, 2) if load.root.format is Format.ELF else ():
            if loser in load.added and (subject.is_ours(winner) or subject.is_ours(loser)):
                for clash in clashes_in(load, winner, loser, shared(winner, loser)):
                    known = found[winner, loser].get(clash.name)
                    if not (known and known.is_used):
                        found[winner, loser][clash.name] = clash
    return {pair: list(each.values()) for pair, each in found.items() if each}


def starts_alike(one: Binary, other: Binary, name: str) -> bool:
    """Whether a variable has one initial value in both files, the targets of pointers aside."""
    first, second = (each.content(each.exports[name][0]) or b"" for each in (one, other))
    words = ((first[at : at + 8], second[at : at + 8]) for at in range(0, len(first), 8))
    return all(a == b or (one.could_be_pointer(a) and other.could_be_pointer(b)) for a, b in words)


def is_visible_conflict(winner: Binary, loser: Binary, found: list[Clash]) -> bool:
    """Whether the files show harm: two sizes, a variable built twice, or unrelated code."""
    is_collision = len(found) <= _MOST_COLLISIONS
    return any(
        clash.differs_in_size
        or (clash.name.startswith("_Z") and loser.is_writable(clash.losing))
        or (is_collision and winner.content(clash.winning) != loser.content(clash.losing))
        for clash in found
        if clash.is_used
    )


def is_incidental(symbol: Symbol) -> bool:
    """Whether the compiler or a static runtime put the export there, and not its author."""
    is_mangled = symbol.name.startswith("_Z")
    return is_mangled and (bool(_EXPECTED.match(symbol.name)) or _is_inline(symbol))


def shared_names(winner: Binary, loser: Binary) -> list[str]:
    """The names that both export, without those that are safe to define twice."""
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


def clashes_in(load: Load, winner: Binary, loser: Binary, names: list[str]) -> Iterator[Clash]:
    """Those of `names` for which, in this load, the winner's definition is taken."""
    # A filter is meant to define what the library behind it does.
    if not names or any(n.is_reexported and n.name == loser.soname for n in winner.needs):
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
