"""Libraries that the loader will not find. It is an error if the package should supply them."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from triage.auditing import library_index, naming, requirements
from triage.auditing.finding import RULES, Finding, Rule, Severity, error_if, examples
from triage.auditing.loader import Load, Miss, is_from_machine
from triage.auditing.package import Package
from triage.auditing.requirements import Unmet
from triage.auditing.subject import Subject
from triage.system.binary.model import Binary, Format

MISSING_LIBRARY = RULES["missing-library"]
MISSING_REQUIREMENT = RULES["missing-requirement"]

# Windows has too many DLLs to list, but none is named like these.
_FROM_UNIX = re.compile(r"lib|zlib|boost_|expat|hdf5|yaml|tbb|opencv_")
_BUNDLE = "Ship it with the package (auditwheel, delocate and delvewheel do that)."


@dataclass(frozen=True)
class _Verdict:
    """Libraries with the same `topic` are missing for one reason. A doubt is about Python code."""

    severity: Severity
    cause: str
    fix: str
    evidence: Path | None = None
    topic: str = ""
    rule: Rule = MISSING_LIBRARY
    is_doubt: bool = False


def _missing_libraries(subject: Subject) -> Iterator[Finding]:
    """Yields one finding for each missing library of a package, however many files need it."""
    found: dict[tuple[str, str, Severity], list[tuple[Miss, _Verdict]]] = defaultdict(list)
    for load in subject.loads:
        package = subject.package(load.root) or Package(load.root.path.parent, ())
        for miss in load.misses:
            if verdict := _judge(subject, package, load, miss):
                found[package.name, miss.need.name, verdict.severity].append((miss, verdict))
    for (owner, name, severity), cases in found.items():
        if any((owner, name, worse) in found for worse in takewhile(severity.__ne__, Severity)):
            continue  # That optional parts need it too is no news.
        miss, verdict = cases[0]
        importers = [each.importer for each, _ in cases]
        # Whether this machine happens to have it does not matter to a wheel.
        is_here = miss.substitute and is_from_machine(miss.substitute)
        cause = f"{name} is needed by {examples(each.name for each in importers)}, and is not "
        cause += f"{'in the wheel' if is_here else 'found'}. {verdict.cause}"
        files, topic = [*importers, verdict.evidence], verdict.topic and f"{owner} {verdict.topic}"
        finding = verdict.rule.found(severity, files, [name], cause, verdict.fix, topic)
        yield finding.as_doubt(verdict.is_doubt)


def _judge(subject: Subject, package: Package, load: Load, miss: Miss) -> _Verdict | None:
    name, policy = miss.need.name, subject.index.policy(miss.importer)
    if load.program.is_program and library_index.is_only_in_skipped_folders(name, miss.importer):
        cause = f"The system has it, but {miss.importer.name} was linked with -z nodefaultlib."
        return _Verdict(Severity.ERROR, cause, "Link it without that option.")
    if miss.need.is_optional or (policy.allows(name) if policy else naming.is_part_of_system(name)):
        return None
    if naming.is_python(name) and miss.importer.format is Format.PE:
        return None
    is_essential = subject.is_essential(load.root)
    library = miss.substitute
    if not library or (policy and is_from_machine(library) and not subject.index.owner(library)):
        unusable = _unusable(subject, load, miss, is_essential)
        return unusable or _absent(subject, package, load, miss, is_essential)
    if not is_essential and load.root.format is Format.PE:
        return None  # Whatever opens a plugin has most likely loaded the plugin's DLLs.
    verdict = _out_of_reach(subject, package, load, miss, library)
    if verdict and any(map(subject.index.damage_at, miss.tried)):
        return _unusable(subject, load, miss, is_essential)
    return verdict


def _out_of_reach(
    subject: Subject, package: Package, load: Load, miss: Miss, library: Binary
) -> _Verdict | None:
    """The library is there. All is well if something has loaded it, or shown the way, before."""
    importer, name = miss.importer, naming.base_name(miss.need.name)
    owner, is_essential = subject.index.owner(library) or package, subject.is_essential(load.root)
    is_required = package.is_distribution and owner.is_distribution and owner.name != package.name
    is_windows = importer.format is Format.PE
    is_on_path = is_windows and (package.extends_dll_path or owner.extends_dll_path)
    if is_on_path or (is_required and not is_essential):
        return None
    # glibc takes a loaded file for a need only by its SONAME, or by the name it was asked for by.
    is_known_by_name = importer.format is not Format.ELF or library.soname == miss.need.name
    for before in () if load.root.is_program else subject.loads_before(load.root):
        if before.has_loaded(miss.need.name) or (library in before.added and is_known_by_name):
            return None
    if package.preloads(library.path) and is_known_by_name:
        return None
    if is_required:
        is_elf = importer.format is Format.ELF
        return _not_imported(package, owner, importer, library) if is_elf else None
    if library.name != name and not is_windows:
        cause = f"The file that should be it is named {library.name}."
        fix = f"Ship it as {name}. A wheel cannot hold the links that lead to it in a build tree."
        return _Verdict(error_if(is_essential), cause, fix, library.path)
    folder = os.path.relpath(library.path.parent, importer.path.parent)
    where = f"beside {importer.name}" if folder == "." else f"in the folder {folder}"
    cause, fix = f"It is {where}. {_searched(miss)}", _reach(importer, folder)
    # A repair tool gives every file its own way to what it bundles.
    for other in () if naming.is_hash_renamed(name) else subject.loads:
        module = naming.module_name(other.root.path)
        finds_it = library in other.added and all(m.substitute is not library for m in other.misses)
        finds_it = finds_it and (is_known_by_name or other.has_loaded(miss.need.name))
        if finds_it and other.root in subject.extensions and package.imports(module):
            cause += f" This works only if {module} is imported first."
            severity = Severity.WARNING if is_essential else Severity.NOTE
            return _Verdict(severity, cause, fix, library.path, module, is_doubt=True)
    return _Verdict(error_if(is_essential), cause, fix, library.path, str(library.path.parent))


def _not_imported(package: Package, owner: Package, importer: Binary, library: Binary) -> _Verdict:
    """A requirement has the library, but no search path and no import is seen to load it."""
    cause = f"The requirement {owner.name} has it, but no search path leads there, and nothing is "
    cause += "seen to load it first."
    home = importer.path.parent
    start = home.relative_to(package.root) if home.is_relative_to(package.root) else ""
    fix = _reach(importer, os.path.relpath(library.path.parent, owner.root / start))
    tops = (name.partition(".")[0] for name in owner.top_modules)
    may_load = package.opens_libraries() or any(map(package.imports, tops))
    return _Verdict(error_if(not may_load), cause, fix, None, owner.name, is_doubt=may_load)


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
    if package.is_distribution and any(path.name == name for path in package.libraries):
        return _Verdict(Severity.ERROR, "The package's RECORD lists it, but it is gone.", _BUNDLE)
    near = _near_name(subject, package, miss)
    like = f" There is {near.name}, but the loader goes by the exact name." if near else ""
    if unmet := _possible_suppliers(subject, package, miss):
        cause = f"It may come with {examples(map(str, unmet))}."
        fix = requirements.how_to_meet(unmet, package, subject.interpreter)
        if is_essential:
            return _Verdict(Severity.ERROR, cause, fix, None, fix, MISSING_REQUIREMENT)
        return _Verdict(Severity.WARNING, cause, fix, topic=fix)
    if naming.is_hash_renamed(name):
        return _Verdict(Severity.ERROR, f"Its name shows that it was bundled.{like}", _BUNDLE)
    instead, cap = _in_requirements(subject, package, name)
    like += instead
    is_known = naming.is_driver(name) or naming.is_common(name) or naming.is_python(name)
    is_backend = package.is_distribution and load.root not in subject.extensions
    is_inside = not (is_known or miss.substitute) and _is_sought_inside(package, miss)
    is_third_party = is_backend and re.search(r"\.so\.\d", name) and not like
    if (like and not naming.is_driver(name)) or (is_inside and is_essential and not is_third_party):
        fix = f"Ship it as {name} in a folder that is searched"
        fix += ", or link to the one that is there." if like else "."
        severity = error_if(is_essential and not is_known)
        return _Verdict(severity, _searched(miss) + like, cap or fix, near.path if near else None)
    return _from_machine(subject, package, load, miss, like)


def _from_machine(
    subject: Subject, package: Package, load: Load, miss: Miss, like: str
) -> _Verdict:
    """The package leaves the library to the machine. A wheel may do that only as its tag says."""
    name, policy = miss.need.name, subject.index.policy(miss.importer)
    install = "Install it where this file is used."
    if not subject.is_essential(load.root):
        cause = f"Only a plugin or a tool needs it, which fails where it is not installed.{like}"
        is_known = naming.is_driver(name) or naming.is_common(name)
        severity = Severity.NOTE if is_known and package.wheel else Severity.WARNING
        return _Verdict(severity, cause, install, topic="optional")
    if naming.is_driver(name):
        cause = f"It is a driver or a system library, which the user's machine must have.{like}"
        return _Verdict(Severity.WARNING, cause, install, topic="driver")
    if package.preloads(Path(name)):
        cause = "The package's Python code seems to load it from the machine."
        return _Verdict(Severity.WARNING, cause, install, is_doubt=True)
    if policy and policy.libc:
        promise = f"The tag {policy.tag} does not promise it, so many machines lack it."
    elif package.wheel and miss.importer.format is Format.MACH_O:
        promise = "It is no part of macOS."
    elif package.wheel and miss.importer.format is Format.PE and _FROM_UNIX.match(name):
        promise = "It is no part of Windows."
    else:
        cause = f"{_searched(miss)} The machine that runs it may have it."
        return _Verdict(Severity.WARNING, cause, f"Install it there. Or else: {_BUNDLE}")
    is_optional = naming.is_common(name) and subject.is_on_demand(load.root)
    fix = "Do not link an extension to libpython." if naming.is_python(name) else _BUNDLE
    cause = f"{promise} {_searched(miss)}"
    return _Verdict(error_if(not is_optional), cause, fix, topic=f"policy {fix}")


def _near_name(subject: Subject, package: Package, miss: Miss) -> Binary | None:
    """Another build or version of the library in the same package."""
    others = subject.members.get(package, ()) if package.is_distribution else subject.binaries
    stem = naming.stem(miss.need.name)
    libraries = (b for b in others if not b.is_program and b not in subject.extensions)
    return next((b for b in libraries if naming.stem(b.name) == stem and b not in miss.chain), None)


def _in_requirements(subject: Subject, package: Package, name: str) -> tuple[str, str]:
    """Says which requirement has the library under another name, and how to bound it."""
    for other in subject.index.requirements(package).packages:
        for path in (each for each in other.libraries if not naming.is_hash_renamed(each.name)):
            if naming.stem(path.name) == naming.stem(name):
                side = "<" if naming.numbers(path.name) >= naming.numbers(name) else ">"
                fix = f"Bound the requirement to the releases that have {name} ({other.name}{side}"
                fix += f"{other.version} at least), or rebuild against {other.version}."
                cause = f" The requirement {other.name} {other.version} has {path.name} instead."
                return cause, fix
    return "", ""


def _possible_suppliers(subject: Subject, package: Package, miss: Miss) -> list[Unmet]:
    """The requirements that are not at hand and might have the library."""
    unmet, name = subject.index.requirements(package).unmet, miss.need.name
    if not unmet or naming.is_runtime(name) or naming.is_python(name):
        return []
    # libc10.so says nothing of torch, but libtorch.so beside it does.
    stems = {naming.stem(need.name) for each in miss.chain for need in each.needs}
    stems = {word for stem in stems for word in re.split(r"[-_]", stem) if len(word) > 2}
    folders = {part for path in miss.tried for part in _outside(package, path)[:2]}
    named = [
        each
        for each in unmet
        if any(word in each.requirement.name.lower() for word in stems - {"python"})
        or folders.intersection(re.split(r"[-_]", each.requirement.name.lower()))
    ]
    if named or naming.is_driver(name) or naming.is_hash_renamed(name):
        return named
    return unmet if folders or not _is_sought_inside(package, miss) else []


def _outside(package: Package, path: Path) -> tuple[str, ...]:
    """The folders of a path that leads from the package into another one beside it."""
    folder = Path(os.path.normpath(path)).parent
    if not folder.is_relative_to(package.root):
        return ()
    parts = folder.relative_to(package.root).parts
    return () if parts[:1] and parts[0] in package.top_folders else parts


def _is_sought_inside(package: Package, miss: Miss) -> bool:
    entries = [miss.need.name, *(e for each in miss.chain for e in (*each.rpath, *each.runpath))]
    if not any(map(library_index.is_relative_to_itself, entries)):
        return False
    if not package.is_distribution:
        return True
    places = (Path(os.path.normpath(path)) for path in miss.tried)
    return any(package.root in place.parents and not _outside(package, place) for place in places)


def _searched(miss: Miss) -> str:
    importer = miss.importer
    if importer.format is Format.PE:
        return "Windows looks only beside the module and in the system's folders."
    if "/" in miss.need.name and not miss.need.name.startswith("@rpath"):
        return "It is sought at that path alone."
    own = importer.runpath or importer.rpath
    kind = "RUNPATH" if importer.runpath else "RPATH"
    if any(own):
        text = f"{importer.name} has the {kind} {':'.join(own)}."
    else:
        text = f"{importer.name} has " + (f"an empty {kind}." if own else "no search path.")
    folder = miss.substitute.path.parent if miss.substitute else None
    if loaders := [b for b in miss.chain[1:] if folder in library_index.runpath_folders(b)]:
        text += f" The RUNPATH of {loaders[0].name} is not inherited: it covers direct "
        text += "dependencies only."
    elif importer.runpath and any(each.rpath for each in miss.chain[1:]):
        text += " With a RUNPATH of its own, it inherits no RPATH."
    return text


def _reach(importer: Binary, folder: str) -> str:
    if importer.format is Format.PE:
        return f"Move it beside {importer.name}, or call os.add_dll_directory before the import."
    origin = "$ORIGIN" if importer.format is Format.ELF else "@loader_path"
    entry = origin if folder == "." else f"{origin}/{folder}"
    return f"Link {importer.name} with -Wl,-rpath,'{entry}' (INSTALL_RPATH in CMake)."


CHECKS = (_missing_libraries,)
