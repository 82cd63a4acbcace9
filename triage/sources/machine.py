"""The reporter's processor, which is what a command with no target triple compiles for."""

import platform
import re
from dataclasses import dataclass, replace

from triage.core.case import ToolCase
from triage.core.outcome import Stage
from triage.projects.iree.targets import TARGETS, target_of
from triage.projects.iree.tools import COMPILER, CPU, CPU_FEATURES
from triage.sources.source import Source
from triage.sources.text.reported_outcome import ReportedOutcome, outcome_on

_TRIPLE = "--iree-llvmcpu-target-triple"
_FLAG = re.compile(r"(?<![\w-])--?[a-z][\w-]*=\S+")
_ON_A_MAC = re.compile(r"(?i)\bmac(?:os|book| )|darwin|\bapple\b|\.dylib\b|/opt/homebrew")


@dataclass(frozen=True)
class _Architecture:
    name: str
    signs: re.Pattern[str]
    """How a report shows it, and how `platform.machine` names it."""
    triple: str
    mac_triple: str
    mac_cpu: str | None = None
    """A processor that every such Mac is at least."""


_ARCHITECTURES = (
    _Architecture(
        "arm64",
        re.compile(
            r"(?i)(?<![a-z])(?:arm64|aarch64)\b|apple[ -]silicon|/opt/homebrew|\bapple m\d\b"
            r"|\bm[1-9] (?:mac|pro\b|max\b|ultra\b)|\bmac(?:book|os)?(?: \w+)? \(?m[1-9]\b"
        ),
        "aarch64-unknown-linux-gnu",
        "arm64-apple-darwin",
        "apple-m1",
    ),
    _Architecture(
        "x86-64",
        re.compile(r"(?i)(?<![a-z])(?:x86[_-]64|amd64)\b|'X86 DAG"),
        "x86_64-unknown-linux-gnu",
        "x86_64-apple-darwin",
    ),
)


def for_the_reporters_machine(source: Source, words: str) -> Source:
    """Compiles for the reporter's architecture too, and notes what ours cannot show."""
    words = _FLAG.sub("", words)
    shown = [each for each in _ARCHITECTURES if _is_shown(each, words)]
    theirs = next((each for each in shown if not each.signs.search(platform.machine())), None)
    native = [case for case in source.cases if _is_for_the_host(case)]
    if not theirs or not native:
        return source
    is_mac = bool(_ON_A_MAC.search(words))
    differs = f"The reporter's machine is {theirs.name}, and this one is {platform.machine()}"
    stages = {claim.stage for claim in source.claimed}
    lacks, crossed = [], []
    if any(case.call for case in native) and stages != {Stage.COMPILE}:
        lacks.append(f"{differs}, so their module cannot be run here.")
    if not stages or Stage.COMPILE in stages:
        crossed = [_crossed(case, theirs, is_mac=is_mac) for case in native]
        if any(f.endswith("=host") for case in native for f in case.command.flags):
            lacks.append(f"{differs}, and the report does not say which processor `host` is.")
    if len(shown) > 1:  # Either may be theirs.
        return replace(source, cases=(*source.cases, *crossed), required=None)
    notes = [f"{differs}, so it was compiled with {c.command.flags[-1]} too." for c in crossed[:1]]
    return replace(
        source,
        cases=(*crossed, *source.cases),
        required=source.required and source.required + len(crossed),
        notes=(*source.notes, *notes, *lacks),
        incomplete=(*source.incomplete, *lacks),
    )


def _is_shown(architecture: _Architecture, words: str) -> bool:
    found = architecture.signs.search(words)
    return bool(found and outcome_on(words, [found[0]]) is not ReportedOutcome.GOOD)


def _is_for_the_host(case: ToolCase) -> bool:
    command = case.command
    has_triple = any("target-triple=" in flag for flag in command.flags)
    return command.tool == COMPILER and target_of(command) is TARGETS[0] and not has_triple


def _crossed(case: ToolCase, architecture: _Architecture, *, is_mac: bool) -> ToolCase:
    command = case.command
    if hosted := [name for name in (CPU, CPU_FEATURES) if command.value(name) == "host"]:
        cpu = architecture.mac_cpu if is_mac else None
        command = command.without(*hosted).setting(f"{CPU}={cpu or 'generic'}")
    triple = architecture.mac_triple if is_mac else architecture.triple
    return replace(case, command=command.setting(f"{_TRIPLE}={triple}"), call=None)
