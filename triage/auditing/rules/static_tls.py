"""Libraries that are opened at run time share a small reserve of static thread-local storage."""

from collections.abc import Iterator

from triage.auditing.finding import Finding, Rule, Severity, examples
from triage.auditing.subject import Subject

STATIC_TLS = Rule(
    "static-tls",
    "Libraries need more static thread-local storage than dlopen can give.",
    "The loader stops with 'cannot allocate memory in static TLS block'. Compile without "
    "-ftls-model=initial-exec; jemalloc has --disable-initial-exec-tls for that.",
)
RULES = (STATIC_TLS,)

RESERVE = 1664 + 64
"""What glibc sets aside by default, and the most that rounding up to its alignment can add."""
FIX = "Compile without the initial-exec TLS model, or make the thread-local variables smaller."


def check(subject: Subject) -> Iterator[Finding]:
    for load in subject.loads:
        users = [
            each for each in load.added if each.demands.static_tls and each.name != "libc.so.6"
        ]
        users.sort(key=lambda each: -each.demands.static_tls)
        if load.root.is_program or not any(map(subject.is_ours, users)):
            continue
        policy, total = subject.index.policy(load.root), sum(b.demands.static_tls for b in users)
        if policy and policy.is_musl:
            users, limit = list(filter(subject.is_ours, users)), "musl has none"
        elif total > RESERVE:
            limit = "glibc has about 1,700 in all"
        else:
            continue
        # An allocator that nothing imports is there for LD_PRELOAD, which has no such limit.
        yield STATIC_TLS.found(
            Severity.ERROR if subject.is_essential(load.root) else Severity.NOTE,
            [*users, load.root],
            (),
            f"{total:,} bytes of static TLS (thread-local storage in the initial-exec model) are "
            f"needed by {examples([each.name for each in users])}, and {limit} for the libraries "
            "that dlopen loads.",
            FIX,
        )
