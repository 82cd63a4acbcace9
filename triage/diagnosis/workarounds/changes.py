"""What can be changed about a failing command, in groups of which one or two are enough."""

import functools
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from pathlib import Path

import msgspec
import tomli

from triage.core.blame import Blame
from triage.core.case import ToolCase
from triage.core.kinds.table import sentence
from triage.execution.pinpoint.trace import phases_of
from triage.projects.interface import Target
from triage.projects.iree import find, releases
from triage.projects.iree.devices import is_gpu
from triage.projects.iree.targets import TARGETS, is_needed_by_target, target_of
from triage.projects.iree.tools import COMPILER, OPT_LEVEL, OPTIMIZER
from triage.reproduction.attempts import Occurrence
from triage.reproduction.variants import Variant


class Hint(msgspec.Struct, frozen=True):
    """Flags to try when the failure or the program matches the pattern `when`."""

    flags: tuple[str, ...]
    when: str = ""
    cost: str = ""
    changes_types: bool = False


class Hints(msgspec.Struct, frozen=True):
    never: str
    phases: dict[str, str]
    targets: dict[str, list[str]]
    architectures: dict[str, list[str]]
    hints: list[Hint]
    rewrites: dict[str, str]
    """For each preprocessing pass, a pattern for the failures and programs to try it on."""


@functools.cache
def hints() -> Hints:
    return msgspec.convert(tomli.loads(Path(__file__).with_name("hints.toml").read_text()), Hints)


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


def _ranked(switches: list[Switch], passes: str, around: str, phase: str | None) -> list[Switch]:
    """The likeliest first: those of the failing phase, and those that share rare words with it.

    `passes` names the failing pass, and `around` has the message and the ops.
    """
    stems = {each: _stems(f"{each.name} {each.description}") for each in switches}
    counts = Counter(stem for each in stems.values() for stem in each)
    weights = dict.fromkeys(_stems(around), 1) | dict.fromkeys(_stems(passes), 2)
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


MAY_CHANGE_SPEED = "The module's speed may change."
_PREPROCESSING = "--iree-preprocessing-pass-pipeline"
_MOST_SWITCHES, _SWITCHES_IN_A_BATCH = 18, 6
_FRONT_END, _FIRST_PHASE_OF_A_TARGET = ("input", "abi"), "executable-sources"
_STEPS_BACK = (1, 3, 7)


class Extent(IntEnum):
    """How much a change asks of the user, the least first."""

    FLAGS = 0
    REWRITE = 1
    TYPES = 2
    LATER_RELEASE = 3
    EARLIER_RELEASE = 4
    ARCHITECTURE = 5
    TARGET = 6

    @property
    def kind(self) -> str:
        """As the JSON has it."""
        kinds = {"REWRITE": "rewrite", "TARGET": "target"}
        return "release" if "RELEASE" in self.name else kinds.get(self.name, "flags")


@dataclass(frozen=True)
class Repaired:
    """A repaired model, the lines that make it of the original, and a file that those import."""

    model: Path
    lines: str
    helper: Path | None


@dataclass(frozen=True)
class Change:
    """Flags to set or leave out, a target, a release or a repair. `cost` is in sentences."""

    extent: Extent
    summary: str
    cost: str = ""
    flags: tuple[str, ...] = ()
    dropped: tuple[str, ...] = ()
    target: Target | None = None
    release: str | None = None
    repaired: Repaired | None = None
    batch: tuple[int, int] | None = None
    """Switches of one batch can be set together, and so be ruled out in one run."""

    def of(self, case: ToolCase) -> ToolCase:
        """The case with the changed command."""
        case = Variant(self.target).of(case) if self.target else case
        kept = tuple(flag for flag in case.command.flags if flag not in self.dropped)
        return replace(case, command=replace(case.command, flags=kept).setting(*self.flags))


def changes_for(
    seen: Occurrence[ToolCase], blame: Blame, program: str
) -> dict[Extent, list[Change]]:
    """What is worth trying, the likeliest of each extent first. `program` is the reduced text."""
    command, toolchain = seen.case.command, seen.runner.toolchain
    target, evidence = target_of(command), f"{seen.failure.kind} {seen.failure.message}\n{program}"
    phases = phases_of(toolchain, command)
    phases = phases[: phases.index(blame.phase) + 1] if blame.phase in phases else []

    def is_possible(flag: str) -> bool:
        """Whether the flag can matter to this target, up to the phase that fails."""
        is_new = flag not in command.flags and bool(toolchain.known(COMPILER, flag))
        own = next((names for key, names in hints().targets.items() if re.search(key, flag)), None)
        is_for_target = not own or bool(target and target.name in own)
        return is_new and is_for_target and (not phases or _phase_of(flag) in phases)

    listed = [each for each in switches_in(toolchain.help_text(COMPILER)) if is_possible(each.name)]
    ops = " ".join(re.findall(r"\b[a-z_]+\.([\w.]+)", program))
    passes = f"{blame.pass_name or ''} {seen.failure.pass_name or ''}"
    likely = _ranked(listed, passes, f"{seen.failure.message} {ops}", blame.phase)
    changes = [
        *_without_each_flag(seen.case),
        *(each for each in _hinted(seen.case, evidence) if all(map(is_possible, each.flags))),
        *_switched(likely[:_MOST_SWITCHES]),
        *(_rewrites(seen, evidence) if blame.phase not in _FRONT_END else ()),
        *_releases(seen),
    ]
    if target and (not phases or _FIRST_PHASE_OF_A_TARGET in phases):
        changes += [*_architectures(seen.case, target), *_targets(target)]
    elif target and blame.phase not in _FRONT_END:
        # The phases between hardly depend on the target, so one other tells enough.
        changes.append(next(_targets(target)))
    unique = {(each.flags, each.dropped, each.target, each.release): each for each in changes[::-1]}
    kept = [each for each in changes if each in unique.values()]
    return {extent: [each for each in kept if each.extent is extent] for extent in Extent}


