"""Explains why a library does not export a name."""

import difflib
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path

from triage.auditing.subject import Subject
from triage.system.binary.demangle import demangle
from triage.system.binary.elf import SLIM_LTO_MARK
from triage.system.binary.model import Binary, Format

_LINKER_NAMES = frozenset({"_init", "_fini", "_end", "_edata", "__bss_start", SLIM_LTO_MARK})
_SHORTEST_NEAR_MISS = 3
_HIDING_OPTION = re.compile("version-script|exclude-libs")


@dataclass(frozen=True)
class Absence:
    """Why a name is not exported, and how to export it.

    `related` are the symbols, and `evidence` another file, that show the cause.
    """

    cause: str
    fix: str
    related: tuple[str, ...] = ()
    evidence: Path | None = None


def traced(subject: Subject, binary: Binary, name: str) -> Absence | None:
    """The cause, if the name itself is still there: in the file, or in what it was linked from."""
    if name in binary.exports and not binary.offers(name):
        version = binary.exports[name][0].version
        cause = f"It has only {name}@{version}, which is not a default version, so dlsym skips it."
        return Absence(cause, f"Make it the default: {name}@@{version}.")
    if found := mangled_among(binary.exports, name):
        cause = f'C++ mangled it to {found} ({demangle(found)}) for lack of extern "C".'
        return Absence(cause, 'Declare it extern "C".', (found,))
    spellings = _hidden_spellings(binary, name)
    if name in spellings:
        why = why_hidden(subject, binary, name)
        cause = f"It is defined, but as a local symbol: it was hidden {why.cause}."
        return replace(why, cause=cause)
    if found := mangled_among(spellings, name):
        cause = f'It is hidden, and C++ mangled it to {found} for lack of extern "C".'
        return Absence(cause, f'Declare it extern "C". {_EXPORT[binary.format]}', (found,))
    return _left_out(subject, binary, name)


def untraced(binary: Binary) -> Absence:
    """The best guess when the name has left no trace."""
    if SLIM_LTO_MARK in binary.exports or _hidden_spellings(binary, SLIM_LTO_MARK):
        return _slim_lto(binary, f"It holds the marker {SLIM_LTO_MARK}, so it was linked from")
    is_empty = not exported_names(binary)
    if is_empty and not binary.imports and {"GCC:", "LLD"} <= set(binary.producers.split()):
        return _slim_lto(binary, "It exports nothing, and was most likely linked from")
    opening = "It exports nothing at all. " if is_empty else ""
    left_out = "its source file was not compiled in, or it was left in a static archive, from "
    left_out += "which the linker takes only the members that something refers to"
    whole = f"Link the archive that has it whole ({_WHOLE[binary.format]})."
    if not binary.is_stripped:
        cause = f"{opening}The name is nowhere in the file: {left_out}."
        return Absence(cause, f"{whole} Add the archives to the audit to see which one that is.")
    return Absence(
        f"{opening}The file is stripped, so the cause cannot be seen: the name was hidden "
        f"({_HIDING[binary.format]}), or {left_out}.",
        f"{_EXPORT[binary.format]} Or else: {whole}",
    )


def near_miss(binary: Binary, name: str) -> Absence | None:
    """An export that is `name` with a prefix, a suffix or a typo."""
    names = [each for each in exported_names(binary) if not each.startswith(("_Z", "?"))]
    if not (found := nearest(name, names)):
        return None
    near, difference = found
    fix = f"Ask for {near}, or build the library so that the name is {name}."
    return Absence(f"It exports {near}: {difference}.", fix, (near,))


def nearest(name: str, names: Collection[str]) -> tuple[str, str] | None:
    """The one of `names` that was most likely meant, and how it differs from `name`."""
    longer = [each for each in names if name in each and len(name) >= _SHORTEST_NEAR_MISS]
    parts = (each for each in names if each in name)
    shorter = [each for each in parts if 2 * len(each) >= len(name) or name.endswith(f"_{each}")]
    if near := min(longer, key=len, default=None):
        return near, f"the same name with {_affixes(near, name)}"
    if near := max(shorter, key=len, default=None):
        return near, f"the same name without {_affixes(name, near)}"
    return (near, "the same name spelled differently") if (near := closest(name, names)) else None


def _affixes(longer: str, name: str) -> str:
    """The prefix and the suffix that `longer` adds to `name`, in words."""
    prefix, _, suffix = longer.partition(name)
    parts = (("prefix", prefix), ("suffix", suffix))
    return " and ".join(f"the {kind} {text}" for kind, text in parts if text)


def closest(name: str, names: Iterable[str]) -> str | None:
    """The one of `names` that `name` is most likely a misspelling of."""
    folded = {each.lower(): each for each in names}
    return next(map(folded.get, difflib.get_close_matches(name.lower(), folded, 1, 0.85)), None)


def exported_names(binary: Binary) -> list[str]:
    """Its exports, without those that every linker adds."""
    return [name for name in binary.exports if name not in _LINKER_NAMES]


