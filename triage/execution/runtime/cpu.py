"""The CPU that a command compiles for, as the compiler itself names it."""

import re

from triage.core.command import Command
from triage.execution.runner import Runner
from triage.projects.iree.targets import is_about_targets
from triage.projects.iree.tools import COMPILE_TO, COMPILER, CPU, CPU_FEATURES, SIMPLEST_PROGRAM


def cpu_of(runner: Runner, command: Command) -> tuple[str, str] | None:
    """The CPU's name and its features. None if the command does not compile for one."""
    about_targets = filter(is_about_targets, command.flags)
    asking = Command(COMPILER, (*about_targets, f"{COMPILE_TO}=executable-sources"))
    printed = runner.compile_text(SIMPLEST_PROGRAM, asking)[1]
    found = re.search(r'\bcpu = "([^"]*)", cpu_features = "([^"]*)"', printed)
    return (found[1], found[2]) if found else None


def features_lacking(runner: Runner, command: Command) -> list[str]:
    """The features that the command compiles for, and that this machine's CPU does not have."""
    for_this_machine = command.without(CPU_FEATURES).setting(f"{CPU}=host")
    wanted, here = cpu_of(runner, command), cpu_of(runner, for_this_machine)
    lacking = set(wanted[1].split(",")) - set(here[1].split(",")) if wanted and here else ()
    return sorted(feature[1:] for feature in lacking if feature.startswith("+"))


def without_host(runner: Runner, command: Command) -> list[Command]:
    """Commands that name this CPU in place of `host`, the shortest first."""
    if "host" not in (command.value(CPU), command.value(CPU_FEATURES)):
        return []
    if not (found := cpu_of(runner, command)):
        return []
    named = command.setting(f"{CPU}={found[0]}") if command.value(CPU) == "host" else command
    in_full = named.setting(f"{CPU_FEATURES}={found[1]}")
    return [in_full] if command.value(CPU_FEATURES) == "host" else [named, in_full]
