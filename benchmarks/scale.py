"""How reduction scales with ops, weights and jobs. Run it with `python -m benchmarks.scale`."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.reduction import ours
from benchmarks.reduction.tasks import TOOLS, all_tasks, count_ops

FLAGS = ["--iree-hal-target-backends=llvm-cpu", "--iree-llvmcpu-target-cpu=generic"]
SLOW_TASKS = ("decoder_while_vulkan", "route_cscatter_rocm_segv", "graph_adjacency_metal")


def write_model(path, layers, weights):
    """A chain of layers, no two alike, with a crashing complex convolution at 60%.

    The crash has no location and nothing repeats, so only halving can find it.
    """
    image, kernel = "tensor<1x8x2xcomplex<f32>>", "tensor<3x2x2xcomplex<f32>>"
    widths = [weights["width"] + layer for layer in range(layers + 1)]
    types = [f"tensor<2x{width}xf32>" for width in widths]
    with path.open("w") as file:
        file.write(f"func.func @main(%x0: {types[0]}, %i: {image}, %k: {kernel})")
        file.write(f" -> ({types[-1]}, {image}) {{\n")
        for n in range(layers):
            weight, after = f"tensor<{widths[n]}x{widths[n + 1]}xf32>", types[n + 1]
            size = 4 * widths[n] * widths[n + 1]
            value = f'"0x{os.urandom(size).hex()}"' if weights["are_real"] else f"{n}.5"
            file.write(f"  %w{n} = stablehlo.constant dense<{value}> : {weight}\n")
            file.write(
                f"  %d{n} = stablehlo.dot %x{n}, %w{n} : ({types[n]}, {weight}) -> {after}\n"
            )
            file.write(f"  %t{n} = stablehlo.tanh %d{n} : {after}\n")
            file.write(f"  %x{n + 1} = stablehlo.add %d{n}, %t{n} : {after}\n")
            if n == layers * 3 // 5:
                file.write(
                    "  %c = stablehlo.convolution(%i, %k) dim_numbers = [b, 0, f]x[0, i, o]->"
                    "[b, 0, f], window = {pad = [[1, 1]]} {batch_group_count = 1 : i64, "
                    f"feature_group_count = 1 : i64}} : ({image}, {kernel}) -> {image}\n"
                )
        file.write(f"  return %x{layers}, %c : {types[-1]}, {image}\n}}\n")


def report(label, command, folder, **options):
    result = ours.measure(command, folder, **options)
    print(
        f"| {label} | {count_ops(folder / 'reduced.mlir')} | {result['calls']} "
        f"| {result['seconds']:.1f} | {result['own_cpu']:.1f} | {result['own_mb']:.0f} |",
        flush=True,
    )
    return (folder / "reduced.mlir").read_bytes()


def ops(work):
    for count in (2000, 20000):
        write_model(model := work / "model.mlir", count // 4, {"width": 8, "are_real": False})
        report(f"{count:,} ops", ["iree-compile", str(model), *FLAGS], work / str(count))


def weights(work):
    for label, layers in (("text", 32), ("bytecode", 64)):
        write_model(model := work / "model.mlir", layers, {"width": 2048, "are_real": True})
        if label == "bytecode":
            argv = [
                TOOLS / "iree-opt",
                model,
                "--emit-bytecode",
                "-o",
                model := work / "model.mlirbc",
            ]
            subprocess.run(argv, check=True)
        label = f"{model.stat().st_size / 1e9:.1f} GB of {label}"
        report(label, ["iree-compile", str(model), *FLAGS], work / model.suffix)


def jobs(work):
    for task in (task for task in all_tasks() if task.name in SLOW_TASKS):
        results = {
            report(f"{task.name}, -j {n}", task.command, work / f"{task.name}{n}", jobs=n)
            for n in (1, 2)
        }
        assert len(results) == 1, "the result depends on -j"


def startup(_work):
    times = []
    for _ in range(9):
        started = time.monotonic()
        subprocess.run([sys.executable, "-m", "triage", "--help"], capture_output=True, check=True)
        times.append(time.monotonic() - started)
    print(f"| --help, median of 9 | | | {sorted(times)[4]:.2f} | | |")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (ops, weights, jobs, startup)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}; by default all")
    print("| Input | Ops left | Calls | Time, s | Own CPU, s | Own MB |\n" + "|---" * 6 + "|")
    for name in parser.parse_args().parts or parts:
        with tempfile.TemporaryDirectory() as work:
            parts[name](Path(work))
