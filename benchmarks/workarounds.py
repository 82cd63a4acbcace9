"""Counts the cases of the corpus and the reduction tasks that get a workaround, and times that.

    python -m benchmarks.workarounds [EVERY]

With EVERY, only each so-manyth is tried. No release is fetched but the one that a case names.
"""

import json
import subprocess
import sys
from collections import Counter
from statistics import median

from benchmarks.reduction.tasks import all_tasks
from triage.corpus.entries import case_folders, shipped_corpus

MOST_SECONDS = 120


def measure(name, *words):
    limits = ["--max-downloads=0", f"--max-time={MOST_SECONDS}"]
    argv = [sys.executable, "-m", "triage", "workaround", "--json", *limits, *map(str, words)]
    answer = json.loads(subprocess.run(argv, capture_output=True).stdout)
    least = next(
        iter(answer.get("workarounds", ())), {"kind": "none", "change": answer.get("error")}
    )
    print(name, answer.get("seconds"), least["kind"], least["change"], file=sys.stderr)
    return least["kind"], answer.get("seconds", MOST_SECONDS)


def main(every="1"):
    tasks = [
        (
            task.name,
            *(f"--{key}={value}" for key, value in task.options.items()),
            "--",
            *task.command,
        )
        for task in all_tasks()
    ]
    cases = [(folder.name, folder) for folder in case_folders(shipped_corpus())]
    for title, sources in (("corpus", cases), ("tasks", tasks)):
        kinds, seconds = zip(*(measure(*each) for each in sources[:: int(every)]), strict=True)
        print(
            f"{title}: {dict(Counter(kinds))}, in a median of {median(seconds):.0f} s", flush=True
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
