"""Every symbol and version that a file imports must be exported by something in its scope."""

import re
from collections.abc import Iterator

from triage.auditing import library_index, naming, requirements, tvm
from triage.auditing.finding import RULES, Finding, Severity, error_if, examples
from triage.auditing.loader import Load
from triage.auditing.providers import Explanation, matching_build, reasons
from triage.auditing.rules.entry_points import has_entry_point
from triage.auditing.subject import PYTHON_API, Subject
from triage.system.binary.model import Binary, Format, Import

MISSING_VERSION = RULES["missing-version"]
MISSING_REQUIREMENT = RULES["missing-requirement"]
UNRESOLVED = RULES["unresolved-import"]

_C_LIBRARY = ("libc.so.6", "libm.so.6", "libpthread.so.0", "libdl.so.2", "libgcc_s.so.1")
# Reserved names differ between processors, and musl or a later glibc has the others.
_NOT_IN_EVERY_LIBC = re.compile(
    r"_(?!Z|Py)|ns_|(?:at_quick_exit|atexit|fgetln|fpurge|getdents|h_errno|issetugid|membarrier"
    r"|optreset|posix_\w+|pthread_\w+|res_init|sigsetjmp|strlc(?:at|py)|tc[gs]etwinsize|crypt\w*"
    r"|[fl]?stat\w*|mknod\w*)$"
)


def _missing_versions(subject: Subject) -> Iterator[Finding]:
    """A library must define every symbol version that its users were linked against."""
    for load, importer in subject.loaded:
        for need in importer.needs:
            library = load.links.get((importer, need.name))
            if library and (lacking := absent_versions(library, need.versions)):
                # What a wheel may ask of the system depends on its tag, not on this machine.
                policy = subject.index.policy(importer)
                is_certain = not (policy and library_index.is_in_system_folder(library))
                if is_certain or not (policy and policy.libc):
                    yield _version_finding(importer, library, lacking, is_certain)


def absent_versions(library: Binary, needed: tuple[str, ...]) -> list[str]:
    """The versions that `library` lacks and that stop the loader.

    If a library defines no version at all, glibc only warns, unless it uses none either.
    """
    if not library.versions and any(need.versions for need in library.needs):
        return []
    return [each for each in needed if each not in library.versions]


def _version_finding(
    importer: Binary, library: Binary, lacking: list[str], is_certain: bool
) -> Finding:
    names = [each.name for each in importer.imports if each.version in lacking]
    family = re.sub(r"[\d.]+$", "", lacking[0])
    near = [each for each in library.versions if re.fullmatch(re.escape(family) + r"[\d.]+", each)]
    newest = sorted(near or library.versions, key=naming.numbers)[-1:]
    state = f"its newest version is {newest[0]}" if newest else "it has no versions"
    cause = f"{importer.name} needs version {examples(lacking)} of {library.name}"
    cause += f" for {examples(names)}" if names else ""
    cause += f", but the copy that is loaded is an older or another build: {state}."
    symbols, fix = [*lacking, *names, *newest], matching_build(library)
    return MISSING_VERSION.found(error_if(is_certain), [importer, library], symbols, cause, fix)


def _unresolved_imports(subject: Subject) -> Iterator[Finding]:
    """Every symbol that a file imports must be exported by something in its scope."""
    seen: set[tuple[Binary, str]] = set()
    relied_on: dict[Binary, set[Binary]] = {}
    for load, importer in subject.loaded:
        if importer in relied_on and relied_on[importer].issubset(load.scope):
            continue  # A large package loads the same libraries for each of its modules.
        suppliers = list(load.suppliers(importer))
        relied_on[importer] = {supplier for _, supplier in suppliers if supplier}
        new = (pair for pair in suppliers if (importer, pair[0].name) not in seen)
        if lacking := [pair[0] for pair in new if _is_unresolved(subject, load, importer, *pair)]:
            seen.update((importer, each.name) for each in lacking)
            yield from _findings(subject, load, importer, lacking)


