"""Files and sources as values, for workers that share no file system."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from triage.core.case import ToolCase
from triage.core.outcome import Failure, Stage
from triage.corpus import cluster
from triage.corpus.gathering import Opened
from triage.projects.flag_roles import paths_read, with_commands, with_paths
from triage.projects.table import project_of
from triage.reproduction.scripts import script_case
from triage.sources.source import Source
from triage.sources.suite import COMPILE_FAILURES
from triage.system.errors import TriageError
from triage.system.progress import silent

Bundle = Mapping[str, tuple[bytes, bool]]
"""By relative path: the content, and whether it is executable."""


def files_in(folder: Path) -> dict[str, Path]:
    """The folder's files by relative path, without hidden ones and links that lead out of it."""
    root, found = folder.resolve(), {}
    for path in sorted(root.rglob("*")):
        name = path.relative_to(root)
        is_inside = not path.is_symlink() or Path(os.path.realpath(path)).is_relative_to(root)
        if is_inside and path.is_file() and not any(part.startswith(".") for part in name.parts):
            found[name.as_posix()] = path
    return found


def pack(files: Mapping[str, Path]) -> Bundle:
    """Reads the files, with whether each is executable."""
    return {name: (path.read_bytes(), os.access(path, os.X_OK)) for name, path in files.items()}


def unpack(bundle: Bundle, folder: Path) -> Path:
    """Writes the files into `folder`, and refuses any name that leads out of it."""
    for name, (content, is_executable) in bundle.items():
        if Path(name).is_absolute() or ".." in Path(name).parts:
            raise TriageError(f"{name} would be outside its case folder.", "Check the cluster.")
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        if is_executable:
            path.chmod(0o755)
    return folder


@dataclass(frozen=True)
class Shipment:
    """A source for a worker. `places` has the name in `bundle` of each path that it names."""

    opened: Opened
    places: dict[Path, str]
    bundle: Bundle


def ship(opened: Opened) -> Shipment:
    """Packs a source with all its files, to be sent to another machine."""
    source, options = opened.source, opened.options
    paths = dict.fromkeys(path for path in _paths(source) if path.exists())
    places = {path: f"{number}/{path.resolve().name}" for number, path in enumerate(paths)}
    files: dict[str, Path] = {}
    for path, place in places.items():
        inside = {f"{place}/{name}": file for name, file in files_in(path).items()}
        files |= inside if path.is_dir() else {place: path}
    if script := source.script:
        beside = {f"script/{name}": path for name, path in script_case(source, script).files}
        places[script.path] = f"script/{script.path.name}"
        files |= {**beside, places[script.path]: script.path}
        options = replace(options, allow_exec=options.allow_exec or script.trusted)
    typed = project_of(source.tool).at_hand(source.tool) if source.typed_tool else None
    chosen = options.toolchain or typed
    release = cluster.release_for_workers(chosen) if chosen else None
    options = replace(options, toolchain=release, jobs=1, progress=silent, deadline=None)
    return Shipment(replace(opened, options=options), places, pack(files))


def receive(shipment: Shipment, folder: Path) -> Opened:
    """Unpacks a shipment into `folder`, and gives the source with its paths there."""
    unpack(shipment.bundle, folder)
    moves = {path: str(folder / place) for path, place in shipment.places.items()}

    def moved(path: Path) -> Path:
        return Path(moves.get(path, path))

    def moved_case(case: ToolCase) -> ToolCase:
        case = with_commands(case, lambda command: with_paths(command, moves))
        return replace(case, program=moved(case.program))

    source = shipment.opened.source
    # An untrusted script takes no files from the working folder, which here is the worker's.
    script = source.script and replace(
        source.script, path=moved(source.script.path), trusted=False, files=()
    )
    source = replace(
        source,
        cases=tuple(map(moved_case, source.cases)),
        controls=(),
        script=script,
        origin=str(script.path) if script else source.origin,
        folder=source.folder and moved(source.folder),
    )
    return replace(shipment.opened, source=source)


def gpu_of(opened: Opened, seen: Failure | None) -> str | None:
    """The device that it takes to see the failure, if that is a GPU. A first run has `seen` it."""
    claims = (seen,) if seen else opened.source.claimed
    may_run = opened.listed_in != COMPILE_FAILURES
    for case in opened.source.cases:
        runs = any(claim.stage is Stage.RUN for claim in claims) if claims else may_run
        if runs and (claims or case.call) and (gpu := cluster.gpu_for(case)):
            return gpu
    return None


def _paths(source: Source) -> Iterator[Path]:
    yield from filter(None, [source.folder])
    for case in source.cases:
        yield case.program
        yield from paths_read(case)
