"""glibc keeps one copy of a GNU_UNIQUE variable in a process, even across RTLD_LOCAL loads."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

from triage.auditing import naming
from triage.auditing.finding import Finding, Rule, error_if, examples
from triage.auditing.interposition import starts_alike
from triage.auditing.library_index import fits
from triage.auditing.loader import Load
from triage.auditing.subject import Subject
from triage.system.binary.model import Binary, Binding

UNIQUE_MISMATCH = Rule(
    "unique-mismatch",
    "Separate extensions share a variable that differs.",
    "glibc keeps one copy of a GNU_UNIQUE variable in a process, even under RTLD_LOCAL. Hide it, "
    "or build with -fno-gnu-unique.",
)
RULES = (UNIQUE_MISMATCH,)


def check(subject: Subject) -> Iterator[Finding]:
    loads: dict[Binary, list[Load]] = defaultdict(list)
    for load in subject.loads:
        for binary in filter(subject.is_ours, load.added if not load.root.is_program else ()):
            loads[binary].append(load)
    unique = {binary: _unique_names(binary) for binary in loads}
    for one, other in combinations(filter(unique.get, unique), 2):
        names = sorted(unique[one] & unique[other])
        if not names or not _may_meet(one, other, loads):
            continue
        sizes = {name: (one.exports[name][0].size, other.exports[name][0].size) for name in names}
        resized = [name for name in names if len(set(sizes[name])) > 1]
        changed = [n for n in names if n not in resized and not starts_alike(one, other, n)]
        if resized and not set(loads[one]) & set(loads[other]):  # Else it is a size-mismatch.
            first, second = sizes[resized[0]]
            difference = f"has {first:,} bytes in one and {second:,} in the other"
        elif changed:
            difference, resized = "starts with a different value in each", []
        else:
            continue
        hosted = all(any(load.host for load in loads[each]) for each in (one, other))
        yield UNIQUE_MISMATCH.found(
            error_if(hosted and (bool(resized) or not subject.is_shipped(one))),
            [one, other],
            resized + changed,
            f"{one.name} and {other.name} both define {examples(resized + changed)} as GNU_UNIQUE. "
            f"{examples((resized + changed)[:1])} {difference}. The loader keeps one copy for the "
            "whole process, even under RTLD_LOCAL: whichever file is loaded first wins.",
            "Build with -fvisibility=hidden or -fno-gnu-unique, or give each its own namespace.",
        )


def _unique_names(binary: Binary) -> set[str]:
    return {name for name in binary.looked_up if binary.exports[name][0].binding is Binding.UNIQUE}


def _may_meet(one: Binary, other: Binary, loads: dict[Binary, list[Load]]) -> bool:
    tags = {naming.python_tag(each.name) for each in (one, other)} - {None}
    hosts = [{load.host.program if load.host else None for load in loads[b]} for b in (one, other)]
    return fits(one, other) and len(tags) < 2 and bool(hosts[0] & hosts[1])
