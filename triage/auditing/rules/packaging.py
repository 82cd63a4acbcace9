"""A package must hold its own modules, and depend on nothing that only its builder had."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

from triage.auditing import naming
from triage.auditing.finding import RULES, Finding, Severity, error_if, examples
from triage.auditing.import_model import parse
from triage.auditing.package import Package
from triage.auditing.subject import Subject
from triage.system.binary.model import Format

MISSING_MODULE = RULES["missing-module"]
ABSOLUTE_RPATH = RULES["absolute-rpath"]
REQUIREMENT_VERSION = RULES["requirement-version"]

_MAKES_MODULES = re.compile(rb"sys\.modules|__path__|meta_path|exec\(")
_OPEN_TO_ALL = ("/tmp/", "/var/tmp/", "/dev/shm/")


def _missing_modules(subject: Subject) -> Iterator[Finding]:
    """A wheel must hold the modules that its `__init__` imports. A failed build leaves none."""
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


def _absolute_rpaths(subject: Subject) -> Iterator[Finding]:
    """A search path in a wheel must be relative to the file: the build's folders are not shipped.

    If a library is found only there, that is a missing library. So this is about leftovers.
    """
    for binary, package in subject.inputs.packages.items():
        folders = [each for each in (*binary.rpath, *binary.runpath) if each.startswith("/")]
        if not (package.wheel and folders):
            continue
        cause = f"{binary.name} searches {examples(folders)} for libraries."
        is_open = binary.format is Format.ELF and any(f.startswith(_OPEN_TO_ALL) for f in folders)
        is_open = is_open and any(n.name != "libc.so.6" for n in binary.needs)
        if is_open:
            cause += " Any user of a machine can create that folder, and put a library there."
        fix = "Remove those entries, with patchelf --set-rpath or INSTALL_RPATH in CMake."
        severity = Severity.WARNING if is_open else Severity.NOTE
        yield ABSOLUTE_RPATH.found(severity, [binary], (), cause, fix, package.name)


def _requirement_versions(subject: Subject) -> Iterator[Finding]:
    """A requirement whose libraries a package uses must be installed at a version it allows."""
    for package, binaries in subject.members.items():
        needed = {need.name for binary in binaries for need in binary.needs}
        for unmet in subject.index.requirements(package).mismatched:
            libraries = unmet.installed.libraries if unmet.installed else []
            if used := sorted(needed.intersection(path.name for path in libraries)):
                files = [each for each in binaries if any(need.name in used for need in each.needs)]
                cause = f"{package.name} {package.version} requires {unmet}, and is linked to its "
                cause += f"{examples(used)}."
                fix = f"Install {unmet.specifier}, or a {package.name} for the installed version."
                yield REQUIREMENT_VERSION.found(Severity.WARNING, files, used, cause, fix)


CHECKS = (_missing_modules, _absolute_rpaths, _requirement_versions)
