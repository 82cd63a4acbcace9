"""`iree-triage toolchain`."""

from typing import Annotated

import typer

from triage.cli import output
from triage.cli.options import AsJson, FindLinks, Offline
from triage.cli.output import say_table
from triage.projects import cache
from triage.projects.releases import Downloads
from triage.workflows import toolchains
from triage.workflows.toolchains import ListedToolchain

_Releases = Annotated[
    list[str], typer.Argument(metavar="RELEASE...", help="Such as 3.9.0 or 20240410.859.")
]


def list_(
    everything: Annotated[
        bool, typer.Option("--all", help="Also the releases that can be downloaded.")
    ] = False,
    offline: Annotated[bool, typer.Option("--offline", help="Listing never downloads.")] = False,
    as_json: AsJson = False,
) -> None:

    entries = toolchains.entries(everything=everything)
    if as_json:
        output.print_json({"cache": str(cache.root()), "toolchains": [*map(_json, entries)]})
        return
    say_table([("release", "built", "commit", "state", "size"), *map(_row, entries)])
    output.say(f"\nThe cache is {cache.root()}.")


def install(
    names: _Releases,
    offline: Offline = False,
    find_links: FindLinks = None,
    as_json: AsJson = False,
) -> None:

    with output.progress() as progress:
        downloads = Downloads(offline, tuple(find_links or ()), progress)
        entries = [toolchains.install(name, downloads) for name in names]
    if as_json:
        output.print_json({"toolchains": [*map(_json, entries)]})
    else:
        output.say("\n".join(f"IREE {entry.version} is in {entry.folder}" for entry in entries))


def remove(names: _Releases, as_json: AsJson = False) -> None:

    with output.progress() as progress:
        entries = toolchains.remove(names, progress)
    if as_json:
        output.print_json({"removed": [entry.version for entry in entries]})
    else:
        output.say("\n".join(f"Removed IREE {e.version} ({_size(e)})." for e in entries))


def _json(entry: ListedToolchain) -> dict[str, object]:
    release = entry.release
    return {
        "version": entry.version,
        "state": entry.state,
        "folder": entry.folder and str(entry.folder),
        "bytes": entry.size,
        "rc": release and release.rc,
        "date": release and release.date.isoformat(),
        "commit": release and release.commit,
    }


def _row(entry: ListedToolchain) -> tuple[str, ...]:
    release = entry.release
    built = (release.date.isoformat(), release.commit[:10]) if release else ("", "")
    return (entry.version, *built, entry.state, _size(entry))


def _size(entry: ListedToolchain) -> str:
    return "" if entry.size is None else f"{entry.size / 1e6:.0f} MB"
