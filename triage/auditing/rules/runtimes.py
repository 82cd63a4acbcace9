"""What a process must have only once: libstdc++, OpenMP, and each GNU_UNIQUE variable."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, combinations

from triage.auditing import naming
from triage.auditing.finding import RULES, Finding, Severity, error_if, examples
from triage.auditing.interposition import starts_alike
from triage.auditing.library_index import fits, may_share_process
from triage.auditing.loader import Load
from triage.auditing.subject import Subject
from triage.system.binary.model import Binary, Binding

STATIC_CXX_RUNTIME = RULES["static-libstdcxx"]
UNIQUE_MISMATCH = RULES["unique-mismatch"]
TWO_OPENMP = RULES["two-openmp"]

# Any user of a header may emit a facet's id, but the code of std::locale is in the library alone.
_ONLY_IN_LIBRARY = re.compile(r"_ZNK?St6locale(?:7classic|5_Impl|2id5_M_id|[CD][12])")
_CTYPE_ID = "_ZNSt5ctypeIcE2idE"
# LLVM's and Intel's runtimes export GCC's entry point too.
_LLVM_OR_INTEL = "__kmpc_fork_call"
_ENTRY_POINTS = (_LLVM_OR_INTEL, "GOMP_parallel", "GOMP_parallel_start", "_vcomp_fork")


def _static_cxx_runtimes(subject: Subject) -> Iterator[Finding]:
    """A static copy of libstdc++ must be hidden, or it mixes with the shared one."""
    for binary in subject.ours:
        ids = sorted(name for name in binary.looked_up if _is_locale_id(binary, name))
        if not ids or binary.is_program:
            continue
        # A version script may hide the code and still let the ids out.
        symbols = chain(binary.exports, (each.name for each in binary.hidden_symbols()))
        has_library = _CTYPE_ID in ids or any(map(_ONLY_IN_LIBRARY.match, symbols))
        if has_library and not naming.is_runtime(binary.soname or binary.name):
            cause = f"{binary.name} exports a static copy of libstdc++, with GNU_UNIQUE locale "
            cause += "ids. Another libstdc++ in the process shares those ids but not the tables "
            cause += "that they index, so C++ streams can lose their output or crash."
            cause += _order(subject, binary)
            fix = "Link it with -Wl,--exclude-libs,ALL or a version script, or to libstdc++.so."
            topic = str(getattr(subject.package(binary), "name", ""))
            yield STATIC_CXX_RUNTIME.found(Severity.WARNING, [binary], ids, cause, fix, topic)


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


def _unique_variables(subject: Subject) -> Iterator[Finding]:
    """glibc keeps one copy of a GNU_UNIQUE variable in a process, even across RTLD_LOCAL loads."""
    loads: dict[Binary, list[Load]] = defaultdict(list)
    for load, binary in subject.loaded:
        if not load.root.is_program:
            loads[binary].append(load)
    unique = {binary: _unique_names(binary) for binary in loads}
    for one, other in combinations(filter(unique.get, unique), 2):
        names = sorted(unique[one] & unique[other])
        if not names or not _may_meet(one, other, loads):
            continue
        sizes = {name: (one.exports[name][0].size, other.exports[name][0].size) for name in names}
        resized = [name for name in names if len(set(sizes[name])) > 1]
        changed = [n for n in names if n not in resized and not starts_alike(one, other, n)]
        if resized and not set(loads[one]) & set(loads[other]):  # Else it is a size-mismatch.
            first, second = sizes[resized[0]]
            difference = f"has {first:,} bytes in one and {second:,} in the other"
        elif changed:
            difference, resized = "starts with a different value in each", []
        else:
            continue
        hosted = all(any(load.host for load in loads[each]) for each in (one, other))
        severity = error_if(hosted and (bool(resized) or not subject.is_shipped(one)))
        cause = f"{one.name} and {other.name} both define {examples(resized + changed)} as "
        cause += f"GNU_UNIQUE. {examples((resized + changed)[:1])} {difference}. The loader keeps "
        cause += "one copy for the whole process, even under RTLD_LOCAL: whichever file is loaded "
        cause += "first wins."
        fix = "Build with -fvisibility=hidden or -fno-gnu-unique, or give each its own namespace."
        yield UNIQUE_MISMATCH.found(severity, [one, other], resized + changed, cause, fix)


def _unique_names(binary: Binary) -> set[str]:
    return {name for name in binary.looked_up if binary.exports[name][0].binding is Binding.UNIQUE}


def _may_meet(one: Binary, other: Binary, loads: dict[Binary, list[Load]]) -> bool:
    hosts = [{load.host.program if load.host else None for load in loads[b]} for b in (one, other)]
    return may_share_process(one, other) and bool(hosts[0] & hosts[1])


def is_openmp(binary: Binary) -> bool:
    """Whether it is an OpenMP runtime."""
    is_named_so = naming.stem(binary.name) in ("gomp", "omp", "iomp", "vcomp")
    return is_named_so or any(name in binary.exports for name in _ENTRY_POINTS)


def _openmp_runtimes(subject: Subject) -> Iterator[Finding]:
    """A process should have one OpenMP runtime."""
    loads: dict[Binary, list[Load]] = defaultdict(list)
    for load in subject.loads:
        # A runtime that nothing needs is a spare.
        for runtime in filter(is_openmp, load.scope):
            if runtime is not load.root or runtime in subject.extensions:
                loads[runtime].append(load)
    for one, other in combinations(loads, 2):
        shared = [load for load in loads[one] if load in loads[other]]
        processes = [{_process(subject, load) for load in loads[each]} for each in (one, other)]
        if not fits(one, other) or not (shared or processes[0] & processes[1]):
            continue
        if not shared and one.soname and one.soname == other.soname:
            continue  # The loader knows a library by that name, and loads only the first.
        strict = [_LLVM_OR_INTEL in each.exports for each in (one, other)]
        if all(strict):
            effect = "The second to start aborts with OMP: Error #15"
        elif shared:
            effect = "Calls are split between them, so thread counts, locks and settings go wrong"
        else:
            effect = "Each starts its own threads, and the cores are oversubscribed"
        users = list(dict.fromkeys(loads[each][0].root for each in (one, other)))
        is_fatal = bool(shared) and (any(strict) or not subject.is_shipped(shared[0].root))
        severity = error_if(is_fatal or (all(strict) and not subject.is_shipped(users[0])))
        symbols = [name for name in _ENTRY_POINTS if name in one.exports or name in other.exports]
        cause = f"Loading {' and '.join(each.name for each in users)} brings in two OpenMP "
        cause += f"runtimes, {one.name} and {other.name}. {effect}."
        fix = "Link everything to one shared runtime. LLVM's libomp also serves code built by GCC."
        yield TWO_OPENMP.found(severity, [*users, one, other], symbols, cause, fix)


def _process(subject: Subject, load: Load) -> Binary | None:
    return None if load.root in subject.extensions else load.program


CHECKS = (_static_cxx_runtimes, _unique_variables, _openmp_runtimes)
