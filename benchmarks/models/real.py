"""Runs `blame` on real ONNX models, and measures its time and the memory of each process.

    python -m benchmarks.models.real MODEL.onnx... [--plant MODEL.onnx]

`--plant` puts a GridSample, which IREE 3.14.0 computes wrongly, after the model's middle softmax.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import numpy as np
import onnx
import psutil
from onnx import helper, numpy_helper

from tests.models.onnx_models import PLANTED

LENGTH = 16  # What an open sequence length is seeded with.


def planted(path, target):
    model = onnx.version_converter.convert_version(onnx.load(path), 17)
    softmaxes = [at for at, node in enumerate(model.graph.node) if node.op_type == "Softmax"]
    softmax = model.graph.node[at := softmaxes[len(softmaxes) // 2]]
    # Each point lies halfway between two pixels.
    halves = np.arange(LENGTH, dtype="f4") * 2 / LENGTH - 1
    grid = np.stack(np.meshgrid(halves, halves), axis=-1)[None]
    model.graph.initializer.append(numpy_helper.from_array(grid, "grid"))
    result, softmax.output[0] = softmax.output[0], "before"
    node = helper.make_node("GridSample", ["before", "grid"], [result], PLANTED, mode="nearest")
    model.graph.node.insert(at + 1, node)
    onnx.save(model, target)
    return target


def role(process):
    return "IREE's tools" if process.name().startswith("iree-") else "importer and onnxruntime"


def measure(path):
    peaks, started = Counter(), time.monotonic()
    with tempfile.TemporaryFile() as output:
        argv = [sys.executable, "-m", "triage", "blame", "--json", path]
        ours = psutil.Popen(argv, stdout=output, stderr=subprocess.DEVNULL)
        while ours.poll() is None:
            with suppress(psutil.Error):
                peaks |= {"ours": ours.memory_info().rss}
                for child in ours.children(recursive=True):
                    peaks |= {role(child): child.memory_info().rss}
            time.sleep(0.1)
        output.seek(0)
        answer = json.load(output)
    found = answer.get("first_wrong") or next(iter(answer.get("model_ops", ())), None)
    said = f"{found['op']} at {found['name']}" if found else answer.get("error") or answer
    sizes = {key: f"{size >> 20} MB" for key, size in peaks.items()}
    seconds = time.monotonic() - started
    print(f"{path.name}, {path.stat().st_size >> 20} MB: {said}; {seconds:.0f} s; {sizes}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", type=Path)
    parser.add_argument("--plant", type=Path)
    arguments = parser.parse_args()
    if arguments.plant:
        with tempfile.TemporaryDirectory() as folder:
            measure(planted(arguments.plant, Path(folder, "planted.onnx")))
    for path in arguments.models:
        measure(path)


if __name__ == "__main__":
    main()
