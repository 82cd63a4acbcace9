"""The list of crash fixes, and how to take a fix's test from a clone of IREE."""

import csv
import json
import os
import re
import shlex
import subprocess
from dataclasses import astuple, dataclass, fields
from functools import cache
from pathlib import Path

LIST = Path(__file__).with_name("fixes.csv")
INPUT = "input.mlir"
_FOR_LIT_ONLY = re.compile(r"--?(split-input-file|verify-diagnostics|mlir-print-local-scope)")
_NEEDS_LIT = re.compile(r"%[a-zA-Z]")


@dataclass(frozen=True)
class Fix:
    """A test that a commit added, which crashes on one release and passes on the next.

    `split` counts the parts between the file's `// -----` lines, from 0.
    """

    commit: str
    path: str
    split: int
    before: str
    after: str
    command: str

    @property
    def name(self):
        return self.commit[:10]

    def program(self, checkout):
        return splits(git(checkout, "show", f"{self.commit}:{self.path}"))[self.split]


def read_fixes():
    with LIST.open(newline="") as file:
        return [Fix(**row | {"split": int(row["split"])}) for row in csv.DictReader(file)]


def write_fixes(fixes):
    with LIST.open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(field.name for field in fields(Fix))
        writer.writerows(map(astuple, fixes))


def git(checkout, *arguments):
    """What git prints, which is nothing for a commit or a file that is not there."""
    argv = ["git", "-C", checkout, *arguments]
    return subprocess.run(argv, capture_output=True, errors="replace").stdout


def splits(text):
    """The programs of a lit test, without its comment lines and blank lines."""
    parts = re.split(r"^// -----.*\n", text, flags=re.MULTILINE)
    return [re.sub(r"^[ \t]*(?://.*)?\n", "", f"{part}\n", flags=re.MULTILINE) for part in parts]


def commands(text):
    """The `iree-opt` commands of a test's RUN lines that need no file but the test itself."""
    joined = "\n".join(re.findall(r"^// *RUN: *(.*)", text, re.MULTILINE)).replace("\\\n", " ")
    for line in joined.splitlines():
        try:
            words = shlex.split(line.partition("|")[0].replace("2>&1", ""))
        except ValueError:
            continue
        flags = [word for word in words[1:] if word != "%s" and not _FOR_LIT_ONLY.match(word)]
        if words[:1] == ["iree-opt"] and flags and not _NEEDS_LIT.search(" ".join(flags)):
            yield shlex.join(["iree-opt", INPUT, *flags])


def iree_triage(*arguments, cwd=None):
    """The JSON answer of the `iree-triage` on PATH."""
    verb = 2 if arguments[0] == "toolchain" else 1
    argv = ["iree-triage", *arguments[:verb], "--json", *arguments[verb:]]
    return json.loads(subprocess.run(argv, cwd=cwd, capture_output=True, text=True).stdout)


@cache
def tools(version):
    """The folder with a release's native tools."""
    iree_triage("toolchain", "install", version)
    listed = iree_triage("toolchain", "list")["toolchains"]
    return next(Path(each["folder"]) for each in listed if each["version"] == version)


def run(version, command, program, seconds=20):
    """Runs a command on the text of a program. None if it does not end in time."""
    tool, *words = shlex.split(command)
    argv = [tools(version) / tool, *("-" if word == INPUT else word for word in words)]
    environment = {**os.environ, "LLVM_DISABLE_SYMBOLIZATION": "1"}
    try:
        return subprocess.run(
            ["prlimit", "--core=0", f"--as={8 << 30}", "--", *argv, "--mlir-disable-threading"],
            input=program,
            capture_output=True,
            errors="replace",
            env=environment,
            timeout=seconds,
        )
    except subprocess.TimeoutExpired:
        return None


def crashes(version, command, program):
    return (done := run(version, command, program)) is not None and done.returncode < 0


def passes(version, command, program):
    return (done := run(version, command, program)) is not None and done.returncode == 0
