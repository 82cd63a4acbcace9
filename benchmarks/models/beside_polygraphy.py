"""Reduces buried node tests with Polygraphy's `debug reduce`, in both its modes, and with ours.

    python -m benchmarks.models.beside_polygraphy NAME...

It needs `pip install polygraphy onnx-graphsurgeon`. Polygraphy's check imports, compiles and runs
each candidate with IREE's native tools, and compares the results with onnxruntime's.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import onnx

from benchmarks.models.node_tests import models
from triage.projects.iree.find import installed

CHECK = """
import subprocess, sys
import numpy as np, onnxruntime
from iree.compiler.tools.import_onnx import __main__ as importer
compiler, runtime = sys.argv[1:]
importer.main(importer.parse_arguments(["polygraphy_debug.onnx", "-o", "m.mlir"]))
flags = ["--iree-hal-target-backends=llvm-cpu", "--iree-llvmcpu-target-cpu=generic"]
subprocess.run([compiler, "m.mlir", *flags, "-o", "m.vmfb"], check=True)
session, random = onnxruntime.InferenceSession("polygraphy_debug.onnx"), np.random.default_rng(0)
inputs = {each.name: random.normal(size=each.shape).astype("f4") for each in session.get_inputs()}
right, argv = session.run(None, inputs), [runtime, "--module=m.vmfb"]
for at, array in enumerate(inputs.values()):
    np.save(f"in{at}.npy", array)
    argv.append(f"--input=@in{at}.npy")
subprocess.run([*argv, *(f"--output=@out{at}.npy" for at in range(len(right)))], check=True)
sys.exit(not all(np.allclose(np.load(f"out{at}.npy"), e, 1e-3, 1e-3) for at, e in enumerate(right)))
"""


def timed(argv, folder, result):
    started = time.monotonic()
    done = subprocess.run(argv, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        return "gave up", done.stdout
    nodes = sum(node.op_type != "Constant" for node in onnx.load(folder / result).graph.node)
    return f"{nodes} in {time.monotonic() - started:.0f} s", done.stdout


def main(*names):
    tools = [installed().launcher(name)[0] for name in ("iree-compile", "iree-run-module")]
    print("| Test | iree-triage | One node after | bisect | linear |\n|---|---|---|---|---|")
    for name, _, model in (each for each in models(layers=6) if each[0] in names):
        with tempfile.TemporaryDirectory() as scratch:
            onnx.save(
                onnx.shape_inference.infer_shapes(model), (folder := Path(scratch)) / "m.onnx"
            )
            (folder / "check.py").write_text(CHECK)
            reduce = [sys.executable, "-m", "triage", "reduce", "--json", "m.onnx"]
            ours, answer = timed(reduce, folder, "m-reduced/reduced.onnx")
            gains = json.loads(answer)["history"]
            early = next((gain for gain in gains if gain["ops"] <= 8), gains[-1])["seconds"]
            cells = [name, ours, f"{early:.0f} s"]
            for mode in ("bisect", "linear"):
                argv = ["polygraphy", "debug", "reduce", "m.onnx", "-o", "p.onnx", f"--mode={mode}"]
                check = ["--check", sys.executable, "check.py", *tools]
                cells.append(timed([*argv, *check], folder, "p.onnx")[0])
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
