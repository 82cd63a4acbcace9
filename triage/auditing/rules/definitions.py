"""The one-definition rule: a class or an inline function must mean the same in every unit."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, product
from pathlib import Path

from triage.auditing import odr
from triage.auditing.build import LinkStep
from triage.auditing.finding import RULES, Finding, Severity, error_if, examples
from triage.auditing.odr import CompileUnit, Conflicts
from triage.auditing.subject import Subject
from triage.system.binary.dwarf import Layout
from triage.system.binary.model import ObjectFile

UNCHECKED = RULES["unchecked"]
LAYOUT_MISMATCH = RULES["layout-mismatch"]
DEFINITIONS_DIFFER = RULES["definitions-differ"]

_STANDARD = re.compile(r"_Z(?:n[wa]|d[la]|Z?N?K?(?:S[tabsiod]|9__gnu_cxx))")
# The end of an x86 instruction before its constant: mov, and arithmetic or cmp with a register.
_BEFORE_CONSTANT = re.compile(
    rb"(?:[\xb8-\xbf\x05\x2d\x3d]|[\x69\x6b\x81\x83\xc1][\xc0-\xff]|\xc7\x45.)\Z", re.DOTALL
)
_ONE_NAME = (
    "If they are two different things, rename one or put each in an anonymous namespace. If they "
    "are meant to be one, define it once, in a header that both include."
)


def _class_layouts(subject: Subject) -> Iterator[Finding]:
    """A class that passes between two compilation units must be laid out alike in both."""
    found = odr.conflicts(subject)
    # A class is no larger than one that holds it, so the cause comes before what follows from it.
    for name in sorted(found.types, key=lambda n: (found.types[n][0].layouts[n].size, len(n))):
        pairs = _pairs(found, name)
        yield from filter(None, (_layout_finding(subject, found, name, *pair) for pair in pairs))
    for name in sorted(found.constructed.keys() - found.types.keys()):
        for user, owner in found.constructed[name]:
            labels = user.label(owner), owner.label(user)
            difference, cure = odr.differing_options(
                subject, user, owner, place := owner.headers[name]
            )
            cause = f"{labels[0]} allocates {name} and {labels[1]} constructs it, but a macro "
            cause += f"decides which members it has, at {place}.{difference}"
            files = [user.path, owner.path]
            yield LAYOUT_MISMATCH.found(Severity.ERROR, files, [name], cause, cure.strip(), cure)
    for path, reason in found.unread.items():
        cause = f"Not all definitions in {path.name} were compared: it {reason}."
        yield UNCHECKED.note([path], cause, "Audit a whole build with -g.")


def _pairs(found: Conflicts, name: str) -> Iterator[tuple[CompileUnit, CompileUnit]]:
    """For each two layouts that disagree, two units that have them and, if any do, pass the class.

    Two binaries disagree only if no unit of one agrees with the other.
    """
    groups: dict[tuple[LinkStep, Layout], list[CompileUnit]] = defaultdict(list)
    for unit in found.types[name]:
        groups[unit.link, unit.layouts[name]].append(unit)
    agreeing = {frozenset((a[0], b[0])) for a, b in combinations(groups, 2) if _agree(a[1], b[1])}
    for one, other in combinations(groups, 2):
        is_excused = one[0] is not other[0] and frozenset((one[0], other[0])) in agreeing
        if found.meet(one[0], other[0]) and not (is_excused or _agree(one[1], other[1])):
            passing = (
                (a, b)
                for a, b in product(groups[one], groups[other])
                if _shared_symbols(found, name, a, b) or _shared_symbols(found, name, b, a)
            )
            yield next(passing, (groups[one][0], groups[other][0]))


def _shared_symbols(
    found: Conflicts, name: str, user: CompileUnit, owner: CompileUnit
) -> list[str]:
    """The symbols that lead to the class, and that `user` gets from `owner`."""
    mine, yours = user.users[name], owner.users[name]
    if user.link is not owner.link:
        passing = found.passing(user.link, owner.link) & (mine.keys() | yours.keys())
        return sorted(n for n in passing if owner.link.binary and n in owner.link.binary.exports)
    wanted = user.object.undefined if user.object else mine.keys() - filter(mine.get, mine)
    offered = owner.object.exports.keys() if owner.object else set(filter(yours.get, yours))
    merged = (n for n in mine if mine[n] and yours.get(n) and _is_inline_in(n, user, owner))
    return [*sorted((mine.keys() | yours.keys()) & wanted & offered), *sorted(merged, key=len)]


def _is_inline_in(symbol: str, *units: CompileUnit) -> bool:
    """Whether the linker keeps one copy. It refuses two strong ones, and a clone is private."""
    objects = [each.object for each in units if each.object]
    strong = [each for each in objects if symbol in each.strong]
    return len(strong) < 2 and all(symbol in each.exports for each in objects)


def _layout_finding(
    subject: Subject, found: Conflicts, name: str, *pair: CompileUnit
) -> Finding | None:
    ways = [(_shared_symbols(found, name, a, b), a, b) for a, b in (pair, pair[::-1])]
    symbols, user, owner = max(ways, key=lambda way: (bool(way[0]), _defines(way[2], way[0])))
    mine, yours = user.layouts[name], owner.layouts[name]
    is_shipped = bool(user.link.binary and subject.is_shipped(user.link.binary))
    is_one_link = user.link is owner.link
    if is_one_link and not found.is_own(user.link):
        return None
    if symbols:
        severity = error_if(not (is_shipped and _only_grew(mine, yours)))
        effect = f"It passes between them through {examples(symbols[:1])}."
    elif is_one_link and not (user.is_c or owner.is_c or "<" in name):
        # Without the objects, DWARF need not say which functions a unit calls.
        could_pass = any(any(b.users[name].values()) and not a.object for _, a, b in ways)
        severity = Severity.WARNING if could_pass else Severity.NOTE
        effect = "That breaks the one-definition rule, but no call is seen to pass it."
    else:
        return None
    labels = user.label(owner), owner.label(user)
    places = [each.headers[name] for each in (user, owner)]
    difference, cure = odr.differing_options(subject, user, owner, places[1])
    fix = f"Build both from the same header, with the same -D options and packing.{cure}"
    if places[0] and places[1] and places[0].path != places[1].path:
        difference = f" It is defined at {places[0]} and at {places[1]}."
        fix = _ONE_NAME
    archives = (each.object.path for each in (user, owner) if each.object and each.object.member)
    files = [user.path, owner.path, *archives]
    cause = f"{name} has {mine.size:,} bytes in {labels[0]} and {yours.size:,} in {labels[1]}"
    cause += f"{_first_difference(mine, yours, *labels)}. {effect}{difference}"
    topic = " ".join(sorted(labels))
    return LAYOUT_MISMATCH.found(severity, files, [name, *symbols[:1]], cause, fix, topic)


def _defines(owner: CompileUnit, symbols: list[str]) -> bool:
    """Whether the first is the owner's own function, and not an inline one."""
    return bool(symbols and owner.object and symbols[0] in owner.object.strong)


