"""Explains an undefined symbol: which file almost provides it, and what stands in the way."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import permutations

from triage.auditing import absence, naming
from triage.auditing.build import BuildCommand, File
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
# For each compiler option: the symbols that it makes code call, and what supplies them on a link.
_RUNTIME_OPTIONS = {
    "-fopenmp": ("(?:GOMP|__kmpc|omp)_.*", "-fopenmp.*"),
    "-fsanitize=address": ("__asan_.*", "-fsanitize=.*address.*"),
    "-fsanitize=undefined": ("__ubsan_.*", "-fsanitize=.*"),
    "-fsanitize=thread": ("__tsan_.*", "-fsanitize=.*thread.*"),
    "--coverage": ("(?:__gcov|llvm_gcda|llvm_gcov)_.*", "--coverage|-fprofile-.*|-lgcov"),
}
_DECLARE_AS_C = 'Declare it extern "C" in the header that both sides include.'
_VECTOR_MATH = r"_ZGV[b-en][NM]\d+\w+"
_FINITE_MATH = r"__\w+_finite"


@dataclass(frozen=True)
class Explanation:
    """Why some names are undefined. `cause` continues a sentence that ends with `names`."""

    names: Sequence[str]
    cause: str
    fix: str
    provider: File | None = None
    """The file that almost provides them."""
    related: Sequence[str] = ()


class Explainer:
    """Collects the explanations for the names that `user` lacks.

    Each public method tries one cause on some files, and takes what that explains out of `names`.
    """

    def __init__(self, subject: Subject, user: File, names: Iterable[str]) -> None:
        self._subject, self._user = subject, user
        self.names = list(dict.fromkeys(names))
        self.found: list[Explanation] = []
        self._compiler_options()

    def add(self, reason: Explanation) -> None:
        self.found.append(reason)
        explained = set(reason.names)
        self.names = [name for name in self.names if name not in explained]

    def other_assertions(self, files: Iterable[File]) -> None:
        """LLVM's headers refer to one of two variables, so that a mixed build does not link."""
        for has_them, (wanted, held) in enumerate(permutations(_ABI_GUARDS)):
            holders = (each for each in files if wanted in self.names and held in each.exports)
            if provider := next(holders, None):
                mine, theirs = ("with", "without") if has_them else ("without", "with")
                cause = f", but {provider.name} has {examples([held])}: a mismatch of assertions. "
                cause += f"{self._user.name} was compiled against the headers of an LLVM {mine} "
                cause += f"them (LLVM_ENABLE_ABI_BREAKING_CHECKS), and that one is built {theirs}."
                fix = "Compile against the headers of the linked LLVM (LLVM_DIR and MLIR_DIR), "
                fix += f"or build that with -DLLVM_ENABLE_ASSERTIONS={'ON' if has_them else 'OFF'}."
                self.add(Explanation([wanted], cause, fix, provider, [held]))

    def not_linked(self, files: Iterable[File]) -> None:
        for provider in self._while_unexplained(files):
            if not (found := [name for name in self.names if name in provider.exports]):
                continue
            cause = f", which {provider.name} has, but that is not linked to it."
            is_shared = isinstance(provider, Binary) and isinstance(self._user, Binary)
            linked = f"{self._user.name} to " if is_shared else ""
            fix = f"Link {linked}{provider.path.name}, after the objects that use it."
            fix += self._subject.build.cmake_link_line(self._user, provider)
            if isinstance(provider, ObjectFile) and not provider.member:
                fix = f"Add {provider.source or provider.name} to its sources, or to a library's."
            elif is_shared:
                cause += " A library that is opened with RTLD_LOCAL shares nothing."
            self.add(Explanation(found, cause, fix, provider))

    def other_version(self, libraries: Iterable[Binary], lacking: Sequence[Import]) -> None:
        for provider in libraries:
            if found := [name for name in self.names if name in provider.exports]:
                wanted = next(each.version for each in lacking if each.name == found[0])
                held = [str(symbol.version) for symbol in provider.exports[found[0]]]
                cause = f" at version {wanted}, but {provider.name} has only {examples(held)}."
                if not wanted:
                    cause = f" without a version, but {provider.name} has no default: only "
                    cause += f"{found[0]}@{held[0]}."
                related = [wanted, *held] if wanted else held
                self.add(Explanation(found, cause, matching_build(provider), provider, related))

    def other_spelling(self, files: Iterable[File]) -> None:
        """The name exists for another C++ ABI, with other parameters, or with other linkage."""
        for provider in self._while_unexplained(files):
            similar = {name: _overloads(provider, name) for name in self.names[:_MOST_COMPARED]}
            same = {n: o for n, others in similar.items() for o in others if _plain(o) == _plain(n)}
            near = {name: others[0] for name, others in similar.items() if others}
            if same:
                cause, fix = self._abi_difference(provider, *next(iter(same.items())))
                self.add(Explanation(list(same), cause, fix, provider, list(same.values())))
            elif near and not naming.is_runtime(provider.name):
                how = "the two were built from different declarations"
                fix = "Build both against the same headers, with the same definitions."
                if len({name.startswith(("_Z", "?")) for name in next(iter(near.items()))}) > 1:
                    how = 'one side lacks extern "C", so C++ mangled the name there'
                    fix = _DECLARE_AS_C
                cause = f", but {provider.name} exports {examples(near.values())}: {how}."
                self.add(Explanation(list(near), cause, fix, provider, list(near.values())))

    def in_namespace(self, files: Iterable[File]) -> None:
        """A C name is a function in some namespace. That may be chance, so it is tried last."""
        for provider in self._while_unexplained(files):
            for name in [each for each in self.names if not each.startswith("_")][:_MOST_COMPARED]:
                if other := absence.mangled_among(provider.exports, name):
                    cause = f', but {provider.name} has {examples([other])}, without extern "C".'
                    self.add(Explanation([name], cause, _DECLARE_AS_C, provider, [other]))

    def hidden(self, files: Iterable[File]) -> None:
        for provider in self._while_unexplained(files):
            if not (found := _private_among(provider, self.names)):
                continue
            cause = f", which {provider.name} defines but does not export: "
            if isinstance(provider, ObjectFile):
                cause += "it is declared as static, or in an anonymous namespace."
                fix = "Give it external linkage there."
            elif provider.is_program and not self._is_hidden_in_object(provider, found[0]):
                cause += "a program exports nothing unless it is asked to."
                fix = f"Link {provider.name} with -rdynamic (ENABLE_EXPORTS in CMake)."
                fix += self._subject.build.cmake_line("target_link_options", provider, "-rdynamic")
            else:
                hiding = absence.why_hidden(self._subject, provider, found[0])
                cause += f"it is hidden {hiding.cause}."
                fix = f"Export it from {provider.name}, or use only what that exports. {hiding.fix}"
            self.add(Explanation(found, cause, fix, provider))

    def without_rtti(self, files: Iterable[File]) -> None:
        """A file has a class's vtable or members, and no typeinfo for it."""
        user = self._user.name
        for provider in self._while_unexplained(files):
            typeinfos = [name for name in self.names if name.startswith("_ZTI")][:_MOST_COMPARED]
            if found := [name for name in typeinfos if _has_class(provider, name[4:])]:
                cause = f". {provider.name} defines that class but has no typeinfo for it, so it "
                cause += f"was built without RTTI (-fno-rtti), and {user} with it."
                fix = f"Build {user} with -fno-rtti, or {provider.name} with RTTI "
                fix += "(LLVM_ENABLE_RTTI)." + self._compile_line(self._user, found, "-fno-rtti")
                self.add(Explanation(found, cause, fix, provider))

    def _compiler_options(self) -> None:
        """Explains the symbols that a compiler option brings in."""
        build, opening = self._subject.build, ", which comes from compiling with"
        for option, (symbols, _) in _RUNTIME_OPTIONS.items():
            if found := self._matching(symbols):
                fix = f"Pass {option} to the link too, or compile without it."
                fix += build.cmake_line("target_link_options", self._user, option)
                self.add(Explanation(found, f"{opening} {option}.", fix))
        if found := self._matching(_VECTOR_MATH):
            cause = f"{opening} -ffast-math, which calls the vector functions of libmvec."
            fix = "Link with -lm, which brings libmvec along, or compile without -ffast-math."
            fix += build.cmake_line("target_link_libraries", self._user, "m")
            self.add(Explanation(found, cause, fix))
        if found := self._matching(_FINITE_MATH):
            cause = f"{opening} -ffast-math against a glibc before 2.31, which dropped these names."
            fix = "Compile it, and the static libraries in it, with -fno-finite-math-only."
            fix += self._compile_line(self._user, found, "-fno-finite-math-only")
            self.add(Explanation(found, cause, fix))

    def _abi_difference(self, provider: File, name: str, other: str) -> tuple[str, str]:
        if _LIBCXX.search(name + other):
            cause = f", which {provider.name} has for the other C++ library (libc++ or libstdc++)."
            return cause, "Build both with the same -stdlib."
        mine, theirs = (1, 0) if _NEW_ABI.search(name) else (0, 1)
        user, old = self._user.name, provider if mine else self._user
        cause = f", which {provider.name} has under the other std::string ABI: it was built with "
        cause += f"_GLIBCXX_USE_CXX11_ABI={theirs}, and {user} with {mine}."
        fix = f"Build {user} with -D_GLIBCXX_USE_CXX11_ABI={theirs}, "
        fix += f"or {provider.name} with {mine}."
        return cause, fix + self._compile_line(old, [name, other], "-U_GLIBCXX_USE_CXX11_ABI")

    def _compile_line(self, file: File, symbols: list[str], option: str) -> str:
        """The CMake line that gives an option to the part of `file` that has these symbols."""
        build = self._subject.build
        objects = build.link_of(file).objects if isinstance(file, Binary) else []
        having = (o for o in objects if any(s in o.undefined or s in o.exports for s in symbols))
        return build.cmake_line("target_compile_options", next(having, file), option)

    def _is_hidden_in_object(self, program: Binary, name: str) -> bool:
        """Whether -rdynamic would not export it either."""
        return any(name in each.hidden for each in self._subject.build.link_of(program).objects)

    def _matching(self, pattern: str) -> list[str]:
        return list(filter(re.compile(pattern).fullmatch, self.names))

    def _while_unexplained(self, files: Iterable[File]) -> Iterator[File]:
        """Asks for no more files than are needed, since getting the next may mean reading it."""
        remaining = iter(files)
        while self.names and (file := next(remaining, None)):
            yield file


