"""Who almost provides an unresolved import, and what stands in the way."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import permutations
from pathlib import Path

from triage.auditing import absence, naming
from triage.auditing.build import BuildCommand, BuildFolder, File
from triage.auditing.finding import examples
from triage.auditing.library_index import fits
from triage.auditing.loader import Load
from triage.auditing.subject import PYTHON_API, Subject
from triage.system.binary.demangle import demangle
from triage.system.binary.model import Binary, Format, Import, ObjectFile

_NEW_ABI = re.compile(r"St7__cxx11|B5cxx11")
_LIBCXX = re.compile(r"St3__1")
_ABI_MARKS = re.compile(r"__cxx11::|__1::|\[abi:cxx11\]| ")
_STRING = "std::basic_string<char,std::char_traits<char>,std::allocator<char>>"
_CXX_RUNTIME = re.compile(
    r"__(?:cxa|gxx)_|_Unwind_|_Z(?:n[wa]|d[la]|(?:T[VIT])?N?K?(?:S[tabsiod]|10__cxxabi))"
)
_ABI_GUARDS = ("_ZN4llvm24DisableABIBreakingChecksE", "_ZN4llvm23EnableABIBreakingChecksE")
# Each is compared with every export in scope.
_MOST_COMPARED = 200


@dataclass(frozen=True)
class _RuntimeOption:
    """A compiler option whose code calls into a runtime, and what to give CMake for that."""

    symbols: re.Pattern[str]
    option: str
    on_link_line: str
    fix: str
    function: str
    argument: str


def _linked_too(symbols: str, option: str, on_link_line: str) -> _RuntimeOption:
    fix = f"Pass {option} to the link too, or compile without it."
    return _RuntimeOption(
        re.compile(symbols), option, on_link_line, fix, "target_link_options", option
    )


_RUNTIME_OPTIONS = (
    _linked_too("(?:GOMP|__kmpc|omp)_.*", "-fopenmp", "-fopenmp.*"),
    _linked_too("__asan_.*", "-fsanitize=address", "-fsanitize=.*address.*"),
    _linked_too("__ubsan_.*", "-fsanitize=undefined", "-fsanitize=.*"),
    _linked_too("__tsan_.*", "-fsanitize=thread", "-fsanitize=.*thread.*"),
    _linked_too(
        "(?:__gcov|llvm_gcda|llvm_gcov)_.*", "--coverage", "--coverage|-fprofile-.*|-lgcov"
    ),
    _RuntimeOption(
        re.compile(r"_ZGV[b-en][NM]\d+\w+"),
        "-ffast-math, which calls the vector functions of libmvec",
        r"-lm|.*\+\+.*",
        "Link with -lm, which brings libmvec along, or compile without -ffast-math.",
        "target_link_libraries",
        "m",
    ),
    _RuntimeOption(
        re.compile(r"__\w+_finite"),
        "-ffast-math against a glibc before 2.31, which dropped these names",
        "",
        "Compile it, and the static libraries in it, with -fno-finite-math-only.",
        "target_compile_options",
        "-fno-finite-math-only",
    ),
)


@dataclass(frozen=True)
class Explanation:
    """Why some imports are unresolved, and the file that almost provides them.

    `cause` continues a sentence that ends with `names`.
    """

    names: Sequence[str]
    cause: str
    fix: str
    provider: File | None = None
    related: Sequence[str] = ()
    cmake: tuple[str, File, File | str] | None = None
    """The CMake function that makes the fix, the file whose target it is for, and its argument."""

    def full_fix(self, build: BuildFolder) -> str:
        """The fix, with the line to add if the build's targets are known."""
        if not self.cmake:
            return self.fix
        function, file, argument = self.cmake
        if isinstance(file, Binary) and function.startswith("target_compile"):
            symbols = {*self.names, *self.related}
            objects = (
                o for o in build.link_of(file).objects if symbols & {*o.undefined, *o.exports}
            )
            file = next(objects, file)
        text = argument if isinstance(argument, str) else build.library_name(argument)
        return self.fix + build.cmake_line(function, file, text)