def _adding(extent: Extent, flags: Sequence[str], cost: str) -> Change:
    return Change(extent, f"add {' '.join(flags)}", cost, tuple(flags))


def _without_each_flag(case: ToolCase) -> Iterator[Change]:
    target = target_of(case.command)
    for flag in case.command.flags:
        is_architecture = target and flag.startswith(f"{target.architecture_flag}=")
        is_optional = not (is_needed_by_target(flag) or is_architecture or "-target-" in flag)
        if flag.startswith("--iree-") and is_optional:
            yield Change(Extent.FLAGS, f"leave out {flag}", dropped=(flag,))


def _hinted(case: ToolCase, evidence: str) -> Iterator[Change]:
    for hint in hints().hints:
        is_default = hint.flags == (f"{OPT_LEVEL}=O0",) and not case.command.has(OPT_LEVEL)
        if re.search(hint.when, evidence) and not is_default:
            extent = Extent.TYPES if hint.changes_types else Extent.FLAGS
            yield _adding(extent, hint.flags, hint.cost)


def _switched(likely: Sequence[Switch]) -> Iterator[Change]:
    for rank, switch in enumerate(likely):
        cost = sentence(f"{MAY_CHANGE_SPEED} Its help says: {switch.description}")
        for at, value in enumerate(switch.values):
            change = _adding(Extent.FLAGS, [f"{switch.name}={value}"], cost)
            yield replace(change, batch=(rank // _SWITCHES_IN_A_BATCH, at))


def _rewrites(seen: Occurrence[ToolCase], evidence: str) -> Iterator[Change]:
    toolchain = seen.runner.toolchain
    if seen.case.command.has(_PREPROCESSING) or not toolchain.known(COMPILER, _PREPROCESSING):
        return
    for name, when in hints().rewrites.items():
        if re.search(when, evidence) and toolchain.known(OPTIMIZER, f"--{name}"):
            flag = f"{_PREPROCESSING}=builtin.module(util.func({name}))"
            summary = f"rewrite the program with {name} first"
            yield Change(Extent.REWRITE, summary, MAY_CHANGE_SPEED, (flag,))


def _releases(seen: Occurrence[ToolCase]) -> Iterator[Change]:
    version = seen.runner.toolchain.version
    own = releases.by_version(version) if seen.runner.toolchain.is_release else None
    day = own.date if own else releases.build_date(version)
    usable = [each for each in releases.all_releases() if each.has_runtime and each != own]
    later = [each.version for each in usable if day is None or each.date > day]
    earlier = [each.version for each in usable[::-1] if each.version not in later]
    # Those that are here cost no download.
    for name in dict.fromkeys([*filter(find.is_cached, later[::-1]), *later[-1:]]):
        cost = "The runtime must be of that release too."
        yield Change(Extent.LATER_RELEASE, f"use IREE {name}", cost, release=name)
    for name in (earlier[step - 1] for step in _STEPS_BACK if step <= len(earlier)):
        cost = "It lacks the later fixes, and the runtime must be of that release too."
        yield Change(Extent.EARLIER_RELEASE, f"go back to IREE {name}", cost, release=name)


def _architectures(case: ToolCase, target: Target) -> Iterator[Change]:
    for name in hints().architectures.get(target.name, ()):
        if (flag := f"{target.architecture_flag}={name}") not in case.command.flags:
            device = "GPU" if is_gpu(target.driver) else "CPU"
            cost = f"It needs a {device} that has the features of {name}."
            yield Change(Extent.ARCHITECTURE, f"compile for {name}", cost, (flag,))


def _targets(own: Target) -> Iterator[Change]:
    # vmvx is an interpreter, and so comes last.
    for target in sorted(TARGETS, key=lambda each: each.name == "vmvx"):
        if target is not own:
            cost = f"It needs a {target.driver} device." if is_gpu(target.driver) else None
            cost = cost or f"It runs on the CPU{', in an interpreter' * (target.name == 'vmvx')}."
            yield Change(Extent.TARGET, f"compile for {target.name}", cost, target=target)
