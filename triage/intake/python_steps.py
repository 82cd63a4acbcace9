"""Reading the compile and run steps out of a script's syntax tree. Nothing in it is executed."""

import ast
import contextlib
from collections.abc import Sequence
from dataclasses import replace

from triage.case import COMPILER, RUNTIME, Command
from triage.intake import arguments
from triage.intake import python_literals as literals
from triage.intake.flag_roles import bare_name
from triage.intake.ir_blocks import function_names
from triage.intake.python_literals import Array, Call, Unknown
from triage.intake.python_scripts import Snippet, parse
from triage.intake.steps import Step, steps_of

_MOST_NODES = 200_000
_MOST_STEPS = 32
_DEVICE_CALLS = ("Config", "get_device", "get_driver", "create_hal_device")


class _OutOfBudget(Exception):
    pass


def read_steps(
    snippets: Sequence[Snippet], functions: Sequence[str]
) -> tuple[list[Step], dict[str, str]]:
    """The steps, and the literal arrays that are saved to files, by file name.

    `functions` are those of the report's other IR, which a script may call too.
    """
    reader = _Reader(functions)
    for snippet in snippets:
        reader.place = Step(snippet.start, snippet.end, Command(""))
        with contextlib.suppress(_OutOfBudget, RecursionError):
            reader.statements(snippet.tree.body)
    return reader.steps, reader.saved


def array_in(expression: str) -> Array | None:
    with contextlib.suppress(_OutOfBudget, SyntaxError, ValueError, RecursionError, MemoryError):
        value = _Reader(()).statements(parse(f"return {expression}").body)
        return value if isinstance(value, Array) else None
    return None