def reasons(
    subject: Subject, load: Load, importer: Binary, lacking: Sequence[Import]
) -> list[Explanation]:
    """Explains the imports in `lacking`. Each name is in exactly one explanation."""
    in_scope = [each for each in load.scope if each is not importer]
    if importer.format is not Format.ELF and all(each.library for each in lacking):
        in_scope = list(dict.fromkeys(load.links[importer, each.library or ""] for each in lacking))
    explainer = Explainer(subject, importer, (each.name for each in lacking))
    explainer.other_assertions(in_scope)
    explainer.hidden(each for each in in_scope if each.is_program and not subject.is_python(load))
    explainer.other_version(in_scope, lacking)
    explainer.other_spelling(in_scope)
    explainer.not_linked(_outside(subject, load, importer))
    explainer.hidden(in_scope)
    explainer.without_rtti(in_scope)
    explainer.not_linked(_archives(subject, importer, explainer.names))
    explainer.in_namespace(b for b in in_scope if subject.is_ours(b) and not subject.is_shipped(b))
    if explainer.names:
        explainer.add(_undefined(subject, load, importer, explainer.names, lacking))
    return explainer.found


def is_supplied_by(name: str, command: BuildCommand | None) -> bool:
    """Whether the compiler's driver adds a runtime for the symbol, as far as one can tell."""
    runtimes = [*_RUNTIME_OPTIONS.values(), (_VECTOR_MATH, r"-lm|.*\+\+.*"), (_FINITE_MATH, "")]
    suppliers = (words for symbols, words in runtimes if re.fullmatch(symbols, name))
    return any(not command or command.has(each) for each in suppliers)


