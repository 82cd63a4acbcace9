"""An op's name as its user knows it."""

from reducers.mlir.ir import Op


def name_of(op: Op) -> str:
    """One op stands for every ONNX op, and one for every custom call, so those say which."""
    if op.name == "torch.operator" and (name := op.get("name")):
        return name.strip('"')
    target = (op.get("call_target_name") or "").strip('"')
    return f"{op.name} @{target}" if target else op.name
