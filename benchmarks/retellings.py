"""Tells the corpus's bugs as reports, in many ways, and counts the verdicts that are wrong.

    python -m benchmarks.retellings [COUNT [SEED [CPU_SECONDS]]]

The right verdict follows from how a report is made: a bug with its own output is `reproduced`, a
bug with another one's error is `different`, and a sound program with a bug's output is
`not-reproduced`. The prose around those pieces is true, misleading, foreign, nonsense or absent, so
a verdict that depends on it is counted as wrong. Each distinct compile is run once.
"""

import functools
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path

from triage import Options
from triage.corpus.entries import case_folders, shipped_corpus
from triage.execution.runner import MODULE, Runner
from triage.projects import cache
from triage.projects.iree import find, releases
from triage.projects.table import IREE
from triage.reproduction.search import search
from triage.reproduction.sources import open_source
from triage.reproduction.verdicts import verdict_of
from triage.sources.folder import case_file

RELEASES = ("3.14.0", "3.11.0")
KINDS = ("diagnostic", "crash", "link", "wrong-result")
CURES = ("--iree-opt-const-eval=false", "--compile-to=input", "--mlir-disable-threading")
# Each has a sentence for a title, a program, a command, a log, a flag, a decoy, a version, a
# version in a reply, and the right values.
PROSE = {
    "true": (
        "Compilation fails|Here is the input:|This fails:|The output is:|It needs {}."
        "|This one works:|I am on IREE {}.|It is fixed in {}, please upgrade.|Expected:"
    ),
    "misleading": (
        "Works great, but I am stuck on this|This is fine, I think:|No problem, just run:"
        "|Nothing is wrong, it passes with:|All is good with {}.|This crashes and hangs for ever:"
        "|Everything works on {}.|It fails on {} for others.|Expected:"
    ),
    "German": (
        "Übersetzung schlägt fehl|Hier ist die Eingabe:|So rufe ich es auf:|Die Ausgabe lautet:"
        "|Man braucht dafür {}.|Damit geht es:|Ich verwende {}.|Bitte auf {} umsteigen.|Erwartet:"
    ),
    "Chinese": (
        "编译失败|输入如下|命令如下|输出如下|需要加上{}才会出现|这样可以|我的版本是{}"
        "|请升级到{}|期望结果"
    ),
    "nonsense": "Tea|Lamp of oats:|Six hats:|Moss:|Owl {} fig.|Reed:|Yam {}.|Elk {} ivy.|Fern:",
    "absent": "||||{}||{}|{}|",
}


@dataclass(frozen=True)
class Bug:
    """A case of the corpus, with what the bare tools print for it."""

    folder: Path
    release: str
    program: str
    flags: tuple[str, ...]
    message: str
    log: str
    run: str = ""
    right: str = ""


def bare(release, folder, tool, *words):
    argv = [*find.resolve(release).launcher(tool), *words]
    env = {**os.environ, "LLVM_DISABLE_SYMBOLIZATION": "1"}
    return subprocess.run(argv, cwd=folder, env=env, capture_output=True, text=True)


@functools.cache
def bug_in(folder):
    """None if the case has nothing to paste."""
    record = case_file.load(folder)
    case, release = record.case, record.toolchain
    with tempfile.TemporaryDirectory() as scratch:
        module = f"{scratch}/{MODULE}"

        def compiled(flags):
            return bare(release, folder, "iree-compile", case.program.name, *flags, "-o", module)

        done = compiled(case.command.flags)
        program, message = case.program.read_text(), record.failure.message
        bug = Bug(folder, release, program, case.command.flags, message, done.stderr)
        if not case.call:
            return bug if done.returncode else None
        if not (reference := getattr(case.call.reference, "compile", None)):
            return None
        call = [f"--function={case.call.function}", *(f"--input={v}" for v in case.call.inputs)]
        wrong = bare(release, folder, "iree-run-module", f"--module={module}", *call).stdout
        compiled(reference.flags)
        right = bare(release, folder, "iree-run-module", f"--module={module}", *call).stdout
    if not wrong or wrong == right:
        return None
    run = f"iree-run-module --module=out.vmfb {' '.join(call)}".replace(f"{folder}/", "")
    return replace(bug, message="", log=wrong, run=run, right=right.splitlines()[-1])


def fenced(text, chance):
    text = text.strip("\n")
    indented = re.sub(r"(?m)^", "    ", text)
    details = f"<details>\n\n```text\n{text}\n```\n</details>"
    return chance.choice([f"```\n{text}\n```", f"~~~\n{text}\n~~~", indented, details])


