"""Runs one reduction as a user would, and measures the whole command."""

import json
import os
import subprocess
import sys
import time

# Runs the command, and then tells what its own process has used.
MEASURED = """
import atexit, os, re, sys
from triage.cli import main
def tell():
    peak = re.search(r"VmHWM:\\s+(\\d+)", open("/proc/self/status").read())[1]
    print(sum(os.times()[:2]), sum(os.times()[2:4]), int(peak) / 1024, file=sys.stderr)
atexit.register(tell)
main()
"""


def measure(command, folder, **options):
    """`options` are those of `reduce`. Times count from the start of the process."""
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    argv = [sys.executable, "-c", MEASURED, "reduce", "--json", f"-o{folder}", *flags]
    # An installed package has its bytecode.
    env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    started = time.monotonic()
    done = subprocess.run([*argv, "--", *command], capture_output=True, text=True, env=env)
    seconds = time.monotonic() - started
    if done.returncode:
        sys.exit(done.stderr)
    answer = json.loads(done.stdout)
    own_cpu, tools_cpu, own_mb = map(float, done.stderr.splitlines()[-1].split())
    stages = answer["stages"]
    start = {
        "seconds": seconds - sum(lap["seconds"] for lap in stages.values()),
        "cpu_seconds": own_cpu + tools_cpu - sum(lap["cpu_seconds"] for lap in stages.values()),
    }
    return {
        "history": [
            (start["seconds"] + gain["seconds"], gain["ops"], gain["oracle_calls"])
            for gain in answer["history"]
        ],
        "checked": start["seconds"] + stages["original"]["seconds"],
        "stages": {"start": start, **stages},
        "seconds": seconds,
        "calls": answer["oracle_calls"],
        "finished": answer["finished"],
        "cpu_seconds": own_cpu + tools_cpu,
        "own_cpu": own_cpu,
        "tools_cpu": tools_cpu,
        "own_mb": own_mb,
    }
