"""A class that passes between two files must be laid out alike in both. Only DWARF shows it."""

from collections.abc import Iterator

from triage.auditing.finding import UNCHECKED, Finding, Rule, Severity, error_if, examples
from triage.auditing.subject import Subject, abi_edges
from triage.system.binary.layouts import Layout, Types, read_types
from triage.system.binary.model import Binary, UnreadableError

LAYOUT_MISMATCH = Rule(
    "layout-mismatch",
    "Two files lay out a class that they share differently.",
    "Each file reads members at the offsets that it was compiled with, so one sees garbage. Build "
    "both from one header with the same options.",
)
RULES = (LAYOUT_MISMATCH,)

DWARF_BUDGET = 8 << 20
"""Bytes of `.debug_info` that one audit reads. pyelftools takes about 2 s and 50 MB for each MB."""


def check(subject: Subject) -> Iterator[Finding]:
    edges = abi_edges(subject).items() if any(each.debug_size for each in subject.ours) else ()
    pairs = {pair: names for pair, names in edges if all(each.debug_size for each in pair)}
    types: dict[Binary, Types] = {}
    skipped: dict[Binary, None] = {}
    budget = DWARF_BUDGET
    for pair in sorted(pairs, key=lambda pair: sum(each.debug_size for each in pair)):
        unread = [each for each in pair if each not in types]
        if (cost := sum(each.debug_size for each in unread)) > budget:
            skipped.update(dict.fromkeys(unread))
            continue
        budget -= cost
        for binary in unread:
            try:
                types[binary] = read_types(binary.path)
            except UnreadableError:
                types[binary], skipped[binary] = Types(), None
        yield from _compare(subject, *pair, types, sorted(pairs[pair]))
    if skipped:
        cause = f"Class layouts in {examples([each.name for each in skipped])} were not compared: "
        limit = f"the {DWARF_BUDGET >> 20} MB that one audit reads"
        cause += f"the DWARF is damaged, or beyond {limit}."
        yield UNCHECKED.found(Severity.NOTE, skipped, (), cause, "Audit fewer files at a time.")


def _compare(
    subject: Subject, user: Binary, provider: Binary, types: dict[Binary, Types], symbols: list[str]
) -> Iterator[Finding]:
    ours, theirs = types[user], types[provider]
    # Compilers often describe a function only in the file that defines it.
    passed = ours.used_by(symbols) | theirs.used_by(symbols)
    differing = [
        name
        for name in sorted(passed)
        if (one := ours.layouts.get(name))
        and (other := theirs.layouts.get(name))
        and not any(_agree(mine, yours) for mine in one for yours in other)
    ]
    if not differing:
        return
    # The innermost class is the cause: those that hold it only follow.
    differing.sort(key=lambda name: len((theirs.parts[name] - {name}).intersection(differing)))
    name = differing[0]
    mine, yours = (min(each.layouts[name], key=repr) for each in (ours, theirs))
    others = f" The same goes for {examples(differing[1:])}." if differing[1:] else ""
    yield LAYOUT_MISMATCH.found(
        error_if(not subject.is_shipped(user) or not _only_grew(mine, yours)),
        [user, provider],
        [*differing, passed[name]],
        f"{name} has {mine.size:,} bytes in {user.name} and {yours.size:,} in {provider.name}"
        f"{_first_difference(mine, yours, user, provider)}. It passes between them through "
        f"{examples([passed[name]])}.{others}",
        "Build both from the same header, with the same -D options and packing.",
    )


def _agree(one: Layout, other: Layout) -> bool:
    """A member may be renamed, as long as none moves."""
    offsets = dict(other.members)
    is_moved = any(name and offsets.get(name, at) != at for name, at in one.members)
    return one.size == other.size and not is_moved


def _only_grew(one: Layout, other: Layout) -> bool:
    """Libraries add members at the end of a class that only they allocate."""
    return all(mine == yours for mine, yours in zip(one.members, other.members, strict=False))


def _first_difference(mine: Layout, yours: Layout, user: Binary, provider: Binary) -> str:
    ours, theirs = dict(mine.members), dict(yours.members)
    extra = [(name, user) for name in ours if name not in theirs]
    extra += [(name, provider) for name in theirs if name not in ours]
    moved = [name for name in ours if theirs.get(name, ours[name]) != ours[name]]
    parts = [f"only {binary.name} has the member {name}" for name, binary in extra[:1]]
    parts += [f"{n} is at offset {ours[n] / 8:g} against {theirs[n] / 8:g}" for n in moved[:1]]
    return f": {', and '.join(parts)}" if parts else ""
