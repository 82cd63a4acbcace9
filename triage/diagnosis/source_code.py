"""What `--checkout` adds to a blame: the place in IREE's source, and the suspect commits."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from triage.diagnosis.bisection import Bisection, bisect_releases
from triage.diagnosis.source_places import Places, find_places
from triage.diagnosis.suspects import rank_commits
from triage.model.blame import Blame, SourcePlace, Suspect
from triage.model.case import ToolCase
from triage.options import Options
from triage.projects.iree import releases
from triage.projects.iree.checkout import URL, Checkout
from triage.projects.iree.releases import Release
from triage.projects.table import IREE, project_of
from triage.reproduction.attempts import Occurrence
from triage.toolchain.model import Toolchain

Change = Literal["fix", "break"]
_MOST_READ = 1 << 20
_COMMIT_IN_BANNER = re.compile(r"IREE compiler version \S+ @ ([0-9a-f]{7,40})")


def with_source(
    blame: Blame, seen: Occurrence[ToolCase], options: Options, found: Bisection | None = None
) -> Blame:
    """The blame with what `options.checkout` tells, if there is one.

    Unless a bisection has `found` where the behaviour changes, releases are tried until it is.
    """
    if not options.checkout:
        return blame
    if project_of(seen.case.command.tool) is not IREE:
        return replace(blame, source_notes=("--checkout is only for failures of IREE's tools.",))
    (checkout := Checkout(options.checkout)).check()
    options.progress("looking for the place in the source")
    toolchain, notes = seen.runner.toolchain, []
    own = _commit_of(toolchain)
    commit = checkout.find(own) if own else None
    if not commit:
        notes.append(f"The checkout lacks the commit of {toolchain.version}, so its HEAD was read.")
    places = find_places(checkout, commit or "HEAD", seen.failure, blame.pass_name)
    notes += _on_the_places(places)
    found = found or bisect_releases(seen, options, stops_at_a_fix=True)
    options.progress("looking for the suspect commits")
    module = seen.runner.outline(seen.case)
    case = " ".join([*seen.case.command.flags, module.text[:_MOST_READ] if module else ""])
    suspects: list[Suspect] = []
    edges = list(_edges(found))
    for change, older, newer in edges:
        names = (each.version if each else toolchain.version for each in (older, newer))
        between = (next(names), next(names))
        start, end = (checkout.find(e.commit if e else own or "HEAD") for e in (older, newer))
        if not start or not end:
            lacking = between[bool(start)]
            notes.append(f"The checkout ends before {lacking}: `git fetch` brings its commits.")
        if start:
            span = (start, end or "HEAD")
            ranked = rank_commits(checkout, span, places, case, is_fix=change == "fix")
            suspects += (Suspect(each.hash, each.subject, change, between) for each in ranked)
    if not edges:
        notes.append("No release was seen to pass, so there are no suspect commits.")
    source = _linked(places.own[0], own, is_exact=bool(commit)) if places.own else None
    return replace(blame, source=source, suspects=tuple(suspects), source_notes=tuple(notes))


def _commit_of(toolchain: Toolchain) -> str | None:
    release = releases.by_version(toolchain.version)
    printed = None if release and release.commit else _COMMIT_IN_BANNER.search(toolchain.banner())
    return printed[1] if printed else release.commit if release else None


def _on_the_places(places: Places) -> list[str]:
    if places.upstream:
        caller = f", under IREE's {places.own[0].function}" if places.own else ""
        return [f"It is inside LLVM or MLIR, in {places.upstream[0]}{caller}."]
    return [] if places.own else ["No function, message or pass of it is in IREE's source."]


def _edges(found: Bisection) -> Iterator[tuple[Change, Release | None, Release | None]]:
    """The releases on either side of each change. None stands for a build that is no release."""
    if found.first_fixed:
        yield "fix", found.last_bad, found.first_fixed
    if found.last_good:
        yield "break", found.last_good, found.first_bad


def _linked(place: SourcePlace, commit: str | None, *, is_exact: bool) -> SourcePlace:
    """A line's number holds only in the commit that was read."""
    url = f"{URL}/blob/{commit or 'main'}/{place.file}"
    if is_exact:
        return replace(place, url=f"{url}#L{place.line}")
    return replace(place, line=None, url=url)
