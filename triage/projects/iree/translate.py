"""Fits a command to a release that spells its flags differently, be it older or newer."""

import difflib
import re
from collections.abc import Callable
from dataclasses import replace

from triage.core.case import Command, flag_name
from triage.core.failure.formats.refusal import cause_of
from triage.core.outcome import Cause
from triage.projects.iree import renames
from triage.projects.iree.cards import architecture_for
from triage.projects.iree.toolchain import probe
from triage.projects.iree.tools import COMPILER, OPT_LEVEL, RUNTIME, TARGET_BACKENDS
from triage.projects.toolchain import Toolchain, tool_at

_DEVICE = "--iree-hal-target-device"
_LOCAL_BACKENDS = "--iree-hal-local-target-device-backends"
_CUDA_TARGET = "--iree-cuda-target"
_TO_BYTECODE = "--iree-mlir-to-vm-bytecode-module"
_TRANSLATION = re.compile(r"--iree-(mlir|vm-ir)-to-")
_ONE_DEVICE = re.compile(r"([\w-]+)(?:\[0\])?")

_Rule = Callable[[str, Command, Toolchain], list[str]]
"""Gives the flags that take the place of one flag of the command."""


def translate(command: Command, toolchain: Toolchain) -> tuple[Command, tuple[str, ...]]:
    """The command as this toolchain takes it, and a note for each change.

    A flag that has no counterpart stays, for the tool to reject.
    """
    notes = []
    if command.tool in renames.tool_names(COMPILER) and (launcher := toolchain.launcher(COMPILER)):
        present = tool_at(launcher[0])
        if present != command.tool and present in renames.tool_names(COMPILER):
            notes.append(f"{command.tool} became {present}")
        # Every toolchain answers to the compiler's present name.
        command = replace(command, tool=COMPILER)
    known = toolchain.known_flags(command.tool)
    if not known:
        return command, tuple(notes)
    flags = []
    for flag in command.flags:
        fitted = [flag]
        for rule in _RULES:
            fitted = [new for old in fitted for new in rule(old, command, toolchain)]
        if fitted != [flag]:
            notes.append(f"{flag} became {' '.join(fitted)}" if fitted else f"{flag} was left out")
        flags += fitted
    needs_translation = _TO_BYTECODE in known and "--output-format" not in known
    if needs_translation and not any(map(_TRANSLATION.match, flags)):
        notes.append(f"{_TO_BYTECODE} was added")
        flags.append(_TO_BYTECODE)
    return replace(command, flags=tuple(flags)), tuple(notes)


def suggest(flag: str, toolchain: Toolchain, tool: str) -> str | None:
    """The name of the known flag that an unknown one most likely means."""
    name, known = _long_name(flag), toolchain.known_flags(tool)
    if name in known:
        return None
    close = difflib.get_close_matches(name[:200], sorted(known), n=1, cutoff=0.8)
    return _known_name(name, known) or next(iter(close), None)


def _long_name(flag: str) -> str:
    return f"--{flag_name(flag).lstrip('-')}"


def _known_name(name: str, known: frozenset[str]) -> str | None:
    return next((other for other in renames.flag_names(name) if other in known), None)


def _devices_as_backends(flag: str, command: Command, toolchain: Toolchain) -> list[str]:
    name, _, value = flag.partition("=")
    known = toolchain.known_flags(command.tool)
    if TARGET_BACKENDS not in known:
        return [flag]
    if name == _LOCAL_BACKENDS and _DEVICE not in known:
        return [f"{TARGET_BACKENDS}={value}"]
    if name != _DEVICE or not (device := _ONE_DEVICE.fullmatch(value)):
        return [flag]
    backend = renames.backend_of(device[1])
    if _DEVICE in known:
        was_local = backend == device[1] != "cuda" and _rejects(toolchain, f"{_DEVICE}={backend}")
        return [f"{_DEVICE}=local", f"{_LOCAL_BACKENDS}={backend}"] if was_local else [flag]
    if device[1] == "local" and command.has(_LOCAL_BACKENDS):
        return []
    return [f"{TARGET_BACKENDS}={backend}"] if backend else [flag]


