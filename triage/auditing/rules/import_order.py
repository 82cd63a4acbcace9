"""Packages that each load alone, and fail together through what the first left behind."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import permutations

from triage.auditing import loader, naming
from triage.auditing.finding import Finding, Rule, Severity, examples
from triage.auditing.interposition import clashes_in, is_visible_conflict, shared_names
from triage.auditing.loader import Load
from triage.auditing.rules import headers
from triage.auditing.rules.duplicates import is_option_registry
from triage.auditing.rules.imports import absent_versions
from triage.auditing.rules.runtimes import is_openmp
from triage.auditing.subject import Subject
from triage.system.binary.model import Binary, Binding, Format

IMPORT_ORDER = Rule(
    "import-order",
    "Packages that each work alone fail when they are imported in some order.",
    "The first leaves symbols in the global scope, a library under a name that the second needs "
    "too, or too little static TLS. Hide the symbols or rename the library; until then, change the "
    "order.",
)
RULES = (IMPORT_ORDER,)

# Classes whose private data differs between releases of GCC, though their symbols are the same.
_CHANGED_CLASSES = re.compile(r"_ZNK?St(13random_device|10filesystem|18condition_variable)")


@dataclass(frozen=True)
class _Hazard:
    """`is_fatal`: whether the harm can be seen, or only that one file gets another's code."""

    files: list[Binary]
    symbols: list[str]
    cause: str
    fix: str
    is_fatal: bool = True


def check(subject: Subject) -> Iterator[Finding]:
    elf = [each for each in subject.binaries if each.format is Format.ELF]
    if not elf:
        return
    if subject.order:
        like = next(iter(subject.extensions), elf[0])
        orders, severities = {subject.order: like}, (Severity.WARNING, Severity.ERROR)
    else:
        orders, severities = dict(_suspect_orders(subject)), (Severity.NOTE, Severity.WARNING)
    reported: set[frozenset[Binary]] = set()
    for order, like in orders.items():
        loads = list(subject.imports(order, like))
        hazards = [*(h for load in loads for h in _interposed(subject, load))]
        hazards += [
            *(h for load in loads for h in _other_copy(subject, load)),
            *_no_tls(subject, loads),
        ]
        for hazard in hazards:
            if frozenset(hazard.files) not in reported:
                reported.add(frozenset(hazard.files))
                cause = f"With `import {', '.join(order)}`, {hazard.cause}"
                severity = severities[hazard.is_fatal]
                topic = f"{order[0]} {hazard.files[-1].name}"
                yield IMPORT_ORDER.found(
                    severity, hazard.files, hazard.symbols, cause, hazard.fix, topic
                )


def _are_apart(subject: Subject, one: Binary, other: Binary) -> bool:
    """Whether they come with different packages. In a folder, the top-level names tell."""
    first, second = subject.index.owner(one), subject.index.owner(other)
    if not (first and second):
        return False
    if first is second and not first.is_distribution:
        depth = len(first.root.parts)
        return one.path.parts[depth].partition(".")[0] != other.path.parts[depth].partition(".")[0]
    return first.name != second.name


def _suspect_orders(subject: Subject) -> Iterator[tuple[tuple[str, ...], Binary]]:
    """Pairs of modules that are worth following, each with a file of its platform."""
    loads = [each for each in subject.loads if each.root.format is Format.ELF]
    first_loads = {b: load for load in loads[::-1] if not load.root.is_program for b in load.added}
    ours = {binary: load for binary, load in first_loads.items() if subject.index.owner(binary)}
    if len(subject.members) < 2 and all(each.is_distribution for each in subject.members):
        return
    names = cache(shared_names)
    for package, members in subject.members.items():
        for module in package.top_modules if package.shares_symbols else ():
            opened = (load for load in subject.imports([module], members[0]) if load.is_global)
            for winner in dict.fromkeys(each for load in opened for each in load.local_scope):
                for loser, load in ours.items():
                    if _are_apart(subject, winner, loser) and (
                        names(winner, loser) or _runtime_pieces(winner, loser)
                    ):
                        yield (module, *subject.modules_for(load.root)[:1]), load.root
    rivals: dict[str | None, list[Binary]] = defaultdict(list)
    for binary in ours:
        if binary.soname and binary not in subject.extensions:
            rivals[naming.base_name(binary.soname)].append(binary)
    pairs = [pair for group in rivals.values() for pair in permutations(group, 2)]
    pairs = [
        (a, b) for a, b in pairs if b.exports.keys() - a.exports.keys() or b.versions - a.versions
    ]
    users = [each for each in ours if each.demands.static_tls]
    pairs += (
        pair
        for pair in permutations(users, 2)
        if sum(each.demands.static_tls for each in pair) > headers.TLS_RESERVE
    )
    for pair in (each for each in pairs if _are_apart(subject, *each)):
        yield tuple(m for b in pair for m in subject.modules_for(ours[b].root)[:1]), pair[0]


