"""check.py TASK FILE exits 0 if FILE fails as the task says. It is the test that all reducers get.

It shares no code with iree-triage, and starts fast: the peers pay for it at every call.
The environment names the tools (COMPILER, RUNTIME), a symbol table (SYMBOLS) and a log (CALLS).
"""

import bisect
import json
import mmap
import os
import re
import subprocess
import sys
import time

LONGEST_COMPILE = 120
SYMBOL_WIDTH = 256


def compile_with(argv, program, output, seconds=LONGEST_COMPILE):
    words = [{"input.mlir": program, "out.vmfb": output}.get(word, word) for word in argv[1:]]
    limits = ["prlimit", f"--cpu={seconds}:{seconds}", "--core=0", "--"]
    return subprocess.run(
        [*limits, os.environ["COMPILER"], *words, "--mlir-disable-threading"],
        capture_output=True,
        errors="replace",
        stdin=subprocess.DEVNULL,
        env={**os.environ, "LLVM_DISABLE_SYMBOLIZATION": "1", "LD_DEBUG": "files"},
    )


def top_frames(log):
    """The table is `nm`'s, sorted, in lines of one width."""
    base = re.search(r"libIREECompiler.so \[0\];  generating link map\n.* base: (0x\w+)", log)
    frames = re.findall(r"^\d+ +(\S+) +(0x\w{16})", log, re.MULTILINE)[4:]  # Past the handler.
    table = mmap.mmap(os.open(os.environ["SYMBOLS"], os.O_RDONLY), 0, prot=mmap.PROT_READ)
    starts = range(0, len(table), SYMBOL_WIDTH)
    for module, address in frames:
        if "IREE" in module:
            offset = b"%016x" % (int(address, 16) - int(base[1], 16) - 1)
            start = starts[bisect.bisect(starts, offset, key=lambda at: table[at : at + 16]) - 1]
            yield table[start + 17 : start + SYMBOL_WIDTH].decode().strip()


def results_differ(task, program):
    import tempfile
    from pathlib import Path

    import numpy as np

    header = re.search(r"func\.func (?:public )?@(\w+)\((.*?)\) *->(.*)", Path(program).read_text())
    if not header:
        return False
    with tempfile.TemporaryDirectory() as folder:
        flags = [f"--module={folder}/m.vmfb", "--device=local-sync", f"--function={header[1]}"]
        for index, type_ in enumerate(re.findall(r"tensor<(.*?)>", header[2])):
            if not (path := Path(program).parent / f"inputs/{index}.npy").exists():
                *dims, element = type_.split("x")
                values = np.random.RandomState(0).randn(*map(int, dims), 1)[..., 0]
                values = (
                    (values * 0.3).astype("f4") if element == "f32" else abs(values).astype("i4")
                )
                np.save(path := f"{folder}/{index}.npy", values)
            flags.append(f"--input=@{path}")
        outputs = [f"{folder}/out{index}.npy" for index in range(header[3].count("tensor<"))]
        argv = [os.environ["RUNTIME"], *flags, *(f"--output=@{path}" for path in outputs)]
        results = []
        for key in ("argv", "reference_argv"):
            if not outputs or compile_with(task[key], program, f"{folder}/m.vmfb").returncode:
                return False
            if subprocess.run(argv, capture_output=True, timeout=LONGEST_COMPILE).returncode:
                return False
            results.append(np.concatenate([np.load(path).astype("f8").ravel() for path in outputs]))
    close = np.isclose(*results, equal_nan=True, **task["signature"])
    return not close.all() and np.isfinite(results[1]).all()


def fails(task, program):
    signature = task["signature"]
    if task["kind"] == "mismatch":
        return results_differ(task, program)
    seconds = signature.get("cpu_seconds", LONGEST_COMPILE)
    done = compile_with(task["argv"], program, os.devnull, seconds)
    if task["kind"] == "hang":
        return done.returncode in (-9, -24)
    if task["kind"] == "crash":
        frames = zip(signature["frames"], top_frames(done.stderr), strict=False)
        return done.returncode == -signature["signal"] and all(a == b for a, b in frames)
    error = re.search(r"^(?! +\d+:\t).*?error: (.*)", done.stderr, re.MULTILINE)
    return done.returncode == 1 and error and re.match(signature["first_error_regex"], error[1])


if __name__ == "__main__":
    with open(sys.argv[1]) as file:  # noqa: PTH123 (pathlib takes 10 ms to import)
        accepted = bool(fails(json.load(file), sys.argv[2]))
    if calls := os.environ.get("CALLS"):
        with open(sys.argv[2], "rb") as candidate, open(f"{calls}/{time.time()}", "wb") as entry:  # noqa: PTH123
            entry.write(candidate.read() if accepted else b"")
    sys.exit(not accepted)
