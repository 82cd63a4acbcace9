"""Adds the published releases that triage/projects/iree/releases.csv lacks.

It also records their flags in tests/toolchain/flags.csv, against which the renames are tested.
"""

import argparse
import csv
import dataclasses
import datetime
import io
import os
import re
import sys
from itertools import groupby, takewhile
from pathlib import Path

from packaging.version import Version

from triage.core.case import Command
from triage.core.failure.frames import read_frames
from triage.projects import mlir_driver
from triage.projects.cache import PIP
from triage.projects.iree import find, releases
from triage.projects.iree.dumps import ARM_LINUX, MACOS, Platform, binaries_for
from triage.projects.iree.toolchain import COMPILER_PROJECTS, RUNTIME_PROJECTS
from triage.projects.iree.tools import COMPILER, RUNTIME
from triage.projects.iree.translate import translate
from triage.projects.releases import DEFAULT_DOWNLOADS, Release
from triage.projects.toolchain import Toolchain
from triage.system import files, process
from triage.system.binary.addresses import is_arm_call_by_register, load_indexes
from triage.system.binary.elf_file import ElfFile
from triage.system.errors import TriageError
from triage.system.progress import Progress, silent

REPORT_LOAD_ADDRESSES = {"LD_DEBUG": "files"}
"""With this in its environment, a process prints what `load_addresses` reads."""

FLAGS = Path(__file__).parents[1] / "tests/toolchain/flags.csv"
Flags = dict[tuple[str, str], set[str]]
"""The releases whose help has each flag, by tool and flag."""

_NOT_LLVMS = re.compile(r"--(?:iree-|mlir-|print-ir-|pass-)")
# Every release has a wheel for one of these.
_PYTHONS = ("3.9", "3.12")
_HANDLER_FRAMES = 3
_TAG_PREFIXES = ("v", "iree-", "candidate-", "snapshot-")


def refresh(table: Path, source: Path | None = None, progress: Progress = silent) -> None:
    """Adds a row for each missing release, and saves each at once so that a rerun carries on."""
    rows = list(releases.read_table(table)) if table.exists() else []
    missing = _published(COMPILER_PROJECTS) - {Version(r.version) for r in rows}
    runtimes = _published(RUNTIME_PROJECTS)
    for version in sorted(missing):
        progress(f"Describing IREE {version}")
        row = describe(find.resolve(str(version)), version in runtimes, source)
        arm, macos = (landmark(platform, row.version) for platform in (ARM_LINUX, MACOS))
        rows.append(dataclasses.replace(row, arm_linux_landmark=arm, macos_landmark=macos))
        write_table(table, rows)


def flags_of(toolchain: Toolchain) -> set[tuple[str, str]]:
    """Each tool and flag in the toolchain's help, but for the thousands that LLVM brings."""
    own = filter(_NOT_LLVMS.match, toolchain.known_flags(COMPILER))
    return {(COMPILER, f) for f in own} | {(RUNTIME, f) for f in toolchain.known_flags(RUNTIME)}


def read_flags() -> Flags:
    """Reads flags.csv, in which `3.1.0:3.5.0` stands for those two releases and all between."""
    versions = [release.version for release in releases.read_table(releases.TABLE)]

    def within(span: str) -> list[str]:
        first, last = map(versions.index, span.split(":"))
        return versions[first : last + 1]

    rows = csv.reader(FLAGS.read_text().splitlines()[1:])
    return {
        (tool, flag): {v for s in spans.split() for v in within(s)} for tool, flag, spans in rows
    }


def write_flags(flags: Flags) -> None:
    versions = [release.version for release in releases.read_table(releases.TABLE)]
    lines = ["tool,flag,releases"]
    for (tool, flag), having in sorted(flags.items()):
        runs = (list(run) for has, run in groupby(versions, having.__contains__) if has)
        lines.append(f"{tool},{flag},{' '.join(f'{run[0]}:{run[-1]}' for run in runs)}")
    files.write_atomically(FLAGS, "\n".join(lines) + "\n")


def record_flags() -> None:
    """Adds the flags of each release in the table that flags.csv lacks."""
    flags = read_flags()
    recorded = set().union(*flags.values())
    for release in releases.read_table(releases.TABLE):
        for key in () if release.version in recorded else flags_of(find.resolve(release.version)):
            flags.setdefault(key, set()).add(release.version)
    write_flags(flags)


def _published(projects: tuple[str, ...]) -> set[Version]:
    """The versions that pip can see, without prereleases and yanked ones."""
    versions: set[Version] = set()
    for project in projects:
        asked = [*PIP, "index", "versions", project, "--only-binary=:all:", "--python-version"]
        output = "".join(process.run([*asked, python]).stdout for python in _PYTHONS)
        if not (listed := re.findall(r"Available versions: (.*)", output)):
            raise TriageError(f"pip finds no release of {project}.", "Check the network.")
        versions.update(map(Version, ", ".join(listed).split(", ")))
    return versions


