"""From the user's file to the tree that passes edit, and back to what people read."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from reducers.mlir import functions
from reducers.mlir.module import Module
from triage import process
from triage.execution import read_as_printed
from triage.folder.record import REDUCED
from triage.model.case import Case
from triage.runner import Runner
from triage.toolchain import forms
from triage.toolchain.model import Toolchain

_PLAIN_MODULE = re.compile(r"^module \{\n(.*?)^\}\n", re.MULTILINE | re.DOTALL)
_LARGEST_TO_TIDY = 1 << 20


def generic_form(runner: Runner, case: Case) -> Module | None:
    """With locations read but not printed. None if the toolchain cannot print the program."""
    printed = process.lasting_scratch() / "generic.mlir"
    return read_as_printed(runner, case, printed, forms.GENERIC, forms.LOCATIONS)


def custom_form(toolchain: Toolchain, case: Case, *, locations: bool = False) -> Path | None:
    """A file beside the program, or None if the program does not verify."""
    printed = case.program.with_suffix(".custom")
    flags = (forms.LOCATIONS,) if locations else ()
    done = forms.reprint(toolchain, case.compile, case.program, printed, *flags)
    return printed if done and done.succeeded else None


def with_tidy_names(module: Module) -> Module:
    """A lone entry point is called `main`, and has its arguments in the order of their use."""
    entries = functions.entry_points(module)
    if len(entries) != 1:
        return module
    entry, given = entries[0], functions.arguments(entries[0])
    used = (value for op in entry.walk() for value in op.operands if value in given)
    if not entry.get("tied_operands"):
        entry = functions.with_arguments(entry, list(dict.fromkeys([*used, *given])))
    if not any(op.symbol == "main" for op in module.root.walk()):
        entry = entry.changing({"sym_name": '"main"'})
    return module.with_root(module.root.replacing({entries[0]: [entry]}))


def readable_forms(toolchain: Toolchain, case: Case, *, locations: bool) -> Iterator[Case]:
    """The case in custom form, the tidiest first. Printers have bugs, so each must be tested."""
    if not (printed := custom_form(toolchain, case, locations=locations)):
        return
    if printed.stat().st_size <= _LARGEST_TO_TIDY:
        text = printed.read_bytes().decode("latin-1").strip() + "\n"
        bare = _PLAIN_MODULE.sub(lambda module: textwrap.dedent(module[1]), text, count=1)
        if bare != text and bare.strip():
            tidy = process.lasting_scratch() / REDUCED
            tidy.write_bytes(bare.encode("latin-1"))
            yield replace(case, program=tidy)
    yield replace(case, program=printed.replace(process.lasting_scratch() / REDUCED))
