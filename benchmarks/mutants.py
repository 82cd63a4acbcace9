"""Mutates IREE's lit and end-to-end tests until they fail, and judges what `reduce` makes of that.

A mutant has one size made 0, 1 or dynamic, or one element type made odd. It counts if it verifies
and fails in a new place, while the test that it came from passes.
"""

import argparse
import json
import random
import re
import shlex
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from benchmarks.history.fixes import INPUT, commands, git, iree_triage, run, splits

ODD_TYPES = {
    "f32": ("bf16", "f64", "f8E5M2", "f4E2M1FN", "complex<f32>"),
    "f16": ("f64", "f8E4M3FN"),
    "i32": ("i1", "i4", "i64", "i128", "index"),
    "i8": ("i1", "i4", "i3"),
}
TARGETS = (
    "--iree-hal-target-backends=vmvx",
    "--iree-hal-target-device=vulkan",
    "--iree-hal-target-device=cuda",
    "--iree-hal-target-device=hip --iree-rocm-target=gfx942",
)
TRIGGERS = {"0": "size of 0", "1": "size of 1", "?": "dynamic size"}
SIZE = r"(?<=[<x]){}(?=x)"
MUTANTS_OF_A_TEST = 6
LARGEST = 6000


@dataclass(frozen=True)
class Mutant:
    test: str
    command: str
    program: str
    new: str
    """The size or the type that was put in."""


def mutated(program, rng):
    sizes = sorted(set(re.findall(SIZE.format(r"\d+"), program)) - {"0", "1"})
    types = [name for name in ODD_TYPES if f"x{name}>" in program]
    if sizes and (not types or rng.random() < 0.6):
        old, new = rng.choice(sizes), rng.choice("001?")
        return re.sub(SIZE.format(old), new, program), new
    old = rng.choice(types or ["f32"])
    new = rng.choice(ODD_TYPES[old])
    return re.sub(rf"(?<![a-wyz_]){old}\b", new, program), new


def programs_of(checkout, path, rng):
    """The commands and the programs of a test. An end-to-end test gets another target."""
    text = git(checkout, "show", f"HEAD:{path}")
    if path.startswith("compiler/"):
        return list(commands(text)), splits(text)
    functions = re.findall(r"(?ms)^func\.func .*?^}\n", splits(text)[0])
    return [f"iree-compile {INPUT} {rng.choice(TARGETS)} -o /dev/null"], functions


def place(done):
    """How a run failed: by its first error without numbers, or by its innermost frame's offset."""
    if done is None or done.returncode == 0:
        return None
    if done.returncode > 0:
        error = re.search(r"error: ([^:\n]*)", done.stderr)
        return re.sub(r"\d+|'\w+<.*", "", error[1]) if error else "error"
    frame = re.search(r"libc\.so.*\n(?:.*libc\.so.*\n)*.*?0x\w*(\w{3})\b", done.stderr)
    return f"signal {-done.returncode} at {frame and frame[1]}"


def verifies(version, command, program):
    flags = [word for word in shlex.split(command) if "unregistered" in word]
    return not place(run(version, shlex.join(["iree-opt", INPUT, *flags]), program))


def failing_mutants(checkout, version, rng):
    """One mutant for each place of failure. Of a lit test only a crash counts."""
    listed = git(checkout, "ls-tree", "-r", "--name-only", "HEAD", "compiler", "tests/e2e").split()
    paths, seen = [path for path in listed if path.endswith(".mlir")], set()
    for path in rng.sample(paths, len(paths)):
        lines, programs = programs_of(checkout, path, rng)
        if not lines or not (programs := [each for each in programs if len(each) < LARGEST]):
            continue
        for _ in range(MUTANTS_OF_A_TEST if path.startswith("compiler/") else 1):
            command, original = rng.choice(lines), rng.choice(programs)
            program, new = mutated(original, rng)
            if program == original or not (found := place(run(version, command, program, 5))):
                continue
            is_bug = found.startswith("signal") or command.startswith("iree-compile")
            is_new = is_bug and found not in seen and verifies(version, command, program)
            if is_new and not place(run(version, command, original, 5)):
                seen.add(found)
                yield Mutant(path, command, program, new)


def direct_edits(program):
    """The program without one line, or with one size made 1."""
    lines = program.splitlines(keepends=True)
    yield from ("".join(lines[:at] + lines[at + 1 :]) for at in range(len(lines)))
    sizes = set(re.findall(SIZE.format(r"\d+"), program)) - {"0", "1"}
    yield from (re.sub(SIZE.format(size), "1", program) for size in sizes)


def measure(mutant, version, folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    (folder / INPUT).write_text(mutant.program)
    flags = ["--toolchain", version, "--offline", "-j", "1", "-o", "case"]
    answer = iree_triage("reduce", *flags, "--", *shlex.split(mutant.command), cwd=folder)
    (folder / "answer.json").write_text(json.dumps(answer | {"mutant": vars(mutant)}))
    if "error" in answer:
        return {}
    reduced = (folder / "case/reduced.mlir").read_text()
    command = shlex.join([answer["argv"][0], INPUT, *answer["argv"][2:-2], "-o", "/dev/null"])
    wanted = place(run(version, mutant.command, mutant.program))

    def is_the_bug(program):
        is_alike = place(run(version, command, program)) == wanted
        return is_alike and verifies(version, command, program)

    trigger = TRIGGERS.get(mutant.new, f"fails for {mutant.new}")
    return {
        "Valid and the same bug": is_the_bug(reduced),
        "No direct edit is smaller": not any(map(is_the_bug, direct_edits(reduced))),
        "The trigger is named": any(trigger in sentence for sentence in answer["needs"]),
        "It has a regression test": (folder / "case/regression.mlir").exists(),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", help="a clone of IREE, bare or not")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=20, help="of distinct failures")
    parser.add_argument("--toolchain", default="3.14.0")
    parser.add_argument("--work", type=Path, default=Path(tempfile.gettempdir(), "mutants"))
    arguments = parser.parse_args()
    found = failing_mutants(arguments.checkout, arguments.toolchain, random.Random(arguments.seed))
    rows = []
    for number, mutant in zip(range(arguments.count), found, strict=False):
        folder = arguments.work / f"{arguments.seed}-{number}"
        rows.append(measure(mutant, arguments.toolchain, folder))
        faults = [key for key, holds in rows[-1].items() if not holds] if rows[-1] else ["refused"]
        print(folder.name, Path(mutant.test).name, mutant.new, faults, flush=True)
    for key in next(filter(None, rows)):
        print(f"| {key} | {sum(row.get(key, False) for row in rows)} of {len(rows)} |")


main()
