"""Why a link fails: for each undefined or duplicate symbol, who has it and why it is not taken."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from triage.auditing import naming, providers
from triage.auditing.build import BuildCommand, File, LinkStep
from triage.auditing.finding import RULES, Finding, Severity, examples
from triage.auditing.inputs import LinkerLog
from triage.auditing.providers import Explanation
from triage.auditing.subject import Subject
from triage.system.binary.model import Binary, ObjectFile

UNCHECKED = RULES["unchecked"]
LINK_ERROR = RULES["link-error"]

# What the linker, the startup files and the static part of libc define.
_IMPLICIT = re.compile(
    r"_GLOBAL_OFFSET_TABLE_|_DYNAMIC|__dso_handle|__(?:start|stop|\w+_array|ehdr|executable|bss)_\w+"
    r"|(?:at_quick_|at)exit|pthread_atfork|_*(?:e?text|edata|end)"
)
# Reserved for the implementation, whose static libraries are not read.
_RESERVED = re.compile(r"_[^Z].*")


def _failed_links(subject: Subject) -> Iterator[Finding]:
    logged = {name: log for log in subject.inputs.logs for name in _mangled(subject, log)}
    for link in subject.build.links:
        if not link.is_pending and (link.binary or link.command):
            continue
        found = list(_predicted(subject, link, logged)) if link.command or not logged else []
        yield from found
        logged = {n: log for n, log in logged.items() if not any(n in f.symbols for f in found)}
        if link.command and not (found or link.output.exists()):
            yield _unexplained(link)
    yield from _from_logs(subject, logged)


def _unexplained(link: LinkStep) -> Finding:
    if link.unread:
        cause = f"{link.output.name} was not built, and its link cannot be followed without "
        cause += f"{examples(link.unread)}."
        return UNCHECKED.note([link.output], cause, "Build it, or add the log.")
    cause = f"{link.output.name} was not linked, though its inputs are there and seem to suffice."
    fix = "Build it. If that fails, add the linker's output to the audit."
    return LINK_ERROR.found(Severity.WARNING, [link.output], (), cause, fix)


def _predicted(subject: Subject, link: LinkStep, logged: dict[str, LinkerLog]) -> Iterator[Finding]:
    """Follows the link line. Without one, only a near miss shows that a symbol cannot be had."""
    command, runtime = link.command, _runtime(subject, link.command)
    is_complete = command and not link.unread
    if is_complete:
        pairs: dict[tuple[ObjectFile, ObjectFile], list[str]] = defaultdict(list)
        for name, pair in sorted(link.duplicates.items()):
            pairs[pair].append(name)
        yield from (_duplicate(link, *pair, names) for pair, names in pairs.items())
    if command and command.has("-shared") and not command.has(".*(?:defs|no-undefined)"):
        return
    by_user: dict[File, list[str]] = defaultdict(list)
    for name, user in link.undefined.items():
        is_supplied = _IMPLICIT.fullmatch(name) or providers.is_supplied_by(name, command)
        if not (is_supplied or any(each.offers(name) for each in runtime)):
            by_user[user].append(name)
    # The linker does not miss what only a discarded section refers to, so its own word counts.
    trusts_log = logged and command and command.has(".*gc-sections.*")
    for user, lacking in by_user.items():
        for reason in _reasons(subject, link, user, lacking):
            is_logged = not logged.keys().isdisjoint(reason.names)
            if is_logged or ((reason.provider or is_complete) and not trusts_log):
                yield _finding(link, user, reason)
    if is_complete:
        yield from _misordered(subject, link)


def _runtime(subject: Subject, command: BuildCommand | None) -> list[Binary]:
    """The libraries that the compiler's driver adds, with the loader."""
    names = ["libc.so.6", "libgcc_s.so.1"]
    if not command or "++" in command.words[0] or command.has(r"-lstdc\+\+"):
        names += ["libstdc++.so.6", "libm.so.6"]
    elif command.has("-lm"):
        names += ["libm.so.6"]
    found = [each for name in names for each in subject.index.on_this_machine(name)]
    needs = (need.name for each in found for need in each.needs)
    return [*found, *(each for name in needs for each in subject.index.on_this_machine(name))]


