"""Each verb beside the bare tool, and our own cost as an input grows tenfold and a hundredfold.

python -m benchmarks.speed [verbs] [models] [growth]
"""

import argparse
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.reduction.ours import MEASURED
from benchmarks.reduction.tasks import TOOLS
from tests.programs import CRASH

ROOT = Path(__file__).parent.parent
DECODER = [str(ROOT / "corpora/models/decoder.mlir"), "--iree-hal-target-device=vulkan"]
FLOW = ["iree-compile", "--compile-to=flow"]
VMVX = ["iree-compile", "--iree-hal-target-backends=vmvx"]
TYPE = "tensor<4xf32>"
UNKNOWN = f"%bad = stablehlo.custom_call @mine(%x) : ({TYPE}) -> {TYPE}"
API = MEASURED.replace("from triage.cli import main", "import triage").replace(
    "\nmain()", "\ntriage.reproduce(sys.argv[3:])"
)


def measure(words, folder, program=MEASURED):
    """The wall time, and the CPU time and peak memory of our own process."""
    started = time.monotonic()
    argv = [sys.executable, "-c", program, *map(str, words)]
    done = subprocess.run(argv, cwd=folder, capture_output=True, text=True)
    assert done.returncode in (0, 1), done.stderr
    own_cpu, _, own_mb = map(float, done.stderr.splitlines()[-1].split())
    return time.monotonic() - started, own_cpu, own_mb


def bare(flags, folder):
    started = time.monotonic()
    argv, env = [TOOLS / "iree-compile", *flags, "-o", "out"], {"LLVM_DISABLE_SYMBOLIZATION": "1"}
    subprocess.run(argv, cwd=folder, env=env, capture_output=True)
    return time.monotonic() - started


def verbs(folder):
    (folder / "crash.mlir").write_text(CRASH)
    rows = [("repro", ["crash.mlir", FLOW[1]])]
    rows += [(verb, DECODER) for verb in ("repro", "blame", "matrix", "workaround", "reduce")]
    print("| Verb | Input | The bare tool, s | We, s |\n" + "| --- " * 4 + "|")
    for verb, flags in rows:
        ours = []
        for number in range(3):
            output = ["-o", f"{verb}{number}"] if verb in ("reduce", "workaround") else []
            words = [verb, "--offline", *output, "--", "iree-compile", *flags]
            ours.append(measure(words, folder)[0])
        theirs = statistics.median(bare(flags, folder) for _ in range(3))
        name = Path(flags[0]).name
        print(f"| `{verb}` | {name} | {theirs:.2f} | {statistics.median(ours):.2f} |", flush=True)


def models(folder):
    """Two small models with one wrong op. It needs the extras `onnx` and `torch`."""
    import onnx

    from tests.models.onnx_models import grid_sample
    from tests.models.test_torch_and_jax import EXPORT

    onnx.save(grid_sample("nearest"), folder / "model.onnx")
    subprocess.run([sys.executable, "-c", EXPORT], cwd=folder, check=True)
    print("| Input | `repro`, s | `blame`, s | `reduce`, s |\n" + "| --- " * 4 + "|")
    for model in ("model.onnx", "model.pt2"):
        medians = []
        for verb in ("repro", "blame", "reduce"):
            outputs = ([f"-o{model}{number}"] * (verb == "reduce") for number in range(3))
            runs = (measure([verb, "--offline", *each, model], folder)[0] for each in outputs)
            medians.append(f"{statistics.median(runs):.1f}")
        print(f"| {model} | {' | '.join(medians)} |", flush=True)


def function(name, lines, results=("%bad",)):
    types = ", ".join([TYPE] * len(results))
    head = f"func.func @{name}(%x: {TYPE}, %c: i1) -> ({types}) {{"
    return "\n".join([head, *lines, f"return {', '.join(results)} : {types}", "}\n"])


def long(n):
    chain = (f"%v{i + 1} = math.sin %v{i} : {TYPE}" for i in range(n))
    return function("main", [UNKNOWN, f"%v0 = math.cos %bad : {TYPE}", *chain], [f"%v{n}"])