def _interposed(subject: Subject, load: Load) -> Iterator[_Hazard]:
    for winner in (each for each in load.inherited if each not in load.local_scope):
        for loser in (each for each in load.added if _are_apart(subject, winner, each)):
            if is_openmp(winner) and is_openmp(loser):
                continue
            if pieces := _runtime_pieces(winner, loser):
                cause = f"{winner.name} puts its own piece of libstdc++ in the global scope, and "
                cause += f"{loser.name} gets {examples(pieces)} from there, and the rest of that "
                cause += "class from another release."
                fix = f"Link {winner.name} with -Wl,--exclude-libs,ALL, or open it with RTLD_LOCAL."
                yield _Hazard([loser, winner], pieces, cause, fix)
            found = clashes_in(load, winner, loser, shared_names(winner, loser))
            if not (used := [clash for clash in found if clash.is_used]):
                continue
            names = [clash.name for clash in used]
            cause = f"{winner.name} is in the global scope when {loser.name} is loaded, which then "
            cause += f"gets its {examples(names)} in place of its own."
            if has_registry := any(map(is_option_registry, names)):
                cause += ' Both hold LLVM, whose options are then "registered more than once".'
            fix = (
                f"Hide those symbols in {loser.name} (-Wl,--exclude-libs,ALL or a version script), "
            )
            fix += f"or open {winner.name} with RTLD_LOCAL. Until then, import in the other order."
            is_fatal = has_registry or is_visible_conflict(winner, loser, used)
            yield _Hazard([loser, winner], names, cause, fix, is_fatal)


def _runtime_pieces(winner: Binary, loser: Binary) -> list[str]:
    """The functions of a class of libstdc++ that `loser` gets from `winner`, if it gets only some.

    Red Hat's toolsets link into each file what is newer than the system's libstdc++.
    """
    if naming.is_runtime(winner.name):
        return []
    used: dict[str, list[str]] = defaultdict(list)
    for name in (*(each.name for each in loser.imports), *loser.looked_up):
        if found := _CHANGED_CLASSES.match(name):
            used[found[1]].append(name)
    split = (names for names in used.values() if not all(name in winner.exports for name in names))
    taken = (winner.exports[name][0] for names in split for name in names if name in winner.exports)
    return sorted(each.name for each in taken if each.binding is Binding.STRONG)


def _other_copy(subject: Subject, load: Load) -> Iterator[_Hazard]:
    """The loader knows a library by its name, so the first package's copy serves both."""
    taken = {key: library for key, library in load.links.items() if library not in load.added}
    for (importer, name), library in taken.items():
        if not _are_apart(subject, importer, library):
            continue
        own = subject.index.find_anywhere(name, importer)
        if own is None or own is library:
            continue
        lacking = [
            v
            for n in importer.needs
            if n.name == name
            for v in absent_versions(library, n.versions)
        ]
        lacking += (
            wanted.name
            for wanted, supplier in load.suppliers(importer)
            if not supplier and any(loader.definitions([own], wanted.name, wanted.version))
        )
        if lacking:
            owner = subject.index.owner(library)
            home = owner.name if owner and owner.name else library.path.parent.name
            cause = f"{importer.name} gets the {name} that is already loaded, from "
            cause += f"{home}, in place of its own. "
            cause += f"That copy lacks {examples(lacking)}."
            fix = "Give each copy a SONAME of its own, or use one release in both."
            yield _Hazard([importer, own, library], lacking, cause, fix)


def _no_tls(subject: Subject, loads: list[Load]) -> Iterator[_Hazard]:
    users = [each for load in loads for each in load.added if each.demands.static_tls]
    sizes = [each.demands.static_tls for each in users]
    is_shared = any(_are_apart(subject, users[0], each) for each in users)
    if is_shared and max(sizes) <= headers.TLS_RESERVE < sum(sizes):
        cause = (
            f"{examples([each.name for each in users])} need {sum(sizes):,} bytes of static TLS "
        )
        cause += "together, and glibc has about 1,700. The last cannot be loaded."
        yield _Hazard(users[::-1], [], cause, headers.TLS_FIX)
