"""MLIR's reproducer files: the IR just before a failing pass, with that pass in a trailer."""

import re
from pathlib import Path

from reducers.mlir import strings
from reducers.mlir.locations import op_name
from reducers.mlir.module import Module
from reducers.mlir.weights import read_without_weights
from triage.core.case import ToolCase
from triage.core.command import Command
from triage.execution.pinpoint.dumps import dumping
from triage.execution.runner import Runner
from triage.projects.mlir_driver import SINGLE_THREADED
from triage.system import process

_PIPELINE = re.compile(rf'mlir_reproducer: \{{\s+pipeline: "({strings.CONTENT})"')
_UNSET = re.compile(r"(?: +|(?<=\{))[\w-]+=(?:unknown)?(?=[ }])")


def local_reproducer(runner: Runner, program: Path, command: Command) -> Path | None:
    """Has the tool write a reproducer. That can go wrong by itself, so replay it before use."""
    path = process.lasting_scratch() / "reproducer.mlir"
    command = command.setting(
        f"--mlir-pass-pipeline-crash-reproducer={path.name}",
        "--mlir-pass-pipeline-local-reproducer",
        SINGLE_THREADED,
    )
    runner.compile(program, command, path.parent)
    return path if path.exists() else None


def input_of(runner: Runner, case: ToolCase, pass_name: str, op: str) -> tuple[Module, str] | None:
    """The whole IR just before a pass meets `op`, and a pipeline that runs that pass on it."""
    flags = (f"--mlir-print-ir-before={pass_name}", "--mlir-print-ir-module-scope")
    with dumping(runner, case, *flags) as dumps:
        dump = next((each for each in dumps if f'"{op}"' in "".join(each.lines)), None)
    if not dump or not dump.anchor or not (module := dump.parsed()):
        return None
    holders = [each for each in module.root.walk() if op in map(op_name, each.walk())]
    nest = [holders[0]] if holders else []
    for each in holders:
        nest += [each] if each in nest[-1].children() else []
    names = [each.name for each in nest]
    while names and names[-1] != dump.anchor:
        names.pop()
    return (
        (module, "".join(f"{n}(" for n in names) + pass_name + ")" * len(names)) if names else None
    )


def stored_pipeline(reproducer: Path) -> str | None:
    found = _PIPELINE.search(read_without_weights(reproducer))
    return without_unset_options(strings.unescaped(found[1])) if found else None


def without_unset_options(pipeline: str) -> str:
    """A printed pipeline without the options that are empty or that the tool could not print."""
    return re.sub(r"(?<!=)\{ *\}", "", _UNSET.sub("", pipeline))


def with_pipeline(text: str, pipeline: str) -> str:
    """`text` as a file that `iree-opt --run-reproducer` runs `pipeline` on."""
    escaped = strings.escaped(pipeline)
    settings = f'pipeline: "{escaped}",\n      disable_threading: true,\n      verify_each: true'
    entry = f"  external_resources: {{\n    mlir_reproducer: {{\n      {settings}\n    }}\n  }}"
    body, has_resources, _ = text.rpartition("\n#-}")
    return f"{body},\n{entry}\n#-}}\n" if has_resources else f"{text}\n{{-#\n{entry}\n#-}}\n"


def without_pipeline(text: str) -> str:
    """The IR of a reproducer, with what else its trailer holds."""
    rest = re.sub(r"(?s),?\n  external_resources: \{\n    mlir_reproducer: .*?\n  \}", "", text)
    return re.sub(r"\{-#\s*#-\}\s*", "", rest).rstrip() + "\n"