def _reasons(subject: Subject, link: LinkStep, user: File, names: list[str]) -> list[Explanation]:
    """What is on the link line is asked first, and a library before another target's object."""
    on_line = [each for each in link.files if each is not user]
    excluded = {user, *on_line, *subject.extensions}
    absent = [f for f in subject.build.files if f not in excluded and not _has_main(f)]
    loose = [f for f in absent if isinstance(f, ObjectFile) and not f.member]
    libraries = [f for f in absent if isinstance(f, Binary) or f.member]
    near = [*on_line, *libraries, *loose]
    explainer = providers.Explainer(subject, user, names)
    explainer.other_assertions(near)
    explainer.hidden(each for each in link.libraries if subject.is_ours(each))
    explainer.not_linked(libraries)
    explainer.not_linked(subject.build.installed(link, explainer.names))
    explainer.hidden(each for each in near if each not in link.libraries)
    explainer.not_linked(loose)
    explainer.without_rtti(near)
    explainer.other_spelling(near)
    explainer.in_namespace(subject.build.files)
    if rest := [name for name in explainer.names if not _RESERVED.fullmatch(name)]:
        cause = ", which no object, archive or library among the inputs defines."
        fix = "Add the source file or the library that defines it. A template must be defined in "
        fix += "its header, a static member once outside its class, and a vtable is where the "
        fix += "first virtual function is."
        explainer.add(Explanation(rest, cause, fix))
    return explainer.found


def _has_main(file: File) -> bool:
    return file.is_program if isinstance(file, Binary) else "main" in file.exports


def _finding(link: LinkStep, user: File, reason: Explanation) -> Finding:
    cause = f"{link.output.name} cannot be linked: " if link.command else ""
    cause += f"{user.name} refers to {examples(reason.names)}{reason.cause}"
    files, symbols = [link.output, user, reason.provider], [*reason.names, *reason.related]
    topic = f"{link.output} {reason.provider and reason.provider.path} "
    topic += reason.fix.replace(user.name, "")
    return LINK_ERROR.found(Severity.ERROR, files, symbols, cause, reason.fix, topic)


def _misordered(subject: Subject, link: LinkStep) -> Iterator[Finding]:
    for name, (user, provider) in sorted(link.too_early.items()):
        if not naming.is_runtime(provider.name):
            cause = f", which {provider.name} has. But that stands earlier on the link line, and "
            cause += "GNU ld takes from a library only what is undefined when it gets there."
            fix = f"Put {provider.path.name} after {user.path.name}, or both between "
            fix += "-Wl,--start-group and -Wl,--end-group."
            fix += subject.build.cmake_link_line(user, provider)
            yield _finding(link, user, Explanation([name], cause, fix, provider))


def _duplicate(link: LinkStep, first: ObjectFile, second: ObjectFile, names: list[str]) -> Finding:
    fix = "Define it in one of them. If a header defines it, make it inline there."
    if first.source == second.source and first.strong == second.strong:
        fix = f"{first.source} is compiled into both. Keep it in one library, and link to that."
    cause = f"{first.name} and {second.name} both define {examples(names)}, and the linker takes "
    cause += "both."
    return LINK_ERROR.found(Severity.ERROR, [link.output, first, second], names, cause, fix)


def _from_logs(subject: Subject, logged: dict[str, LinkerLog]) -> Iterator[Finding]:
    """For the symbols that no link line accounts for. The log names the files that were in it."""
    by_user: dict[tuple[LinkerLog, File], list[str]] = defaultdict(list)
    for name, log in logged.items():
        files = sorted(subject.build.files, key=lambda each: each.path.name not in log.files)
        definers = [o for o in files if isinstance(o, ObjectFile) and name in o.strong]
        user = next((each for each in files if name in _references(each)), None)
        if definers[1:] and name in log.duplicates:
            yield _duplicate(LinkStep(log.path), definers[0], definers[1], [name])
        elif user:
            by_user[log, user].append(name)
        else:
            cause = f"The linker's output names {examples([name])}, and no object or library among "
            cause += "the inputs refers to it."
            fix = "Add the build folder to the audit."
            yield LINK_ERROR.found(Severity.ERROR, [log.path], [name], cause, fix, str(log.path))
    for (log, user), names in by_user.items():
        link = LinkStep(log.path)
        yield from (_finding(link, user, r) for r in _reasons(subject, link, user, names))


def _references(file: File) -> Iterable[str]:
    return (each.name for each in file.imports) if isinstance(file, Binary) else file.undefined


def _mangled(subject: Subject, log: LinkerLog) -> Iterator[str]:
    """The symbols that a log names, as the objects spell them. Linkers print them demangled."""
    names = {n for f in subject.build.files for n in _references(f)}
    names.update(name for each in subject.build.own_objects for name in each.strong)
    for printed in log.symbols:
        found = providers.spellings(printed.partition("@")[0], names) or [printed]
        log.duplicates.update(found if printed in log.duplicates else ())
        yield from found


CHECKS = (_failed_links,)
