"""Which files call each other, and so must agree on the types that they pass."""

from collections import defaultdict

from triage.auditing import naming
from triage.auditing.subject import PYTHON_API, Subject
from triage.system.binary.model import Binary, Format


def abi_edges(subject: Subject) -> dict[tuple[Binary, Binary], set[str]]:
    """For a user and a provider, of which one is ours, the symbols that the user takes."""
    found: dict[tuple[Binary, Binary], set[str]] = defaultdict(set)
    seen: set[Binary] = set()
    for load in subject.loads:
        if load.root.format is not Format.ELF:
            continue
        for user in (each for each in load.added if subject.is_ours(each) and each not in seen):
            seen.add(user)
            for wanted, provider in load.suppliers(user):
                if provider and not PYTHON_API.match(wanted.name):
                    found[user, provider].add(wanted.name)
        if load.host and load.root in subject.plugins and not subject.is_python(load):
            found[load.root, load.program].update(load.root.exports)  # Through dlsym.
    return {pair: names for pair, names in found.items() if not naming.is_runtime(pair[1].name)}
