"""Takes a case through all its steps: compile, run, compare."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cache
from itertools import count
from pathlib import Path

from reducers.mlir import parser
from reducers.mlir.module import Module
from triage import process
from triage.failure.classify import classify
from triage.failure.model import Cause, Failure, Kind, Stage
from triage.kinds.likeness import resembles
from triage.model.case import RUNTIME, Case, Command, Reference
from triage.model.tolerance import Tolerance
from triage.projects.iree import devices
from triage.projects.iree.find import resolve
from triage.projects.iree.targets import TARGETS, target_of
from triage.projects.iree.translate import translate
from triage.runner import MODULE, Outcome, Runner, not_started
from triage.runtime import debugger, values
from triage.runtime.comparison import difference
from triage.runtime.entry import Entry, find_entry, seeded_inputs
from triage.toolchain import forms

EXPECTED = "--expected_output"
TYPES_ONLY = "--output_max_element_count=0"
"""The runtime fails on printing an element of under a byte."""
_IGNORED = "(ignored)"
_OURS_TO_SET = ("--module=", "--output=", "--function=", "--device=", "--expected_")
_UNPACKED_DISPATCHES = "--iree-llvmcpu-link-embedded=false"


def execute(runner: Runner, case: Case, sought: Sequence[Failure] = ()) -> Outcome:
    """IR that was never valid is told from IR that fails to compile, unless as `sought`."""
    with process.scratch() as folder:
        compiled = runner.compile(case.program, case.compile, folder)
        if failure := compiled.failure:
            if any(claim.message and resembles(claim, failure) for claim in sought):
                return compiled
            return replace(compiled, failure=invalidity(runner, case, failure) or failure)
        if case.checks:
            return replace(compiled, failure=runner.check(folder / MODULE, case, case.checks))
        if not case.run:
            return compiled
        outcome = run_and_compare(runner, case, outline(runner, case), folder)
        return replace(outcome, seconds=max(outcome.seconds, compiled.seconds))


def invalidity(runner: Runner, case: Case, failure: Failure) -> Failure | None:
    """The error that the input gives before any pass has run, if `failure` may be that."""
    # A test of diagnostics may be invalid on purpose.
    if failure.kind is not Kind.DIAGNOSTIC or case.compile.has("--verify-diagnostics"):
        return None
    return runner.rejection(case.program, case.compile)


def outline(runner: Runner, case: Case) -> Module | None:
    """The program without its weights, to read signatures and op names from."""
    wanted = (forms.GENERIC, forms.LOCATIONS, *forms.WITHOUT_WEIGHTS)
    flags = forms.known(runner.toolchain, case.compile.tool, *wanted)
    with process.scratch() as folder:
        return read_as_printed(runner, case, folder / "outline.mlir", *flags)


def read_as_printed(runner: Runner, case: Case, printed: Path, *flags: str) -> Module | None:
    """`flags` must ask for the generic form. None if the toolchain cannot print the program."""
    done = forms.reprint(
        runner.toolchain, case.compile, case.program, printed, *flags, cancel=runner.cancel
    )
    try:
        return parser.read(printed) if done and done.succeeded else None
    except parser.ParseError:
        return None


def run_and_compare(
    runner: Runner, case: Case, module: Module | None, folder: Path, *, keep: bool = False
) -> Outcome:
    """Runs the module compiled into `folder`, and its reference if it has one.

    Results that are neither compared nor to `keep` are printed, since printing can fail too.
    """
    assert case.run
    reference = None if case.run.has(EXPECTED) else case.reference
    keep = keep or reference is not None or case.run.has(EXPECTED)
    with ExitStack() as stack:
        call = reference and stack.enter_context(
            compiled_reference(runner, case.program, reference)
        )
        for seed in count():
            run, entry = with_inputs(case.run, module, folder, seed)
            outcome = run_module(runner, case.compile, run, entry if keep else None, folder)
            if not outcome.failure:
                right = call(run, entry) if call else None
                outcome = _compared(outcome, run, right, runner.tolerance)
            is_seeded = run.has("--input") and not case.run.has("--input")
            if outcome.failure or not (call and is_seeded and entry and seed + 1 < entry.seeds):
                break
    return replace(outcome, seed=seed)


def _compared(seen: Outcome, run: Command, right: Outcome | None, tolerance: Tolerance) -> Outcome:
    if right and right.failure:
        message = f"the reference does not work: {right.failure.message or right.failure.kind}"
        return not_started(Stage.RUN, right.failure.cause or Cause.BAD_INPUT, message)
    expected = right.outputs if right else expected_values(run)
    if (right or expected) and not seen.outputs:
        return not_started(Stage.RUN, Cause.BAD_INPUT, "the function gives no result to compare")
    wrong = difference(seen.outputs, expected, tolerance)
    failure = Failure(Stage.RUN, Kind.WRONG_RESULT, wrong) if wrong else None
    return replace(seen, failure=failure, compared=bool(expected))


def with_inputs(
    run: Command, module: Module | None, folder: Path, seed: int = 0
) -> tuple[Command, Entry | None]:
    """`run` with its function named, and with seeded inputs if it gives none."""
    entry = module and find_entry(module, run.value("--function"))
    if not module or not entry:
        return run, None
    run = run.setting(f"--function={entry.function.symbol}")
    types = [type_ for type_ in entry.arguments if type_]
    if run.has("--input") or len(types) < len(entry.arguments):
        return run, entry
    arrays = seeded_inputs(module, types, seed)
    return run.setting(*value_flags("--input", arrays, types, folder / "inputs")), entry


def value_flags(
    name: str, arrays: list[values.Array], types: list[values.ValueType], folder: Path
) -> list[str]:
    pairs = enumerate(zip(arrays, types, strict=True))
    return [f"{name}={values.spell(array, type_, folder / str(i))}" for i, (array, type_) in pairs]


def on_another_target(command: Command) -> Reference:
    """For a case that names no reference: the CPU, or vmvx if it is for the CPU itself."""
    other = next(target for target in TARGETS if target is not target_of(command))
    return Reference(other.applied_to(command), Command(RUNTIME))


@contextmanager
def compiled_reference(
    runner: Runner, program: Path, reference: Reference
) -> Iterator[Callable[[Command, Entry | None], Outcome]]:
    """Gives a way to get the reference's results for the function and the inputs of a run."""
    if reference.toolchain is not None:
        runner = replace(runner, toolchain=resolve(reference.toolchain, runner.downloads))
    command = translate(reference.compile, runner.toolchain)[0]
    with process.scratch() as folder:
        compiled = cache(lambda: runner.compile(program, command, folder))

        def call(run: Command, entry: Entry | None) -> Outcome:
            if compiled().failure:
                return compiled()
            return run_module(runner, command, same_call(reference.run, run), entry, folder)

        yield call