def spellings(printed: str, names: Iterable[str]) -> list[str]:
    """Those of `names` that a linker prints like this. Demanglers differ in their spaces."""
    word, wanted = _last_word(printed), printed.replace(" ", "")
    return sorted(n for n in names if word in n and demangle(n).replace(" ", "") == wanted)


def matching_build(library: File) -> str:
    """The fix when a library is not the build that its user expects."""
    return f"Ship the {library.name} that it was linked against, or link it against this one."


def _outside(subject: Subject, load: Load, importer: Binary) -> Iterator[Binary]:
    """The libraries at hand that are not in the scope of the load."""
    paths = subject.index.candidates(load.root) if importer.format is not Format.PE else ()
    # A build tree is full of libraries. Only those beside an audited file are worth reading.
    near = {each.path.parent for each in subject.binaries}
    wanted = (p for p in dict.fromkeys(paths) if p.parent in near or subject.is_shipped(load.root))
    for binary in (each for path in wanted for each in subject.index.at(path)):
        is_module = binary in subject.extensions and load.root not in subject.extensions
        if fits(binary, importer) and not (binary in load.scope or binary.is_program or is_module):
            yield binary


def _archives(subject: Subject, importer: Binary, names: list[str]) -> Iterator[File]:
    """The objects of the build, archived ones first, and the libraries that it could link."""
    link = subject.build.link_of(importer)
    others = (each for each in subject.build.objects if each not in link.objects)
    yield from sorted(others, key=lambda each: not each.member)
    yield from subject.build.installed(link, names)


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