Step = tuple[Callable[[File, File, list[str]], Explanation | None], Iterable[File]]
"""An explanation, and the files to try it on."""


def reasons(
    subject: Subject, load: Load, importer: Binary, lacking: Sequence[Import]
) -> Iterator[Explanation]:
    """Explains the imports in `lacking`. Each name is in exactly one reason."""
    names = list(dict.fromkeys(each.name for each in lacking))
    in_scope = [each for each in load.scope if each is not importer]
    if importer.format is not Format.ELF and all(each.library for each in lacking):
        in_scope = list(dict.fromkeys(load.links[importer, each.library or ""] for each in lacking))
    steps: list[Step] = [
        (other_assertions, in_scope),
        (
            partial(hidden, subject),
            (b for b in in_scope if b.is_program and not subject.is_python(load)),
        ),
        (_other_version, in_scope),
        (other_spelling, in_scope),
        (_not_loaded, _outside(subject, load, importer)),
        (partial(hidden, subject), in_scope),
        (without_rtti, in_scope),
        (not_linked, _archives(subject, importer, names)),
    ]
    found, names = explain(importer, names, steps)
    yield from found
    if names:
        yield _undefined(subject, load, importer, names, lacking)


def explain(
    importer: File, names: list[str], steps: Iterable[Step]
) -> tuple[list[Explanation], list[str]]:
    """Tries each step on the names that are left. Returns the reasons, and the other names."""
    found = list(_compiler_options(importer, names))
    names = [name for name in names if not any(name in each.names for each in found)]
    for explanation, candidates in steps:
        for provider in candidates if names else ():
            if reason := explanation(importer, provider, names):
                found.append(reason)
                explained = set(reason.names)
                if not (names := [name for name in names if name not in explained]):
                    break
    return found, names


def is_supplied_by(name: str, command: BuildCommand | None) -> bool:
    """Whether the compiler's driver adds a runtime for the symbol, as far as one can tell."""
    options = (each for each in _RUNTIME_OPTIONS if each.symbols.fullmatch(name))
    return any(not command or command.has(each.on_link_line) for each in options)


def _compiler_options(importer: File, names: list[str]) -> Iterator[Explanation]:
    """Symbols that a compiler option brings in, and that the same option would link."""
    for each in _RUNTIME_OPTIONS:
        if found := list(filter(each.symbols.fullmatch, names)):
            cause = f", which comes from compiling with {each.option}."
            yield Explanation(
                found, cause, each.fix, cmake=(each.function, importer, each.argument)
            )


def other_assertions(importer: File, provider: File, names: list[str]) -> Explanation | None:
    """LLVM's headers refer to one of two variables, so that a mixed build does not link."""
    for has_them, (wanted, held) in enumerate(permutations(_ABI_GUARDS)):
        if wanted in names and held in provider.exports:
            states = ["without", "with"][:: -1 if has_them else 1]
            cause = f", but {provider.name} has {examples([held])}: a mismatch of assertions. "
            cause += f"{importer.name} was compiled against the headers of an LLVM {states[0]} "
            cause += f"them (LLVM_ENABLE_ABI_BREAKING_CHECKS), and that one is built {states[1]}."
            fix = "Compile against the headers of the LLVM that is linked (LLVM_DIR and MLIR_DIR), "
            fix += f"or build that with -DLLVM_ENABLE_ASSERTIONS={'ON' if has_them else 'OFF'}."
            return Explanation([wanted], cause, fix, provider, [held])
    return None


def spellings(printed: str, names: Iterable[str]) -> list[str]:
    """Those of `names` that a linker prints like this. Demanglers differ in their spaces."""
    word, wanted = _last_word(printed), printed.replace(" ", "")
    return sorted(n for n in names if word in n and demangle(n).replace(" ", "") == wanted)


