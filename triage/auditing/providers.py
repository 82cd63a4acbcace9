"""Who almost provides an unresolved import, and what stands in the way."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from triage.auditing import absence, naming
from triage.auditing.finding import examples
from triage.auditing.library_index import fits
from triage.auditing.loader import Load
from triage.auditing.subject import PYTHON_API, Subject
from triage.system.binary.demangle import demangle
from triage.system.binary.model import Binary, Format, Import

_NEW_ABI = re.compile(r"St7__cxx11|B5cxx11")
_LIBCXX = re.compile(r"St3__1")
_ABI_MARKS = re.compile(r"__cxx11::|__1::|\[abi:cxx11\]| ")
_STRING = "std::basic_string<char,std::char_traits<char>,std::allocator<char>>"
# Each is compared with every export in scope.
_MOST_COMPARED = 200


@dataclass(frozen=True)
class Reason:
    """Why some imports are unresolved, and the file that almost provides them.

    `cause` continues a sentence that ends with `names`.
    """

    names: Sequence[str]
    cause: str
    fix: str
    provider: Binary | None = None
    related: Sequence[str] = ()
    evidence: Path | None = None


_Explain = Callable[[Binary, Binary, list[str]], Reason | None]


def reasons(
    subject: Subject, load: Load, importer: Binary, lacking: Sequence[Import]
) -> Iterator[Reason]:
    """Explains the imports in `lacking`. Each name is in exactly one reason."""
    names = list(dict.fromkeys(each.name for each in lacking))
    in_scope = [each for each in load.scope if each is not importer]
    if importer.format is not Format.ELF and all(each.library for each in lacking):
        in_scope = list(dict.fromkeys(load.links[importer, each.library or ""] for each in lacking))
    steps: list[tuple[_Explain, Iterable[Binary]]] = [
        (_other_version, in_scope),
        (_other_spelling, in_scope),
        (_not_linked, _outside(subject, load, importer)),
        (_hidden, in_scope),
        (_without_rtti, in_scope),
    ]
    for explain, candidates in steps:
        for provider in candidates if names else ():
            if names and (reason := explain(importer, provider, names)):
                yield reason
                explained = set(reason.names)
                names = [name for name in names if name not in explained]
    if names:
        yield _undefined(subject, load, importer, names, lacking)


def matching_build(library: Binary) -> str:
    """The fix when a library is not the build that its user expects."""
    return f"Ship the {library.name} that it was linked against, or link it against this one."


def _outside(subject: Subject, load: Load, importer: Binary) -> Iterator[Binary]:
    if importer.format is Format.PE:
        return
    paths = dict.fromkeys(subject.index.candidates(load.root))
    is_loose = not subject.is_shipped(load.root)
    for path in paths:
        for binary in subject.index.at(path) if not is_loose or _is_near(subject, path) else ():
            if fits(binary, importer) and binary not in load.scope and not binary.is_program:
                yield binary


def _is_near(subject: Subject, path: Path) -> bool:
    """A build tree is full of libraries. Only those beside an audited file are worth reading."""
    return any(path.parent == binary.path.parent for binary in subject.binaries)


def _other_version(importer: Binary, provider: Binary, names: list[str]) -> Reason | None:
    if not (found := [name for name in names if name in provider.exports]):
        return None
    wanted = next(each.version for each in importer.imports if each.name == found[0])
    held = [str(symbol.version) for symbol in provider.exports[found[0]]]
    if wanted:
        cause = f" at version {wanted}, but {provider.name} has only {examples(held)}."
    else:
        cause = f" without a version, but {provider.name} has no default: only "
        cause += f"{found[0]}@{held[0]}."
    return Reason(
        found, cause, matching_build(provider), provider, [*filter(None, [wanted]), *held]
    )


def _other_spelling(importer: Binary, provider: Binary, names: list[str]) -> Reason | None:
    similar = {name: _overloads(provider, name) for name in names[:_MOST_COMPARED]}
    same = {n: o for n, others in similar.items() for o in others if _plain(o) == _plain(n)}
    if same:
        name, other = next(iter(same.items()))
        cause, fix = _abi_difference(importer, provider, name, other)
        return Reason(list(same), cause, fix, provider, list(same.values()))
    if naming.is_runtime(provider.name) or not (near := {n: o[0] for n, o in similar.items() if o}):
        return None
    name, other = next(iter(near.items()))
    cause = f", but {provider.name} exports {examples(list(near.values()))}"
    if _is_mangled(name) != _is_mangled(other):
        cause += ': one side lacks extern "C", so C++ mangled the name there.'
        fix = 'Declare it extern "C" in the header that both sides include.'
    else:
        cause += ": the two were built from different declarations."
        fix = "Build both against the same headers, with the same definitions."
    return Reason(list(near), cause, fix, provider, list(near.values()))


def _abi_difference(importer: Binary, provider: Binary, name: str, other: str) -> tuple[str, str]:
    if _LIBCXX.search(name + other):
        cause = f", which {provider.name} has for the other C++ library (libc++ or libstdc++)."
        return cause, "Build both with the same -stdlib."
    is_new = bool(_NEW_ABI.search(name))
    return (
        f", which {provider.name} has under the other std::string ABI: it was built with "
        f"_GLIBCXX_USE_CXX11_ABI={int(not is_new)}, and {importer.name} with {int(is_new)}.",
        f"Build {importer.name} with -D_GLIBCXX_USE_CXX11_ABI={int(not is_new)}, "
        f"or {provider.name} with {int(is_new)}.",
    )


def _overloads(provider: Binary, name: str) -> list[str]:
    """Exports with the same qualified name, whatever their parameters and linkage."""
    qualified = _qualified(name)
    word = re.findall(r"\w+", qualified.partition("<")[0] or name)[-1:]
    candidates = (each for each in provider.exports if word and word[0] in each and each != name)
    return [each for each in candidates if _qualified(each) == qualified]


def _qualified(name: str) -> str:
    return _plain(name).partition("(")[0]


def _plain(name: str) -> str:
    """The same for every standard library and ABI."""
    return _ABI_MARKS.sub("", demangle(name)).replace(_STRING, "std::string")


def _is_mangled(name: str) -> bool:
    return name.startswith(("_Z", "?"))


def _not_linked(importer: Binary, provider: Binary, names: list[str]) -> Reason | None:
    if not (found := [name for name in names if name in provider.exports]):
        return None
    cause = f", which {provider.name} exports, but it is not linked to that, and a library that "
    cause += "is opened with RTLD_LOCAL shares nothing."
    fix = f"Link {importer.name} to {provider.name}, after the objects that use it."
    return Reason(found, cause, fix, provider)


def _hidden(_importer: Binary, provider: Binary, names: list[str]) -> Reason | None:
    if provider.is_program and not provider.is_stripped:
        fix = f"Link {provider.name} with -rdynamic (ENABLE_EXPORTS in CMake)."
        how = "a program exports nothing unless it is asked to"
    else:
        hiding = absence.how_hidden(provider)
        fix = f"Export it from {provider.name}, or use only what that exports. {hiding.fix}"
        how = f"it is hidden {hiding.cause}"
    if not (found := absence.hidden_among(provider, names)):
        return None
    cause = f", which {provider.name} defines but does not export: {how}."
    return Reason(found, cause, fix, provider)


def _without_rtti(importer: Binary, provider: Binary, names: list[str]) -> Reason | None:
    """A library has a class's vtable or members, and no typeinfo for it."""

    def has_class(typeinfo: str) -> bool:
        name = typeinfo.removeprefix("_ZTI")
        inner = name[1:-1] if name.startswith("N") else name
        members = (f"_ZN{inner}", f"_ZNK{inner}")
        return f"_ZTV{name}" in provider.exports or any(
            e.startswith(members) for e in provider.exports
        )

    typeinfos = [name for name in names if name.startswith("_ZTI")][:_MOST_COMPARED]
    if not (found := list(filter(has_class, typeinfos))):
        return None
    cause = f". {provider.name} defines that class but has no typeinfo for it, so it was built "
    cause += f"without RTTI (-fno-rtti), and {importer.name} with it."
    fix = f"Build {importer.name} with -fno-rtti, or {provider.name} with RTTI (LLVM_ENABLE_RTTI)."
    return Reason(found, cause, fix, provider)