def _agree(one: Layout, other: Layout) -> bool:
    """A member may be renamed, as long as none moves or changes its built-in type."""
    return one == other or (one.size == other.size and not _changes(one, other))


def _changes(mine: Layout, yours: Layout) -> list[str]:
    ours, theirs = ({m.name: m for m in each.members if m.name} for each in (mine, yours))
    pairs = [(member, theirs[name]) for name, member in ours.items() if name in theirs]
    moved = [
        f"{examples([a.name])} is at {a.measure} {a.position:.10g} against {b.position:.10g}"
        for a, b in pairs
        if a.position != b.position
    ]
    retyped = ((a, b) for a, b in pairs if a.scalar and b.scalar and a.scalar != b.scalar)
    return [*moved, *(f"{a.name} is a {a.scalar} against a {b.scalar}" for a, b in retyped)]


def _only_grew(one: Layout, other: Layout) -> bool:
    """Libraries add members at the end of a class that only they allocate."""
    return all(mine == yours for mine, yours in zip(one.members, other.members, strict=False))


def _first_difference(mine: Layout, yours: Layout, user: str, owner: str) -> str:
    ours, theirs = ([member.name for member in each.members] for each in (mine, yours))
    extra = [(name, user) for name in ours if name not in theirs]
    extra += [(name, owner) for name in theirs if name not in ours]
    parts = [f"only {label} has the member {examples([name])}" for name, label in extra[:1] if name]
    parts += _changes(mine, yours)[:1]
    return f": {', and '.join(parts)}" if parts else ""


def _inline_definitions(subject: Subject) -> Iterator[Finding]:
    """Of an inline function or variable one copy is kept, so every copy must mean the same."""
    found, reported = odr.conflicts(subject), set()
    for name, sources in found.functions.items():
        variants = {
            (s.link, s.bodies[name], *found.settings(s.bodies[name], s.command).items()): s
            for s in sources
        }
        pairs = combinations(variants.values(), 2)
        merged = (pair for pair in pairs if _are_merged(found, name, *pair))
        findings = (_by_source(subject, found, name, *pair) for pair in merged)
        if finding := next(filter(None, findings), None):
            reported.add(name)
            yield finding
    for name, copies in _inline_copies(subject).items():
        for (link, one), (other_link, other) in combinations(copies.values(), 2):
            is_merged = link is other_link or name in found.passing(link, other_link)
            if is_merged and name not in reported and (how := _by_content(name, one, other)):
                reported.add(name)
                yield _finding([link.output, one.path, other.path], name, one.name, other.name, how)


