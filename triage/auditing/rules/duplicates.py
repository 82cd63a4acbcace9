"""Two definitions of one thing in a lookup scope. One finding for each pair of files."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import combinations

from triage.auditing import naming
from triage.auditing.finding import RULES, Finding, Severity, error_if, examples
from triage.auditing.interposition import Clash, interpositions, is_visible_conflict
from triage.auditing.rules.runtimes import is_openmp
from triage.auditing.subject import Subject
from triage.system.binary.demangle import demangle
from triage.system.binary.model import Binary

DUPLICATE = RULES["duplicate-symbol"]
SIZE_MISMATCH = RULES["size-mismatch"]
SECOND_LLVM = RULES["second-llvm"]

# Messages from the code that owns each project's global registry. They survive stripping.
_REGISTRIES = {
    "registered more than once!": "LLVM",
    "Trying to register different dialects for the same namespace": "MLIR",
}
_LLVM_NAME = re.compile(r"_ZN?K?4(llvm|mlir)")
_FEWEST_IN_A_LIBRARY = 10
_PREFIX = re.compile(r"(?:[a-z]+ )*(\w+::)|_*([A-Za-z0-9]+_)")


def _duplicates(subject: Subject) -> Iterator[Finding]:
    found = interpositions(subject)
    reported: set[frozenset[Binary]] = set()
    # Who wins can depend on which module is imported. Take the order in which it matters.
    for pair in sorted(found, key=lambda pair: -sum(clash.is_used for clash in found[pair])):
        if frozenset(pair) not in reported and not all(map(is_openmp, pair)):
            reported.add(frozenset(pair))
            yield from _pair(subject, *pair, found[pair])
    yield from _private_llvm(subject, reported)


def is_option_registry(name: str) -> bool:
    """Whether it is the function with which LLVM registers an option."""
    return name.startswith("_ZN4llvm2cl6Option11addArgument")


def _pair(subject: Subject, winner: Binary, loser: Binary, found: list[Clash]) -> Iterator[Finding]:
    is_runtime = naming.is_runtime(winner.name) or naming.is_runtime(loser.name)
    is_runtime = is_runtime or "Py_Initialize" in winner.exports
    if is_runtime:  # Reserved names are a static copy of the runtime, which is made to merge.
        found = [c for c in found if not c.name.startswith(("_", "Py")) and subject.is_ours(loser)]
    if not found:
        return
    found.sort(key=lambda c: (-c.differs_in_size, -loser.is_writable(c.losing), -c.is_used))
    names = [clash.name for clash in found]
    files = [loser, winner] if subject.is_ours(loser) else [winner, loser]
    both = f"{winner.name} and {loser.name} both define {examples(names)}"
    wins = f"{winner.name} comes first in the lookup scope and wins"
    if naming.stem(winner.name) == naming.stem(loser.name) and naming.is_hash_renamed(loser.name):
        cause = f"{winner.name} and {loser.name} are two bundled builds of one library. {wins}."
        yield DUPLICATE.found(Severity.NOTE, files, names, cause, "Bundle only one of them.")
        return
    severity = _severity(subject, winner, loser, found)
    projects = sorted({each[1].upper() for each in map(_LLVM_NAME.match, names) if each})
    if _is_same_mlir(loser, found):
        cause = f"{loser.name} holds a static copy of the MLIR in {winner.name}. {wins}, and the "
        cause += "two are one build, so that works until one of them is built again."
        yield SECOND_LLVM.found(Severity.NOTE, files, names, cause, _one_llvm(*files))
    elif 2 * sum(map(bool, map(_LLVM_NAME.match, names))) > len(names):
        has_registry = any(is_option_registry(c.name) and c.is_used for c in found)
        severity = Severity.ERROR if has_registry else severity
        cause = f"{files[0].name} holds a second, static copy of {' and '.join(projects)}: {both}. "
        cause += f"{wins}, so the constructors of both copies run on one set of globals"
        cause += ', and options are "registered more than once".' if has_registry else "."
        yield SECOND_LLVM.found(severity, files, names, cause, _one_llvm(*files))
    elif found[0].differs_in_size:
        first = found[0]
        cause = f"{both}. {examples(names[:1])} has {first.winning.size:,} bytes in {winner.name} "
        cause += f"and {first.losing.size:,} in {loser.name}. {wins}, so both use its copy."
        fix = "Build both from one declaration, or rename or hide one of the variables."
        yield SIZE_MISMATCH.found(severity, files, names, cause, fix)
    else:
        effect = f"{loser.name} is bound to that copy instead of its own"
        if not any(clash.is_used for clash in found):
            effect = f"the definitions in {loser.name} are never used"
        elif found[0].name.startswith("_Z") and loser.is_writable(found[0].losing):
            effect += ", and a constructor of such a variable runs twice on one object"
        origin = _duplicated_library(subject, names)
        fix = "Link that code into only one of them, and the other to that one."
        if original := _owner_of_prefix(files, names):
            copier = winner if original is loser else loser
            origin = f" {copier.name} holds a static copy of {original.name}."
            fix = f"Link {copier.name} to {original.name} instead of its static library."
            files.sort(key=lambda each: (not subject.is_ours(each), each is original))
        cause = f"{both}.{origin} {wins}: {effect}."
        fix += " To keep a private copy, hide it: -fvisibility=hidden, -Wl,--exclude-libs,ALL or a "
        fix += "version script. Do that only if the two need not share a registry or other state."
        yield DUPLICATE.found(severity, files, names, cause, fix)


def _is_same_mlir(loser: Binary, found: list[Clash]) -> bool:
    """Whether the loser's MLIR goes unused, as in the plugin of MLIR's standalone example.

    Unlike LLVM, MLIR has no global whose constructor would run twice.
    """
    functions = sum(clash.is_used and not clash.losing.is_data for clash in found)
    return functions >= _FEWEST_IN_A_LIBRARY and all(
        "4mlir" in clash.name
        and clash.winning.size == clash.losing.size
        and ("TypeIDResolver" in clash.name or not loser.is_writable(clash.losing))
        for clash in found
    )


def _severity(subject: Subject, winner: Binary, loser: Binary, found: list[Clash]) -> Severity:
    used = [clash for clash in found if clash.is_used]
    is_new_pairing = subject.named_host and not subject.is_shipped(winner, loser)
    is_bundled = all(naming.is_hash_renamed(each.name) for each in (winner, loser))
    if is_new_pairing or not (is_bundled or any(map(subject.is_shipped, (winner, loser)))):
        return error_if(bool(used))
    # Working wheels often hold one static library twice, so only a visible conflict counts there.
    is_tool = winner.is_program and not subject.is_essential(winner)
    if is_tool or not is_visible_conflict(winner, loser, found):
        return Severity.NOTE
    is_in_extension = subject.is_shipped(winner, loser) and {winner, loser} & subject.extensions
    return error_if(bool(is_in_extension) or any(clash.differs_in_size for clash in used))


def _duplicated_library(subject: Subject, names: list[str]) -> str:
    wanted = set(names)
    holders = (each for each in subject.build.objects if each.member and wanted & each.visible)
    if archives := Counter(each.path.name for each in holders):
        return f" The static library {archives.most_common(1)[0][0]} was linked into both."
    family = _common_prefix(names)
    return f" The library behind {family}* was linked statically into both." if family else ""


def _owner_of_prefix(pair: list[Binary], names: list[str]) -> Binary | None:
    """The one that the names belong to, as `ZSTD_*` do to libzstd."""
    family = _common_prefix(names).rstrip(":_").lower()
    owners = [each for each in pair if naming.stem(each.name) == family]
    return owners[0] if len(owners) == 1 else None


def _common_prefix(names: list[str]) -> str:
    """The prefix or namespace of most of them, if there is one."""
    matches = filter(None, (_PREFIX.match(demangle(name)) for name in names))
    most = Counter(each[1] or each[2] for each in matches).most_common(1)
    return next((family for family, count in most if count > 1 and 2 * count >= len(names)), "")


def _private_llvm(subject: Subject, reported: set[frozenset[Binary]]) -> Iterator[Finding]:
    """Copies that do not interpose: they load, but share no registry, context or TypeID."""
    copies = cache(lambda binary: {_REGISTRIES[text] for text in binary.mentions(_REGISTRIES)})
    for root, first, second in _neighbours(subject):
        if (files := frozenset((first, second))) in reported:
            continue
        small, large = sorted((first, second), key=lambda each: each.path.stat().st_size)
        if copies(small) and (projects := sorted(copies(small) & copies(large))):
            reported.add(files)
            if not subject.is_ours(second):
                yield _other_release(subject, root, first, second)
                continue
            severity = Severity.NOTE if subject.is_shipped(first, second) else Severity.WARNING
            cause = f"{second.name} and {first.name} each hold a static copy of "
            cause += f"{' and '.join(projects)}. The copies stay apart, so they load, but they "
            cause += "share no options, registries or TypeIDs: objects must not pass between them."
            yield SECOND_LLVM.found(severity, [second, first], (), cause, _one_llvm(second, first))


def _neighbours(subject: Subject) -> Iterator[tuple[Binary, Binary, Binary]]:
    """The file that is opened, and two files in its process of which it brings the second."""
    for load in subject.loads:
        candidates = [each for each in load.scope if not naming.is_runtime(each.name)]
        for first, second in combinations(candidates, 2):
            # Reading the constants of every system library would take too long.
            is_llvm = subject.is_ours(load.root) and "llvm" in naming.stem(second.name)
            if second in load.added and (is_llvm or subject.is_ours(second)):
                yield load.root, first, second
    # The modules of one build are made to pass contexts to each other.
    loose = (each for each in subject.extensions if not subject.is_shipped(each))
    yield from ((second, first, second) for first, second in combinations(loose, 2))


def _other_release(subject: Subject, root: Binary, first: Binary, second: Binary) -> Finding:
    """For a file that brings the system's shared LLVM into a process that has another."""
    names = [i.name for i in root.imports if i.name in second.exports and _LLVM_NAME.match(i.name)]
    severity = error_if(bool(names) and root in subject.plugins)
    cause = f"{root.name} brings {second.name} into a process whose LLVM is {first.name}. The two "
    cause += "share no options or registries, and objects that pass between them have other "
    cause += "layouts."
    fix = f"Build {root.name} against the release of {first.name} (LLVM_DIR and MLIR_DIR), and "
    fix += "link no other LLVM to it."
    return SECOND_LLVM.found(severity, [root, second, first], names, cause, fix)


def _one_llvm(plugin: Binary, owner: Binary) -> str:
    if sum(1 for name in owner.exports if _LLVM_NAME.match(name)) > 100:
        return (
            f"Link no static LLVM or MLIR library into {plugin.name}, and let it use the copy in "
            f"{owner.name}. Or link both to libLLVM.so."
        )
    return (
        f"{owner.name} does not export LLVM's C++ API, so its copy cannot be shared. Build it with "
        "those symbols exported or with this code inside it, or use only its C API."
    )


CHECKS = (_duplicates,)