def _level_as_flags(flag: str, command: Command, toolchain: Toolchain) -> list[str]:
    name, _, value = flag.partition("=")
    known = toolchain.known_flags(command.tool)
    if name != OPT_LEVEL or name in known or (implied := renames.implied_by(value)) is None:
        return [flag]
    unset = (each for each in implied if not any(map(command.has, renames.flag_names(each))))
    return [each for each in unset if _known_name(each, known)]


def _for_the_card(flag: str, _command: Command, toolchain: Toolchain) -> list[str]:
    """An older release may lack the architecture that was chosen for this machine's card."""
    name, _, value = flag.partition("=")
    if name != _CUDA_TARGET or value != architecture_for("cuda", name):
        return [flag]
    older = architecture_for("cuda", name, toolchain) or value
    return [f"{name}={min(value, older, key=lambda each: int(each.removeprefix('sm_')))}"]


def _known_driver(flag: str, _command: Command, toolchain: Toolchain) -> list[str]:
    name, _, device = flag.partition("=")
    return [f"{name}={known_device(device, toolchain)}" if name == "--device" and device else flag]


def known_device(device: str, toolchain: Toolchain) -> str:
    """The device, with its driver under the name that this runtime has for it."""
    driver, *rest = device.partition(":")
    if len(names := renames.driver_names(driver)) == 1:
        return device
    listed = re.findall(r"^ *([\w-]+):", toolchain.answer(RUNTIME, "--list_drivers"), re.MULTILINE)
    return "".join([next((name for name in names if name in listed), driver), *rest])


def _split_or_joined(flag: str, command: Command, toolchain: Toolchain) -> list[str]:
    """Adds or takes away the other half of a flag that was split in two."""
    name, known = flag_name(flag), toolchain.known_flags(command.tool)
    for new_name, half in renames.splits().items():
        if new_name in known and name not in known and new_name in renames.flag_names(name):
            return [half, flag]
        if flag == half and name not in known and command.has(new_name):
            return []
    return [flag]


def _known_spelling(flag: str, command: Command, toolchain: Toolchain) -> list[str]:
    name, known = _long_name(flag), toolchain.known_flags(command.tool)
    if name in known or not flag.startswith("-"):
        return [flag]
    if new_name := _known_name(name, known):
        value = renames.reshaped(new_name, flag.partition("=")[2])
        return [f"{new_name}={value}" if value or "=" in flag else new_name]
    return [] if renames.is_dispensable(flag) else [flag]


def _accepted_value(flag: str, _command: Command, toolchain: Toolchain) -> list[str]:
    name, _, value = flag.partition("=")
    if value in ("True", "False", "TRUE", "FALSE"):
        is_strict = _rejects(toolchain, f"--mlir-print-op-on-diagnostic={value}")
        return [f"{name}={value.lower()}" if is_strict else flag]
    if not (value and renames.value_rows(name)):
        return [flag]
    if renames.is_dispensable(flag) and _rejects(toolchain, flag):
        return []
    words = [_accepted(name, word, toolchain) for word in value.split(",")]
    if name == TARGET_BACKENDS and len(words) > 1 and _rejects(toolchain, f"{name}=vmvx,vmvx"):
        return [f"{name}={word}" for word in words]
    return [f"{name}={','.join(words)}"]


def _accepted(name: str, word: str, toolchain: Toolchain) -> str:
    row = next((row for row in renames.value_rows(name) if word in row), [])
    # Every release that has devices takes the newest spellings, which spares it the question.
    if not row or (word == row[0] and _DEVICE in toolchain.known_flags(COMPILER)):
        return word
    return next((w for w in (word, *row) if not _rejects(toolchain, f"{name}={w}")), word)


_RULES: tuple[_Rule, ...] = (
    _devices_as_backends,
    _level_as_flags,
    _for_the_card,
    _known_driver,
    _split_or_joined,
    _known_spelling,
    _accepted_value,
)


def _rejects(toolchain: Toolchain, flag: str) -> bool:
    """Tried on an empty module, as --help does not list the values that plugins bring."""
    mode = [_TO_BYTECODE] if _TO_BYTECODE in toolchain.known_flags(COMPILER) else []
    done = probe(toolchain, "module {}", *mode, flag)
    complaint = done.stderr if done else ""
    diagnostic = complaint.partition("error: ")[2]
    return f"{flag_name(flag)} option: " in complaint or cause_of(diagnostic) is Cause.BAD_FLAG