def _is_unresolved(
    subject: Subject, load: Load, importer: Binary, wanted: Import, supplier: Binary | None
) -> bool:
    library = load.links.get((importer, wanted.library or ""))
    if wanted.library and library is None:
        return False  # Either that is a finding already, or we cannot see the library.
    if library and importer.format is not Format.ELF:  # These look in that library alone.
        return not _may_export(load, library, wanted.name)
    if supplier or (library and wanted.version and absent_versions(library, (wanted.version,))):
        return False
    if not wanted.version and _is_in_runtime(subject, load, wanted.name):
        return False
    if PYTHON_API.match(wanted.name):
        return _knows_python(subject, load)
    return not (tvm.RUNTIME_API.match(wanted.name) and not load.host and tvm.is_library(importer))


def _stand_ins(subject: Subject, name: str) -> list[Binary]:
    """This machine's builds of a system library that a wheel for another Linux needs."""
    names = _C_LIBRARY if re.match(r"libc\.|ld[-6]", name) else [name]
    return [each for known in names for each in subject.index.on_this_machine(known)]


def _unseen(subject: Subject, load: Load) -> list[str]:
    """The libraries in scope of whose exports we know nothing."""
    policy = subject.index.policy(load.root)
    promised = filter(policy.allows, load.unseen()) if policy else ()
    known = {name for name in promised if _stand_ins(subject, name)}
    return [name for name in load.unseen() if name not in known]


def _is_in_runtime(subject: Subject, load: Load, name: str) -> bool:
    """Whether a system library of another processor or libc most likely has the symbol."""
    if not (subject.index.policy(load.root) and (unseen := load.unseen())):
        return False
    libraries = (each for library in unseen for each in _stand_ins(subject, library))
    return bool(_NOT_IN_EVERY_LIBC.match(name)) or any(name in each.exports for each in libraries)


def _may_export(load: Load, library: Binary, name: str) -> bool:
    pending = [library]
    for each in pending:
        if name in each.exports:
            return True
        for need in filter(lambda need: need.is_reexported, each.needs):
            if (inner := load.links.get((each, need.name))) is None:
                return True
            pending += [inner] if inner not in pending else []
    return False


def _knows_python(subject: Subject, load: Load) -> bool:
    """Whether the interpreter in scope is one that this file is meant for."""
    if not subject.is_python(load):
        return load.program in subject.named_host or load.root.is_program
    python, package = subject.interpreter, subject.package(load.root)
    if tag := naming.python_tag(load.root.name):
        return tag == python.version
    if re.search(r"\.(?:pypy|graalpy)", load.root.name):
        return False
    if package and package.wheel:
        return f"cp{python.version}".replace(".", "") in {each.interpreter for each in package.tags}
    return python.is_chosen or not subject.is_shipped(load.root)


def _findings(
    subject: Subject, load: Load, importer: Binary, lacking: list[Import]
) -> Iterator[Finding]:
    # Without a host, anything may be in the process before a plugin is.
    is_whole = load.root.is_program or load.root in subject.extensions or load.host is not None
    is_whole = is_whole and not (subject.is_python(load) and load.root not in subject.extensions)
    doubt = (
        _other_source(subject, load) if is_whole else "The program that loads it may export them."
    )
    # PE and Mach-O imports that name a library are looked up in that library alone.
    bound = {each.name for each in lacking if each.library and importer.format is not Format.ELF}
    for reason in reasons(subject, load, importer, lacking):
        provider = reason.provider if isinstance(reason.provider, Binary) else None
        is_bound = not bound.isdisjoint(reason.names)
        if not (load.host or is_whole) and _is_left_to_host(subject, load, reason):
            continue
        if not is_bound and provider and provider not in load.scope:
            if _is_shared_by_python(subject, load, provider):
                continue
            is_certain = is_whole and not _unseen(subject, load)
        elif provider:
            is_certain = _is_conclusive(subject, load, provider, has_doubt=bool(doubt))
        elif not is_bound and _are_in_unseen(subject, load, reason):
            continue
        elif is_whole and not is_bound and (unmet := _unmet(subject, load, importer, reason)):
            yield unmet.as_doubt()
            continue
        else:
            is_certain = is_bound or not doubt
        cause = f"{importer.name} imports {examples(reason.names)}{reason.cause}"
        cause, fix = cause + _mismatched_requirements(subject, load, reason), reason.fix
        if not is_certain and doubt:
            cause, fix = f"{cause} {doubt}", f"{fix} Use --host or --preload to say what is loaded."
        is_minor = not (load.host or is_certain) and subject.is_shipped(load.root)
        severity = Severity.NOTE if is_minor else error_if(is_certain)
        files, symbols = [importer, reason.provider], [*reason.names, *reason.related]
        topic = provider.name + reason.fix.replace(importer.name, "") if provider else ""
        yield UNRESOLVED.found(severity, files, symbols, cause, fix, topic).as_doubt(not is_certain)