class _Reader:
    """Follows assignments, loops over literal lists and the script's own functions."""

    def __init__(self, functions: Sequence[str]) -> None:
        self.place = Step(0, 0, Command(""))
        self.steps: list[Step] = []
        self.saved: dict[str, str] = {}
        self._functions = list(functions)
        self._names: dict[str, object] = {}
        self._device: str | None = None
        self._budget = _MOST_NODES

    def statements(self, body: Sequence[ast.stmt]) -> object:
        """The value of the last `return` among them."""
        returned: object = Unknown()
        for node in body:
            match node:
                case (
                    ast.Assign(targets=[target, *_], value=value)
                    | ast.AnnAssign(target=target, value=ast.expr() as value)
                ):
                    self._bind(target, self._value(value))
                case ast.AugAssign(target=target, op=op, value=value):
                    self._bind(
                        target, literals.combined(op, self._value(target), self._value(value))
                    )
                case ast.Expr(value=value) | ast.Assert(test=value):
                    self._value(value)
                case ast.Return(value=ast.expr() as value):
                    returned = self._value(value)
                case ast.FunctionDef(name=name):
                    self._names[name] = node
                case ast.For(target=target, iter=items):
                    values = self._value(items)
                    for item in values if isinstance(values, list) else [Unknown()]:
                        self._bind(target, item)
                        self.statements(node.body)
                case ast.If() | ast.With() | ast.Try():
                    returned = self.statements(node.body)
        return returned

    def _bind(self, target: ast.expr, value: object) -> None:
        self._spend()
        if isinstance(target, ast.Name):
            self._names[target.id] = value
            if target.id.lower().startswith(("expect", "want", "golden")):
                self._expect(value)
        elif isinstance(target, ast.Tuple | ast.List):
            values = value if isinstance(value, list) else []
            for index, element in enumerate(target.elts):
                self._bind(element, values[index] if index < len(values) else Unknown())
        elif isinstance(target, ast.Subscript):
            self._bind(target.value, Unknown())  # It is no longer the literal that it was.

    def _spend(self) -> None:
        self._budget -= 1
        if self._budget < 0 or len(self.steps) > _MOST_STEPS:
            raise _OutOfBudget

    def _value(self, node: ast.expr) -> object:
        self._spend()
        match node:
            case ast.Constant(value=value):
                return value.decode(errors="replace") if isinstance(value, bytes) else value
            case ast.Name(id=name):
                return self._names.get(name, Unknown(name))
            case ast.List(elts=elements) | ast.Tuple(elts=elements):
                return self._values(elements)
            case ast.JoinedStr(values=pieces):
                return literals.joined(self._values(pieces))
            case ast.FormattedValue(value=inner, format_spec=None):
                return self._value(inner)
            case ast.BinOp(left=left, op=op, right=right):
                return literals.combined(op, self._value(left), self._value(right))
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                number = self._value(operand)
                return -number if isinstance(number, int | float) else Unknown()
            case ast.Call():
                return self._call(node)
        return self._member(node)

    def _member(self, node: ast.expr) -> object:
        parts = [self._value(n) for n in ast.iter_child_nodes(node) if isinstance(n, ast.expr)]
        if isinstance(node, ast.Dict) and all(isinstance(key, ast.Constant) for key in node.keys):
            return dict(zip(map(str, parts), parts[len(node.keys) :], strict=False))
        if isinstance(node, ast.Attribute):
            return literals.attribute(node.attr)
        is_keyed = isinstance(node, ast.Subscript) and isinstance(parts[1], str)
        return Unknown(str(parts[1]) if is_keyed else "")

    def _values(self, nodes: Sequence[ast.expr]) -> list[object]:
        values: list[object] = []
        for node in nodes:
            value = self._value(node.value if isinstance(node, ast.Starred) else node)
            values += (
                value if isinstance(node, ast.Starred) and isinstance(value, list) else [value]
            )
        return values if len(values) <= literals.MOST_ELEMENTS else [Unknown()]

    def _call(self, node: ast.Call) -> object:
        receiver: object = Unknown()
        if isinstance(node.func, ast.Attribute):
            receiver, callee = self._value(node.func.value), Unknown(node.func.attr)
        else:
            callee = self._value(node.func)  # type: ignore[assignment]
        keywords = self._keywords(node.keywords)
        name = callee.name if isinstance(callee, Unknown) else ""
        call = Call(name, receiver, self._values(node.args), keywords)
        if isinstance(callee, ast.FunctionDef):
            return self._enter(callee, call)
        if isinstance(receiver, list) and name in ("append", "extend") and call.arguments:
            added = call.arguments[0]
            if len(receiver) < literals.MOST_ELEMENTS:
                receiver += added if name == "extend" and isinstance(added, list) else [added]
        self._observe(call)
        self._observe_saving(call)
        return literals.result_of(call)

    def _keywords(self, nodes: Sequence[ast.keyword]) -> dict[str, object]:
        keywords: dict[str, object] = {}
        for node in nodes:
            value = self._value(node.value)
            keywords |= (
                value if isinstance(value, dict) and not node.arg else {node.arg or "": value}
            )
        return keywords

    def _enter(self, function: ast.FunctionDef, call: Call) -> object:
        names = [parameter.arg for parameter in function.args.args]
        defaults = self._values(function.args.defaults)
        outer = self._names
        self._names = {
            **outer,
            function.name: Unknown(),
            **dict.fromkeys(names, Unknown()),
            **dict(zip(reversed(names), reversed(defaults), strict=False)),
            **dict(zip(names, call.arguments, strict=False)),
            **call.keywords,
        }
        try:
            return self.statements(function.body)
        finally:
            self._names = outer

    def _observe(self, call: Call) -> None:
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
            if tool in (COMPILER, "iree-opt", *arguments.MODULE_RUNNERS):
                self._add([tool, *argv[1:]], self.place)
        if call.name in self._functions and self.steps:
            self._run(call)
        elif "allclose" in call.name or call.name.endswith("_equal"):
            self._expect(next((a for a in call.arguments if isinstance(a, Array | list)), None))

    def _observe_saving(self, call: Call) -> None:
        match call.name, call.receiver, call.arguments:
            case ("save", _, [str(name), Array() as array]):
                self.saved[bare_name(name).removesuffix(".npy") + ".npy"] = str(array)
            case ("tofile", Array() as array, [str(name)]):
                self.saved[bare_name(name)] = str(array)

    def _add(self, argv: list[str], place: Step) -> None:
        self.steps += steps_of(argv, place, lambda name: None)

    def _compile(self, call: Call) -> None:
        source = next(
            iter(call.arguments), call.keywords.get("input_str") or call.keywords.get("input_file")
        )
        backends = _texts(call.keywords.get("target_backends"))
        flags = [f"--iree-hal-target-backends={backend}" for backend in backends]
        input_type = call.keywords.get("input_type")
        if isinstance(input_type, Unknown) and input_type.name.isupper():
            input_type = input_type.name.lower()
        flags += [f"--iree-input-type={input_type}"] if isinstance(input_type, str) else []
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

    def _run(self, call: Call) -> None:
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
