"""Prints ops in generic form, numbering values afresh so that equal programs give equal text."""

from collections.abc import Iterable, Iterator, Mapping

from reducers.mlir.ir import Op, Value


def function_type(inputs: Iterable[Value], outputs: Iterable[Value]) -> str:
    """The text of the function type from the types of `inputs` to those of `outputs`."""
    results = [value.type for value in outputs]
    bare = len(results) == 1 and not results[0].startswith("(")
    returned = results[0] if bare else f"({', '.join(results)})"
    return f"({', '.join(value.type for value in inputs)}) -> {returned}"


def print_op(root: Op, *, locations: bool = False) -> str:
    return "".join(f"{line}\n" for line, _ in lines_of(root, locations=locations))


def lines_of(root: Op, *, locations: bool = False) -> Iterator[tuple[str, Op]]:
    """Each line, with the op that it belongs to."""
    numbers: dict[int, int] = {}

    def name(value: Value) -> str:
        return f"%{numbers.setdefault(value.id, len(numbers))}"

    def lines(op: Op, indent: str) -> Iterator[tuple[str, Op]]:
        line = indent + (f"{', '.join(map(name, op.results))} = " if op.results else "")
        line += f'"{op.name}"({", ".join(map(name, op.operands))})'
        line += f"[{', '.join(op.successors)}]" if op.successors else ""
        line += f" <{_dictionary(op.properties)}>" if op.properties else ""
        for index, region in enumerate(op.regions):
            yield f"{indent}}}, {{" if index else f"{line} ({{", op
            for block in region:
                if block.arguments:
                    arguments = (f"{name(value)}: {value.type}" for value in block.arguments)
                    yield f"{indent}{block.label}({', '.join(arguments)}):", op
                elif block is not region[0] or not block.ops:
                    yield f"{indent}{block.label}:", op
                for inner in block.ops:
                    yield from lines(inner, indent + "  ")
            line = f"{indent}}})"
        line += f" {_dictionary(op.attributes)}" if op.attributes else ""
        line += f" : {function_type(op.operands, op.results)}"
        yield f"{line} {op.location}" if locations and op.location else line, op

    return lines(root, "")


def _dictionary(settings: Mapping[str, str]) -> str:
    entries = (f"{key} = {value}" if value else key for key, value in settings.items())
    return f"{{{', '.join(entries)}}}"
