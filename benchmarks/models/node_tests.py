"""Buries each of ONNX's own float node tests in a host graph, and reduces those that fail.

    python -m benchmarks.models.node_tests FOLDER [PART/PARTS]

The tests are those of one node whose inputs and result are all float32, and that onnxruntime runs.
Results are kept in FOLDER, so that a run can be resumed or split.
"""

import json
import sys
import time
import warnings
from collections import Counter
from pathlib import Path
from statistics import median

import numpy as np
import onnx
import onnxruntime

import triage
from tests.models.onnx_models import PLANTED, buried, computing_nodes

OPSETS = range(17, 22)


def models(layers):
    from onnx.backend.test.case.node import collect_testcases

    with warnings.catch_warnings(action="ignore"):
        tests = collect_testcases(None)
    for test in tests:
        (inputs, outputs), graph = test.data_sets[0], test.model.graph
        arrays = [*inputs, *outputs]
        is_float = all(isinstance(each, np.ndarray) and each.dtype == "f4" for each in arrays)
        if not (is_float and len(graph.node) == len(outputs) == 1 and inputs):
            continue
        if not all(each.ndim and each.size for each in (inputs[0], outputs[0])):
            continue
        constants = {each.name: value for each, value in zip(graph.input, inputs, strict=True)}
        del constants[graph.input[0].name]
        opset = int(np.clip(test.model.opset_import[0].version, OPSETS[0], OPSETS[-1]))
        shapes = inputs[0].shape, outputs[0].shape
        model = buried(graph.node[0], shapes, constants, layers=layers, opset=opset)
        try:
            onnx.checker.check_model(model, full_check=True)
            onnxruntime.InferenceSession(model.SerializeToString())
        except Exception:  # Each of the two has exceptions of its own.
            continue
        yield test.name.removeprefix("test_"), graph.node[0].op_type, model


def measure(model, op, folder):
    onnx.save(model, path := folder / "model.onnx")
    answer = triage.reproduce(path, options := triage.Options(jobs=1, timeout=60))
    result = {"verdict": answer.verdict, "reason": answer.reason}
    if answer.verdict != "reproduced":
        return result
    started = time.monotonic()
    try:
        record = triage.reduce(path, options, output=folder / "case").record
        nodes = computing_nodes(folder / "case/reduced.onnx")
    except Exception as error:
        return result | {"kind": "no valid case", "reason": str(error)}
    first = record.blame.first_wrong
    return result | {
        "kind": record.failure.kind,
        "nodes": nodes,
        "is_small": op in nodes and len(nodes) <= 3,
        "names_it": bool(first and first.name == PLANTED),
        "seconds": time.monotonic() - started,
    }


def summary(results):
    failing = [each for each in results if "kind" in each]
    wrong = [each for each in failing if each["kind"] == "wrong-result"]
    return {
        "verdicts": Counter(each["verdict"] for each in results),
        "kinds": Counter(each["kind"] for each in failing),
        "valid, with the planted op and at most 2 more": sum(e.get("is_small", 0) for e in failing),
        "wrong results that name the planted node": sum(each["names_it"] for each in wrong),
        "median seconds": median(each.get("seconds", 0) for each in failing or [{}]),
    }


def main(work, share="1/1"):
    part, parts = map(int, share.split("/"))
    onnxruntime.set_default_logger_severity(4)
    for name, op, model in list(models(layers=2))[part - 1 :: parts]:
        (folder := Path(work, name)).mkdir(parents=True, exist_ok=True)
        if not (stored := folder / "result.json").exists():
            stored.write_text(json.dumps(measure(model, op, folder)))
            print(name, stored.read_text()[:400], file=sys.stderr)
    print(summary([json.loads(path.read_text()) for path in Path(work).glob("*/result.json")]))


if __name__ == "__main__":
    main(*sys.argv[1:])