def not_linked(importer: File, provider: File, names: list[str]) -> Explanation | None:
    if not (found := [name for name in names if name in provider.exports]):
        return None
    cause = f", which {provider.name} has, but that is not linked to it."
    fix = f"Link {provider.path.name}, after the objects that use it."
    if isinstance(provider, ObjectFile) and not provider.member:
        fix = f"Add {provider.source or provider.name} to the sources, or to a linked library."
        return Explanation(found, cause, fix, provider)
    return Explanation(
        found, cause, fix, provider, cmake=("target_link_libraries", importer, provider)
    )


def matching_build(library: File) -> str:
    """The fix when a library is not the build that its user expects."""
    return f"Ship the {library.name} that it was linked against, or link it against this one."


def _outside(subject: Subject, load: Load, importer: Binary) -> Iterator[Binary]:
    if importer.format is Format.PE:
        return
    paths = dict.fromkeys(subject.index.candidates(load.root))
    is_loose = not subject.is_shipped(load.root)
    for path in paths:
        for binary in subject.index.at(path) if not is_loose or _is_near(subject, path) else ():
            is_module = binary in subject.extensions and load.root not in subject.extensions
            if fits(binary, importer) and not (
                binary in load.scope or binary.is_program or is_module
            ):
                yield binary


def _archives(subject: Subject, importer: Binary, names: list[str]) -> Iterator[File]:
    """The objects of the build, archived ones first, and the libraries that it could link."""
    link = subject.build.link_of(importer)
    others = (each for each in subject.build.objects if each not in link.objects)
    yield from sorted(others, key=lambda each: not each.member)
    yield from subject.build.installed(link, names)


def _is_near(subject: Subject, path: Path) -> bool:
    """A build tree is full of libraries. Only those beside an audited file are worth reading."""
    return any(path.parent == binary.path.parent for binary in subject.binaries)


def _other_version(importer: File, provider: File, names: list[str]) -> Explanation | None:
    assert isinstance(importer, Binary) and isinstance(provider, Binary)
    if not (found := [name for name in names if name in provider.exports]):
        return None
    wanted = next(each.version for each in importer.imports if each.name == found[0])
    held = [str(symbol.version) for symbol in provider.exports[found[0]]]
    if wanted:
        cause = f" at version {wanted}, but {provider.name} has only {examples(held)}."
    else:
        cause = f" without a version, but {provider.name} has no default: only "
        cause += f"{found[0]}@{held[0]}."
    return Explanation(
        found, cause, matching_build(provider), provider, [*filter(None, [wanted]), *held]
    )


def other_spelling(importer: File, provider: File, names: list[str]) -> Explanation | None:
    similar = {name: _overloads(provider, name) for name in names[:_MOST_COMPARED]}
    same = {n: o for n, others in similar.items() for o in others if _plain(o) == _plain(n)}
    if same:
        name, other = next(iter(same.items()))
        cause, fix = _abi_difference(importer, provider, name, other)
        old = provider if _NEW_ABI.search(name) else importer
        line = ("target_compile_options", old, "-U_GLIBCXX_USE_CXX11_ABI")
        cmake = None if _LIBCXX.search(name + other) else line
        return Explanation(list(same), cause, fix, provider, list(same.values()), cmake=cmake)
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
    return Explanation(list(near), cause, fix, provider, list(near.values()))


def _abi_difference(importer: File, provider: File, name: str, other: str) -> tuple[str, str]:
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


def _overloads(provider: File, name: str) -> list[str]:
    """Exports with the same qualified name, whatever their parameters and linkage."""
    qualified, word = _qualified(name), _last_word(name)
    candidates = (each for each in provider.exports if word in each and each != name)
    return [each for each in candidates if _qualified(each) == qualified]


