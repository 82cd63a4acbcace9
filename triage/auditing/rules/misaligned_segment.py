"""The loader maps a segment only if its place in the file and in memory agree within a page."""

from collections.abc import Iterator

from triage.auditing.finding import Finding, Rule, Severity, error_if
from triage.auditing.subject import Subject

MISALIGNED_SEGMENT = Rule(
    "misaligned-segment",
    "A segment is not aligned as the loader needs it.",
    "The loader stops with 'ELF load command address/offset not page-aligned'. The usual cause is "
    "strip after patchelf: strip first.",
)
RULES = (MISALIGNED_SEGMENT,)

_PAGE, _LARGEST_PAGE = 4096, 65536


def check(subject: Subject) -> Iterator[Finding]:
    for binary in subject.ours:
        demands, policy = binary.demands, subject.index.policy(binary)
        # Before 2.35 glibc held a segment to the alignment that it declares, not just to a page.
        is_for_old_glibc = policy and not policy.is_musl and (policy.libc or (0, 0)) < (2, 35)
        is_everywhere = demands.misaligned_at == _PAGE
        is_for_small_pages = 0 < demands.alignment < _LARGEST_PAGE
        if is_everywhere or (demands.misaligned_at and is_for_old_glibc and not binary.is_program):
            who = "The loader" if is_everywhere else "Before glibc 2.35, the loader"
            yield MISALIGNED_SEGMENT.found(
                error_if(subject.is_essential(binary)),
                [binary],
                (),
                f"{binary.name} has a segment whose offset and address are not aligned alike, as "
                f"strip leaves a file that patchelf has changed. {who} refuses that.",
                "Strip before patchelf or auditwheel runs, not after, and use a current patchelf.",
            )
        elif policy and binary.architecture in ("aarch64", "ppc64le") and is_for_small_pages:
            cause = f"{binary.name} is not aligned for pages of 64 KB, which some "
            cause += f"{binary.architecture} kernels use. It cannot be loaded there."
            fix = "Link with -Wl,-z,max-page-size=65536, and give patchelf --page-size 65536."
            yield MISALIGNED_SEGMENT.found(Severity.WARNING, [binary], (), cause, fix)
