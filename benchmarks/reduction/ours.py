"""Runs one reduction in a process of its own, and measures it."""

import json
import re
import resource
import subprocess
import sys
import time
from pathlib import Path


def measure(command, folder, *, test=None, max_time=None, **options):
    request = json.dumps([command, str(folder), test and str(test), max_time, options])
    started = time.time()
    done = subprocess.run(
        [sys.executable, __file__, request], stdout=subprocess.PIPE, text=True, check=True
    )
    result = json.loads(done.stdout)
    result["history"] = [(at - started, *rest) for at, *rest in result["history"]]
    return result | {"seconds": time.time() - started, "checked": result["checked"] - started}


def _reduce(command, folder, test, max_time, options):
    import triage

    history, checked = [], []

    def note(status):
        if status.startswith("checking"):  # The original has failed once.
            checked.append(time.time())
        if found := re.match(r"(\d+) ops, .* (\d+) calls", status):
            history.append((time.time(), int(found[1]), int(found[2])))

    done = triage.reduce(
        command,
        triage.Options(progress=note, **options),
        output=Path(folder),
        test=test and Path(test),
        max_time=max_time,
    )
    own, tools = (
        resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    )
    peak = re.search(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())
    return {
        "history": history,
        "checked": checked[0],
        "calls": done.oracle_calls,
        "finished": done.record.finished,
        "own_cpu": own.ru_utime + own.ru_stime,
        "tools_cpu": tools.ru_utime + tools.ru_stime,
        "own_mb": int(peak[1]) / 1024,
    }


if __name__ == "__main__":
    print(json.dumps(_reduce(*json.loads(sys.argv[1]))))