def wide(n):
    ops = [f"%v{i} = math.{('sin', 'cos')[i % 2]} %bad : {TYPE}" for i in range(n)]
    return function("main", [UNKNOWN, *ops], [f"%v{i}" for i in range(n)])


def deep(n):
    depth = n // 25  # Regions may nest 500 deep.
    opening = (f"%v{i} = scf.if %c -> {TYPE} {{" for i in range(depth))
    inner = ["%bad", *(f"%v{i}" for i in range(depth - 1, 0, -1))]
    closing = (f"scf.yield {v} : {TYPE} }} else {{ scf.yield %x : {TYPE} }}" for v in inner)
    return function("main", [*opening, UNKNOWN, *closing], ["%v0"])


def many_functions(n):
    each = (function(f"f{i}", [f"%bad = math.sin %x : {TYPE}"]) for i in range(n // 3))
    return "".join([*each, function("main", [UNKNOWN])])


def call_chain(n):
    call = f"%bad = func.call @f{{}}(%x, %c) : ({TYPE}, i1) -> {TYPE}"
    callers = (function(f"f{i}", [call.format(i + 1)]) for i in range(n // 3))
    first, *others = [*callers, function(f"f{n // 3}", [UNKNOWN])]
    return first + "".join(others).replace("func.func", "func.func private")


def many_blocks(n):
    blocks = (
        f"%w{i} = math.sin %v{i} : {TYPE}\ncf.br ^b{i}(%w{i} : {TYPE})\n^b{i}(%v{i + 1}: {TYPE}):"
        for i in range(n // 2)
    )
    return function("main", [UNKNOWN.replace("%bad", "%v0"), *blocks], [f"%v{n // 2}"])


def long_log(n):
    log = "".join(
        f"[{i}/{100 * n}] Building CXX object lib/File{i}.cpp.o\n" for i in range(100 * n)
    )
    command = f"{' '.join(FLOW)} crash.mlir"
    return f"```mlir\n{CRASH}\n```\n```\n{log}$ {command}\nSegmentation fault\n```\nIREE 3.14.0\n"


def growth(folder):
    print("| Input | Verb | Own CPU at 1, 10 and 100 times, s | Own MB |\n" + "| --- " * 4 + "|")

    def row(shape, verb, words_for, program=MEASURED):
        runs = [measure(words_for(size), folder, program) for size in (1, 10, 100)]
        cpu, memory = (", ".join(f"{r[at]:.{2 - at}f}" for r in runs) for at in (1, 2))
        print(f"| {shape} | {verb} | {cpu} | {memory} |", flush=True)

    def saved(make, size, suffix=".mlir"):
        (path := folder / f"{make.__name__}{size}{suffix}").write_text(make(80 * size))
        return path

    for make in (long, wide, deep, many_functions, call_chain, many_blocks):
        shape = re.sub("_", " ", make.__name__).capitalize()
        for verb in ("repro", "blame", "reduce"):
            row(shape, f"`{verb}`", lambda n, m=make, v=verb: [v, "--", *VMVX, saved(m, n)])
    row("Long", "`triage.reproduce`", lambda n: ["repro", "--", *VMVX, saved(long, n)], API)
    row("A long log", "`repro`", lambda n: ["repro", "--offline", saved(long_log, n, ".md")])

    def sources(count):
        paths = [folder / f"source{at}.mlir" for at in range(count)]
        for path in paths:
            path.write_text(f"// RUN: {' '.join(FLOW)} %s\n{CRASH}")
        return paths

    row("Many sources", "`repro`", lambda n: ["repro", *sources(n)])
    row("Many sources", "`corpus add`", lambda n: ["corpus", "add", f"--corpus={n}", *sources(n)])


if __name__ == "__main__":
    parts = {part.__name__: part for part in (verbs, models, growth)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}; by default all")
    for name in parser.parse_args().parts or parts:
        with tempfile.TemporaryDirectory() as work:
            parts[name](Path(work))
