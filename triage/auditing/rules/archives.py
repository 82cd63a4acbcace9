"""What goes wrong with static archives though the link succeeds."""

import re
from collections.abc import Iterator, Set
from itertools import combinations

from triage.auditing.build import LinkStep
from triage.auditing.finding import RULES, Finding, Severity, examples
from triage.auditing.subject import Subject
from triage.system.binary.model import Binary, ObjectFile

SHADOWED_MEMBER = RULES["shadowed-member"]
DROPPED_MEMBER = RULES["dropped-member"]
SPLIT_STATE = RULES["split-state"]

# What any static object or `#include <iostream>` refers to.
_RUNTIME = re.compile(
    r"_Z(?:n[wa]|d[la]|T[VI]|GV|Z?N?K?(?:S[tabsiod]|9__gnu_cxx))|_[^Z]|(?:mem|str)[a-z]+$|DW\."
    r"|.*ABIBreakingChecks"
)
_IOSTREAM = "_ZStL8__ioinit"
"""What `#include <iostream>` gives a file a static constructor for, before GCC 13."""
_REGISTERS = re.compile(r"(?i)regist|factory")
_SHARED = re.compile(r"^_ZZ|(?i:regist|instance|global)")
"""A registry or a singleton. `_ZZ` is a static inside a function."""
# Made by the compiler or a header, or of a library that is designed to be linked many times.
_HARMLESS = re.compile(
    r"_Z(?:G|T|Z?N?K?(?:S[tabsiod]|9__gnu_cxx|8nanobind|8pybind11|3fmt))|DW\.|__|\.L"
    r"|.*ABIBreakingChecks"
)


def _shadowed_members(subject: Subject) -> Iterator[Finding]:
    """Of a function that two archives define, the linker takes the first and reports nothing."""
    build = subject.build
    linked = {each.path for link in build.links for each in link.objects}
    # Without a link line, an archive that nothing was taken from may have been on any.
    unused = [each for each in build.own_objects if each.member and each.path not in linked]
    objects = {link.output.resolve(): link.objects for link in build.links}
    for link in build.links:
        is_guess = not (link.binary or link.command)
        rivals = [*link.left_out, *(() if link.command else unused)]
        rivals += (second for _, second in link.duplicates.values() if is_guess and second.member)
        if sources := {each.source for each in link.objects if each.member}:
            # A member also takes the place of a function in a shared library later on the line.
            shared = (o for path in link.named for o in objects.get(path, ()))
            rivals += sorted((o for o in shared if o.source not in sources), key=lambda o: o.name)
        for rival in dict.fromkeys(rivals):
            yield from _shadowed(subject, link, rival)


def _shadowed(subject: Subject, link: LinkStep, rival: ObjectFile) -> Iterator[Finding]:
    winners: dict[ObjectFile, list[str]] = {}
    for name in sorted(rival.strong & link.definitions.keys() - {"main"}):
        winner = link.definitions[name]
        # An object that is named on the link line replaces a member on purpose.
        if not isinstance(winner, ObjectFile) or not winner.member:
            continue
        if name in winner.strong and _may_differ(name, winner, rival):
            winners.setdefault(winner, []).append(name)
    for winner, names in winners.items():
        files = [link.output, winner.path, rival.path]
        cause = f"{winner.name} and {rival.name} both define {examples(names)}. "
        cause += "The linker takes the first for every caller, and says nothing of the other."
        fix = "Rename one, make it static, or link only one of "
        fix += f"{examples(subject.build.target_of(o) or o.path.name for o in (winner, rival))}."
        yield SHADOWED_MEMBER.found(Severity.WARNING, files, names, cause, fix)


def _may_differ(name: str, one: ObjectFile, other: ObjectFile) -> bool:
    """The same bytes may still refer to other strings and functions, where a relocation is due."""
    code = one.contents.get(name, b"")
    return code != other.contents.get(name) or (bytes(4) in code and one.source != other.source)


def _dropped_members(subject: Subject) -> Iterator[Finding]:
    """A member that registers itself is linked only if something else refers to it."""
    build = subject.build
    own = set(build.own_objects)
    for link in (each for each in build.links if each.binary or each.command):
        candidates = [each for each in link.left_out if each.has_initializer and each in own]
        others = subject.links_beside(link) if candidates else []
        in_process = {each.checksum for other in others for each in other.objects}
        for member in (each for each in candidates if each.checksum not in in_process):
            # What another target refers to is ordinary code, which this one does not need.
            is_ordinary = any(not member.strong.isdisjoint(each.undefined) for each in own)
            if not is_ordinary and (names := _registers_with(link, member)):
                yield _dropped(subject, link, member, names)


