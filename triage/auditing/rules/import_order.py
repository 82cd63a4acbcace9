"""Packages that each load alone, and fail together through what the first left behind."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import permutations, product
from pathlib import Path

from triage.auditing import loader, naming
from triage.auditing.finding import RULES, Finding, Severity, error_if, examples
from triage.auditing.interposition import clashes_in, is_visible_conflict, shared_names
from triage.auditing.loader import Load
from triage.auditing.rules import headers
from triage.auditing.rules.duplicates import is_option_registry
from triage.auditing.rules.imports import absent_versions
from triage.auditing.rules.runtimes import is_openmp
from triage.auditing.subject import Subject
from triage.system.binary.model import Binary, Binding, Format

IMPORT_ORDER = RULES["import-order"]

_LOWERED = {Severity.ERROR: Severity.WARNING, Severity.WARNING: Severity.NOTE}
# Classes whose private data differs between releases of GCC, though their symbols are the same.
_CHANGED_CLASSES = re.compile(r"_ZNK?St(13random_device|10filesystem|18condition_variable)")


def _import_orders(subject: Subject) -> Iterator[Finding]:
    """Follows the order of `--import`, or else the suspect ones, which count one severity less."""
    elf = [each for each in subject.binaries if each.format is Format.ELF]
    if not elf:
        return
    given = {subject.order: next(iter(subject.extensions), elf[0])} if subject.order else {}
    reported: set[frozenset[str]] = set()
    for order, like in (given or dict(_suspect_orders(subject))).items():
        loads = list(subject.imports(order, like))
        found = [each for load in loads for each in _interposed(subject, load)]
        found += (each for load in loads for each in _other_copy(subject, load))
        for each in (*found, *_no_tls(subject, loads)):
            if frozenset(each.files) not in reported:
                reported.add(frozenset(each.files))
                cause = f"With `import {', '.join(order)}`, {each.cause}"
                severity = each.severity if given else _LOWERED[each.severity]
                topic = f"{order[0]} {Path(each.files[-1]).name}"
                yield replace(each, severity=severity, cause=cause, topic=topic)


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
    names = cache(lambda *pair: shared_names(*pair) or _runtime_pieces(*pair))
    for package, members in subject.members.items():
        for module in package.top_modules if package.shares_symbols else ():
            opened = (load for load in subject.imports([module], members[0]) if load.is_global)
            winners = dict.fromkeys(each for load in opened for each in load.local_scope)
            for winner, (loser, load) in product(winners, ours.items()):
                if _are_apart(subject, winner, loser) and names(winner, loser):
                    yield (module, *subject.modules_for(load.root)[:1]), load.root
    rivals: dict[str | None, list[Binary]] = defaultdict(list)
    for binary in ours:
        if binary.soname and binary not in subject.extensions:
            rivals[naming.base_name(binary.soname)].append(binary)
    twins = (pair for group in rivals.values() for pair in permutations(group, 2))
    pairs = [(a, b) for a, b in twins if b.exports.keys() - a.exports or b.versions - a.versions]
    tls = {each: each.demands.static_tls for each in ours if each.demands.static_tls}
    pairs += ((a, b) for a, b in permutations(tls, 2) if tls[a] + tls[b] > headers.TLS_RESERVE)
    for pair in (each for each in pairs if _are_apart(subject, *each)):
        yield tuple(m for b in pair for m in subject.modules_for(ours[b].root)[:1]), pair[0]


def _interposed(subject: Subject, load: Load) -> Iterator[Finding]:
    for winner in (each for each in load.inherited if each not in load.local_scope):
        for loser in (each for each in load.added if _are_apart(subject, winner, each)):
            if is_openmp(winner) and is_openmp(loser):
                continue
            if pieces := _runtime_pieces(winner, loser):
                cause = f"{winner.name} puts its own piece of libstdc++ in the global scope, and "
                cause += f"{loser.name} gets {examples(pieces)} from there, and the rest of that "
                cause += "class from another release."
                fix = f"Link {winner.name} with -Wl,--exclude-libs,ALL, or open it with RTLD_LOCAL."
                yield IMPORT_ORDER.found(Severity.ERROR, [loser, winner], pieces, cause, fix)
            found = clashes_in(load, winner, loser, shared_names(winner, loser))
            if not (used := [clash for clash in found if clash.is_used]):
                continue
            names = [clash.name for clash in used]
            cause = f"{winner.name} is in the global scope when {loser.name} is loaded, which then "
            cause += f"gets its {examples(names)} in place of its own."
            if has_registry := any(map(is_option_registry, names)):
                cause += ' Both hold LLVM, whose options are then "registered more than once".'
            fix = f"Hide them in {loser.name} (-Wl,--exclude-libs,ALL or a version script), "
            fix += f"or open {winner.name} with RTLD_LOCAL. Until then, import in the other order."
            is_fatal = has_registry or is_visible_conflict(winner, loser, used)
            yield IMPORT_ORDER.found(error_if(is_fatal), [loser, winner], names, cause, fix)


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


def _other_copy(subject: Subject, load: Load) -> Iterator[Finding]:
    """The loader knows a library by its name, so the first package's copy serves both."""
    taken = {key: library for key, library in load.links.items() if library not in load.added}
    for (importer, name), library in taken.items():
        if not _are_apart(subject, importer, library):
            continue
        own = subject.index.find_anywhere(name, importer)
        if own is None or own is library:
            continue
        versions = tuple(v for need in importer.needs if need.name == name for v in need.versions)
        lacking = absent_versions(library, versions)
        lacking += (
            wanted.name
            for wanted, supplier in load.suppliers(importer)
            if not supplier and any(loader.definitions([own], wanted.name, wanted.version))
        )
        if lacking:
            owner = subject.index.owner(library)
            home = owner.name if owner and owner.name else library.path.parent.name
            cause = f"{importer.name} gets the {name} that is already loaded, from "
            cause += f"{home}, in place of its own. That copy lacks {examples(lacking)}."
            fix = "Give each copy a SONAME of its own, or use one release in both."
            yield IMPORT_ORDER.found(Severity.ERROR, [importer, own, library], lacking, cause, fix)


def _no_tls(subject: Subject, loads: list[Load]) -> Iterator[Finding]:
    users = [each for load in loads for each in load.added if each.demands.static_tls]
    sizes = [each.demands.static_tls for each in users]
    is_shared = any(_are_apart(subject, users[0], each) for each in users)
    if is_shared and max(sizes) <= headers.TLS_RESERVE < sum(sizes):
        cause = f"{examples(each.name for each in users)} need {sum(sizes):,} bytes of static TLS "
        cause += "together, and glibc has about 1,700. The last cannot be loaded."
        yield IMPORT_ORDER.found(Severity.ERROR, users[::-1], [], cause, headers.TLS_FIX)


CHECKS = (_import_orders,)