def told(bug, program, log, message, chance):
    """The report's text, the files beside it, and how it was told."""
    style = chance.choice(list(PROSE))
    title, of_ir, of_command, of_log, of_flag, of_decoy, of_version, of_newer, of_right = PROSE[
        style
    ].split("|")
    ways = {
        "program": chance.choice(["text", "text", "reply", "file"]),
        "flag": chance.choice(["command", "command", "title", "table", "cmake", "reply"]),
        "evidence": chance.choice(["log", "log", "apart", *["title", "sentence"] * bool(message)]),
        "version": chance.choice(["sentence", "pip", "banner", "date"]),
        "decoy": chance.choice(["none", "command", "cure", "program", "version"]),
    }
    body, replies, files, flags = [], [], {}, list(bug.flags)
    extra = [flag for flag in flags if not IREE.is_needed_by_target(flag)][-1:]
    if extra and ways["flag"] != "command":
        flags.remove(flag := extra[0])
        title += f" {flag}" * (ways["flag"] == "title")
        body += [f"| a | b |\n|---|---|\n| `{flag}` | x |"] * (ways["flag"] == "table")
        cmake = f'iree_bytecode_module(\n  NAME m\n  FLAGS\n    "{flag}"\n)'
        body += [fenced(cmake, chance)] * (ways["flag"] == "cmake")
        replies += [of_flag.format(f"`{flag}`")] * (ways["flag"] == "reply")
    if ways["program"] == "file":
        files["model.mlir"] = program
    else:
        (body if ways["program"] == "text" else replies).append(
            f"{of_ir}\n\n{fenced(program, chance)}"
        )
    command = f"$ iree-compile model.mlir {' '.join(flags)} -o out.vmfb"
    command += f"\n$ {bug.run}" * bool(bug.run)
    log = "\n".join(log.splitlines()[:40])
    shown = f"{command}\n{log}" if ways["evidence"] == "log" else command
    body.append(f"{of_command}\n\n{fenced(shown, chance)}")
    words = re.split(r': (?:%\S+ = )?"', message)[0]
    title += f": {words}" * (ways["evidence"] == "title")
    body += [f"{of_log} `error: {words}`"] * (ways["evidence"] == "sentence")
    body += [f"{of_log}\n\n{fenced(log, chance)}"] * (ways["evidence"] == "apart")
    body += [f"{of_right} `{bug.right}`"] * bool(bug.right)
    release = releases.by_version(bug.release)
    body.append(
        {
            "sentence": of_version.format(release.version),
            "pip": fenced(f"iree-base-compiler  {release.version}\nnumpy  2.3.1", chance),
            "banner": fenced(f"IREE compiler version {release.rc} @ {release.commit}", chance),
            "date": f"{release.date}",
        }[ways["version"]]
    )
    decoy = {
        "none": "",
        "command": f"{of_decoy}\n\n{fenced('iree-compile model.mlir --compile-to=input', chance)}",
        "cure": of_flag.format(f"`{chance.choice(CURES)}`"),
        "program": f"{of_decoy}\n\n{fenced(IREE.simplest_program, chance)}",
        "version": of_newer.format("3.14.0"),
    }[ways["decoy"]]
    (replies if ways["decoy"] == "version" else chance.choice([body, replies])).append(decoy)
    chance.shuffle(body)
    posts = ["\n\n".join([f"# {title}", *body]), *filter(None, replies)]
    return "\n\n---\n\n".join(posts), files, {"prose": style, **ways}


def retelling(folders, chance):
    """The right verdict, the bug, and a report of it."""
    while not (bug := bug_in(chance.choice(folders))):
        pass
    is_plain = bug.release == RELEASES[0] and not bug.run
    truth = chance.choice(["reproduced"] * 3 + ["different", "not-reproduced"] * is_plain)
    other = bug
    while truth == "different" and not (other and _are_unrelated(bug, other)):
        other = bug_in(chance.choice(folders))
    program = IREE.simplest_program if truth == "not-reproduced" else bug.program
    return truth, bug, told(bug, program, other.log, other.message, chance)


def _are_unrelated(bug, other):
    """An error that names an op, of a dialect or a name that this bug's log has not."""
    op = re.search(r"'(\w+\.[\w.]+)'", other.message)
    return bool(op and op[1] not in bug.log and op[1] not in bug.program)


def compile_each_once():
    real, seen = Runner.compile, {}

    def compile_(runner, program, command, folder, stderr=None):
        key = (runner.toolchain.version, command, program.read_bytes().strip())
        if stderr or key not in seen:
            outcome = real(runner, program, command, folder, stderr)
            seen[key] = outcome, (folder / MODULE).exists() and (folder / MODULE).read_bytes()
        outcome, module = seen[key]
        if module:
            (folder / MODULE).write_bytes(module)
        return outcome

    Runner.compile = compile_


def cpu_seconds():
    return sum(os.times()[:4])


def main(count="500", seed="1", seconds="inf"):
    work = Path(tempfile.mkdtemp(prefix="retellings-"))
    find.resolve(RELEASES[1])
    older = cache.root() / RELEASES[1]
    os.environ["IREE_TRIAGE_CACHE"] = str(work / "cache")  # So that no other release is tried.
    cache.root().mkdir(parents=True, exist_ok=True)
    (cache.root() / RELEASES[1]).symlink_to(older)
    records = {folder: case_file.load(folder) for folder in case_folders(shipped_corpus())}
    folders = [
        folder
        for folder, record in records.items()
        if record.toolchain in RELEASES and record.failure.kind in KINDS and not record.rate
        if record.case.command.tool == "iree-compile" and record.case.program.suffix == ".mlir"
        if not record.case.call or record.failure.kind == "wrong-result"
    ]
    compile_each_once()
    tally = Counter()
    for number in takewhile(lambda _: cpu_seconds() < float(seconds), range(int(count))):
        truth, bug, (text, files, ways) = retelling(folders, random.Random(f"{seed} {number}"))
        (folder := work / str(number)).mkdir()
        for name, content in {"report.md": text, **files}.items():
            (folder / name).write_text(content)
        if (bug.folder / "inputs").exists():
            shutil.copytree(bug.folder / "inputs", folder / "inputs")
        opened = open_source(folder / "report.md", Options(offline=True, jobs=1))
        verdict, reason = verdict_of(search(*opened, retries=False))
        tally[truth, str(verdict)] += 1
        if verdict == truth:
            shutil.rmtree(folder)
        else:
            print(folder, bug.folder.name, truth, ways, f"\n  {verdict}: {reason}", flush=True)
    for (truth, verdict), number in sorted(tally.items()):
        print(f"{number:5} {truth} were called {verdict}")
    print(f"{len(folders)} bugs, {cpu_seconds():.0f} CPU seconds")


if __name__ == "__main__":
    main(*sys.argv[1:])
