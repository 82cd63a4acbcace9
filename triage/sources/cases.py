"""Turning what a report attempts into cases that are safe to run and have something to check."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from triage.core.case import Approximate, Build, Call, Command, ToolCase
from triage.core.kinds.table import is_wrong_result
from triage.core.outcome import Cause
from triage.execution.gate import Trust
from triage.projects.flag_roles import bare_name, rewritten
from triage.projects.iree import renames
from triage.projects.iree.calls import DEVICE, EXPECTED, INPUT, call_of
from triage.projects.iree.tools import COMPILER
from triage.sources.attempts import Contents, ReportedCase, find_attempts
from triage.sources.commands.placing import SEARCH_PATH, exported_archives, placed, with_objects
from triage.sources.commands.steps import PastedCommand
from triage.sources.source import Source, new_program
from triage.sources.text.candidates import Candidate
from triage.sources.text.ir_blocks import function_names, signature
from triage.sources.text.reported_outcome import ReportedOutcome
from triage.sources.text.values import Value, as_outputs
from triage.system.errors import NeedsConsentError

_MOST_CASES = 12
_MOST_CONTROLS = 3


def make_cases(
    contents: Contents, run: Call | None, *, allow_exec: bool, most: int = _MOST_CASES
) -> Source:
    """Turns a report's contents into cases that are safe to run, and their controls.

    `run` is the user's own run step, which takes the place of the report's.
    """
    maker = _Maker(contents, run, Trust(has_consent=allow_exec, folder=contents.files.beside))
    attempts = find_attempts(contents)
    needed = [attempt for attempt in attempts if not attempt.is_optional]
    required = maker.cases(needed[:most])
    notes, refusals = list(maker.notes), list(maker.refusals)
    refusals += [f"Only {most} of its {len(needed)} cases were tried."] * (len(needed) > most)
    cases = list(dict.fromkeys([*required, *maker.cases(attempts[len(needed) : most])]))
    good = [each for each in attempts if each.reported is ReportedOutcome.GOOD]
    good = [each for each in good if not each.rank or each.program.reported is each.reported]
    controls = maker.cases(good[:_MOST_CONTROLS]) if cases else []
    if _may_be_about_results(contents):
        others = [*controls, *reversed(cases)] if contents.claimed else controls
        cases = [_with_reference(case, others) for case in cases]
    lacks = [*(lack for case in required for lack in case.omitted), *(refusals if cases else [])]
    return Source(
        cases=tuple(cases),
        required=len(required) if len(required) < len(cases) else None,
        is_shown_failing=any(each.reported is ReportedOutcome.SHOWN for each in needed),
        flags=tuple(maker.named_flags()),
        controls=tuple(controls),
        claimed=contents.claimed,
        notes=tuple(dict.fromkeys([*notes, *lacks])),
        incomplete=tuple(dict.fromkeys(lacks)),
        missing=refusals[0] if refusals and not cases else None,
    )


def _may_be_about_results(contents: Contents) -> bool:
    return not contents.claimed or any(is_wrong_result(claim) for claim in contents.claimed)


def _with_reference(case: ToolCase, others: Sequence[ToolCase]) -> ToolCase:
    """Where no values are expected, another way to run the same program supplies them."""
    if not case.call or case.call.expect or not case.is_plain:
        return case
    same_program = (other for other in others if other.program == case.program)
    builds = (Build(other.command, other.call.flags) for other in same_program if other.call)
    reference = next((b for b in builds if b != Build(case.command, case.call.flags)), None)
    return replace(case, call=replace(case.call, reference=reference))


def _with_todays_device(flag: str) -> str:
    """The CPU's drivers were once named after the backends, and would now be taken for GPUs."""
    name, _, value = flag.partition("=")
    return f"{DEVICE}={renames.reshaped(DEVICE, value)}" if name in (DEVICE, "--driver") else flag


