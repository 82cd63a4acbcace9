"""Tells a script that never got as far as its bug from one that shows it."""

import re
from dataclasses import replace

from triage.core.case import Case
from triage.core.failure.model import Cause, Failure, Stage
from triage.core.kinds.not_started import as_refusal
from triage.core.kinds.table import kind_of
from triage.sources.scripts.workspace import text_of

NEXT_STEP = (
    "The script is incomplete, or written for another version of Python or of a package: "
    "port it, or give --python an interpreter that has that version."
)
_SYNTAX = ("SyntaxError", "IndentationError", "TabError")
_GONE = re.compile(
    r"cannot import name '\w+' from '(?P<package>\w+)|module '(?P<module>\w+)[\w.]*' has no attrib"
    r"|(?P<function>\w+)\(\) got an unexpected keyword argument"
)
_NO_FILE = re.compile(r"FileNotFoundError: .*?(?:: '(.+)'|(\S+) not found\.)?$")


def is_from_tvmscript(failure: Failure) -> bool:
    is_diagnostic = kind_of(failure).is_said_by_verifiers and failure.stage is Stage.SCRIPT
    return is_diagnostic or failure.message.startswith("DiagnosticError")


def as_obstacle(failure: Failure, case: Case, *, is_reported: bool) -> Failure | None:
    """The failure as what kept the script from its bug, if it is that.

    If it `is_reported`, a report shows another failure, so the script did work for someone.
    """
    if failure.stage is not Stage.SCRIPT or not kind_of(failure).is_bug:
        return None
    stopped = as_refusal(failure, None)
    if missing := _NO_FILE.match(failure.message):
        # What lies above the script's folder is not in our copy of it.
        name = missing[1] or missing[2] or ""
        is_ours = name.startswith("..") and (case.program.parent / name).exists()
        return replace(stopped, cause=Cause.MISSING_FILE) if is_reported or is_ours else None
    own = {case.program.name, *(name for name, _ in case.files)}
    is_parser = is_from_tvmscript(failure)
    frames = [frame for frame in failure.frames if frame.function != "__getattr__"]
    if not (is_parser or not frames or frames[0].file in own):
        return None
    is_fragment = is_reported and (is_parser or failure.message.startswith("NameError"))
    is_refused = failure.message.startswith(_SYNTAX) or _asks_for_what_is_gone(failure, case, own)
    return stopped if is_fragment or is_refused else None


def _asks_for_what_is_gone(failure: Failure, case: Case, own: set[str]) -> bool:
    """Of a package, that is. In the script's own code it is a mistake like any other."""
    if not (gone := _GONE.search(failure.message)):
        return False
    if gone["function"]:
        return f"def {gone['function']}(" not in text_of(case.program)
    return f"{gone['package'] or gone['module']}.py" not in own
