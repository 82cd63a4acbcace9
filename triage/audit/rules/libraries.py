"""Libraries that the loader will not find. It is an error if the package should supply them."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from triage.audit import naming, search
from triage.audit.finding import Finding, Rule, Severity, error_if, examples
from triage.audit.library_index import is_unconditional
from triage.audit.loader import Load, Miss
from triage.audit.package import Package
from triage.audit.subject import Subject
from triage.binary.model import Binary, Format

MISSING_LIBRARY = Rule("missing-library", "The loader will not find a library that is needed.")
RULES = (MISSING_LIBRARY,)


@dataclass(frozen=True)
class _Verdict:
    severity: Severity
    cause: str
    fix: str
    evidence: Path | None = None


def check(subject: Subject) -> Iterator[Finding]:
    """Yields one finding for each missing library, however many files need it."""
    found: dict[tuple[str, Severity], list[tuple[Binary, _Verdict]]] = defaultdict(list)
    for load in subject.loads:
        package = subject.package(load.root) or Package(load.root.path.parent, ())
        for miss in load.misses:
            if verdict := _judge(subject, package, load, miss):
                found[miss.need.name, verdict.severity].append((miss.importer, verdict))
    for (name, severity), cases in found.items():
        importers, verdict = list(dict.fromkeys(case[0] for case in cases)), cases[0][1]
        names = list(dict.fromkeys(each.name for each in importers))
        yield MISSING_LIBRARY.found(
            severity,
            [*importers, *filter(None, [verdict.evidence])],
            [name],
            f"{name} is needed by {examples(names)}, and is not found. {verdict.cause}",
            verdict.fix,
        )


def _judge(subject: Subject, package: Package, load: Load, miss: Miss) -> _Verdict | None:
    name = miss.need.name
    if load.program.is_program and search.is_only_in_skipped_folders(name, miss.importer):
        cause = f"The system has it, but {miss.importer.name} was linked with -z nodefaultlib."
        return _Verdict(Severity.ERROR, cause, "Link it without that option.")
    if miss.need.is_optional or naming.is_part_of_system(name):
        return None
    if naming.is_python(name) and miss.importer.format is Format.PE:
        return None
    is_essential = _is_essential(subject, package, load.root)
    if miss.substitute is None:
        unusable = _unusable(subject, load, miss, is_essential)
        return unusable or _absent(subject, package, load, miss, is_essential)
    if not is_essential and load.root.format is Format.PE:
        return None  # Whatever opens a plugin has most likely loaded the plugin's DLLs.
    verdict = _out_of_reach(subject, package, miss, miss.substitute, is_essential)
    if verdict and any(map(subject.index.damage_at, miss.tried)):
        return _unusable(subject, load, miss, is_essential)
    return verdict


def _is_essential(subject: Subject, package: Package, root: Binary) -> bool:
    """Whether the package is of no use without it. Tools and optional backends are not."""
    if not package.is_distribution or root in subject.extensions:
        return True
    members = [each for each in subject.binaries if subject.package(each) is package]
    if any(each in subject.extensions for each in members):
        return False
    roots = {each.path for each in members if not subject.is_needed(each)}
    return root.is_program or len(roots) == 1 or package.preloads(root.path)


def _out_of_reach(
    subject: Subject, package: Package, miss: Miss, library: Binary, is_essential: bool
) -> _Verdict | None:
    """The library is there. All is well if something has loaded it, or shown the way, before."""
    importer, name = miss.importer, naming.base_name(miss.need.name)
    is_own = subject.package(library) is package or library.path in package.files
    if package.is_distribution and not is_own:
        return None  # Importing the dependency loads it.
    is_windows = importer.format is Format.PE
    if package.preloads(library.path) or (is_windows and package.extends_dll_path):
        return None
    if library.name != name and not is_windows:
        cause = f"The file that should be it is named {library.name}."
        fix = f"Ship it as {name}. A wheel cannot hold the links that lead to it in a build tree."
        return _Verdict(error_if(is_essential), cause, fix, library.path)
    folder = os.path.relpath(library.path.parent, importer.path.parent)
    where = f"beside {importer.name}" if folder == "." else f"in the folder {folder}"
    cause = f"It is {where}. {_searched(miss)}"
    # A repair tool gives every file its own way to what it bundles.
    for other in () if naming.is_hash_renamed(name) else subject.loads:
        module = naming.module_name(other.root.path)
        finds_it = library in other.added and all(m.substitute is not library for m in other.misses)
        if finds_it and other.root in subject.extensions and package.imports(module):
            cause += f" This works only if {module} is imported first."
            return _Verdict(Severity.WARNING, cause, _reach(importer, folder), library.path)
    return _Verdict(error_if(is_essential), cause, _reach(importer, folder), library.path)


def _unusable(subject: Subject, load: Load, miss: Miss, is_essential: bool) -> _Verdict | None:
    """A file of that name is in the right place."""
    for path in miss.tried:
        if others := subject.index.at(path):
            problem = f"is {others[0].format} for {others[0].architecture}, not for "
            problem += load.root.architecture
        elif os.path.lexists(path):
            problem = str(subject.index.damage_at(path) or "leads to no library")
        else:
            continue
        cause = f"The file of that name {problem}."
        return _Verdict(error_if(is_essential), cause, "Replace it with a good build.", path)
    return None


def _absent(
    subject: Subject, package: Package, load: Load, miss: Miss, is_essential: bool
) -> _Verdict:
    name = naming.base_name(miss.need.name)
    bundle = "Ship it with the package (auditwheel, delocate and delvewheel do that)."
    if package.is_distribution and any(path.name == name for path in package.files):
        return _Verdict(Severity.ERROR, "The package's RECORD lists it, but it is gone.", bundle)
    near = next((b for b in subject.binaries if naming.stem(b.name) == naming.stem(name)), None)
    is_near = (
        near and near not in miss.chain and not near.is_program and near not in subject.extensions
    )
    like = (
        f" There is {near.name}, but the loader goes by the exact name." if near and is_near else ""
    )
    if naming.is_hash_renamed(name):
        return _Verdict(Severity.ERROR, f"Its name shows that it was bundled.{like}", bundle)
    if naming.is_supplied_by_machine(name) or naming.is_python(name):
        cause = "It is a driver or a system library, which the user's machine may have."
        return _Verdict(Severity.WARNING, cause, "Install it where this file is used.")
    if any(
        naming.stem(each.name) == naming.stem(name)
        for each in subject.index.dependencies(package)[0]
    ):
        cause = "A declared dependency has it, but is installed for another platform or version."
        return _Verdict(Severity.NOTE, cause, "Audit the wheel of that dependency alongside.")
    if absent := _possible_suppliers(subject, package, name):
        cause = f"It may come with a declared dependency that is not installed: {examples(absent)}."
        return _Verdict(Severity.WARNING, cause, "Install that, or audit its wheel alongside.")
    is_backend = package.is_distribution and load.root not in subject.extensions
    if like or _is_sought_inside(package, miss):
        fix = (
            f"Ship it as {name} in a folder that is searched, or link to the library that is there."
        )
        is_third_party = is_backend and re.search(r"\.so\.\d", name) and not like
        severity = error_if(is_essential and not is_third_party)
        return _Verdict(severity, _searched(miss) + like, fix, near.path if near and like else None)
    cause = f"{_searched(miss)} The machine that runs it may have it."
    return _Verdict(Severity.WARNING, cause, f"Install it there. Or else: {bundle}")


def _possible_suppliers(subject: Subject, package: Package, name: str) -> list[str]:
    absent = subject.index.dependencies(package)[1]
    stem = naming.stem(name).replace("_", "-")
    alike = [each.name for each in absent if stem in each.name.lower().replace("_", "-")]
    return alike or [each.name for each in absent if is_unconditional(each)]


def _is_sought_inside(package: Package, miss: Miss) -> bool:
    entries = [miss.need.name, *(e for each in miss.chain for e in (*each.rpath, *each.runpath))]
    if not any(map(search.is_relative_to_itself, entries)):
        return False
    if not package.is_distribution:
        return True
    root = package.root
    own = {root / path.relative_to(root).parts[0] for path in package.files if root in path.parents}
    places = [Path(os.path.normpath(path)) for path in miss.tried]
    return any(place.parent == root or own.intersection(place.parents) for place in places)


def _searched(miss: Miss) -> str:
    importer = miss.importer
    if importer.format is Format.PE:
        return "Windows looks only beside the module and in the system's folders."
    if "/" in miss.need.name.removeprefix("@rpath/") and not miss.need.name.startswith("@rpath"):
        return "It is sought at that path alone."
    own = importer.runpath or importer.rpath
    kind = "RUNPATH" if importer.runpath else "RPATH"
    if any(own):
        text = f"{importer.name} has the {kind} {':'.join(own)}."
    else:
        text = f"{importer.name} has " + (f"an empty {kind}." if own else "no search path.")
    folder = miss.substitute.path.parent if miss.substitute else None
    loaders = (each for each in miss.chain[1:] if each.runpath)
    if loader := next((each for each in loaders if folder in search.runpath_folders(each)), None):
        text += (
            f" The RUNPATH of {loader.name} is not inherited: it covers direct dependencies only."
        )
    elif importer.runpath and any(each.rpath for each in miss.chain[1:]):
        text += " With a RUNPATH of its own, it inherits no RPATH."
    return text


def _reach(importer: Binary, folder: str) -> str:
    if importer.format is Format.PE:
        return f"Move it beside {importer.name}, or call os.add_dll_directory before the import."
    origin = "$ORIGIN" if importer.format is Format.ELF else "@loader_path"
    entry = origin if folder == "." else f"{origin}/{folder}"
    return f"Link {importer.name} with -Wl,-rpath,'{entry}' (INSTALL_RPATH in CMake)."