def expected_values(run: Command) -> tuple[values.Array | None, ...]:
    """None stands for a result that is not to be compared."""
    texts = run.values(EXPECTED)
    return tuple(a for text in texts for a in ([None] if text == _IGNORED else values.parse(text)))


def same_call(command: Command, run: Command) -> Command:
    """`command` with the function, the inputs, the parameters and the print limit of `run`."""
    shared = ("--function=", "--input=", "--parameters=", TYPES_ONLY)
    own = tuple(flag for flag in command.flags if not flag.startswith(("--input=", "--expected_")))
    return Command(command.tool, own).setting(*(f for f in run.flags if f.startswith(shared)))


def run_module(
    runner: Runner, compiled_with: Command, run: Command, entry: Entry | None, folder: Path
) -> Outcome:
    device = devices.device_for(compiled_with, run)
    if not runner.toolchain.launcher(RUNTIME):
        message = f"compiled, not run: {runner.toolchain.description} has no {RUNTIME}"
        return not_started(Stage.RUN, Cause.NO_TOOL, message)
    if not devices.is_present(device, runner.toolchain):
        return not_started(
            Stage.RUN, Cause.NO_DEVICE, f"compiled, not run: no {device} device here"
        )
    types = entry.results if entry else (None,) * len(run.values(EXPECTED))
    paths = [
        folder / f"{i}.{'bin' if t and not t.fits_npy else 'npy'}" for i, t in enumerate(types)
    ]
    argv = _argv(runner, run, device, folder)
    if "--output" not in runner.toolchain.known_flags(RUNTIME):
        paths = []
    with devices.turn_on(device):
        finished = runner.start([*argv, *(f"--output=@{path}" for path in paths)], folder)
    if failure := classify(finished, Stage.RUN):
        return Outcome(
            failure, finished.seconds, finished.stderr, failure.kind is not Kind.NOT_STARTED
        )
    outputs = tuple(
        values.load_bin(path, type_) if type_ and not type_.fits_npy else values.load_npy(path)[0]
        for path, type_ in zip(paths, types, strict=False)
    )
    return Outcome(None, finished.seconds, finished.stdout, ran=True, outputs=outputs)


def _argv(runner: Runner, run: Command, device: str, folder: Path) -> list[str]:
    function = [f"--function={name}" for name in run.values("--function")[-1:]]
    ours = (f"--module={folder / MODULE}", f"--device={device}", *function)
    theirs = (flag for flag in run.flags if not flag.startswith(_OURS_TO_SET))
    command = translate(Command(RUNTIME, (*ours, *theirs)), runner.toolchain)[0]
    return [*(runner.toolchain.launcher(RUNTIME) or ()), *command.flags]


def with_stack(runner: Runner, case: Case, failure: Failure) -> Failure:
    """A run-time crash with its stack, if a debugger can get one. Other failures as they are."""
    if (failure.stage, failure.kind) != (Stage.RUN, Kind.CRASH) or failure.frames or not case.run:
        return failure
    limits = replace(runner.limits, seconds=60 + (runner.limits.seconds or 0))
    # Dispatches have names only in a system library, which takes a system linker to make.
    for command in (case.compile.setting(_UNPACKED_DISPATCHES), case.compile):
        with process.scratch() as folder:
            if runner.compile(case.program, command, folder).failure:
                continue
            run, _ = with_inputs(case.run, outline(runner, case), folder)
            device = devices.device_for(command, run)
            with devices.turn_on(device):
                if frames := debugger.stack_of(_argv(runner, run, device, folder), limits):
                    return replace(failure, frames=frames)
    return failure


def dispatch_in(text: str) -> str | None:
    match = re.search(r"[\w$]{1,200}_dispatch_\d+[\w$]*", text)
    return match[0] if match else None
