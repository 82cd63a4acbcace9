"""Counts the models that end as a module which agrees with their framework, repaired or not.

    python -m benchmarks.models.repairs exports [NAME...]
    python -m benchmarks.models.repairs nodes [COUNT [SEED]]

`exports` gives `workaround` ten architectures from Hugging Face, just as `torch.export` and
`torch.onnx.export` write them. It needs `transformers` and `onnxscript`. `nodes` draws ONNX's own
node tests until COUNT have not compiled, and holds each repair against the test's expected values.
"""

import random
import shutil
import sys
import tempfile
import time
import warnings
from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks.models import architectures
from benchmarks.models.architectures import Architecture, tokens
from triage import Options
from triage.core.case import Call
from triage.core.outcome import Stage
from triage.execution.runner import MODULE
from triage.execution.runtime.compiled import Compiled
from triage.execution.runtime.values import tensor_of
from triage.projects.iree.find import installed
from triage.system.errors import DoesNotFailError, TriageError
from triage.system.files import cache_folder
from triage.workflows.workaround import workaround


def masked_tokens(generator):
    return tokens(generator) | {"attention_mask": np.ones((1, 16), np.int64)}


def waveform(generator):
    return {"input_values": generator.normal(size=(1, 4000))}


ARCHITECTURES = architectures.ARCHITECTURES | {
    "gpt2": Architecture("distilbert/distilgpt2", masked_tokens, {"n_layer": 1}),
    "llama": Architecture("HuggingFaceTB/SmolLM2-135M-Instruct", masked_tokens),
    "wav2vec2": Architecture("facebook/wav2vec2-base-960h", waveform),
}
NAMES = [f"{name}.{suffix}" for name in ARCHITECTURES for suffix in architectures.FORMATS]


def exported(name):
    """The path of the model so named, such as `llama.onnx`. It is exported at its first use."""
    path = cache_folder("plain-exports") / name
    if not path.exists():
        import torch

        path.parent.mkdir(parents=True, exist_ok=True)
        architecture = ARCHITECTURES[path.stem]
        model = architectures._pretrained(architecture)
        arrays = architecture.inputs(np.random.default_rng(0))
        inputs = {
            k: torch.tensor(a.astype("f") if a.dtype == "d" else a) for k, a in arrays.items()
        }
        inputs |= {"use_cache": False} if getattr(model.config, "use_cache", False) else {}
        if path.suffix == ".onnx":
            torch.onnx.export(model, (), path, kwargs=inputs, verbose=False)
        else:
            torch.export.save(torch.export.export(model, (), inputs), path)
    return path


def answer_for(model, folder, inputs=()):
    """The answer of `workaround`, and its repair if there is one."""
    options = Options(jobs=1, max_downloads=0, offline=True, timeout=120, inputs=tuple(inputs))
    answer = workaround(model, options, output=Path(folder, "out"))
    return answer, next((each for each in answer.found if each.repaired), None)


def measure_export(name):
    with tempfile.TemporaryDirectory() as folder:
        try:
            answer, repair = answer_for(exported(name), folder)
        except DoesNotFailError as error:
            return "agrees as it is" if "Compared" in str(error) else "not compared", ""
        except TriageError as error:
            return "refused", error
    if repair and repair.seen.compared:
        return "agrees when repaired", [op for op, _ in answer.repaired]
    return "fails", answer.remaining


def exports(*names):
    counts = Counter()
    for name in names or NAMES:
        exported(name)
        started, (result, details) = time.monotonic(), measure_export(name)
        print(f"{name}: {result} {details} ({time.monotonic() - started:.0f} s)", flush=True)
        counts[result] += 1
    print(dict(counts))


def array_of(value):
    from onnx import TensorProto, numpy_helper

    return numpy_helper.to_array(value) if isinstance(value, TensorProto) else np.asarray(value)


def gives_expected_values(repair, test, folder):
    """Runs the module on the test's own inputs. bf16 is allowed two last places, as ONNX does."""
    inputs, expected = (list(map(array_of, each)) for each in test.data_sets[0])
    case, runner = repair.case, Options().runner(installed())
    shutil.copyfile(repair.seen.module, Path(folder, MODULE))
    module = Compiled(runner, case.program, case.command, Path(folder), runner.outline(case))
    outputs = module.results(Call(inputs=tuple(map(tensor_of, inputs)))).outputs

    def agrees(actual, right):
        rtol = max(test.rtol, 2**-6 * (right.dtype.name == "bfloat16"))
        pair = (actual.astype("d"), right.astype("d"))
        is_alike = actual.shape == right.shape
        return is_alike and np.allclose(*pair, rtol, max(test.atol, 1e-6), equal_nan=True)

    return len(outputs) == len(expected) and all(map(agrees, outputs, expected))


def measure_node_test(test, folder):
    """None if IREE compiles the test as it is."""
    import onnx

    onnx.save(test.model, model := Path(folder, "model.onnx"))
    arrays = test.data_sets[0][0]
    are_plain = all(getattr(each, "dtype", np.dtype("O")).kind in "biuf" for each in arrays)
    inputs = [str(Path(folder, f"input{at}.npy")) for at in range(len(arrays) * are_plain)]
    for path, array in zip(inputs, arrays, strict=False):
        np.save(path, array)
    try:
        answer, repair = answer_for(model, folder, inputs)
    except TriageError as error:
        is_compiled = isinstance(error, DoesNotFailError) or "cannot run" in str(error)
        return None if is_compiled else ("refused", error)
    if answer.seen.failure.stage is Stage.RUN:
        return None
    if not repair:
        return "not repaired", answer.remaining
    is_right = gives_expected_values(repair, test, folder)
    return "repaired and right" if is_right else "repaired, but not as expected", answer.repaired


def nodes(count="40", seed="0"):
    from onnx.backend.test.case.node import collect_testcases

    with warnings.catch_warnings(action="ignore"):
        tests = collect_testcases(None)
    random.Random(int(seed)).shuffle(tests)
    counts = Counter()
    for drawn, test in enumerate(tests, 1):
        with tempfile.TemporaryDirectory() as folder:
            if measured := measure_node_test(test, folder):
                counts[measured[0]] += 1
                print(f"{drawn} {test.name}: {measured[0]} {str(measured[1])[:300]}", flush=True)
        if counts.total() == int(count):
            break
    print(f"{drawn} of {len(tests)} tests drawn: {dict(counts)}")


if __name__ == "__main__":
    {"exports": exports, "nodes": nodes}[sys.argv[1]](*sys.argv[2:])
