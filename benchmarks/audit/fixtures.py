"""The audit beside its peers: which cases each names, and what IREE's compiler costs.

    python benchmarks/audit/fixtures.py

auditwheel, abi3audit and libabigail's abicompat are used if they are on PATH. A tool names a broken
case if it complains about the case's symbol, and raises a false alarm if it complains at all about
a healthy one.
"""

import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
import zipfile
from collections import Counter
from importlib.metadata import distribution
from itertools import permutations
from pathlib import Path

FIXTURES = Path(__file__).parents[2] / "tests/audit/make_fixtures.sh"
AUDIT = [sys.executable, "-m", "triage", "audit"]
RUNS = 5


def output(*argv, cwd=None):
    done = subprocess.run(argv, cwd=cwd, capture_output=True, text=True, check=False)
    return done.stdout + done.stderr


def triage(folder, case):
    options = [f"--require={name}" for name in case["require"]]
    options += ["--host=./host"] if case["load"] == "host" else []
    argv = [*AUDIT, "--json", *options, *case["files"], *case["evidence"]]
    done = subprocess.run(argv, cwd=folder, capture_output=True, check=False)
    errors = [each for each in json.loads(done.stdout)["findings"] if each["severity"] == "error"]
    return [" ".join(each["symbols"]) for each in errors]


def ldd(folder, case):
    text = "".join(output("ldd", "-r", f"./{name}", cwd=folder) for name in case["files"])
    return re.findall(r".*(?:not found|undefined symbol: (?!_?Py)).*", text)


def nm(folder, case):
    tables = (output("nm", "-Dj", "--defined-only", name, cwd=folder) for name in case["files"])
    counts = Counter(name for table in tables for name in table.split() if "@" not in name)
    return [name for name, count in counts.items() if count > 1]


def asan(folder, case):
    truth = json.loads((folder.parents[1] / "asan/truth.json").read_text())
    observed = truth[folder.name]["observed"]
    return [f"{case['symbol']} {observed}"] if "odr-violation" in observed else []


def auditwheel(folder, case):
    platform = sysconfig.get_platform().replace("-", "_")
    wheel = folder / f"demo-1-cp311-cp311-{platform}.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        for name in case["files"]:
            archive.write(folder / name, name)
        archive.writestr("demo-1.dist-info/RECORD", "".join(f"{n},,\n" for n in case["files"]))
        archive.writestr("demo-1.dist-info/WHEEL", "Wheel-Version: 1.0\n")
    return re.findall(r'"\S+": null', output("auditwheel", "show", wheel))


def abi3audit(folder, case):
    if case["load"] != "import":
        return []
    copy = shutil.copy(folder / case["files"][0], folder / "copy.abi3.so")
    return re.findall(r"\w+(?=.*not ABI3)", output("abi3audit", "-v", copy))


def abicompat(folder, case):
    pairs = permutations([name for name in case["files"] if ".so" in name], 2)
    texts = (output("abicompat", "--weak-mode", *pair, cwd=folder) for pair in pairs)
    return [text for text in texts if "differs from" in text or "changed" in text]


def count_cases(scratch):
    for name, environment in (("plain", {}), ("asan", {"ASAN": "1"})):
        environment = os.environ | environment | {"PYTHON": sys.executable}
        subprocess.run(["bash", FIXTURES, scratch / name], env=environment, check=True)
    truth = json.loads((scratch / "plain/truth.json").read_text())
    statuses = Counter(case["status"] for case in truth.values())
    print(f"| Tool | Named (of {statuses['broken']}) | False alarms (of {statuses['healthy']}) |")
    print("|---|---|---|")
    for tool in (triage, ldd, nm, asan, auditwheel, abi3audit, abicompat):
        if tool not in (triage, asan) and not shutil.which(tool.__name__):
            print(f"| {tool.__name__} | not installed | |")
            continue
        named = alarms = 0
        for name, case in truth.items():
            complaints = tool(scratch / "plain" / name, case)
            if case["status"] == "healthy":
                alarms += bool(complaints)
            else:
                named += any(case["symbol"] in each for each in complaints)
        print(f"| {tool.__name__} | {named} | {alarms} |")


def cost(argv):
    """Wall seconds, CPU seconds and peak MB."""
    started = time.monotonic()
    child = subprocess.Popen(argv, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    usage = os.wait4(child.pid, 0)[2]
    return time.monotonic() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def time_compiler():
    files = [str(each.locate()) for each in distribution("iree-base-compiler").files]
    libraries = [each for each in files if each.endswith(".so")]
    compiler = next(each for each in libraries if each.endswith("libIREECompiler.so"))
    commands = {
        "audit iree-base-compiler": [*AUDIT, "iree-base-compiler"],
        "audit, explaining a missing name from the full symbol table": [
            *AUDIT,
            compiler,
            "--require=_ZN4llvm24DisableABIBreakingChecksE",
        ],
        "ldd -r": ["ldd", "-r", *libraries],
        "nm": ["nm", *libraries],
    }
    print(f"\n| Median of {RUNS} | Wall s | CPU s | Peak MB |\n|---|---|---|---|")
    for name, argv in commands.items():
        runs = [cost(argv) for _ in range(RUNS)]
        wall, cpu, memory = map(statistics.median, zip(*runs, strict=True))
        print(f"| {name} | {wall:.2f} | {cpu:.2f} | {memory:.0f} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        count_cases(Path(folder))
    time_compiler()
