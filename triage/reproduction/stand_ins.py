"""Runs a report's command on iree-opt, if its own tool is not here and iree-opt has its passes."""

import re
from dataclasses import replace

from triage.errors import TriageError
from triage.intake.source import Source
from triage.model.case import ToolCase
from triage.model.command import Command, flag_name
from triage.options import Options
from triage.projects.iree import find
from triage.projects.iree.tools import OPTIMIZER
from triage.projects.table import IREE, project_of, toolchain_for

# Neither an op that passes are nested in, nor an option of a pass.
_PASS_IN_PIPELINE = re.compile(r"\{[^{}]*\}|([\w-]+)(?![\w.(-])(?<!\.)|[\w.-]+")


def with_stand_ins(source: Source, options: Options) -> Source:
    """The source with iree-opt in the place of a tool such as `torch-mlir-opt`."""
    tool = source.tool
    if source.version is None or not tool.endswith("-opt") or _is_here(tool, options):
        return source

    def moved(case: ToolCase) -> ToolCase:
        if case.command.tool != tool or case.feed or not _has_its_passes(case.command):
            return case
        command = replace(case.command, tool=OPTIMIZER)
        return replace(case, command=command, omitted=(*case.omitted, note))

    note = f"{tool} is not here, so {OPTIMIZER} ran its own copy of those passes."
    if (cases := tuple(map(moved, source.cases)))[0] == source.cases[0]:
        return source
    controls = tuple(map(moved, source.controls))
    return replace(source, cases=cases, controls=controls, notes=(*source.notes, note))


def _is_here(tool: str, options: Options) -> bool:
    try:
        return project_of(tool) is IREE or bool(
            toolchain_for(tool, options.toolchain, options.downloads)
        )
    except TriageError:
        return False


def _has_its_passes(command: Command) -> bool:
    names = {f"--{flag_name(flag).lstrip('-')}" for flag in command.flags}
    pipelines = (flag.partition("=")[2] for flag in command.flags if "-pass-pipeline=" in flag)
    names |= {f"--{name}" for text in pipelines for name in _PASS_IN_PIPELINE.findall(text) if name}
    return names <= find.installed().known_flags(OPTIMIZER)
