"""Turning what a report attempts into cases that are safe to run and have something to check."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from triage.core.case import Approximate, Build, Call, ToolCase
from triage.core.kinds.table import kind_of
from triage.core.outcome import Cause, Failure
from triage.execution.gate import Trust
from triage.projects.flag_roles import bare_name
from triage.projects.iree import renames
from triage.projects.iree.calls import DEVICE, EXPECTED, call_of
from triage.projects.iree.tools import COMPILER
from triage.sources.attempts import ReportedCase, find_attempts
from triage.sources.commands.placing import placed
from triage.sources.commands.steps import PastedCommand
from triage.sources.contents import Contents
from triage.sources.fetch.attachments import Attachments
from triage.sources.fetch.objects import SEARCH_PATH, with_objects
from triage.sources.source import NamedFlags, Source, new_program
from triage.sources.text import results
from triage.sources.text.candidates import Candidate
from triage.sources.text.inputs import with_inputs
from triage.sources.text.ir_blocks import argument_count, function_names, result_types
from triage.sources.text.reported_outcome import ReportedOutcome
from triage.system.errors import NeedsConsentError

_MOST_CASES = 12
_MOST_CONTROLS = 3


def make_cases(
    contents: Contents,
    attachments: Attachments,
    run: Call | None,
    *,
    allow_exec: bool,
    most: int = _MOST_CASES,
) -> Source:
    """Turns a report's contents into cases that are safe to run, and their controls.

    `run` is the user's own run step, which takes the place of the report's.
    """
    maker = _Maker(contents, attachments, run, allow_exec)
    attempts = find_attempts(contents)
    needed = [attempt for attempt in attempts if not attempt.is_optional]
    required = maker.cases(needed[:most])
    notes, refusals = list(maker.notes), list(maker.refusals)
    refusals += [f"Only {most} of its {len(needed)} cases were tried."] * (len(needed) > most)
    cases = list(dict.fromkeys([*required, *maker.cases(attempts[len(needed) : most])]))
    good = [each for each in attempts if each.reported is ReportedOutcome.GOOD]
    good = [each for each in good if not each.rank or each.program.reported is each.reported]
    controls = maker.cases(good[:_MOST_CONTROLS]) if cases else []
    if maker.compares:
        others = [*controls, *reversed(cases)] if maker.is_wrong else controls
        cases = [_with_reference(case, others) for case in cases]
    lacks = [*(lack for case in required for lack in case.omitted), *(refusals if cases else [])]
    return Source(
        cases=tuple(cases),
        required=len(required) if len(required) < len(cases) else None,
        is_shown_failing=any(each.reported is ReportedOutcome.SHOWN for each in needed),
        flags=tuple(maker.named_flags()),
        controls=tuple(controls),
        notes=tuple(dict.fromkeys([*notes, *lacks])),
        incomplete=tuple(dict.fromkeys(lacks)),
        missing=refusals[0] if refusals and not cases else None,
    )


def _with_reference(case: ToolCase, others: Sequence[ToolCase]) -> ToolCase:
    """Where no values are expected, another way to run the same program supplies them."""
    if not case.call or case.call.expect or not case.is_plain:
        return case
    same_program = (other for other in others if other.program == case.program)
    builds = (Build(other.command, other.call.flags) for other in same_program if other.call)
    reference = next((b for b in builds if b != Build(case.command, case.call.flags)), None)
    return replace(case, call=replace(case.call, reference=reference))


def _with_present_function(
    step: PastedCommand, program: Candidate, claimed: Sequence[Failure]
) -> PastedCommand:
    """People trim and rename their IR after they have copied the command."""
    wanted, names = step.command.value("--function"), function_names(program.text)
    is_whole = not program.path or program.path.stat().st_size <= len(program.text.encode())
    if not wanted or not is_whole or wanted.partition("$")[0] in names:
        return step
    if len(names) > 1:
        count = len(step.command.values("--input"))
        names = [name for name in names if argument_count(program.text, name) == count]
    if len(names) != 1 or any(c.cause is Cause.BAD_INPUT and wanted in c.message for c in claimed):
        return step
    note = f"The IR has no function {wanted[:200]}, so {names[0]} was run in its place."
    command = step.command.setting(f"--function={names[0]}")
    return replace(step, command=command, notes=(*step.notes, note))


def _with_todays_device(flag: str) -> str:
    """The CPU's drivers were once named after the backends, and would now be taken for GPUs."""
    name, _, value = flag.partition("=")
    return f"{DEVICE}={renames.reshaped(DEVICE, value)}" if name in (DEVICE, "--driver") else flag


