"""An x86-64 wheel must run on every x86-64 processor: its tag cannot ask for more."""

from collections.abc import Iterator

from triage.auditing.finding import Finding, Rule, Severity
from triage.auditing.subject import Subject

PROCESSOR_LEVEL = Rule(
    "processor-level",
    "A file needs a higher x86-64 level than its wheel's tag promises.",
    "On an older processor glibc refuses the file with 'CPU ISA level is lower than required'. "
    "Build for plain x86-64, and choose faster code at run time.",
)
RULES = (PROCESSOR_LEVEL,)


def check(subject: Subject) -> Iterator[Finding]:
    for binary, package in subject.inputs.packages.items():
        level = binary.demands.x86_64_level
        if level == 1 or not package.wheel or "glibc-hwcaps" in binary.path.parts:
            continue
        # The package may look at the processor before it picks one of several builds.
        is_certain = subject.is_essential(binary) and not subject.is_on_demand(binary)
        yield PROCESSOR_LEVEL.found(
            Severity.ERROR if is_certain else Severity.NOTE,
            [binary],
            (),
            f"{binary.name} is marked as needing x86-64-v{level}, but its wheel installs on any "
            "x86-64 processor, and on an older one the loader refuses the file.",
            "Build it, and all that is linked into it, with -march=x86-64. Or ship such builds "
            f"beside a plain one, in glibc-hwcaps/x86-64-v{level}.",
        )