def _undefined(
    subject: Subject, load: Load, importer: Binary, names: list[str], lacking: Sequence[Import]
) -> Reason:
    library = next(each.library for each in lacking if each.name == names[0])
    if library:
        provider = load.links[importer, library]
        cause = (
            f" from {provider.name}, but the copy that is loaded is a build without that export."
        )
        return Reason(names, cause, matching_build(provider), provider)
    if all(map(PYTHON_API.match, names)) and subject.is_python(load):
        cause = f", which Python {subject.interpreter.version} does not export."
        return Reason(names, cause, "Build it with the headers of the Python that imports it.")
    for source in subject.objects:
        if source.visible.intersection(names) or source.hidden.intersection(names):
            cause = f", which is defined in {source.name} but was not linked in."
            fix = f"Link {source.path.name}, after the objects that use it."
            return Reason(names, cause, fix, evidence=source.path)
    stripped = [b.name for b in load.scope if b.is_stripped and subject.is_ours(b)]
    stripped = [name for name in stripped if name != importer.name]
    hint = f" It may be hidden in {examples(stripped)}, which is stripped." if stripped else ""
    return Reason(
        names,
        f", which nothing that is loaded with it defines.{hint}",
        "Link the object or library that defines it. With -Wl,-z,defs the linker checks that.",
    )
