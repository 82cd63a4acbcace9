"""The reporter's processor, which is what a command with no target triple compiles for."""

import platform
import re
from dataclasses import replace

from triage.core.case import ToolCase
from triage.core.outcome import Stage
from triage.projects.iree.targets import TARGETS, target_of
from triage.projects.iree.tools import COMPILER, CPU, CPU_FEATURES
from triage.sources.source import Source
from triage.sources.text.reported_outcome import ReportedOutcome, outcome_on

_TRIPLE = "--iree-llvmcpu-target-triple"
_FLAG = re.compile(r"(?<![\w-])--?[a-z][\w-]*=\S+")
_ON_A_MAC = re.compile(r"(?i)\bmac(?:os|book| )|darwin|\bapple\b|\.dylib\b|/opt/homebrew")


_SIGNS = {
    "arm64": r"(?i)(?<![a-z])(?:arm64|aarch64)\b|apple[ -]silicon|/opt/homebrew|\bapple m\d\b"
    r"|\bm[1-9] (?:mac|pro\b|max\b|ultra\b)|\bmac(?:book|os)?(?: \w+)? \(?m[1-9]\b",
    "x86-64": r"(?i)(?<![a-z])(?:x86[_-]64|amd64)\b|'X86 DAG",
}
"""How a report shows each architecture, and how `platform.machine` names it."""
_TARGETS = {
    ("arm64", False): ("aarch64-unknown-linux-gnu", "generic"),
    ("arm64", True): ("arm64-apple-darwin", "apple-m1"),
    ("x86-64", False): ("x86_64-unknown-linux-gnu", "generic"),
    ("x86-64", True): ("x86_64-apple-darwin", "generic"),
}
"""By architecture and whether it is a Mac: the triple, and its oldest processor."""


def for_the_reporters_machine(source: Source, words: str) -> Source:
    """Compiles for the reporter's architecture too, and notes what ours cannot show."""
    words = _FLAG.sub("", words)
    shown = [name for name, signs in _SIGNS.items() if _is_shown(signs, words)]
    theirs = next((each for each in shown if not re.search(_SIGNS[each], platform.machine())), None)
    native = [case for case in source.cases if _is_for_the_host(case)]
    if not theirs or not native:
        return source
    target = _TARGETS[theirs, bool(_ON_A_MAC.search(words))]
    differs = f"The reporter's machine is {theirs}, and this one is {platform.machine()}"
    stages = {claim.stage for claim in source.claimed}
    lacks, crossed = [], []
    if any(case.call for case in native) and stages != {Stage.COMPILE}:
        lacks.append(f"{differs}, so their module cannot be run here.")
    if not stages or Stage.COMPILE in stages:
        crossed = [_crossed(case, *target) for case in native]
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


def _is_shown(signs: str, words: str) -> bool:
    found = re.search(signs, words)
    return bool(found and outcome_on(words, [found[0]]) is not ReportedOutcome.GOOD)


def _is_for_the_host(case: ToolCase) -> bool:
    command = case.command
    has_triple = any("target-triple=" in flag for flag in command.flags)
    return command.tool == COMPILER and target_of(command) is TARGETS[0] and not has_triple


def _crossed(case: ToolCase, triple: str, cpu: str) -> ToolCase:
    command = case.command
    if hosted := [name for name in (CPU, CPU_FEATURES) if command.value(name) == "host"]:
        command = command.without(*hosted).setting(f"{CPU}={cpu}")
    return replace(case, command=command.setting(f"{_TRIPLE}={triple}"), call=None)