@lru_cache(maxsize=1024)
def _last_word(name: str) -> str:
    """A part of the name that every mangling of it holds."""
    words = re.findall(r"\w+", re.split(r"[<(\[]|operator", demangle(name))[0])
    return str(words[-1]) if words else ""


def _qualified(name: str) -> str:
    return _plain(name).replace("(anonymousnamespace)::", "").partition("(")[0]


@lru_cache(maxsize=1024)
def _plain(name: str) -> str:
    """The same for every standard library and ABI."""
    return _ABI_MARKS.sub("", demangle(name)).replace(_STRING, "std::string")


def _is_mangled(name: str) -> bool:
    return name.startswith(("_Z", "?"))


def _not_loaded(importer: File, provider: File, names: list[str]) -> Explanation | None:
    if not (found := [name for name in names if name in provider.exports]):
        return None
    cause = f", which {provider.name} exports, but it is not linked to that, and a library that "
    cause += "is opened with RTLD_LOCAL shares nothing."
    fix = f"Link {importer.name} to {provider.name}, after the objects that use it."
    return Explanation(
        found, cause, fix, provider, cmake=("target_link_libraries", importer, provider)
    )


def hidden(
    subject: Subject, _importer: File, provider: File, names: list[str]
) -> Explanation | None:
    if isinstance(provider, ObjectFile):
        static = {
            _qualified(each)
            for each in provider.private
            if any(_last_word(n) in each for n in names[:_MOST_COMPARED])
        }
        found = [name for name in names if _qualified(name) in static]
        cause = f", which {provider.name} defines, but as static or in an anonymous namespace."
        return (
            Explanation(found, cause, "Give it external linkage there.", provider)
            if found
            else None
        )
    if not (found := absence.hidden_among(provider, names)):
        return None
    cause = f", which {provider.name} defines but does not export: "
    if provider.is_program:
        cause += "a program exports nothing unless it is asked to."
        fix = f"Link {provider.name} with -rdynamic (ENABLE_EXPORTS in CMake)."
        return Explanation(
            found, cause, fix, provider, cmake=("target_link_options", provider, "-rdynamic")
        )
    hiding = absence.why_hidden(subject, provider, found[0])
    fix = f"Export it from {provider.name}, or use only what that exports. {hiding.fix}"
    return Explanation(found, f"{cause}it is hidden {hiding.cause}.", fix, provider)


def without_rtti(importer: File, provider: File, names: list[str]) -> Explanation | None:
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
    return Explanation(
        found, cause, fix, provider, cmake=("target_compile_options", importer, "-fno-rtti")
    )


def _undefined(
    subject: Subject, load: Load, importer: Binary, names: list[str], lacking: Sequence[Import]
) -> Explanation:
    library = next(each.library for each in lacking if each.name == names[0])
    if library:
        provider = load.links[importer, library]
        cause = (
            f" from {provider.name}, but the copy that is loaded is a build without that export."
        )
        return Explanation(names, cause, matching_build(provider), provider)
    if all(map(PYTHON_API.match, names)) and subject.is_python(load):
        cause = f", which Python {subject.interpreter.version} does not export."
        return Explanation(names, cause, "Build it with the headers of the Python that imports it.")
    if all(_CXX_RUNTIME.match(name) for name in names) and not any(
        "c++" in b.name for b in load.scope
    ):
        cause = ", which the C++ runtime has, but it was linked by the C compiler."
        return Explanation(
            names,
            cause,
            "Link it with g++ or clang++.",
            cmake=("target_link_libraries", importer, "stdc++"),
        )
    stripped = [b.name for b in load.scope if b.is_stripped and subject.is_ours(b)]
    stripped = [name for name in stripped if name != importer.name]
    hint = f" It may be hidden in {examples(stripped)}, which is stripped." if stripped else ""
    return Explanation(
        names,
        f", which nothing that is loaded with it defines.{hint}",
        "Link the object or library that defines it. With -Wl,-z,defs the linker checks that.",
    )
