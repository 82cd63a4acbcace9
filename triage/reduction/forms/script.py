"""A Python script with the files beside it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from reducers.python.program import Script
from triage.model.case import ScriptCase
from triage.privacy import is_credential
from triage.projects.flag_roles import is_file
from triage.reduction.problem import Form, Problem

_LARGEST_TO_BRING = 128 << 20


class ScriptForm(Form[Script, ScriptCase]):
    def realize(self, candidate: Script, case: ScriptCase, folder: Path) -> ScriptCase:
        candidate.write(folder / case.stored_name)
        kept = set(candidate.files)
        files = tuple(each for each in case.files if each[0] in kept)
        return replace(case, program=folder / case.stored_name, files=files)

    def presentations(
        self, problem: Problem[Script, ScriptCase], candidate: Script
    ) -> Iterator[ScriptCase]:
        """Paths in the user's home become names beside the script, or else begin with `~`."""
        in_home = re.compile(rf"""(\b[rf]{{1,2}})?(["']){re.escape(str(Path.home()))}(/.*?|)\2""")
        if paths := [
            Path(f"{Path.home()}{found[3]}") for found in in_home.finditer(candidate.text)
        ]:
            beside = in_home.sub(
                lambda s: f"{s[1] or ''}{s[2]}{Path(s[3]).name}{s[2]}", candidate.text
            )
            case = problem.to_keep(replace(candidate, text=beside))
            fit = (p for p in paths if is_file(p) and p.stat().st_size <= _LARGEST_TO_BRING)
            brought = {
                p.name: p for p in fit if not is_credential(str(p.relative_to(Path.home())), p)
            }
            yield replace(case, files=tuple({**brought, **dict(case.files)}.items()))
            expanded = in_home.sub(r"os.path.expanduser(\1\2~\3\2)", candidate.text)
            yield problem.to_keep(replace(candidate, text=f"import os\n{expanded}"))
        yield problem.to_keep(candidate)
