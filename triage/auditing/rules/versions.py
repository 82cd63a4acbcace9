"""A library must define every symbol version that its users were linked against."""

import re
from collections.abc import Iterator

from triage.auditing import naming, search
from triage.auditing.finding import Finding, Rule, error_if, examples
from triage.auditing.providers import matching_build
from triage.auditing.subject import Subject
from triage.system.binary.model import Binary

MISSING_VERSION = Rule(
    "missing-version",
    "A library is older than the one that was linked against.",
    "The loader stops with 'version not found'. Ship the library that was linked against, or link "
    "against the older one.",
)
RULES = (MISSING_VERSION,)


def check(subject: Subject) -> Iterator[Finding]:
    for load in subject.loads:
        for importer in filter(subject.is_ours, load.added):
            for need in importer.needs:
                library = load.links.get((importer, need.name))
                if library and (lacking := absent_versions(library, need.versions)):
                    # What a wheel may ask of the system is a matter of its tag, not of this one.
                    policy = subject.index.policy(importer)
                    is_certain = not (policy and search.is_in_system_folder(library))
                    if is_certain or not (policy and policy.libc):
                        yield _finding(importer, library, lacking, is_certain)


def absent_versions(library: Binary, needed: tuple[str, ...]) -> list[str]:
    """The versions that `library` lacks and that stop the loader.

    If a library defines no version at all, glibc only warns, unless it uses none either.
    """
    if not library.versions and any(need.versions for need in library.needs):
        return []
    return [each for each in needed if each not in library.versions]


def _finding(importer: Binary, library: Binary, lacking: list[str], is_certain: bool) -> Finding:
    names = [each.name for each in importer.imports if each.version in lacking]
    family = re.sub(r"[\d.]+$", "", lacking[0])
    near = [each for each in library.versions if re.fullmatch(re.escape(family) + r"[\d.]+", each)]
    newest = sorted(near or library.versions, key=naming.numbers)[-1:]
    state = f"its newest version is {newest[0]}" if newest else "it has no versions"
    return MISSING_VERSION.found(
        error_if(is_certain),
        [importer, library],
        [*lacking, *names, *newest],
        f"{importer.name} needs version {examples(lacking)} of {library.name}"
        f"{' for ' + examples(names) if names else ''}, but the copy that is loaded is an older or "
        f"another build: {state}.",
        matching_build(library),
    )
