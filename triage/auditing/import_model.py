"""A model of `import`: reads Python code, without running it, for the files that it loads."""

import ast
import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property
from importlib.util import resolve_name
from pathlib import Path

from triage.auditing import loader, naming
from triage.auditing.library_index import LibraryIndex, fits
from triage.auditing.loader import Load
from triage.auditing.package import Package
from triage.system.binary.model import Binary

_OPENS = re.compile(r"CDLL|PyDLL|WinDLL|LoadLibrary\w*|dlopen|_?load_?\w*(?:lib|dll)\w*")
# Branches that a plain import does not take.
_NOT_TAKEN = frozenset({"TYPE_CHECKING", "__main__", "environ", "getenv"})
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ExceptHandler)


@dataclass(frozen=True)
class ImportsModule:
    """A step that imports a module, if there is one of this name."""

    module: str


@dataclass(frozen=True)
class CallsFunction:
    """A step that calls a function. `words` are the strings and names behind its arguments."""

    function: str
    """Its dotted name, from the top-level module on."""
    words: frozenset[str]


def _opens_library(function: str) -> bool:
    return bool(_OPENS.fullmatch(function.rpartition(".")[2]))


Step = ImportsModule | CallsFunction


class ModuleCode:
    """The steps of a module's top level, and of each of its functions.

    Every branch counts as taken, except for exception handlers, `if TYPE_CHECKING`, `__main__` and
    what an environment variable switches on.
    """

    def __init__(self, name: str, source: bytes, is_package: bool) -> None:
        self._name, self._package = name, name if is_package else name.rpartition(".")[0]
        self._body = parse(source)
        self._functions = {f.name: f for f in self._body if isinstance(f, ast.FunctionDef)}
        self._aliases: dict[str, str] = {}
        self._values: dict[str, list[ast.AST]] | None = None
        self._steps: dict[str | None, list[Step]] = {}

    def steps(self, function: str | None = None) -> list[Step]:
        """Those of the top level, or of a function. An unknown function has none."""
        if function not in self._steps:
            body = self._functions[function].body if function in self._functions else []
            self._steps[function] = list(self._walk(body if function else self._body))
        return self._steps[function]

    def _walk(self, body: Iterable[ast.AST]) -> Iterator[Step]:
        pending = list(body)[::-1]
        while pending:
            node = pending.pop()
            children = [] if isinstance(node, _DEFINITIONS) else list(ast.iter_child_nodes(node))
            if isinstance(node, ast.Import | ast.ImportFrom):
                yield from self._imports(node)
            elif isinstance(node, ast.If) and _is_not_taken(node.test):
                children = list(node.orelse)
            elif isinstance(node, ast.Call):
                yield from self._call(node)
            pending += children[::-1]

    def _imports(self, node: ast.Import | ast.ImportFrom) -> Iterator[ImportsModule]:
        base = ""
        if isinstance(node, ast.ImportFrom):
            try:
                base = resolve_name("." * node.level + (node.module or ""), self._package) + "."
            except ImportError:
                return
        for alias in node.names:
            self._aliases[alias.asname or alias.name] = base + alias.name
            yield ImportsModule(base + alias.name)

    def _call(self, node: ast.Call) -> Iterator[Step]:
        names: list[str] = []
        target = node.func
        while isinstance(target, ast.Attribute):
            names, target = [target.attr, *names], target.value
        first = target.id if isinstance(target, ast.Name) else ""
        start = f"{self._name}.{first}" if first in self._functions else self._aliases.get(first)
        function = ".".join([start or first, *names])
        if function.endswith("import_module"):
            for text in node.args[:1]:
                if isinstance(text, ast.Constant) and isinstance(text.value, str):
                    yield ImportsModule(self._package * text.value.startswith(".") + text.value)
        elif _opens_library(function) or function.endswith("setdlopenflags"):
            yield CallsFunction(function, frozenset(self._words_behind(node)))
        elif start:
            yield CallsFunction(function, frozenset(_words(node)))

    def _words_behind(self, call: ast.Call) -> set[str]:
        """The words of the arguments, and of whatever is assigned to the names in them."""
        self._values = self._values or _assignments(self._body)
        words: set[str] = set()
        pending: list[ast.AST] = [*call.args, *call.keywords]
        while pending:
            new = set(_words(pending.pop())) - words
            words |= new
            pending += (value for word in new for value in self._values.get(word, ()))
        return words


