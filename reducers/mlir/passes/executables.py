"""Takes functions out of their executable, and drops the bindings that nothing uses."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from reducers.brackets import end_of_group, split_list
from reducers.mlir.ir import Module, Op, without_positions
from reducers.model import Pass, one_by_one

_TARGET = "hal.executable.target"
_BINDINGS = re.compile(r"#hal\.pipeline\.layout<.*?bindings = (?=\[)")


def _executables(module: Module) -> list[Op]:
    """Those that nothing dispatches."""
    ops = (op for op in module.root.children() if op.name.endswith(".executable"))
    return [op for op in ops if op.symbol not in module.root.references and any(_contents(op))]


def _contents(op: Op, target: str | None = None) -> Iterator[Op]:
    """What the modules within `op` hold. A function takes the target of its variant along."""
    for child in op.children():
        if op.name != "builtin.module":
            yield from _contents(child, child.get("target") or target)
        elif child.is_function and target:
            yield replace(child, attributes={_TARGET: target, **child.attributes})
        else:
            yield child


def _unwrap(module: Module, executables: Sequence[Op]) -> Module:
    return module.replacing({op: list(_contents(op)) for op in executables})


def _bindings(layout: str) -> tuple[str, list[str], str]:
    """A layout's bindings, between the text before and after them."""
    if not (head := _BINDINGS.match(layout)):
        return layout, [], ""
    end = end_of_group(layout, head.end())
    return head[0], split_list(layout[head.end() + 1 : end - 1]), layout[end:]


def _ordinal(op: Op) -> int | None:
    return int(op.settings["binding"].split()[0]) if op.get("binding") else None


def _unused_bindings(module: Module) -> list[tuple[str, int]]:
    ops = [op for op in module.root.walk() if op.get("layout")]
    # A dispatch passes one buffer for each binding.
    if any(op.name.endswith("dispatch") and op.references for op in module.root.walk()):
        return []
    used = {(op.settings["layout"], _ordinal(op)) for op in ops}
    layouts = dict.fromkeys(op.settings["layout"] for op in ops)
    every = ((layout, at) for layout in layouts for at in range(len(_bindings(layout)[1])))
    return [site for site in every if site not in used]


def _drop_bindings(module: Module, sites: Sequence[tuple[str, int]]) -> Module:
    def changes(op: Op) -> dict[str, str]:
        if not (gone := [at for layout, at in sites if layout == op.get("layout")]):
            return {}
        head, bindings, tail = _bindings(op.settings["layout"])
        kept = ", ".join(without_positions(bindings, gone))
        ordinal = len(without_positions(range(_ordinal(op) or 0), gone))
        return {"layout": f"{head}[{kept}]{tail}", "binding": f"{ordinal} : index"}

    return module.with_root(module.root.with_settings(changes))


EXECUTABLES = Pass("executables", _executables, _unwrap, one_by_one)
BINDINGS = Pass("bindings", _unused_bindings, _drop_bindings)
