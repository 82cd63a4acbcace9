"""A wheel must need no newer system than its tag says."""

from collections.abc import Iterator

from triage.auditing import naming
from triage.auditing.finding import Finding, Rule, Severity, error_if, examples
from triage.auditing.package import Package
from triage.auditing.subject import Subject
from triage.auditing.tags import Policy, oldest_tag_for
from triage.system.binary.model import Binary, Format

TAG_TOO_OLD = Rule(
    "tag-too-old",
    "A wheel needs a newer glibc, libstdc++ or macOS than its tag says.",
    "pip installs the wheel on systems as old as its tag, and there the loader stops with 'version "
    "not found'. Build on the system that the tag stands for, or raise the tag.",
)
RULES = (TAG_TOO_OLD,)


def check(subject: Subject) -> Iterator[Finding]:
    for package, binaries in subject.members.items():
        for binary in binaries:
            if (policy := subject.index.policy(binary)) and policy.libc and not policy.is_musl:
                yield from _linux(subject, package, binary, policy)
            elif package.wheel and binary.format is Format.MACH_O:
                yield from _macos(package, binary)


def _linux(subject: Subject, package: Package, binary: Binary, policy: Policy) -> Iterator[Finding]:
    if not policy.tag.endswith(binary.architecture):
        return  # A helper for another processor.
    bundled = {path.name for path in package.libraries}
    needs = [n for n in binary.needs if policy.allows(n.name) and n.name not in bundled]
    versions = {each.name: each.version for each in binary.imports if each.version}
    implied = _implied_versions(subject, binary)
    versions |= implied
    wanted = [*(version for need in needs for version in need.versions), *implied.values()]
    if newer := [each for each in wanted if not policy.allows_version(each)]:
        newer = sorted(set(newer), key=naming.numbers, reverse=True)
        names = [name for each in newer for name in versions if versions[name] == each]
        tag = oldest_tag_for(newer, binary.architecture)
        yield TAG_TOO_OLD.found(
            error_if(subject.is_essential(binary)),
            [binary],
            [*newer, *names],
            f"{binary.name} needs {examples(newer)}{' for ' + examples(names) if names else ''}, "
            f"which the oldest systems of its wheel's tag {policy.tag} do not have.",
            f"Build in the image of that tag{f', or tag the wheel {tag} or later' if tag else ''}.",
            topic=f"{package.name} {policy.tag}",
        )
    private = {name for need in needs for name in policy.private_symbols.get(need.name, ())}
    if names := [each.name for each in binary.imports if each.name in private]:
        cause = f"{binary.name} imports {examples(names)}, which only some builds of the system's "
        cause += f"library export. The tag {policy.tag} does not promise that."
        yield TAG_TOO_OLD.found(Severity.WARNING, [binary], names, cause, "Bundle that library.")


def _implied_versions(subject: Subject, binary: Binary) -> dict[str, str]:
    """For imports without a version that this machine's runtime supplies, since when it has them.

    A static library from a newer system leaves such imports, and they resolve only on new systems.
    """
    load = subject.first_load(binary)
    plain = [each.name for each in binary.imports if not each.version]
    runtimes = [b for b in load.scope if naming.is_runtime(b.name) and not subject.index.owner(b)]
    # A new glibc gives an old function a new version when it moves it, and keeps the old one.
    found = {
        name: min(versions, key=naming.numbers)
        for name in plain
        if (versions := [s.version for b in runtimes for s in b.exports.get(name, ()) if s.version])
    }
    others = [each for each in load.scope if each not in runtimes]
    return {name: v for name, v in found.items() if not any(name in b.exports for b in others)}


def _macos(package: Package, binary: Binary) -> Iterator[Finding]:
    """dyld opens such a library, and fails only on what the older system lacks: so a warning."""
    tags = [naming.numbers(t.platform)[:2] for t in package.tags if t.platform.startswith("macosx")]
    first_for_processor = [11, 0] if binary.architecture == "aarch64" else []
    if tags and (needed := binary.demands.macos):
        oldest = max(min(tags), first_for_processor)
        # From macOS 11 on, a tag names only the major version.
        if [needed[0], needed[1] if needed[0] < 11 else 0] > oldest:
            cause = f"{binary.name} was built for macOS {needed[0]}.{needed[1]} and later, but its "
            cause += f"wheel's tag admits macOS {'.'.join(map(str, oldest))}."
            fix = "Build it with that MACOSX_DEPLOYMENT_TARGET, or raise the tag."
            yield TAG_TOO_OLD.found(Severity.WARNING, [binary], (), cause, fix, package.name)
