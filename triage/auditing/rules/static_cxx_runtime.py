"""A static copy of libstdc++ must be hidden, or it mixes with the shared one."""

from collections.abc import Iterator

from triage.auditing import naming
from triage.auditing.finding import Finding, Rule, Severity
from triage.auditing.subject import Subject
from triage.system.binary.model import Binary, Binding

STATIC_CXX_RUNTIME = Rule(
    "static-libstdcxx",
    "A library exports its static copy of libstdc++.",
    "The copy's locale ids are GNU_UNIQUE, so a libstdc++ that is loaded later uses them with its "
    "own tables, and streams print nothing or crash. Hide the copy with -Wl,--exclude-libs,ALL.",
)
RULES = (STATIC_CXX_RUNTIME,)

# std::locale::classic() is in the library alone, while any user of a header may emit the ids.
_ONLY_IN_LIBRARY = "_ZNSt6locale7classicEv"


def check(subject: Subject) -> Iterator[Finding]:
    for binary in subject.ours:
        if _ONLY_IN_LIBRARY not in binary.exports or binary.is_program:
            continue
        ids = [name for name in sorted(binary.looked_up) if _is_locale_id(binary, name)]
        if ids and not naming.is_runtime(binary.soname or binary.name):
            yield STATIC_CXX_RUNTIME.found(
                Severity.WARNING,
                [binary],
                ids,
                f"{binary.name} exports a static copy of libstdc++, with GNU_UNIQUE locale ids. "
                "Another libstdc++ in the process shares those ids but not the tables that they "
                f"index, so C++ streams can lose their output or crash.{_order(subject, binary)}",
                "Link it with -Wl,--exclude-libs,ALL or a version script, or to libstdc++.so.",
                topic=str(getattr(subject.package(binary), "name", "")),
            )


def _is_locale_id(binary: Binary, name: str) -> bool:
    is_id = name.startswith("_ZNSt") and name.endswith("2idE")
    return is_id and binary.exports[name][0].binding is Binding.UNIQUE


def _order(subject: Subject, binary: Binary) -> str:
    """Names an order of imports that has the other copy loaded after this one."""
    first = subject.first_load(binary).root
    for load in subject.loads:
        is_other = subject.package(load.root) is not subject.package(first)
        if is_other and any(each.name.startswith("libstdc++") for each in load.added):
            modules = [*subject.modules_for(first)[:1], *subject.modules_for(load.root)[:1]]
            if len(modules) == 2:
                return f" That happens with `import {', '.join(modules)}`."
    return ""
