"""The audit on much-used wheels, beside auditwheel and abi3audit: its noise, and what it costs.

    python benchmarks/audit/wheels.py FOLDER

Each wheel of wheels.txt is downloaded into FOLDER, installed there with its requirements in an
environment of its own, and imported. That needs uv on PATH and about 10 GB. A third word on a line
is one more distribution to install. The peers are used if they are on PATH.
"""

import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

AUDIT = [sys.executable, "-m", "triage", "audit", "--json"]
LINES = Path(__file__).with_suffix(".txt").read_text().splitlines()
WHEELS = [line.split() for line in LINES if not line.startswith("#")]
MACOS = ["--platform", "macosx_11_0_arm64", "--python-version", "3.11"]


def measured(*argv):
    """The exit status, the standard output, CPU seconds and peak MB."""
    with tempfile.TemporaryFile("w+") as output:
        child = subprocess.Popen(argv, stdout=output, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        output.seek(0)
        seconds = usage.ru_utime + usage.ru_stime
        return os.waitstatus_to_exitcode(status), output.read(), seconds, usage.ru_maxrss >> 10


def download(folder, name, *options):
    def find():
        names = folder.glob("*.whl")
        prefix = f"{name.replace('-', '_')}-"
        return next((each for each in names if each.name.lower().startswith(prefix)), None)

    if not find():
        pip = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "--only-binary", ":all:"]
        subprocess.run([*pip, "-d", folder, *options, name], check=True)
    return find()


def install(folder, *distributions):
    python = folder / "bin/python"
    if not folder.exists():
        subprocess.run(["uv", "venv", "-q", "--python", sys.executable, folder], check=True)
        subprocess.run(["uv", "pip", "install", "-q", "-p", python, *distributions], check=True)
    return python


def peers(wheel):
    """For each peer that applies: its name, whether it objects, and its cost."""
    if shutil.which("auditwheel"):
        status, text, *cost = measured("auditwheel", "show", wheel)
        verdict = re.search(r'following platform tag: "(\w+)"', " ".join(text.split()))
        yield "auditwheel show", bool(status) or not verdict or verdict[1].startswith("linux"), cost
    if shutil.which("abi3audit") and "-abi3-" in wheel.name:
        status, _, *cost = measured("abi3audit", wheel)
        yield "abi3audit", bool(status), cost


def main(folder):
    costs, objections, counts = defaultdict(dict), defaultdict(list), Counter()
    for name, module, *more in WHEELS:
        wheel = download(folder / "wheels", name)
        python = install(folder / "envs" / name, wheel, *more)
        counts["imported"] += measured(python, "-B", "-c", f"import {module}")[0] == 0
        status, text, *cost = measured(*AUDIT, "--python", python, wheel)
        for each in json.loads(text)["findings"]:
            if each["severity"] != "note":
                counts[each["severity"]] += 1
                print(f"{name}: {each['severity']} [{each['rule']}] {each['cause'][:200]}")
        for tool, objects, each in [("iree-triage", bool(status), cost), *peers(wheel)]:
            costs[tool][name] = each
            objections[tool] += [name] * objects
    print(f"\nOf {len(WHEELS)} wheels: {dict(counts)}\n")
    print("| Tool | Wheels | Median CPU s | Total CPU s | Most MB | Rejects |\n" + "|---" * 6 + "|")
    for tool, each in costs.items():
        seconds, memory = zip(*each.values(), strict=True)
        figures = f"{statistics.median(seconds):.1f} | {sum(seconds):.0f} | {max(memory)}"
        print(f"| {tool} | {len(each)} | {figures} | {', '.join(objections[tool])} |")
    large = {name: costs["iree-triage"][name] for name in ("pyside6-essentials", "tensorflow-cpu")}
    large["jaxlib for macOS"] = measured(*AUDIT, download(folder / "mac", "jaxlib", *MACOS))[2:]
    print("\n| Wheel | CPU s | Peak MB |\n|---|---|---|")
    for name, (seconds, memory) in large.items():
        print(f"| {name} | {seconds:.1f} | {memory} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