def describe(toolchain: Toolchain, has_runtime: bool, source: Path | None = None) -> Release:
    """The table's row for a release. `source` is a clone of IREE."""
    version_file = toolchain.folder.with_name("version.py")
    stamp = version_file.read_text() if version_file.exists() else ""
    built_as = re.search(r'^VERSION = "(\d.*)"', stamp, re.MULTILINE)
    rc = built_as[1] if built_as else toolchain.version
    stated = re.search(r"\b[0-9a-f]{40}\b", stamp + toolchain.banner())
    commit = stated[0] if stated else _from_history(toolchain.version, "%H", source)
    date = releases.build_date(rc) or datetime.date.fromisoformat(
        _from_history(toolchain.version, "%cs", source)
    )
    library = max(toolchain.binaries(COMPILER), key=lambda path: path.stat().st_size)
    return Release(
        toolchain.version,
        rc,
        date,
        commit,
        _build_id(library),
        _dump_offsets(toolchain, library),
        has_runtime,
    )


def _build_id(library: Path) -> str:
    with library.open("rb") as stream:
        return ElfFile(stream).build_id()


def landmark_of(library: Path) -> int | None:
    """An offset near the second frame of this Arm library's dumps, found without running it.

    It is where `RunSignalHandlers` resumes after its first callback. Without symbols it is the
    last export, after which macOS names all the code behind it.
    """
    for index in (each for each in load_indexes(library) if each.image.machine == "aarch64"):
        for handler in (each for each in index.handlers if "RunSignalHandlers" in each.mangled):
            for at in range(handler.start, handler.start + handler.size, 4):
                if is_arm_call_by_register(int.from_bytes(index.code_at(at, 4), "little")):
                    return at + 4
        if library.suffix == ".dylib" and (export := index.last_named()):
            return export.start
    return None


def landmark(platform: Platform, version: str) -> int | None:
    binaries = binaries_for(platform, version, DEFAULT_DOWNLOADS)
    return landmark_of(max(binaries, key=lambda path: path.stat().st_size)) if binaries else None


def _from_history(version: str, placeholder: str, source: Path | None) -> str:
    """What `git log` tells of the release's tag."""
    for prefix in _TAG_PREFIXES if source else ():
        found = process.run(
            ["git", "log", "-1", f"--format={placeholder}", f"{prefix}{version}", "--"], cwd=source
        )
        if found.succeeded:
            return found.stdout.strip()
    raise TriageError(
        f"IREE {version} does not tell its commit or its date.",
        "Give --source a clone of IREE with its tags.",
    )


def _dump_offsets(toolchain: Toolchain, library: Path) -> tuple[int, ...]:
    """Seen in a real dump: that of a compiler that is stopped while it waits for its input."""
    with process.scratch() as folder:
        os.mkfifo(folder / "input.mlir")
        argv = [*(toolchain.launcher(COMPILER) or ()), str(folder / "input.mlir")]
        argv += translate(Command(COMPILER), toolchain)[0].flags
        env = mlir_driver.ENVIRONMENT | REPORT_LOAD_ADDRESSES
        for seconds in (1, 4, 15):  # A busy machine is slow to reach the point of waiting.
            log = process.run(argv, env=env, limits=process.Limits(seconds)).stderr
            base = load_addresses(log).get(library.name)
            first = read_frames(log)[:_HANDLER_FRAMES]
            # Old releases have one frame fewer before libc's.
            own = list(takewhile(lambda frame: frame.module == library.name, first))
            if base is not None and len(own) > 1:
                return tuple((frame.address or 0) - base for frame in own)
    raise TriageError(f"{toolchain.description} printed no stack dump.", "Try again.")


def load_addresses(stderr: str) -> dict[str, int]:
    """Where the loader put each library, by file name."""
    mapped = re.findall(r"file=(\S+) \[\d+\];  generating link map\n.* base: (0x\w+)", stderr)
    return {Path(name).name: int(base, 16) for name, base in mapped}


def write_table(table: Path, rows: list[Release]) -> None:
    text = io.StringIO()
    columns = [field.name for field in dataclasses.fields(Release)]
    writer = csv.DictWriter(text, columns, lineterminator="\n")
    writer.writeheader()
    for row in sorted(rows, key=lambda row: (row.date, Version(row.version))):
        spelled = {
            "dump_offsets": " ".join(map(hex, row.dump_offsets)),
            "has_runtime": "yes" if row.has_runtime else "no",
        }
        spelled |= {n: hex(value) for n in releases.LANDMARKS if (value := getattr(row, n))}
        writer.writerow(dataclasses.asdict(row) | spelled)
    files.write_atomically(table, text.getvalue())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--table", type=Path, default=releases.TABLE)
    parser.add_argument(
        "--source", type=Path, help="a clone of IREE, for what a wheel does not say"
    )
    arguments = parser.parse_args()
    try:
        refresh(arguments.table, arguments.source, lambda text: print(text, file=sys.stderr))
        if arguments.table == releases.TABLE:
            record_flags()
    except TriageError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
