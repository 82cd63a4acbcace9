"""A model of `import`: which files a series of imports loads, in which order and scope."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from triage.auditing import loader, naming
from triage.auditing.library_index import LibraryIndex, fits
from triage.auditing.loader import Load
from triage.auditing.package import Package
from triage.auditing.python_code import Calls, Imports, ModuleCode, Step
from triage.system.binary.model import Binary

_LISTS_FOLDER = frozenset({"glob", "rglob", "iglob", "listdir", "scandir", "iterdir", "walk"})
_DEEPEST = 150


@dataclass
class _Run:
    """The state of one modelled interpreter."""

    done: set[str] = field(default_factory=set)
    is_global: bool = False
    """Whether `sys.setdlopenflags` has made extensions global."""
    depth: int = 0


class ImportModel:
    """Follows the import statements and ctypes calls of `packages`, and of what they require."""

    def __init__(self, index: LibraryIndex, packages: Iterable[Package]) -> None:
        self._index, self._packages = index, list(packages)
        self._code: dict[str, ModuleCode] = {}
        self._loads: dict[tuple[Load | None, Binary, bool], Load] = {}

    def loads(self, modules: Iterable[str], start: Load | None, like: Binary) -> Iterator[Load]:
        """Yields each `dlopen` of files for the platform of `like`, as the imports proceed."""
        run, process = _Run(), start
        for path, is_global in (each for name in modules for each in self._import(name, run)):
            for binary in (each for each in self._index.at(path) if fits(each, like)):
                if (key := (process, binary, is_global)) not in self._loads:
                    self._loads[key] = loader.load(self._index, binary, process, is_global)
                process = self._loads[key]
                yield process

    @cached_property
    def _modules(self) -> dict[str, tuple[Path, Package]]:
        required = (p for each in self._packages for p in self._index.requirements(each).packages)
        # A requirement without libraries is passed over: parsing it would take long for nothing.
        packages = [*self._packages, *(each for each in required if each.libraries)]
        return {name: (path, p) for p in packages[::-1] for name, path in p.modules.items()}

    def _import(self, dotted: str, run: _Run) -> Iterator[tuple[Path, bool]]:
        parts = dotted.split(".")
        for name in (".".join(parts[: end + 1]) for end in range(len(parts))):
            if name in self._modules and name not in run.done:
                run.done.add(name)
                path = self._modules[name][0]
                if path.suffix == ".py":
                    yield from self._run(name, self._steps(name), frozenset(), run)
                else:
                    yield path, run.is_global

    def _steps(self, module: str, function: str | None = None) -> list[Step]:
        path = self._modules[module][0]
        if module not in self._code:
            source = path.read_bytes() if path.suffix == ".py" and path.is_file() else b""
            self._code[module] = ModuleCode(module, source, path.stem == "__init__")
        return self._code[module].steps(function)

    def _run(
        self, module: str, steps: list[Step], given: frozenset[str], run: _Run
    ) -> Iterator[tuple[Path, bool]]:
        """`given` are the words behind the arguments of the calls that led here."""
        run.depth += 1
        for step in steps if run.depth < _DEEPEST else ():
            if isinstance(step, Imports):
                yield from self._import(step.module, run)
            else:
                yield from self._call(module, Calls(step.function, step.words | given), run)
        run.depth -= 1

    def _call(self, module: str, call: Calls, run: _Run) -> Iterator[tuple[Path, bool]]:
        home, _, function = call.function.rpartition(".")
        is_global = "RTLD_GLOBAL" in call.words and "RTLD_LOCAL" not in call.words
        if function == "setdlopenflags":
            run.is_global = is_global
        elif home in self._modules and (steps := self._steps(home, function)):
            # A loading function is called once for each library; any other tells no more.
            once = f"{call.function}({sorted(call.words) if call.opens_library else ''})"
            if once not in run.done:
                run.done.add(once)
                yield from self._run(module, steps, call.words, run)
        elif call.opens_library:
            yield from ((path, is_global) for path in self._libraries_meant(module, call.words))

    def _libraries_meant(self, module: str, words: frozenset[str]) -> list[Path]:
        """Those that the words name, or else those in the folder that they list."""
        source, package = self._modules[module]
        required = self._index.requirements(package).packages
        own, every = (
            [p for each in group for p in each.libraries if not naming.has_extension_suffix(p.name)]
            for group in ([package], [package, *required])
        )
        parts = {part for word in words for part in word.split("/") if part}
        patterns = [each for each in parts if "*" in each and not each.startswith("*")]
        stems = set(map(naming.stem, parts))
        named = [
            p for p in every if p.name in parts or any(fnmatchcase(p.name, g) for g in patterns)
        ]
        similar = [path for path in own if naming.stem(path.name) in stems]
        # The package's own name is among the words of most paths.
        others = [p for p in similar if naming.stem(p.name) not in package.top_modules]
        named = named or others or similar
        if named or _LISTS_FOLDER.isdisjoint(words):
            return named
        listed = [path for path in own if path.parent.name in parts]
        return listed or [path for path in own if path.parent == source.parent]
