"""Reading the compile and run steps out of a script's syntax tree. Nothing in it is executed."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace

from triage.core.case import Command
from triage.projects import arguments
from triage.projects.flag_roles import bare_name
from triage.projects.iree.tools import (
    COMPILER,
    INPUT_TYPE,
    MODULE_RUNNERS,
    OPTIMIZER,
    RUNTIME,
    TARGET_BACKENDS,
)
from triage.sources.commands.steps import PastedCommand, steps_of
from triage.sources.python import walk as literals
from triage.sources.python.snippets import Snippet
from triage.sources.python.walk import Array, OutOfBudget, PythonCall, Unknown, Walk
from triage.sources.text.ir_blocks import function_names

_MOST_STEPS = 32
_DEVICE_CALLS = ("Config", "get_device", "get_driver", "create_hal_device")


def read_steps(
    snippets: Sequence[Snippet], functions: Sequence[str]
) -> tuple[list[PastedCommand], dict[str, str]]:
    """The steps, and the literal arrays that are saved to files, by file name.

    `functions` are those of the report's other IR, which a script may call too.
    """
    reader = _Reader(functions)
    for snippet in snippets:
        reader.place = PastedCommand(snippet.start, snippet.end, Command(""))
        with contextlib.suppress(OutOfBudget, RecursionError):
            reader.statements(snippet.tree.body)
    return reader.steps, reader.saved


class _Reader(Walk):
    def __init__(self, functions: Sequence[str]) -> None:
        super().__init__()
        self.place = PastedCommand(0, 0, Command(""))
        self.steps: list[PastedCommand] = []
        self.saved: dict[str, str] = {}
        self._functions = list(functions)
        self._device: str | None = None

    def bound(self, name: str, value: object) -> None:
        if name.lower().startswith(("expect", "want", "golden")):
            self._expect(value)

    def called(self, call: PythonCall) -> None:
        if len(self.steps) > _MOST_STEPS:
            raise OutOfBudget
        self._observe(call)
        self._observe_saving(call)

    def _observe(self, call: PythonCall) -> None:
        first = next(iter(call.arguments), None)
        device = first if call.name in _DEVICE_CALLS else None
        device = call.keywords.get("driver") or call.keywords.get("driver_name") or device
        self._device = device if isinstance(device, str) else self._device
        if call.name in ("compile_str", "compile_file"):
            self._compile(call)
        elif call.name == "set_flags":
            self._add([COMPILER, *_texts(call.arguments)], self.place)
        elif call.name in ("run", "check_call", "check_output") and (argv := _texts(first)):
            tool = arguments.tool_name(argv[0])
            if tool in (COMPILER, OPTIMIZER, *MODULE_RUNNERS):
                self._add([tool, *argv[1:]], self.place)
        if call.name in self._functions and self.steps:
            self._run(call)
        elif "allclose" in call.name or call.name.endswith("_equal"):
            self._expect(next((a for a in call.arguments if isinstance(a, Array | list)), None))

    def _observe_saving(self, call: PythonCall) -> None:
        match call.name, call.receiver, call.arguments:
            case ("save", _, [str(name), Array() as array]):
                self.saved[bare_name(name).removesuffix(".npy") + ".npy"] = str(array)
            case ("tofile", Array() as array, [str(name)]):
                self.saved[bare_name(name)] = str(array)

    def _add(self, argv: list[str], place: PastedCommand) -> None:
        self.steps += steps_of(argv, place, lambda name: None)

    def _compile(self, call: PythonCall) -> None:
        source = next(
            iter(call.arguments), call.keywords.get("input_str") or call.keywords.get("input_file")
        )
        backends = _texts(call.keywords.get("target_backends"))
        flags = [f"{TARGET_BACKENDS}={backend}" for backend in backends]
        input_type = call.keywords.get("input_type")
        if isinstance(input_type, Unknown) and input_type.name.isupper():
            input_type = input_type.name.lower()
        flags += [f"{INPUT_TYPE}={input_type}"] if isinstance(input_type, str) else []
        extra = call.keywords.get("extra_args", [])
        place = self.place
        if not isinstance(extra, list) or len(extra) != len(_texts(extra)):
            place = replace(place, lacks=("Some of the script's flags are computed, and unknown.",))
        if isinstance(source, str) and call.name == "compile_file":
            place = replace(place, input=source)
        elif isinstance(source, str):
            place = replace(place, program=source.strip("\n") + "\n")
            self._functions += function_names(source)
        parsed = steps_of([COMPILER, *flags, *_texts(extra)], place, lambda name: None)
        self.steps.append(next(parsed, replace(place, command=Command(COMPILER))))

    def _run(self, call: PythonCall) -> None:
        flags = [f"--device={self._device}"] if self._device else []
        flags.append(f"--function={call.name}")
        lacks: tuple[str, ...] = ()
        if all(isinstance(value, Array | int | float) for value in call.arguments):
            numbers = (int(v) if isinstance(v, bool) else v for v in call.arguments)
            flags += [f"--input={value}" for value in numbers]
        else:
            lacks = ("The script computes its inputs, so they could not be read from it.",)
        self.steps.append(replace(self.place, command=Command(RUNTIME, tuple(flags)), lacks=lacks))

    def _expect(self, value: object) -> None:
        if self.steps and self.steps[-1].is_run:
            with contextlib.suppress(ValueError, OverflowError):
                array = literals.as_array(value)
                count = 1 if len(array.elements) > 1 else literals.size_of(array)
                numbers = tuple(str(array).partition("=")[2].split()) * count
                self.steps[-1] = replace(self.steps[-1], expected=numbers)


def _texts(value: object) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []
