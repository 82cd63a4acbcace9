"""The audit on an out-of-tree MLIR dialect with one seeded fault, beside GCC's and gold's checks.

    python benchmarks/audit/dialect.py FOLDER [--builds gcc-static-O0,...] [--faults NAME,...]
    python benchmarks/audit/dialect.py FOLDER --table held_out.toml --seed 1

It needs Debian's libmlir-19-dev, clang-14, cmake and ninja. Each build is run to see
whether it really breaks. Where the audit's fix has CMake lines, they are applied and it is run
again. With --peers, the static GCC builds are also made with -flto -Wodr and with gold.
With --seed, each fault is put into one of the builds, drawn at random, and not into all.
"""

import argparse
import itertools
import json
import os
import random
import re
import subprocess
import sys
import tomllib
from collections import Counter
from pathlib import Path

SOURCES = Path(__file__).resolve().with_suffix("")
COMPILERS = {"gcc": "g++", "clang": "clang++-14"}
BUILDS = list(map("-".join, itertools.product(COMPILERS, ("static", "shared"), ("O0", "O2"))))
PEERS = {
    "-Wodr": ("add_flags(-flto -Wodr)", r"-Wodr|-Wlto-type-mismatch"),
    "gold": ("add_link_flags(-fuse-ld=gold -Wl,--detect-odr-violations)", "possible ODR violation"),
}
MACROS = """
set(TARGETS ToySupport ToyPasses ToyDialect toy-opt ToyPlugin toy)
macro(add_link_flags)
  set_property(TARGET ${TARGETS} APPEND PROPERTY LINK_OPTIONS ${ARGN})
endmacro()
macro(add_flags)
  set_property(TARGET ${TARGETS} APPEND PROPERTY COMPILE_OPTIONS ${ARGN})
  add_link_flags(${ARGN})
endmacro()
"""
ODR_FAULTS = re.compile("ndebug|macro|twice|two-archives|packed|one-name|enumeration")


def run(*argv, cwd=None):
    return subprocess.run(argv, cwd=cwd, capture_output=True, text=True, errors="replace")


def build(folder, name, fault, more=""):
    """Builds what has changed. Returns whether all of it works, and the build's output."""
    compiler, linkage, level = name.split("-")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "Extra.cpp").write_text(fault.get("source", ""))
    changes = ["set(EXTRA ${CMAKE_BINARY_DIR}/Extra.cpp)", MACROS, fault["cmake"], more]
    (folder / "changes.cmake").write_text("\n".join(changes))
    settings = {
        "CMAKE_CXX_COMPILER": COMPILERS[compiler],
        "CMAKE_CXX_FLAGS": f"-g -{level}",
        "BUILD_SHARED_LIBS": int(linkage == "shared"),
        "MLIR_DIR": "/usr/lib/llvm-19/lib/cmake/mlir",
        "Python_EXECUTABLE": sys.executable,
    }
    options = [f"-D{key}={value}" for key, value in settings.items()]
    configured = run("cmake", "-GNinja", "-S", SOURCES, "-B", folder, *options)
    if configured.returncode:
        return False, configured.stderr
    run("ninja", "-t", "cleandead", cwd=folder)
    built = run("ninja", "-j1", "-k0", cwd=folder)
    works = not (
        built.returncode
        or run("./toy-opt", "./libToyPlugin.so", cwd=folder).returncode
        or run(sys.executable, "-c", "import toy; assert toy.check()", cwd=folder).returncode
    )
    return works, built.stdout


def cpu_seconds():
    return os.times().children_user + os.times().children_system


def audit(folder):
    """The errors and warnings, and the CPU seconds."""
    before = cpu_seconds()
    done = run(sys.executable, "-m", "triage", "audit", "--json", folder)
    seconds = cpu_seconds() - before
    return [f for f in json.loads(done.stdout)["findings"] if f["severity"] != "note"], seconds


def judge(folder, name, label, fault, counts):
    works, output = build(folder, name, fault)
    findings, seconds = audit(folder)
    patterns = fault.get("names", [])
    naming = [f for f in findings if all(re.search(p, f["cause"] + f["fix"]) for p in patterns)]
    if not patterns:
        assert works, output
        outcome = "healthy, false alarm" if findings else "healthy, quiet"
    elif works:
        outcome = "fault is harmless here"
    else:
        outcome = "explained" if naming else "flagged otherwise" if findings else "missed"
    counts[outcome] += 1
    lines = [line for f in findings for line in re.findall(r"`(\w+\(.*?\))`", f["fix"])]
    if outcome == "explained" and lines:
        cure = "cured" if build(folder, name, fault, "\n".join(lines))[0] else "not cured"
        counts[cure] += 1
        outcome += f", {cure}"
    print(f"{name:16} {label:30} {seconds:4.1f} s  {outcome}", flush=True)
    if re.search("false|otherwise|not cured", outcome):
        print(*(f"    {f['rule']}: {f['cause']} {f['fix']}" for f in findings), sep="\n")


def compare(folder, name, label, fault, peer, counts):
    lines, warning = PEERS[peer]
    before = cpu_seconds()
    output = build(folder, name, fault, lines)[1]
    outcome = f"{peer} {'warns' if re.search(warning, output) else 'is silent'}"
    counts[outcome] += 1
    print(f"{name:16} {label:30} {cpu_seconds() - before:4.1f} s  {outcome}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--builds", default=",".join(BUILDS))
    parser.add_argument("--table", default="faults.toml")
    parser.add_argument("--faults")
    parser.add_argument("--seed", type=int)
    parser.add_argument("--peers", action="store_true")
    arguments, counts = parser.parse_args(), Counter()
    root, builds = arguments.folder.resolve(), arguments.builds.split(",")
    faults = tomllib.loads((SOURCES / arguments.table).read_text())
    labels = arguments.faults.split(",") if arguments.faults else list(faults)
    draw = random.Random(arguments.seed)
    homes = {label: draw.choice(builds) for label in labels if "names" in faults[label]}
    for name in builds:
        for label in labels:
            if arguments.seed is None or homes.get(label, name) == name:
                judge(root / name, name, label, faults[label], counts)
        is_compared = arguments.peers and name.startswith("gcc-static")
        for peer, label in itertools.product(PEERS, filter(ODR_FAULTS.search, labels)):
            if is_compared:
                compare(root / f"{name}{peer}", name, label, faults[label], peer, counts)
    print(*(f"{count:4} {outcome}" for outcome, count in sorted(counts.items())), sep="\n")


if __name__ == "__main__":
    main()