class _Maker:
    def __init__(
        self, contents: Contents, attachments: Attachments, run: Call | None, allow_exec: bool
    ) -> None:
        self.notes: list[str] = []
        self.lacks: list[str] = []
        self.refusals: list[str] = []
        self.is_wrong = any(kind_of(failure).is_in_results for failure in contents.claimed)
        self.compares = self.is_wrong or not contents.claimed
        self._contents = contents
        self._attachments = attachments
        self._run = run
        self._trust = Trust(has_consent=allow_exec, folder=attachments.beside)
        self._saved: dict[str, Path] = {}

    def cases(self, attempts: Sequence[ReportedCase]) -> list[ToolCase]:
        cases = []
        for attempt in attempts:
            self.lacks.clear()
            try:
                case = self._case(attempt)
                cases.append(replace(case, omitted=(*case.omitted, *dict.fromkeys(self.lacks))))
            except NeedsConsentError as refusal:
                self.refusals.append(str(refusal))
        return list(dict.fromkeys(cases))

    def named_flags(self) -> Iterator[NamedFlags]:
        """Those that may be used, the ones that are said to fail first."""
        for step in sorted(self._contents.flags, key=lambda step: step.reported):
            with suppress(NeedsConsentError):
                if (command := placed(step.command, self._find, self._trust).command).flags:
                    yield NamedFlags(command, step.is_run, step.reported)

    def _case(self, attempt: ReportedCase) -> ToolCase:
        program = self._path(attempt.program)
        # Except before a pipe, a reproducer's pipeline is a flag by now, and is checked as one.
        may_replay = bool(attempt.compile.before)
        self._trust.admit_ir(program, may_replay=may_replay)
        compiling = self._confined(attempt.compile)
        searched = attempt.compile.command.values(SEARCH_PATH) if self._trust.has_consent else []
        if compiling.command.tool == COMPILER:
            linking = with_objects(compiling.command, program, self._find, searched)
            compiling = replace(compiling, command=linking)
        before = [self._confined(PastedCommand(0, 0, command)) for command in compiling.before]
        # The CHECK lines would fail for what is lacking, and that is no bug.
        is_whole = not any(step.lacks for step in (*before, compiling))
        run = self._run
        if attempt.run and not run:
            run = call_of(self._confined(self._with_values(attempt.run, attempt.program)).command)
            if run.expect and not attempt.run.command.has(EXPECTED):
                run = replace(run, expect=Approximate(run.expect.values))
        self.notes += attempt.program.notes
        return ToolCase(
            program,
            compiling.command,
            run,
            compiling.checks if is_whole else None,
            attempt.program.origin,
            tuple(step.command for step in before),
            (attempt.run or compiling).ends,
        )

    def _path(self, program: Candidate) -> Path:
        if not program.path and program.text not in self._saved:
            self._saved[program.text] = new_program(program.text.encode(errors="replace"))
        return program.path or self._saved[program.text]

    def _confined(self, step: PastedCommand) -> PastedCommand:
        confined = placed(step.command, self._find, self._trust)
        step = replace(step, command=confined.command, lacks=(*step.lacks, *confined.lacks))
        self.notes += [*step.notes, *confined.notes]
        self.lacks += step.lacks
        return step

    def _find(self, name: str) -> Path | None:
        """A file that came with the report, or an IR block that the report calls so."""
        if found := self._attachments.find(name):
            return found
        named = (program for program in self._contents.programs if program.name == bare_name(name))
        if not (program := next(named, None)):
            return None
        return self._path(program)

    def _with_values(self, step: PastedCommand, program: Candidate) -> PastedCommand:
        step = _with_present_function(step, program, self._contents.claimed)
        function = step.command.value("--function")
        count = argument_count(program.text, function)
        run = replace(step.command, flags=tuple(map(_with_todays_device, step.command.flags)))
        run = with_inputs(run, self._contents.inputs, count)
        # What the report expects does not go with inputs that we make up.
        has_inputs = run.has("--input") or count == 0
        if self.compares and has_inputs and not run.has(EXPECTED):
            outputs = self._expected(step, result_types(program.text, function))
            run = run.setting(*(f"{EXPECTED}={output}" for output in outputs))
        return replace(step, command=run)

    def _expected(self, run: PastedCommand, types: Sequence[str]) -> list[str]:
        nearest = sorted(self._contents.expectations, key=lambda e: abs(e.position - run.end))
        offered = [(results.ReportedValue(None, run.expected),)] if run.expected else []
        values = (*offered, *(expectation.values for expectation in nearest[:10]))
        return next(filter(None, (results.as_outputs(each, types) for each in values)), [])
