"""Does the audit find the cause of public reports, on the very wheels that they name?

    python benchmarks/audit/reports.py FOLDER

The wheels of reports.toml are downloaded into FOLDER, and are never imported. auditwheel and
abi3audit are used if they are on PATH.
"""

import json
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

REPORTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())["report"]


def run(*argv):
    return subprocess.run(argv, capture_output=True, text=True, check=False)


def download(report, folder):
    folder = folder / report["requirement"]
    if not folder.exists():
        options = ["--python-version", report["python"], "--platform", report["platform"]]
        options += ["--no-deps", "--only-binary", ":all:", "--ignore-requires-python", "-d", folder]
        run(sys.executable, "-m", "pip", "download", *options, report["requirement"])
    return next(folder.glob("*.whl"), None)


def triage(wheel, pattern):
    """The exit status, and the severity and rule of the finding that names the cause."""
    done = run(sys.executable, "-m", "triage", "audit", "--json", wheel)
    for each in json.loads(done.stdout).get("findings", ()):
        text = " ".join([each["cause"], *each["symbols"], *(Path(f).name for f in each["files"])])
        if each["severity"] != "note" and re.search(pattern, text):
            return done.returncode, f"{each['severity']}: {each['rule']}"
    return done.returncode, "missed"


def peer(pattern, *argv):
    if not shutil.which(argv[0]):
        return "not installed"
    done = run(*argv)
    return (
        "named" if re.search(pattern, " ".join((done.stdout + done.stderr).split())) else "missed"
    )


def main(folder):
    print(
        "| Wheel | Cause | iree-triage | Exit | auditwheel show | abi3audit |\n" + "|---" * 6 + "|"
    )
    for report in REPORTS:
        name, pattern = f"[{report['requirement']}]({report['url']})", report["pattern"]
        if (wheel := download(report, folder)) is None:
            print(f"| {name} | {report['cause']} | not served by the index | | | |")
            continue
        status, found = triage(wheel, pattern)
        peers = [peer(pattern, *argv, wheel) for argv in (["auditwheel", "show"], ["abi3audit"])]
        print(f"| {name} | {report['cause']} | {found} | {status} | {' | '.join(peers)} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