def _finding(files: list[Path], name: str, one: str, other: str, how: str) -> Finding:
    cause = f"{one} and {other} define {examples([name])} differently{how} Only one definition is "
    cause += "kept, and both use it."
    return DEFINITIONS_DIFFER.found(
        Severity.WARNING, files, [name], cause, _ONE_NAME, f"{one} {other}"
    )


def _are_merged(found: Conflicts, name: str, one: CompileUnit, other: CompileUnit) -> bool:
    """Whether the two units share one copy of the function, or of a template on its class."""
    if _STANDARD.match(name) or not (found.is_own(one.link) or found.is_own(other.link)):
        return False
    mine, yours = (each.users.get(odr.class_of(name), {}) for each in (one, other))
    symbols = {name, *(each for each in mine if mine[each] and yours.get(each))}
    merged = {each for each in symbols if _is_inline_in(each, one, other)}
    return bool(merged if one.link is other.link else merged & found.passing(one.link, other.link))


def _by_source(
    subject: Subject, found: Conflicts, name: str, one: CompileUnit, other: CompileUnit
) -> Finding | None:
    """Code differs with optimization. The source and the macros that it names do not."""
    here, there = one.bodies[name], other.bodies[name]
    mine, yours = odr.definition_at(here), odr.definition_at(there)
    files, labels = [one.path, other.path], (one.label(other), other.label(one))
    if mine and yours and mine[1].split() == yours[1].split():
        settings = [found.settings(here, one.command), found.settings(there, other.command)]
        if not (one.command and other.command) or settings[0] == settings[1]:
            return None
        user, owner = sorted((one, other), key=_is_library)
        difference, cure = odr.differing_options(subject, user, owner, here)
        finding = _finding(files, name, *labels, f", through a macro.{difference}")
        return replace(finding, fix=cure.strip())
    contents = {
        each.object.contents.get(name, each) if each.object else each for each in (one, other)
    }
    is_one_place = (Path(here.path).name, here.line) == (Path(there.path).name, there.line)
    # A weak function is there to be replaced, and a declaration has no body to compare.
    is_excused = any(re.search("(?i)weak|;", each[0]) for each in (mine, yours) if each)
    if len(contents) == 1 or is_excused or (is_one_place and not (mine and yours)):
        return None
    # Two headers may be releases of one library, which often work together, so they only warn.
    is_in_source = any(Path(u.bodies[name].path).name == Path(u.name).name for u in (one, other))
    finding = _finding(files, name, *labels, f": at {here} and at {there}.")
    return replace(finding, severity=error_if(bool(mine and yours and is_in_source)))


def _is_library(source: CompileUnit) -> bool:
    """Whether others link to it, and so get what its target makes PUBLIC."""
    binary = source.link.binary
    return bool(source.object and source.object.member) or bool(binary and binary.soname)


def _inline_copies(subject: Subject) -> dict[str, dict[object, tuple[LinkStep, ObjectFile]]]:
    """For each inline definition with more than one content, an object of each, in each link."""
    first: dict[str, object] = {}
    differing = set()
    for each in {o for link in subject.build.links for o in link.objects}:
        for name in each.contents.keys() - each.strong:
            content = (each.exports[name].size, each.contents[name])
            if first.setdefault(name, content) != content and not _STANDARD.match(name):
                differing.add(name)
    copies: dict[str, dict[object, tuple[LinkStep, ObjectFile]]] = defaultdict(dict)
    for link in subject.build.links:
        for each in link.objects:
            for name in sorted((differing & each.contents.keys()) - each.strong):
                variant = (link, each.exports[name].size, each.contents[name])
                copies[name].setdefault(variant, (link, each))
    return copies


def _by_content(name: str, one: ObjectFile, other: ObjectFile) -> str | None:
    """Without DWARF or commands: a variable's size or value, or one constant in the same code."""
    size, other_size = one.exports[name].size, other.exports[name].size
    is_data = one.exports[name].is_data
    mine, yours = one.contents[name], other.contents[name]
    if is_data and size != other_size:
        return f": it has {size:,} bytes in one and {other_size:,} in the other."
    changed = [at for at, (a, b) in enumerate(zip(mine, yours, strict=False)) if a != b]
    if size != other_size or not changed or one.producers != other.producers:
        return None
    if is_data:  # One compiler may compute at run time what it stores when it optimizes.
        return ": it starts with another value in each." if any(mine) and any(yours) else None
    is_constant = changed[-1] - changed[0] < 4 and _BEFORE_CONSTANT.search(mine[: changed[0]])
    return ": the code is the same but for one constant." if is_constant else None


CHECKS = (_class_layouts, _inline_definitions)
