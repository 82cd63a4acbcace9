"""A process should have one OpenMP runtime."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

from triage.auditing import naming
from triage.auditing.finding import Finding, Rule, error_if
from triage.auditing.library_index import fits
from triage.auditing.loader import Load
from triage.auditing.subject import Subject
from triage.system.binary.model import Binary

TWO_OPENMP = Rule(
    "two-openmp",
    "A process gets two OpenMP runtimes.",
    "Each runtime keeps its own threads and settings, and some abort when they meet. Link "
    "everything to one shared runtime.",
)
RULES = (TWO_OPENMP,)

# LLVM's and Intel's runtimes export GCC's entry point too.
_LLVM_OR_INTEL = "__kmpc_fork_call"
_ENTRY_POINTS = (_LLVM_OR_INTEL, "GOMP_parallel", "GOMP_parallel_start", "_vcomp_fork")


def is_openmp(binary: Binary) -> bool:
    """Whether it is an OpenMP runtime."""
    is_named_so = naming.stem(binary.name) in ("gomp", "omp", "iomp", "vcomp")
    return is_named_so or any(name in binary.exports for name in _ENTRY_POINTS)


def check(subject: Subject) -> Iterator[Finding]:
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
        yield TWO_OPENMP.found(
            error_if(is_fatal or (all(strict) and not subject.is_shipped(users[0]))),
            [*users, one, other],
            [name for name in _ENTRY_POINTS if name in one.exports or name in other.exports],
            f"Loading {' and '.join(each.name for each in users)} brings in two OpenMP runtimes, "
            f"{one.name} and {other.name}. {effect}.",
            "Link everything to one shared runtime. LLVM's libomp also serves code built by GCC.",
        )


def _process(subject: Subject, load: Load) -> Binary | None:
    return None if load.root in subject.extensions else load.program
