"""A wheel must hold the modules that its `__init__` imports. A failed build often leaves none."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

from triage.auditing import naming
from triage.auditing.finding import Finding, Rule, error_if
from triage.auditing.import_model import parse
from triage.auditing.package import Package
from triage.auditing.subject import Subject

MISSING_MODULE = Rule(
    "missing-module",
    "A package imports a module of its own that is not in the wheel.",
    "The import ends in ModuleNotFoundError. Usually the extension was not built, or was installed "
    "to another folder. Check the build's log and its install rules.",
)
RULES = (MISSING_MODULE,)

_MAKES_MODULES = re.compile(rb"sys\.modules|__path__|meta_path|exec\(")


def check(subject: Subject) -> Iterator[Finding]:
    for package in subject.inputs.wheels:
        for top in package.top_modules:
            init = package.modules[top]
            source = init.read_bytes() if init.name == "__init__.py" and init.is_file() else b""
            if not _MAKES_MODULES.search(source):
                yield from _missing(subject, package, top, init, list(_submodules(top, source)))


def _missing(
    subject: Subject, package: Package, top: str, init: Path, imported: list[str]
) -> Iterator[Finding]:
    required = subject.index.requirements(package)
    folders = [each.root.joinpath(*top.split(".")) for each in (package, *required.packages)]
    present = {
        path.parts[len(folder.parts)].partition(".")[0]
        for each, folder in zip((package, *required.packages), folders, strict=True)
        for path in (each.files if imported and folder.is_dir() else ())
        if folder in path.parents and path.suffix not in (".pyi", ".pyx", ".pxd", ".c", ".cpp")
    }
    for name in [each for each in imported if each not in present][:1]:
        # An extension that was imported before may have made the module, and a sibling may ship it.
        has_extension = any(naming.has_extension_suffix(each.name) for each in package.libraries)
        has_sibling = any(top.lower() in each.requirement.name.lower() for each in required.unmet)
        is_certain = not (has_sibling or (has_extension and name != imported[0]))
        cause = f"{top}/__init__.py imports {top}.{name}, and the wheel has no such module."
        fix = f"Build it, and install it into the folder {top.replace('.', '/')}."
        yield MISSING_MODULE.found(error_if(is_certain), [init], [name], cause, fix)


def _submodules(top: str, source: bytes) -> Iterator[str]:
    """Those that the statements at the top level import, outside any `try` or `if`."""
    for statement in parse(source):
        match statement:
            case ast.ImportFrom(module=str(module), level=1):
                names = [f"{top}.{module}"]
            case ast.ImportFrom(module=str(module), level=0) if module != top:
                names = [module]
            case ast.ImportFrom(level=1, names=aliases) | ast.ImportFrom(level=0, names=aliases):
                # These may be attributes, unless nothing else in the file defines them.
                once = (each.name for each in aliases if _is_only_imported(each.name, source))
                names = [f"{top}.{name}" for name in once]
            case ast.Import(names=aliases):
                names = [each.name for each in aliases]
            case _:
                names = []
        inner = (name.removeprefix(f"{top}.") for name in names if name.startswith(f"{top}."))
        yield from (name.partition(".")[0] for name in inner)


def _is_only_imported(name: str, source: bytes) -> bool:
    before = source.partition(name.encode())[0]
    line = before.rpartition(b"\n")[2]
    return name != "*" and b"import *" not in before and line.startswith(b"from ")