@dataclass
class _Maker:
    """Makes cases, and keeps the notes on them and the reasons why any was refused."""

    contents: Contents
    run: Call | None
    trust: Trust
    notes: list[str] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)
    saved: dict[str, Path] = field(default_factory=dict)

    def cases(self, attempts: Sequence[ReportedCase]) -> list[ToolCase]:
        cases = []
        for attempt in attempts:
            try:
                cases.append(self._case(attempt.program, attempt.compile, attempt.run))
            except NeedsConsentError as refusal:
                self.refusals.append(str(refusal))
        return list(dict.fromkeys(cases))

    def named_flags(self) -> Iterator[PastedCommand]:
        """Those that may be used, the ones that are said to fail first."""
        for step in sorted(self.contents.flags, key=lambda step: step.reported):
            with suppress(NeedsConsentError):
                if (command := placed(step.command, self._find, self.trust).command).flags:
                    yield replace(step, command=command)

    def _case(self, program: Candidate, step: PastedCommand, run: PastedCommand | None) -> ToolCase:
        path, lacks = self._path(program), list(step.lacks)
        archives = exported_archives(step.command, run.command if run else None, self._find)

        def here(command: Command) -> Command:
            command = rewritten(command, lambda each: archives.get(bare_name(each.text), each.text))
            moved = placed(command, self._find, self.trust)
            self.notes += moved.notes
            lacks.extend(moved.lacks)
            return moved.command

        # Except before a pipe, a reproducer's pipeline is a flag by now, and is checked as one.
        self.trust.admit_ir(path, may_replay=bool(step.before))
        command, before, call = here(step.command), tuple(map(here, step.before)), self.run
        self.notes += step.notes
        if command.tool == COMPILER:
            searched = step.command.values(SEARCH_PATH) if self.trust.has_consent else []
            command = with_objects(command, path, self._find, searched)
        checks = None if lacks else step.checks  # They would fail for what is lacking.
        if run and not call:
            self.notes += run.notes
            lacks += run.lacks
            call = call_of(here(self._with_values(run, program)))
            if call.expect and not run.command.has(EXPECTED):
                call = replace(call, expect=Approximate(call.expect.values))
        self.notes += program.notes
        ends, omitted = (run or step).ends, tuple(dict.fromkeys(lacks))
        return ToolCase(path, command, call, checks, program.origin, before, ends, omitted)

    def _path(self, program: Candidate) -> Path:
        if not program.path and program.text not in self.saved:
            self.saved[program.text] = new_program(program.text.encode(errors="replace"))
        return program.path or self.saved[program.text]

    def _find(self, name: str) -> Path | None:
        """A file that came with the report, or an IR block that the report calls so."""
        named = (program for program in self.contents.programs if program.name == bare_name(name))
        return self.contents.files.find(name) or next(map(self._path, named), None)

    def _with_values(self, step: PastedCommand, program: Candidate) -> Command:
        """The run step with the inputs and expected values that the report gives elsewhere."""
        run = replace(step.command, flags=tuple(map(_with_todays_device, step.command.flags)))
        run = self._with_present_function(run, program)
        inputs, expected = self.contents.inputs, self.contents.expected
        count, types = signature(program.text, run.value("--function"))
        if not run.has(INPUT) and len(inputs) == count:
            run = run.setting(*(f"{INPUT}={value}" for value in inputs))
        # What the report expects does not go with inputs that we make up.
        has_inputs = run.has(INPUT) or count == 0
        if not has_inputs or run.has(EXPECTED) or not _may_be_about_results(self.contents):
            return run
        offered = [[Value("", list(step.expected))]] if step.expected else []
        offered += (expected[at] for at in sorted(expected, key=lambda at: abs(at - step.end))[:10])
        outputs = next(filter(None, (as_outputs(values, types) for values in offered)), [])
        return run.setting(*(f"{EXPECTED}={output}" for output in outputs))

    def _with_present_function(self, run: Command, program: Candidate) -> Command:
        """People trim and rename their IR after they have copied the command."""
        wanted, names = run.value("--function"), function_names(program.text)
        is_whole = not program.path or program.path.stat().st_size <= len(program.text.encode())
        if not wanted or not is_whole or wanted.partition("$")[0] in names:
            return run
        if len(names) > 1:
            names = [n for n in names if signature(program.text, n)[0] == len(run.values(INPUT))]
        refused = (c.message for c in self.contents.claimed if c.cause is Cause.BAD_INPUT)
        if len(names) != 1 or any(wanted in message for message in refused):
            return run
        self.notes += [f"The IR has no function {wanted[:200]}, so {names[0]} was run instead."]
        return run.setting(f"--function={names[0]}")
