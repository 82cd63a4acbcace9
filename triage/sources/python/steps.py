"""Reading the compile and run steps out of a script's syntax tree. Nothing in it is executed."""

import contextlib
import math
import re
from collections.abc import Sequence
from dataclasses import replace

from triage.core.case import Command
from triage.projects import arguments
from triage.projects.flag_roles import bare_name
from triage.projects.iree import tools
from triage.projects.iree.tools import COMPILER
from triage.sources.commands.steps import PastedCommand, steps_of
from triage.sources.python import walk
from triage.sources.python.snippets import Snippet
from triage.sources.python.walk import Array, OutOfBudget, PythonCall, Unknown, Walk
from triage.sources.text.ir_blocks import function_names

_MOST_STEPS = 32
_DEVICE_CALLS = ("Config", "get_device", "get_driver", "create_hal_device")
_FROM_FILE = re.compile(r"(--input|--expected_output)=(?:[\w<>]+=)?@(.+)")


class ScriptReader(Walk):
    """Has the `steps` of the snippets. They may also call the `functions` of the report's IR."""

    def __init__(self, snippets: Sequence[Snippet], functions: list[str]) -> None:
        super().__init__()
        self.steps: list[PastedCommand] = []
        self._saved: dict[str, Array] = {}
        self._functions = functions
        self._device: str | None = None
        for snippet in snippets:
            self._place = PastedCommand(snippet.start, snippet.end, Command(""))
            with contextlib.suppress(OutOfBudget, RecursionError):
                self.statements(snippet.tree.body)

    def with_saved_arrays(self, step: PastedCommand) -> PastedCommand:
        """A step of the report, with values in place of the files that a snippet saves them to."""

        def spelled(flag: str) -> str:
            found = _FROM_FILE.fullmatch(flag)
            array = found and self._saved.get(bare_name(found[2]))
            return f"{found[1]}={array}" if found and array else flag

        flags = tuple(map(spelled, step.command.flags))
        return replace(step, command=Command(step.command.tool, flags))

    def bound(self, name: str, value: object) -> None:
        if name.lower().startswith(("expect", "want", "golden")):
            self._expect(value)

    def called(self, call: PythonCall) -> None:
        if len(self.steps) > _MOST_STEPS:
            raise OutOfBudget
        first = next(iter(call.arguments), None)
        device = first if call.name in _DEVICE_CALLS else None
        device = call.keywords.get("driver") or call.keywords.get("driver_name") or device
        self._device = device if isinstance(device, str) else self._device
        match call.name, call.receiver, call.arguments:
            case "compile_str" | "compile_file", _, _:
                self._compile(call)
            case "set_flags", _, flags:
                self.steps += steps_of([COMPILER, *_texts(flags)], self._place, lambda _: None)
            case "run" | "check_call" | "check_output", _, [[str(path), *words], *_]:
                tool = arguments.tool_name(path)
                if tool in (COMPILER, tools.OPTIMIZER, *tools.MODULE_RUNNERS):
                    self.steps += steps_of([tool, *_texts(words)], self._place, lambda _: None)
            case "save", _, [str(name), Array() as array]:
                self._saved[bare_name(name).removesuffix(".npy") + ".npy"] = array
            case "tofile", Array() as array, [str(name)]:
                self._saved[bare_name(name)] = array
        if call.name in self._functions and self.steps:
            self._run(call)
        elif "allclose" in call.name or call.name.endswith("_equal"):
            self._expect(next((a for a in call.arguments if isinstance(a, Array | list)), None))

    def _compile(self, call: PythonCall) -> None:
        named = call.keywords.get("input_str") or call.keywords.get("input_file")
        source = next(iter(call.arguments), named)
        backends = _texts(call.keywords.get("target_backends"))
        flags = [f"{tools.TARGET_BACKENDS}={backend}" for backend in backends]
        input_type = call.keywords.get("input_type")
        if isinstance(input_type, Unknown) and input_type.name.isupper():
            input_type = input_type.name.lower()
        flags += [f"{tools.INPUT_TYPE}={input_type}"] if isinstance(input_type, str) else []
        extra = call.keywords.get("extra_args", [])
        place = self._place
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
        self.steps.append(
            replace(self._place, command=Command(tools.RUNTIME, tuple(flags)), lacks=lacks)
        )

    def _expect(self, value: object) -> None:
        if self.steps and self.steps[-1].is_run:
            with contextlib.suppress(ValueError, OverflowError):
                array = walk.as_array(value)
                count = 1 if len(array.elements) > 1 else math.prod(array.shape)
                if count <= walk.MOST_ELEMENTS:
                    self.steps[-1] = replace(self.steps[-1], expected=tuple(array.numbers) * count)


def _texts(value: object) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []
