"""Every symbol and version that a file imports must be exported by something in its scope."""

import re
from collections.abc import Iterator

from triage.auditing import library_index, naming, requirements, tvm
from triage.auditing.finding import (
    MISSING_REQUIREMENT,
    Finding,
    Rule,
    Severity,
    doubt,
    error_if,
    examples,
)
from triage.auditing.loader import Load
from triage.auditing.providers import Explanation, matching_build, reasons
from triage.auditing.rules.entry_points import ENTRY_POINTS
from triage.auditing.subject import PYTHON_API, Subject
from triage.system.binary.model import Binary, Format, Import

MISSING_VERSION = Rule(
    "missing-version",
    "A library is older than the one that was linked against.",
    "The loader stops with 'version not found'. Ship the library that was linked against, or link "
    "against the older one.",
)
UNRESOLVED = Rule(
    "unresolved-import",
    "Nothing in scope exports a symbol that a file imports.",
    "The loader stops with 'undefined symbol', at once or at the first call. Link the library "
    "that defines it, at the build that was compiled against.",
)
RULES = (MISSING_VERSION, UNRESOLVED)

_C_LIBRARY = ("libc.so.6", "libm.so.6", "libpthread.so.0", "libdl.so.2", "libgcc_s.so.1")
# Reserved names differ between processors, and musl or a later glibc has the others.
_NOT_IN_EVERY_LIBC = re.compile(
    r"_(?!Z|Py)|ns_|(?:at_quick_exit|atexit|fgetln|fpurge|getdents|h_errno|issetugid|membarrier"
    r"|optreset|posix_\w+|pthread_\w+|res_init|sigsetjmp|strlc(?:at|py)|tc[gs]etwinsize|crypt\w*"
    r"|[fl]?stat\w*|mknod\w*)$"
)


def check(subject: Subject) -> Iterator[Finding]:
    yield from _missing_versions(subject)
    yield from _unresolved_imports(subject)


def _missing_versions(subject: Subject) -> Iterator[Finding]:
    """A library must define every symbol version that its users were linked against."""
    for load in subject.loads:
        for importer in filter(subject.is_ours, load.added):
            for need in importer.needs:
                library = load.links.get((importer, need.name))
                if library and (lacking := absent_versions(library, need.versions)):
                    # What a wheel may ask of the system is a matter of its tag, not of this one.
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
    return MISSING_VERSION.found(
        error_if(is_certain),
        [importer, library],
        [*lacking, *names, *newest],
        f"{importer.name} needs version {examples(lacking)} of {library.name}"
        f"{' for ' + examples(names) if names else ''}, but the copy that is loaded is an older or "
        f"another build: {state}.",
        matching_build(library),
    )


def _unresolved_imports(subject: Subject) -> Iterator[Finding]:
    """Every symbol that a file imports must be exported by something in its scope."""
    seen: set[tuple[Binary, str]] = set()
    relied_on: dict[Binary, set[Binary]] = {}
    for load in subject.loads:
        for importer in filter(subject.is_ours, load.added):
            if importer in relied_on and relied_on[importer].issubset(load.scope):
                continue  # A large package loads the same libraries for each of its modules.
            suppliers = list(load.suppliers(importer))
            relied_on[importer] = {supplier for _, supplier in suppliers if supplier}
            lacking = [
                wanted
                for wanted, supplier in suppliers
                if (importer, wanted.name) not in seen
                and _is_unresolved(subject, load, importer, wanted, supplier)
            ]
            seen.update((importer, each.name) for each in lacking)
            if lacking:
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
    if (
        not wanted.version
        and importer.format is Format.ELF
        and _is_in_runtime(subject, load, wanted.name)
    ):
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
    return [
        name
        for name in load.unseen()
        if not (policy and policy.allows(name) and _stand_ins(subject, name))
    ]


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
    hope = _hope(subject, load) if is_whole else "The program that loads it may export them."
    for reason in reasons(subject, load, importer, lacking):
        provider = reason.provider if isinstance(reason.provider, Binary) else None
        is_bound = importer.format is not Format.ELF and any(
            each.library for each in lacking if each.name in reason.names
        )
        if not (load.host or is_whole) and _is_left_to_host(subject, load, reason):
            continue
        if not is_bound and provider and provider not in load.scope:
            if _is_shared_by_python(subject, load, provider):
                continue
            is_certain = is_whole and not _unseen(subject, load)
        elif provider:
            is_certain = _is_conclusive(subject, load, provider, has_doubt=bool(hope))
        elif not is_bound and _are_in_unseen(subject, load, reason):
            continue
        elif (
            is_whole and not is_bound and (unsettled := _unsettled(subject, load, importer, reason))
        ):
            yield unsettled
            continue
        else:
            is_certain = is_bound or not hope
        cause = f"{importer.name} imports {examples(reason.names)}{reason.cause}"
        cause, fix = cause + _other_version(subject, load, reason), reason.full_fix(subject.build)
        if not is_certain and hope:
            cause, fix = f"{cause} {hope}", f"{fix} Use --host or --preload to say what is loaded."
        severity = error_if(is_certain) if load.host or is_certain else _hostless(subject, load)
        files = [each.path for each in (importer, reason.provider) if each]
        topic = provider.name + reason.fix.replace(importer.name, "") if provider else ""
        found = UNRESOLVED.found(
            severity, files, [*reason.names, *reason.related], cause, fix, topic
        )
        yield found if is_certain else doubt(found)


def _is_left_to_host(subject: Subject, load: Load, reason: Explanation) -> bool:
    """A plugin takes from its host, by design, LLVM, MLIR and the libraries that the host loads."""
    if ENTRY_POINTS.keys().isdisjoint(load.root.exports.keys()):
        return False
    if any(each.is_pending for each in subject.build.links):
        return True  # The host may be what failed to link.
    if isinstance(reason.provider, Binary):
        is_loaded = any(
            reason.provider in each.scope for each in subject.loads if each.root.is_program
        )
        return is_loaded and reason.provider not in load.scope
    is_own = reason.provider in subject.build.own_objects
    return not is_own and all("4llvm" in name or "4mlir" in name for name in reason.names)


def _are_in_unseen(subject: Subject, load: Load, reason: Explanation) -> bool:
    """Whether they are most likely in a library that is missing, or in a framework of macOS."""
    unseen = _unseen(subject, load)
    if load.root.format is Format.ELF:
        return bool(unseen)
    is_plain_c = not any(name.startswith("_Z") for name in reason.names)
    return is_plain_c and any(".framework/" in name for name in unseen)


def _unsettled(
    subject: Subject, load: Load, importer: Binary, reason: Explanation
) -> Finding | None:
    """For symbols that nothing has, if a requirement that we cannot see might."""
    package = subject.package(load.root)
    unmet = subject.index.requirements(package).unmet if package else []
    if not (package and unmet) or load.root.is_program or all(map(PYTHON_API.match, reason.names)):
        return None
    cause = f"{importer.name} imports {examples(reason.names)}, which nothing that is at hand "
    cause += f"defines. It may come with {examples(map(str, unmet))}."
    fix = requirements.how_to_meet(unmet, package, subject.interpreter)
    return doubt(
        MISSING_REQUIREMENT.found(Severity.ERROR, [importer], reason.names, cause, fix, fix)
    )


def _other_version(subject: Subject, load: Load, reason: Explanation) -> str:
    """Names the requirements in scope that are installed at a version which is excluded."""
    package = subject.package(load.root)
    mismatched = subject.index.requirements(package).mismatched if package else []
    in_scope = {each.path for each in (*load.scope, reason.provider) if each}
    others = [u for u in mismatched if u.installed and in_scope.intersection(u.installed.libraries)]
    return f" The package requires {examples(map(str, others))}." if others else ""


def _hostless(subject: Subject, load: Load) -> Severity:
    return Severity.NOTE if subject.is_shipped(load.root) else Severity.WARNING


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


def _hope(subject: Subject, load: Load) -> str | None:
    """Why a symbol that we cannot find may still be there."""
    if load.root.format is Format.MACH_O:
        return "On macOS, any library that is already in the process may supply them."
    if unseen := _unseen(subject, load):
        return f"They may be in {examples(unseen)}, which could not be read."
    package = subject.package(load.root)
    if package and package.shares_symbols and not load.root.is_program:
        return "The package's Python code may load a library that has them."
    return None