def _registers_with(link: LinkStep, member: ObjectFile) -> list[str]:
    """The functions and inline variables through which its constructor can leave a trace."""
    shared = (n for n in member.variables if n in member.exports and n not in member.strong)
    names = [name for name in sorted([*member.undefined, *shared]) if not _RUNTIME.match(name)]
    registering = list(filter(_REGISTERS.search, [*names, *member.variables]))
    # A member that exports no function can be there only for its constructor.
    has_functions = any(not member.exports[name].is_data for name in member.strong)
    is_iostream_only = _IOSTREAM in member.variables and all(map(_HARMLESS.match, member.variables))
    used = (n in each.exports or n in each.undefined for n in names for each in link.objects)
    if (has_functions and is_iostream_only) or not names or not (link.command or any(used)):
        return []
    return registering or ([] if has_functions else names)


def _dropped(subject: Subject, link: LinkStep, member: ObjectFile, names: list[str]) -> Finding:
    build = subject.build
    fix = f"Link {member.path.name} with -Wl,--whole-archive, or make it an object library."
    if (target := link.command and link.command.target) and (library := build.target_of(member)):
        fix += f" In CMake 3.24 or later, add `set_property(TARGET {target} PROPERTY "
        fix += f"LINK_LIBRARY_OVERRIDE_{library} WHOLE_ARCHIVE)`."
    files = [link.output, member.path]
    cause = f"{member.name} has a static constructor and uses {examples(names[:2])}, but nothing "
    cause += f"refers to it, so it is left out of {link.output.name} and the constructor never "
    cause += "runs."
    topic = f"{link.output} {member.path}"
    return DROPPED_MEMBER.found(Severity.WARNING, files, [member.name, *names], cause, fix, topic)


def _split_state(subject: Subject) -> Iterator[Finding]:
    """An object with state, private to each of two files of one process, has that state twice."""
    if not subject.build.own_objects:
        return
    neighbours = set(subject.neighbours)
    hosted = [each for each in subject.plugins if subject.first_load(each).host]
    # A host's plugins, and Python's extensions, share a process though they share no scope.
    siblings = [*combinations(subject.extensions, 2), *combinations(hosted, 2)]
    for pair in dict.fromkeys([*subject.neighbours, *siblings]):
        links = [subject.build.link_of(each) for each in pair]
        for member in links[1].objects:
            twins = (links[0].definitions.get(name) for name in sorted(member.strong))
            twin = next((each for each in twins if isinstance(each, ObjectFile)), None)
            if twin and twin.source == member.source:
                # What the second file looks up, it gets from the first: that is no private copy.
                merged = pair[1].looked_up & pair[0].exports.keys() if pair in neighbours else set()
                yield from _split(subject, pair, member if member.member else twin, merged)


def _split(
    subject: Subject, pair: tuple[Binary, Binary], member: ObjectFile, merged: Set[str]
) -> Iterator[Finding]:
    inline = member.exports.keys() - member.strong
    state = [n for n in member.variables if not (_HARMLESS.match(n) or n in inline or n in merged)]
    if not state or (not merged.isdisjoint(member.strong) and member.strong.isdisjoint(state)):
        return
    # Two files that make the same calls may each be served by their own copy, as by a cache.
    links = map(subject.build.link_of, pair)
    mine, theirs = ({n for o in s.objects for n in o.undefined & member.strong} for s in links)
    is_apart = mine and mine == theirs and not any(map(_SHARED.search, (*state, *mine)))
    cause = f"{pair[1].name} and {pair[0].name} each hold a private copy of {member.name}, and so "
    cause += f"of {examples(state)}. What one stores there, the other does not see."
    fix = f"Make {member.path.name} a shared library with default visibility, and link both to it."
    if not member.member:
        fix = f"Compile {member.source} into only one of them, and export it from there."
    elif target := subject.build.target_of(member):
        fix += f" In CMake, write SHARED in add_library({target} ...)."
    severity = Severity.NOTE if is_apart else Severity.WARNING
    topic = f"{sorted(each.name for each in pair)} {member.path}"
    yield SPLIT_STATE.found(severity, [pair[1], pair[0], member], state, cause, fix, topic)


CHECKS = (_shadowed_members, _dropped_members, _split_state)
