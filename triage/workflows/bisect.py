"""Which release broke it, and which fixed it?"""

from dataclasses import replace

from triage.diagnosis.bisection import Bisection, bisect_releases
from triage.diagnosis.locating import locate
from triage.diagnosis.source_code import with_source
from triage.execution.options import DEFAULT_OPTIONS, Options
from triage.reproduction.attempts import with_run_time_stack
from triage.reproduction.scripts import project_of_case
from triage.reproduction.search import search
from triage.reproduction.sources import SourceName, open_source
from triage.reproduction.verdicts import Verdict, failing, failing_ir, verdict_of
from triage.system.errors import TriageError


def bisect(source: SourceName, options: Options = DEFAULT_OPTIONS) -> Bisection:
    """Starts from a toolchain that has the failure, and searches the releases on both sides."""
    state = search(*open_source(source, options))
    seen = failing(state, may_change=False)
    project = project_of_case(seen.case)
    if not project.releases:
        raise TriageError(
            f"{project.name} has no releases that can be fetched.",
            "In a source tree, judge each build with `bisect --git break --toolchain BUILD`.",
        )
    if not project.releases.are_packages:
        failing_ir(state, may_change=False)  # It says why a script will not do.
    found = bisect_releases(seen, options, state.found)
    if not (options.checkout and (of_ir := seen.of_ir())):
        return found
    submodules = {
        change: project.moved_submodules(options.checkout, older.commit, newer.commit)
        for change, (older, newer) in found.edges.items()
        if older and newer and older.commit and newer.commit
    }
    of_ir = with_run_time_stack(of_ir)
    blame = with_source(locate(of_ir, None), of_ir, options, found)
    return replace(found, blame=blame, submodules=submodules)


def step(source: SourceName, options: Options) -> tuple[bool | None, str]:
    """For `git bisect run`: whether this build has the failure, or None if it cannot tell."""
    source, options = open_source(source, options)
    if not options.toolchain and not source.typed_tool:
        raise TriageError("--git judges one build.", "Name its folder with --toolchain.")
    try:
        verdict, reason = verdict_of(search(source, options))
    except TriageError as error:  # This commit did not build.
        return None, str(error)
    return {Verdict.REPRODUCED: True, Verdict.NOT_REPRODUCED: False}.get(verdict), reason
