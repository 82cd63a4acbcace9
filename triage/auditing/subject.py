"""What the rules look at: the audited files, and the loads that would bring them in."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import combinations, takewhile
from pathlib import Path

from triage.auditing import library_index, loader, naming
from triage.auditing.build import BuildFolder, LinkStep
from triage.auditing.import_model import ImportModel
from triage.auditing.inputs import Inputs
from triage.auditing.library_index import LibraryIndex, fits
from triage.auditing.loader import Load
from triage.auditing.package import Package
from triage.system.binary.model import Binary, Format
from triage.system.errors import TriageError

PYTHON_API = re.compile(r"_?Py[A-Z_]")

_INIT_FUNCTION = re.compile(r"(?:_Z\d+)?Py(?:Init|ModExport)U?_")


class Subject:
    """The audited files, with the loads that would bring them into a process."""

    def __init__(
        self,
        inputs: Inputs,
        host: Path | None = None,
        preload: Sequence[Path] = (),
        required: Sequence[str] = (),
        order: Sequence[str] = (),
        baseline: Inputs | None = None,
    ) -> None:
        self.inputs = inputs
        self.interpreter = inputs.interpreter
        self.required = tuple(required)
        self.order = tuple(order)
        """The modules that the user says are imported, in that order."""
        self.baseline = baseline
        self.binaries = tuple(inputs.packages)
        self.members: dict[Package, list[Binary]] = {}
        for binary, package in inputs.packages.items():
            self.members.setdefault(package, []).append(binary)
        self.index = LibraryIndex(inputs.packages, inputs.wheels, inputs.interpreter)
        self.build = BuildFolder(inputs, self.index)
        self._imports = ImportModel(self.index, [*self.members, *inputs.imported, *inputs.wheels])
        self._is_essential_root = cache(self._judge_root)
        self.named_host = self._named(host) if host else []
        self._preloads = [binary for path in preload for binary in self._named(path)]
        self._processes: dict[tuple[Binary, ...], Load] = {}
        self.python = self.index.at(self.interpreter.executable)
        self._needed = {naming.base_name(n.name).lower() for b in self.binaries for n in b.needs}
        self.extensions = dict.fromkeys(filter(self._is_extension, self.binaries)).keys()
        self.loads = tuple(dict.fromkeys(self._loads()))

    def package(self, binary: Binary) -> Package | None:
        """The package of an audited file, or None for any other file."""
        return self.inputs.packages.get(binary)

    def is_shipped(self, *binaries: Binary) -> bool:
        """Whether they come in one distribution, whose makers have presumably run them together."""
        first, *others = map(self.package, binaries)
        is_together = all(first and each and each.root == first.root for each in others)
        return bool(first and first.is_distribution and is_together)

    def is_needed(self, binary: Binary) -> bool:
        """Whether an audited file links to it."""
        names = (binary.name, naming.base_name(binary.soname or binary.name))
        return any(name.lower() in self._needed for name in names)

    def is_ours(self, binary: Binary) -> bool:
        """Whether the user can change it: it is audited, or an audited file brings it along."""
        return binary in self.inputs.packages or binary in self._bundled

    def is_python(self, load: Load) -> bool:
        """Whether the load happens in the interpreter."""
        return load.host is not None and load.program in self.python

    def is_essential(self, binary: Binary) -> bool:
        """Whether its package is of no use without it. Tools and optional backends are not."""
        return any(map(self._is_essential_root, self._roots.get(binary, ())))

    def is_on_demand(self, binary: Binary) -> bool:
        """Whether only modules load it that their package imports in a `try`, `if` or function."""
        return all(
            (package := self.package(root))
            and package.is_distribution
            and package.imports_only_on_demand(naming.module_name(root.path))
            for root in filter(self._is_essential_root, self._roots.get(binary, ()))
        )

    def is_opened(self, binary: Binary) -> bool:
        """Whether it comes into a process through `dlopen`, and not at a program's start."""
        roots = self._roots.get(binary, ())
        return any(root in self.extensions or not root.is_program for root in roots)

    def imports(self, modules: Sequence[str], like: Binary) -> Iterator[Load]:
        """The loads that importing `modules` makes, among files for the platform of `like`."""
        chain = tuple(each for each in (*self.python, *self._preloads) if fits(each, like))
        return self._imports.loads(modules, self._process(chain), like)

    def first_load(self, binary: Binary) -> Load:
        """The first of the loads that has this file in scope."""
        return self._first_loads[binary]

    def builds_of_modules(self, package: Package) -> list[list[Binary]]:
        """The extensions by module. One may come in several files, for platforms and Pythons."""
        modules: dict[Path, list[Binary]] = {}
        for binary in filter(self.extensions.__contains__, self.members[package]):
            key = binary.path.with_name(f"{binary.name.partition('.')[0]}.")
            modules.setdefault(key, []).append(binary)
        return list(modules.values())

    def modules_for(self, root: Binary) -> list[str]:
        """What to import to have it loaded: itself, or else the top of its package."""
        if (package := self.package(root)) is None:
            return []
        own = [name for name, path in package.modules.items() if path == root.path]
        return own if own and root in self.extensions else package.top_modules

    def loads_before(self, root: Binary) -> Iterator[Load]:
        """The loads that the Python code makes before `root` can be loaded."""
        loads = self.imports(self.modules_for(root), root)
        return takewhile(lambda load: root not in load.added, loads)

    @cached_property
    def ours(self) -> list[Binary]:
        """The files that the user can change."""
        return list(filter(self.is_ours, dict.fromkeys([*self.binaries, *self._roots])))

    @cached_property
    def loaded(self) -> list[tuple[Load, Binary]]:
        """Each load, with each file of ours that it brings in."""
        return [(load, each) for load in self.loads for each in filter(self.is_ours, load.added)]

    @cached_property
    def plugins(self) -> list[Binary]:
        """The libraries that no file needs and Python does not import: something opens them."""
        unlinked = (each for link in self.build.links if link.is_pending for each in link.libraries)
        known = {*self.extensions, *self.named_host, *self._preloads, *unlinked}
        roots = [load.root for load in self.loads if load.added and not load.root.is_program]
        return [b for b in roots if self.package(b) and b not in known and not self.is_needed(b)]

    @cached_property
    def edges(self) -> dict[tuple[Binary, Binary], set[str]]:
        """For a user and a provider, of which one is ours, the symbols that the user takes."""
        found: dict[tuple[Binary, Binary], set[str]] = defaultdict(set)
        seen: set[Binary] = set()
        for load in (each for each in self.loads if each.root.format is Format.ELF):
            for user in (each for each in load.added if self.is_ours(each) and each not in seen):
                seen.add(user)
                for wanted, provider in load.suppliers(user):
                    if provider and not PYTHON_API.match(wanted.name):
                        found[user, provider].add(wanted.name)
            if load.host and load.root in self.plugins and not self.is_python(load):
                found[load.root, load.program].update(load.root.exports)  # Through dlsym.
        return {pair: names for pair, names in found.items() if not naming.is_runtime(pair[1].name)}

    @cached_property
    def bindings(self) -> dict[frozenset[Binary | None], set[str]]:
        """For two files, the symbols that one gets from the other, also in place of its own."""
        found: dict[frozenset[Binary | None], set[str]] = defaultdict(set)
        for pair, names in self.edges.items():
            found[frozenset(pair)] |= names
        for first, second in self.neighbours:
            found[frozenset((first, second))] |= second.looked_up & first.exports.keys()
        return found

    @cached_property
    def neighbours(self) -> list[tuple[Binary, Binary]]:
        """The pairs of our loose ELF files that share a lookup scope, in the order of lookup."""
        loose = {b for b in self.ours if b.format is Format.ELF and not self.is_shipped(b)}
        scopes = ([each for each in load.scope if each in loose] for load in self.loads)
        return list(dict.fromkeys(pair for scope in scopes for pair in combinations(scope, 2)))

    def links_beside(self, link: LinkStep) -> list[LinkStep]:
        """The links of the other files in a process with this one."""
        others = {each for pair in self.neighbours if link.binary in pair for each in pair}
        return [each for each in self.build.links if each.binary in others and each is not link]

    @cached_property
    def _bundled(self) -> set[Binary]:
        """The libraries that are not audited, and that come with a package that is."""
        pairs = {(self.package(load.root), each) for load in self.loads for each in load.added}
        return {b for p, b in pairs if p and not self.package(b) and _belongs_to(p, b.path)}

    @cached_property
    def _first_loads(self) -> dict[Binary, Load]:
        return {binary: load for load in self.loads[::-1] for binary in load.scope}

    @cached_property
    def _roots(self) -> dict[Binary, list[Binary]]:
        """For each file, those whose loading brings it in."""
        found: dict[Binary, list[Binary]] = {}
        for load in self.loads:
            for binary in load.added:
                found.setdefault(binary, []).append(load.root)
        return found

    def _judge_root(self, root: Binary) -> bool:
        """Whether a file that starts a load is essential to its package."""
        package = self.package(root)
        if package is None or not package.is_distribution or root in self.extensions:
            return True
        members = self.members[package]
        if any(each in self.extensions for each in members):
            loads = self.imports(package.top_modules, root) if package.opens_libraries() else ()
            return any(load.root is root for load in loads)
        roots = {each.path for each in members if not self.is_needed(each)}
        return root.is_program or len(roots) == 1 or package.preloads(root.path)

    def _named(self, path: Path) -> list[Binary]:
        if binaries := self.index.at(path):
            return binaries
        problem = self.index.damage_at(path) or "is not a program or a shared library"
        raise TriageError(f"{path} {problem}.", "Name the native file itself, not a script.")

    def _is_extension(self, binary: Binary) -> bool:
        has_init = any(map(_INIT_FUNCTION.match, binary.exports))
        if naming.has_extension_suffix(binary.name):
            return has_init or not (binary.is_program or self.is_needed(binary))
        if binary.is_program or self.is_needed(binary) or not binary.name.endswith(".so"):
            return False
        return has_init or makes_module(binary) or self._is_meant_for_import(binary)

    def _is_meant_for_import(self, binary: Binary) -> bool:
        """For a plain `NAME.so` that lost its module's code along with its init function."""
        package, module = self.inputs.packages[binary], naming.module_name(binary.path)
        if binary.name != f"{module}.so" or self.named_host or self.required:
            return False
        if not package.is_distribution:
            is_asked_about = self.interpreter.is_chosen and self.binaries == (binary,)
            has_init = (naming.init_function(module) in o.visible for o in self.build.objects)
            if (is_asked_about and not module.startswith("lib")) or any(has_init):
                return True
        is_shadowed = any(binary.path.with_suffix(suffix).exists() for suffix in ("", ".py"))
        return not is_shadowed and package.imports(module) and not package.opens_libraries()

    def _loads(self) -> Iterator[Load]:
        present: set[Binary] = set()
        # A library may depend on being loaded by another, so it is a root only as a last resort.
        for binary in sorted(self.binaries, key=self.is_needed):
            if binary in present and not (binary.is_program or binary in self.extensions):
                continue
            start = self._process((binary,)) if binary.is_program else None
            load = start or loader.load(self.index, binary, self._host_of(binary))
            present.update(load.scope)
            yield load
        starts = self._processes.values()
        yield from (each for each in starts if each.root in (*self.named_host, *self._preloads))

    def _host_of(self, binary: Binary) -> Load | None:
        if binary in self.named_host:
            return None
        programs = [each for each in self.named_host or self._evident_host() if fits(each, binary)]
        if binary in self.extensions or uses_python(binary):
            programs = [each for each in programs if self._embeds_python(each)] or self.python
        chain = tuple(each for each in (*programs, *self._preloads) if fits(each, binary))
        return self._process(chain)

    def _process(self, chain: tuple[Binary, ...]) -> Load | None:
        if chain and chain not in self._processes:
            self._processes[chain] = loader.load(self.index, chain[-1], self._process(chain[:-1]))
        return self._processes.get(chain)

    def _embeds_python(self, program: Binary) -> bool:
        scope = loader.load(self.index, program).scope
        return any("Py_Initialize" in each.exports for each in scope)

    def _evident_host(self) -> list[Binary]:
        """Among loose files, the one program that opens libraries, or else exports to them."""
        programs = [each for each in self.build.binaries if each.is_program]
        opening = [each for each in programs if any(i.name == "dlopen" for i in each.imports)]
        exporting = [each for each in programs if "main" in each.exports]
        return next((each for each in (opening, exporting) if len(each) == 1), [])


def uses_python(binary: Binary) -> bool:
    return any(PYTHON_API.match(each.name) for each in binary.imports)


def makes_module(binary: Binary) -> bool:
    """Whether it has code that creates a Python module."""
    return any(each.name in ("PyModule_Create2", "PyModuleDef_Init") for each in binary.imports)


def _belongs_to(package: Package, library: Path) -> bool:
    """A distribution lists its files. A build may keep its libraries in any folder of its own."""
    if package.is_distribution:
        return library in package.files
    system = library_index.system_folders()
    is_inside = library.is_relative_to(package.root) and library.parent not in system
    return is_inside or not any(map(library.is_relative_to, system))