def _private_among(file: File, names: list[str]) -> list[str]:
    """Those of `names` that the file defines but keeps to itself."""
    if isinstance(file, Binary):
        return sorted(set(names).intersection(symbol.name for symbol in file.hidden_symbols()))
    words = set(map(_last_word, names[:_MOST_COMPARED]))
    static = {_qualified(each) for each in file.private if any(word in each for word in words)}
    return [name for name in names if _qualified(name) in static]


def _has_class(file: File, mangled: str) -> bool:
    inner = mangled[1:-1] if mangled.startswith("N") else mangled
    members = (f"_ZN{inner}", f"_ZNK{inner}")
    return f"_ZTV{mangled}" in file.exports or any(e.startswith(members) for e in file.exports)


def _undefined(
    subject: Subject, load: Load, importer: Binary, names: list[str], lacking: Sequence[Import]
) -> Explanation:
    """For the names that no file almost provides."""
    if library := next(each.library for each in lacking if each.name == names[0]):
        provider = load.links[importer, library]
        cause = f" from {provider.name}, but the loaded copy is a build without that export."
        return Explanation(names, cause, matching_build(provider), provider)
    if all(map(PYTHON_API.match, names)) and subject.is_python(load):
        cause = f", which Python {subject.interpreter.version} does not export."
        return Explanation(names, cause, "Build it with the headers of the Python that imports it.")
    if all(map(_CXX_RUNTIME.match, names)) and not any("c++" in b.name for b in load.scope):
        cause = ", which the C++ runtime has, but it was linked by the C compiler."
        line = subject.build.cmake_line("target_link_libraries", importer, "stdc++")
        return Explanation(names, cause, f"Link it with g++ or clang++.{line}")
    others = [each for each in load.scope if each is not importer and subject.is_ours(each)]
    cause = ", which nothing that is loaded with it defines."
    if stripped := [each.name for each in others if each.is_stripped]:
        cause += f" It may be hidden in {examples(stripped)}, which is stripped."
    fix = "Link the object or library that defines it. With -Wl,-z,defs the linker checks that."
    return Explanation(names, cause, fix)