def _is_left_to_host(subject: Subject, load: Load, reason: Explanation) -> bool:
    """A plugin takes from its host, by design, LLVM, MLIR and the libraries that the host loads."""
    if not has_entry_point(load.root):
        return False
    if any(each.is_pending for each in subject.build.links):
        return True  # The host may be what failed to link.
    if isinstance(reason.provider, Binary):
        starts = (each for each in subject.loads if each.root.is_program)
        return reason.provider not in load.scope and any(reason.provider in s.scope for s in starts)
    is_own = reason.provider in subject.build.own_objects
    return not is_own and all("4llvm" in name or "4mlir" in name for name in reason.names)


def _are_in_unseen(subject: Subject, load: Load, reason: Explanation) -> bool:
    """Whether they are most likely in a library that is missing, or in a framework of macOS."""
    unseen = _unseen(subject, load)
    if load.root.format is Format.ELF:
        return bool(unseen)
    is_plain_c = not any(name.startswith("_Z") for name in reason.names)
    return is_plain_c and any(".framework/" in name for name in unseen)


def _unmet(subject: Subject, load: Load, importer: Binary, reason: Explanation) -> Finding | None:
    """For symbols that nothing has, if a requirement that we cannot see might."""
    package = subject.package(load.root)
    unmet = subject.index.requirements(package).unmet if package else []
    if not (package and unmet) or load.root.is_program or all(map(PYTHON_API.match, reason.names)):
        return None
    cause = f"{importer.name} imports {examples(reason.names)}, which nothing that is at hand "
    cause += f"defines. It may come with {examples(map(str, unmet))}."
    fix = requirements.how_to_meet(unmet, package, subject.interpreter)
    return MISSING_REQUIREMENT.found(Severity.ERROR, [importer], reason.names, cause, fix, fix)


def _mismatched_requirements(subject: Subject, load: Load, reason: Explanation) -> str:
    """Names the requirements in scope that are installed at a version which is excluded."""
    package = subject.package(load.root)
    mismatched = subject.index.requirements(package).mismatched if package else []
    in_scope = {each.path for each in (*load.scope, reason.provider) if each}
    others = [u for u in mismatched if u.installed and in_scope.intersection(u.installed.libraries)]
    return f" The package requires {examples(map(str, others))}." if others else ""


def _is_conclusive(subject: Subject, load: Load, provider: Binary, *, has_doubt: bool) -> bool:
    """Whether it settles the matter that `provider` almost has the symbol."""
    is_elsewhere = subject.index.is_portable(load.root) and not subject.index.owner(provider)
    is_possible = has_doubt and (subject.is_shipped(load.root) or naming.is_runtime(provider.name))
    return not (is_elsewhere or is_possible)


def _is_shared_by_python(subject: Subject, load: Load, provider: Binary) -> bool:
    """Whether Python code seems to put the provider in the global scope."""
    package, owner = subject.package(load.root), subject.index.owner(provider)
    if package is None or load.root.is_program:
        return False
    # On macOS every library is global unless it is opened as local.
    is_global = package.is_distribution and load.root.format is Format.MACH_O
    if is_global or package.shares_symbols or (owner and owner.shares_symbols):
        return True
    return any(provider in each.global_scope for each in subject.loads_before(load.root))


def _other_source(subject: Subject, load: Load) -> str | None:
    """Why a symbol that we cannot find may still be there."""
    if load.root.format is Format.MACH_O:
        return "On macOS, any library that is already in the process may supply them."
    if unseen := _unseen(subject, load):
        return f"They may be in {examples(unseen)}, which could not be read."
    package = subject.package(load.root)
    if package and package.shares_symbols and not load.root.is_program:
        return "The package's Python code may load a library that has them."
    return None


CHECKS = (_missing_versions, _unresolved_imports)
