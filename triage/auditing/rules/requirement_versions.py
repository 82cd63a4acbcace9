"""An installed package must have the versions that it requires of those whose libraries it uses."""

from collections.abc import Iterator

from triage.auditing.finding import Finding, Rule, Severity, examples
from triage.auditing.subject import Subject

REQUIREMENT_VERSION = Rule(
    "requirement-version",
    "A package is linked to a requirement that is installed at a version which it excludes.",
    "Its files were compiled against another release of that library, so symbols may be missing "
    "or mean something else. Install versions that belong together.",
)
RULES = (REQUIREMENT_VERSION,)


def check(subject: Subject) -> Iterator[Finding]:
    for package, binaries in subject.members.items():
        needed = {need.name for binary in binaries for need in binary.needs}
        for unmet in subject.index.requirements(package).mismatched:
            libraries = unmet.installed.libraries if unmet.installed else []
            if used := sorted(needed.intersection(path.name for path in libraries)):
                yield REQUIREMENT_VERSION.found(
                    Severity.WARNING,
                    [each for each in binaries if any(need.name in used for need in each.needs)],
                    used,
                    f"{package.name} {package.version} requires {unmet}, and is linked to its "
                    f"{examples(used)}.",
                    f"Install {unmet.specifier}, or a {package.name} for the installed version.",
                )