def how_hidden(binary: Binary) -> Absence:
    """The ways in which the file's format hides a symbol, and how to undo them."""
    return Absence(_HIDING[binary.format], _EXPORT[binary.format])


_HIDING = {
    Format.ELF: "by its visibility (-fvisibility=hidden) or by a version script",
    Format.MACH_O: "by its visibility (-fvisibility=hidden) or by -exported_symbols_list",
    Format.PE: "because it lacks __declspec(dllexport), and no .def file lists it",
}
_VISIBLE = 'Declare it with __attribute__((visibility("default")))'
_EXPORT = {
    Format.ELF: f"{_VISIBLE}, and list it under `global:` in the version script if there is one.",
    Format.MACH_O: f"{_VISIBLE}, and add it to the -exported_symbols_list if there is one.",
    Format.PE: "Declare it with __declspec(dllexport), or list it in the .def file.",
}
_WHOLE = {
    Format.ELF: "-Wl,--whole-archive, or $<LINK_LIBRARY:WHOLE_ARCHIVE,...> in CMake",
    Format.MACH_O: "-Wl,-force_load",
    Format.PE: "/WHOLEARCHIVE",
}


def why_hidden(subject: Subject, binary: Binary, name: str) -> Absence:
    """What hid a symbol, as far as the file's own objects and its link line show."""
    for listing in subject.inputs.export_lists:
        if not any(fnmatchcase(name, entry.name) for entry in listing.entries):
            how = f"by the version script {listing.path.name}"
            return Absence(how, _EXPORT[binary.format], evidence=listing.path)
    build, link = subject.build, subject.build.link_of(binary)
    own = link.objects if binary.format is Format.ELF else build.objects
    if not (source := next((each for each in own if name in each.exports), None)):
        return how_hidden(binary)
    # Without a link line, objects with the same code cannot be told apart.
    twins = (each for each in build.own_objects if each.contents == source.contents)
    if not link.command and any((name in o.hidden) != (name in source.hidden) for o in twins):
        return how_hidden(binary)
    how, fix = f"by its visibility in {source.name}", f"{_VISIBLE}."
    if name in source.visible:
        words = link.command.words if link.command else ()
        options = " and ".join(filter(_HIDING_OPTION.search, words))
        how = f"by {options or 'a version script or --exclude-libs'}, "
        how += f"for {source.name} has it visible"
        fix = "List it under `global:` in the version script, or leave that option out."
    elif (command := build.command_of(source)) and command.has("-fvisibility=hidden"):
        how += f", which {command.target or 'the build'} compiles with -fvisibility=hidden"
        fix += " Or export everything, with -fvisibility=default."
        fix += build.cmake_line("target_compile_options", source, "-fvisibility=default")
    return Absence(how, fix, evidence=source.path)


def _left_out(subject: Subject, binary: Binary, name: str) -> Absence | None:
    link = subject.build.link_of(binary)
    # With a link line, what another target was built from is no evidence.
    candidates = [*link.objects, *link.left_out] if link.command else subject.build.objects
    if not (source := next((each for each in candidates if name in each.exports), None)):
        return None
    guess = untraced(binary)
    if source.is_slim_lto and (guess.related or not source.member):
        return _slim_lto(binary, f"It is defined in {source.name}, one of", source.path)
    if binary.is_stripped and (name in source.hidden or not source.member):
        cause = f"It is defined in {source.name}. {guess.cause}"
        return Absence(cause, guess.fix, evidence=source.path)
    if not source.member:
        cause = f"It is defined in {source.name}, which was not linked in."
        return Absence(cause, f"Add {source.name} to the link.", evidence=source.path)
    cause = f"It is defined in {source.name}, but was left in that static archive: the linker "
    cause += "takes only the members that something refers to."
    fix = f"Link {source.path.name} whole ({_WHOLE[binary.format]}), or link its objects directly."
    return Absence(cause, fix, evidence=source.path)


def _slim_lto(binary: Binary, opening: str, evidence: Path | None = None) -> Absence:
    linker = "lld" if "LLD" in binary.producers else "a linker without GCC's LTO plugin"
    cause = f"{opening} GCC's slim LTO objects. They hold no machine code, and {linker} cannot "
    cause += "compile them, so their code was silently dropped."
    fix = "Link with GNU ld and -flto (-fuse-ld=bfd), add -ffat-lto-objects, turn LTO off, or "
    fix += "compile with clang."
    return Absence(cause, fix, (SLIM_LTO_MARK,), evidence)


@lru_cache(maxsize=16)
def _hidden_spellings(binary: Binary, text: str) -> Sequence[str]:
    return [symbol.name for symbol in binary.hidden_symbols() if text in symbol.name]


def mangled_among(names: Iterable[str], name: str) -> str | None:
    """A C++ function called `name`, in any namespace."""
    function = re.compile(rf"[^(<]*(?<!\w){re.escape(name)}(?:\[abi:\w+\])?\([^()]*")
    candidates = (each for each in names if name in each and each != name)
    return next((each for each in candidates if function.match(demangle(each))), None)
