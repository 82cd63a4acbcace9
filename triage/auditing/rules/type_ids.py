"""A variable whose address identifies a type must exist once. Hiding it gives each file its own."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import chain

from triage.auditing.finding import RULES, Finding, Severity, error_if, examples
from triage.auditing.subject import Subject
from triage.system.binary.demangle import demangle
from triage.system.binary.model import Binary, Symbol

SPLIT_TYPE_ID = RULES["split-type-id"]
SPLIT_STATIC = RULES["split-static"]

_BUILTIN_TYPE_ID = "_ZN4mlir6detail14TypeIDResolverINS_11IntegerTypeEvE2idE"
_TYPE_ID = re.compile(r"(?<!meta)type_?(?:id|tag|key)", re.IGNORECASE)
_MARKER = re.compile(r"(?:(?:^|_)(?i:id|tag|key|anchor|marker|identity)|I[Dd]|Tag|Key)_?$")
_FLAG = re.compile(r"init|once|done|flag|lock|valid|value|first|ed_?$|^(?:is|has)", re.IGNORECASE)
# Private to a source file, compiler-made, from a library that expects to be linked many times, or
# (MLIR's fallback) resolved by the type's name at run time.
_SAFE = re.compile(
    r"_Z(?:[LTG]|Z?N?K?(?:S[tabsiod]|9__gnu_cxx|6google|4absl|5boost|3fmt|8pybind11|8nanobind)|ZL)"
    r"|.*(?:_GLOBAL__N_|resolveTypeID|\.|Verify(?:En|Dis)ableABIBreakingChecks)"
)


def _split_variables(subject: Subject) -> Iterator[Finding]:
    variables = cache(_variables)

    def left_to_split_state(user: Binary, provider: Binary) -> set[str]:
        own, others = subject.build.link_of(user).objects, subject.build.link_of(provider).by_source
        return {name for o in own if o.member or o.source in others for name in o.strong}

    for (user, provider), crossing in subject.edges.items():
        is_shipped = subject.is_shipped(user)
        if is_shipped and not any(name.startswith("_Z") for name in crossing):
            continue
        small, large = sorted((user, provider), key=lambda each: each.path.stat().st_size)
        if not (ours := variables(small)):
            continue
        theirs = variables(large)
        first, second = _in_lookup_order(subject, user, provider)
        in_both = sorted(ours.keys() & theirs.keys())
        split = [n for n in in_both if not (n in first.exports and n in second.looked_up)]
        both = f"{user.name} and {provider.name} each have their own"
        fix = 'Give it default visibility in both (__attribute__((visibility("default"))) on the '
        fix += "template and its arguments), or define it in one library and export it from there."
        ids = [name for name in split if _is_identity(small, ours[name])]
        if ids := [name for name in ids if not is_shipped or _may_cross(name, crossing)]:
            cause = f"{both} {examples(ids)}, because it is hidden or bound locally. Its address "
            cause += "is a type's identity, so casts and lookups across the two fail."
            fix += " In MLIR, use MLIR_DECLARE_EXPLICIT_TYPE_ID and link one shared libMLIR."
            if _BUILTIN_TYPE_ID in ids:
                fix = f"{user.name} holds a hidden copy of MLIR itself. Link no static MLIR "
                fix += f"library into it, and let it use the copy in {provider.name}."
            is_known = not is_shipped or any(name.startswith("_ZN4mlir") for name in ids)
            yield SPLIT_TYPE_ID.found(error_if(is_known), [user, provider], ids, cause, fix)
            continue
        state = {name for name in split if not is_shipped and _is_state(small, ours[name])}
        if state and (split := sorted(state - left_to_split_state(user, provider))):
            cause = f"{both} {examples(split)}, because it is hidden or bound locally. "
            cause += "What one stores there, the other does not see."
            yield SPLIT_STATIC.found(Severity.WARNING, [user, provider], split, cause, fix)


def _is_state(binary: Binary, symbol: Symbol) -> bool:
    """A table of callbacks, such as each `llvm::unique_function` has, is writable too."""
    return binary.is_writable(symbol) and not binary.is_pointer_table(symbol)


def _may_cross(name: str, crossing: set[str]) -> bool:
    """Whether a call between the files names each namespaced class that the id stands for.

    Released packages hold many ids, from libraries that they embed, whose objects never pass.
    """
    classes = re.findall(r"(?:\w+::)+(\w+)(?=[>,])", demangle(name))
    return all(any(f"{len(each)}{each}" in symbol for symbol in crossing) for each in classes)


def _in_lookup_order(subject: Subject, user: Binary, provider: Binary) -> list[Binary]:
    """Only the later file can be given the other's definition."""
    scope = next(each.scope for each in subject.loads if {user, provider} <= set(each.scope))
    return sorted((user, provider), key=scope.index)


def _variables(binary: Binary) -> dict[str, Symbol]:
    """The C++ variables that the language would have exist once in a program."""
    exported = (symbols[0] for symbols in binary.exports.values())
    return {
        symbol.name: symbol
        for symbol in chain(exported, binary.hidden_symbols(only_data=True))
        if symbol.is_data
        and symbol.name.startswith("_Z")
        and not _SAFE.match(symbol.name)
        and not _is_file_static(symbol.name)
        and (symbol.size == 1 or binary.is_writable(symbol))
    }


def _is_file_static(name: str) -> bool:
    """Inside a namespace, `static` is mangled as an L before the last name."""
    marks = re.finditer(r"L(\d{1,3})", name)
    return any(name[mark.end() + int(mark[1]) :].startswith(("E", "B")) for mark in marks)


def _is_identity(binary: Binary, symbol: Symbol) -> bool:
    """By its name, or by being a byte for each type that is too small to hold anything."""
    if symbol.address is None:
        return False  # Each thread has its own, so the address identifies nothing.
    name, count = demangle(symbol.name), 1
    while count:  # What stands among its template arguments and parameters says nothing of it.
        name, count = re.subn(r"(<)[^<>]*>|\([^()]*\)", lambda found: "$" if found[1] else "", name)
    if symbol.size <= 8 and _TYPE_ID.search(name):
        return True
    owner, _, own_name = name.rpartition("::")
    is_per_type = owner.endswith("$") and binary.is_writable(symbol)  # Else it is a constexpr.
    is_marker = _MARKER.search(own_name) or (is_per_type and not _FLAG.search(own_name))
    return symbol.size == 1 and bool(is_marker)


CHECKS = (_split_variables,)
