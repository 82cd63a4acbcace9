"""The switches that a compiler's own help lists, ranked by how near they are to a failure."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from triage.workarounds.hints import hints

# A flag without a value, or one whose values are listed below it.
_SWITCH = re.compile(r"^ {2,4}(--iree-[\w-]+)(=<value>)? +- (.*)\n((?: +=.*\n)*)", re.MULTILINE)
_WORD = re.compile(r"[A-Z]?[a-z]{3,}")
_STEM = 5


@dataclass(frozen=True)
class Switch:
    """A compiler flag with the few values that it takes."""

    name: str
    values: tuple[str, ...]
    description: str


def switches_in(help_text: str) -> list[Switch]:
    """IREE's flags that have few values, less those that can never be a workaround."""
    found = []
    for name, has_values, description, listing in _SWITCH.findall(help_text + "\n"):
        values = re.findall(r"^ +=([\w-]+)", listing, re.M) if has_values else ("false", "true")
        if values and not re.search(hints().never, name):
            found.append(Switch(name, tuple(values), description))
    return found


def bears_on(flag: str, target: str | None, phases: Sequence[str]) -> bool:
    """Whether the flag can matter to this target, in these phases. With no phases, it is any."""
    own = next((names for key, names in hints().targets.items() if re.search(key, flag)), None)
    return (not own or target in own) and (not phases or _phase_of(flag) in phases)


def ranked(switches: Sequence[Switch], guilty: str, around: str, phase: str | None) -> list[Switch]:
    """The likeliest first: those of the failing phase, and those that share rare words with it.

    `guilty` names the failing pass, and `around` has the message and the ops.
    """
    stems = {each: _stems(f"{each.name} {each.description}") for each in switches}
    counts = Counter(stem for each in stems.values() for stem in each)
    weights = dict.fromkeys(_stems(around), 1) | dict.fromkeys(_stems(guilty), 2)
    is_codegen = phase in ("executable-targets", "hal", None)

    def score(switch: Switch) -> float:
        shared = sum(weights.get(s, 0) * math.log(len(stems) / counts[s]) for s in stems[switch])
        own = _phase_of(switch.name)
        return shared + 4 * (own == phase or (is_codegen and own == "executable-configurations"))

    return sorted(switches, key=score, reverse=True)


def _phase_of(flag: str) -> str | None:
    return next((phase for key, phase in hints().phases.items() if re.match(key, flag)), None)


def _stems(text: str) -> set[str]:
    return {word.lower()[:_STEM] for word in _WORD.findall(text)}