def parse(source: bytes) -> list[ast.stmt]:
    """The statements of a module, or none if this Python cannot read them."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []


def _is_not_taken(test: ast.expr) -> bool:
    match test:
        case ast.BoolOp(ast.And(), values):
            return any(map(_is_not_taken, values))
        case ast.BoolOp(ast.Or(), values):  # A flag beside a variable is another way to opt in.
            others = [each for each in values if not isinstance(each, ast.Name)]
            return all(map(_is_not_taken, others or values))
        case ast.UnaryOp(ast.Not()) | ast.Compare(ops=[ast.NotEq() | ast.NotIn() | ast.Is()]):
            return False
    return not _NOT_TAKEN.isdisjoint(_words(test))


def _words(node: ast.AST) -> Iterator[str]:
    for each in ast.walk(node):
        match each:
            case ast.Constant(str(word)) | ast.Name(word) | ast.Attribute(attr=word):
                yield word


def _assignments(body: list[ast.stmt]) -> dict[str, list[ast.AST]]:
    """For each name, all that may flow into it anywhere in the module."""
    values: dict[str, list[ast.AST]] = defaultdict(list)
    for node in (each for statement in body for each in ast.walk(statement)):
        match node:
            case (
                ast.Assign([target, *_], value)
                | ast.AnnAssign(target, value=ast.AST() as value)
                | ast.AugAssign(target, value=value)
                | ast.For(target, value)
                | ast.comprehension(target, value)
                | ast.Call(ast.Attribute(ast.Name() as target, "append" | "extend"), [value])
            ):
                for name in (each.id for each in ast.walk(target) if isinstance(each, ast.Name)):
                    values[name].append(value)
            case ast.FunctionDef(name):
                values[name] += (each for each in ast.walk(node) if isinstance(each, ast.Return))
    return values


_LISTS_FOLDER = frozenset({"glob", "rglob", "iglob", "listdir", "scandir", "iterdir", "walk"})
_DEEPEST = 150


@dataclass
class _ImportState:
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
        run, process = _ImportState(), start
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

    def _import(self, dotted: str, run: _ImportState) -> Iterator[tuple[Path, bool]]:
        for name in naming.dotted_prefixes(dotted):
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
        self, module: str, steps: list[Step], given: frozenset[str], run: _ImportState
    ) -> Iterator[tuple[Path, bool]]:
        """`given` are the words behind the arguments of the calls that led here."""
        run.depth += 1
        for step in steps if run.depth < _DEEPEST else ():
            if isinstance(step, ImportsModule):
                yield from self._import(step.module, run)
            else:
                yield from self._call(module, CallsFunction(step.function, step.words | given), run)
        run.depth -= 1

    def _call(
        self, module: str, call: CallsFunction, run: _ImportState
    ) -> Iterator[tuple[Path, bool]]:
        home, _, function = call.function.rpartition(".")
        is_global = "RTLD_GLOBAL" in call.words and "RTLD_LOCAL" not in call.words
        if function == "setdlopenflags":
            run.is_global = is_global
        elif home in self._modules and (steps := self._steps(home, function)):
            # A loading function is called once for each library; any other tells no more.
            once = f"{call.function}({sorted(call.words) if _opens_library(function) else ''})"
            if once not in run.done:
                run.done.add(once)
                yield from self._run(module, steps, call.words, run)
        elif _opens_library(function):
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
        globs = [each for each in parts if "*" in each and not each.startswith("*")]
        stems = set(map(naming.stem, parts))
        named = [p for p in every if p.name in parts or any(fnmatchcase(p.name, g) for g in globs)]
        similar = [path for path in own if naming.stem(path.name) in stems]
        # The package's own name is among the words of most paths.
        others = [p for p in similar if naming.stem(p.name) not in package.top_modules]
        named = named or others or similar
        if named or _LISTS_FOLDER.isdisjoint(words):
            return named
        listed = [path for path in own if path.parent.name in parts]
        return listed or [path for path in own if path.parent == source.parent]
