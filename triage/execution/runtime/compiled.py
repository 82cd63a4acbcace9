"""A compiled module, the CPU that it is for, and calls of its functions."""

import functools
import hashlib
import itertools
import mmap
import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from reducers.brackets import split_list
from reducers.mlir.ir import Module
from triage.core.case import Build, Call, Command, Tensor
from triage.core.failure import signals
from triage.core.failure.frames import read_frames
from triage.core.kinds.messages import is_runtime_status
from triage.core.kinds.not_started import cannot_run
from triage.core.kinds.table import detect, outcome_of
from triage.core.outcome import CannotRun, Cause, Frame, Outcome, Passed, Stage
from triage.execution.runner import MODULE, Runner
from triage.execution.runtime import in_order, values
from triage.execution.runtime.entry import EntryPoint, find_entry
from triage.execution.runtime.values import ValueType
from triage.projects import mlir_driver
from triage.projects.iree import devices
from triage.projects.iree.calls import TYPES_ONLY, command_of, for_the_runtime, on_build
from triage.projects.iree.targets import is_about_targets
from triage.projects.iree.tools import (
    BENCHMARKER,
    CHECKER,
    COMPILE_FROM,
    COMPILE_TO,
    COMPILER,
    CPU,
    CPU_FEATURES,
    INPUT_TYPE,
    RUNTIME,
    SIMPLEST_PROGRAM,
)
from triage.projects.iree.translate import translate
from triage.projects.lookup import which
from triage.system import process
from triage.system.errors import TriageError

_LARGEST_PROGRAM = 16 << 10
_LARGEST_MODULE = 1 << 20
_modules: dict[tuple[object, ...], Path] = {}
_DEBUGGERS = {
    "gdb": "-nx -batch -iex 'set debuginfod enabled off' -ex 'set startup-with-shell off' "
    "-ex run -ex 'bt 40' --args",
    # After a crash lldb may go on with its -o commands, or turn to the -k ones.
    "lldb": "--no-lldbinit --batch -o run -o 'bt 40' -k 'bt 40' -k quit --",
}
_DECLARATION = re.compile(rb"sync func @([\w$.-]+)\(([^\0]*?)\) -> \(([^\0]*?)\)\0")
_DECLARED_TYPE = re.compile(r"%\w+: (.+?)(?: \{.*\})?")
_CANNOT_WRITE = "only buffer views can be written"
_PRINT_ALL = "--output_max_element_count=2147483647"
_PRINTED_VALUE = re.compile(r"^result\[\d+\]: (?:hal.buffer_view\n)?(\w+=.*)", re.M)
_PRINTED_TYPE = re.compile(r"^result\[\d+\]: (hal.buffer_view\n)?(?:\d+x)*([\w<>]+)=", re.M)


def cpu_of(runner: Runner, command: Command) -> tuple[str, str] | None:
    """The CPU's name and its features. None if the command does not compile for one."""
    about_targets = filter(is_about_targets, command.flags)
    asking = Command(COMPILER, (*about_targets, f"{COMPILE_TO}=executable-sources"))
    printed = runner.compile_text(SIMPLEST_PROGRAM, asking)[1]
    found = re.search(r'\bcpu = "([^"]*)", cpu_features = "([^"]*)"', printed)
    return (found[1], found[2]) if found else None


def features_lacking(runner: Runner, command: Command) -> list[str]:
    """The features that the command compiles for, and that this machine's CPU does not have."""
    for_this_machine = command.without(CPU_FEATURES).setting(f"{CPU}=host")
    wanted, here = cpu_of(runner, command), cpu_of(runner, for_this_machine)
    lacking = set(wanted[1].split(",")) - set(here[1].split(",")) if wanted and here else ()
    return sorted(feature[1:] for feature in lacking if feature.startswith("+"))


def without_host(runner: Runner, command: Command) -> list[Command]:
    """Commands that name this CPU in place of `host`, the shortest first."""
    if "host" not in (command.value(CPU), command.value(CPU_FEATURES)):
        return []
    if not (found := cpu_of(runner, command)):
        return []
    named = command.setting(f"{CPU}={found[0]}") if command.value(CPU) == "host" else command
    in_full = named.setting(f"{CPU_FEATURES}={found[1]}")
    return [in_full] if command.value(CPU_FEATURES) == "host" else [named, in_full]


def compile_once(runner: Runner, program: Path, command: Command, folder: Path) -> Outcome:
    """As `Runner.compile`, for a build that is not under test. A failure is never kept."""
    if program.stat().st_size > _LARGEST_PROGRAM:
        return runner.compile(program, command, folder)
    key = (runner.toolchain, command, hashlib.sha256(program.read_bytes()).digest())
    if kept := _modules.get(key):
        (folder / MODULE).write_bytes(kept.read_bytes())
        return Passed()
    if not command.has(mlir_driver.SINGLE_THREADED):  # Threads only slow a small compile down.
        command = command.setting(
            *runner.toolchain.known(command.tool, mlir_driver.SINGLE_THREADED)
        )
    outcome, module = runner.compile(program, command, folder), folder / MODULE
    if not outcome.failure and module.exists() and module.stat().st_size <= _LARGEST_MODULE:
        (kept := process.lasting_scratch() / MODULE).write_bytes(module.read_bytes())
        _modules[key] = kept
    return outcome


def stack_of(argv: Sequence[str], runner: Runner) -> tuple[Frame, ...]:
    """The stack at which `argv` dies. Empty if there is no debugger, or it lives under one."""
    name = next(filter(which, _DEBUGGERS), None)
    if name is None:
        return ()
    with process.scratch() as folder:
        # Without a shell, gdb splits every argument at its spaces.
        (folder / "flags").write_text(
            "".join(f"{' '.join(flag.splitlines())}\n" for flag in argv[1:])
        )
        command = [name, *shlex.split(_DEBUGGERS[name]), argv[0], "--flagfile=flags"]
        patient = runner.within(60 + (runner.limits.seconds or 0))
        return read_frames(patient.start(command, cwd=folder).stdout)


@dataclass(frozen=True)
class Compiled:
    """The module that `command` has made of `program` in `folder`. `outline` is the program."""

    runner: Runner
    program: Path
    command: Command
    folder: Path
    outline: Module | None

    def entry(self, function: str | None) -> EntryPoint | None:
        """The function with the types that the module takes, which flags may have demoted."""
        if not (entry := self.outline and find_entry(self.outline, function)):
            return None
        arguments, results = self._declarations.get(entry.function.symbol or "", ((), ()))
        if (len(arguments), len(results)) != (len(entry.arguments), len(entry.results)):
            return entry
        return replace(
            entry,
            arguments=tuple(
                new or old for new, old in zip(arguments, entry.arguments, strict=True)
            ),
            results=tuple(new or old for new, old in zip(results, entry.results, strict=True)),
        )

    def run(self, call: Call, *flags: str, stderr: Path | None = None) -> Outcome:
        """Makes the call. The runtime prints the results, or judges them if some are expected."""
        toolchain, needed = self.runner.toolchain, devices.devices_for(self.command, call)
        is_here = not call.launcher.is_foreign  # Else only the run itself can tell what it has.
        if not self._launcher(call):
            message = f"compiled, not run: {toolchain.description} has no {command_of(call).tool}"
            return cannot_run(Stage.RUN, Cause.NO_TOOL, message)
        if absent := [d for d in needed if is_here and not devices.is_present(d, toolchain, call)]:
            message = f"compiled, not run: no {absent[0]} device here"
            return cannot_run(Stage.RUN, Cause.NO_DEVICE, message)
        if misfit := self._misfit(call):
            return cannot_run(Stage.RUN, Cause.BAD_INPUT, misfit)
        call = self._fitted(call)
        done = self._start(call, *flags, stderr=stderr)
        outcome = outcome_of(detect(done, Stage.RUN), done.seconds, done.stdout + done.stderr)
        is_illegal = signals.from_status(done.status) == "SIGILL" and not call.launcher.prefix
        if is_illegal and (lacking := features_lacking(self.runner, self.command)):
            message = f"compiled, not run: this machine's CPU lacks {', '.join(lacking)}"
            outcome = cannot_run(Stage.RUN, Cause.NO_DEVICE, message)
        is_status = outcome.failure and is_runtime_status(outcome.failure)
        if is_status and any(map(devices.is_gpu, needed)) and (fault := self._control(call)):
            message = f"compiled, not run: a trivial module fails on this device too: {fault}"
            outcome = cannot_run(Stage.RUN, Cause.NO_DEVICE, message)
        return replace(outcome, ran=not isinstance(outcome, CannotRun), call=call)

    def results(self, call: Call) -> Outcome:
        """Makes the call, whatever it expects, and has the results in the outcome."""
        if call.launcher.name == BENCHMARKER and (timed := self.run(call)).failure:
            return timed
        call, entry = for_the_runtime(call), self.entry(call.function)
        types = entry.results if entry else (None,) * len(call.expect.values if call.expect else ())
        if not self.runner.toolchain.known(RUNTIME, "--output"):
            return self._printed_results(replace(call, expect=None))
        paths = [
            self.folder / f"{index}.{'bin' if type_ and not type_.fits_npy else 'npy'}"
            for index, type_ in enumerate(types)
        ]
        flags = Command(RUNTIME, call.flags).without("--output").flags
        outcome = self.run(
            replace(call, expect=None, flags=flags), *(f"--output=@{p}" for p in paths)
        )
        if outcome.failure and _CANNOT_WRITE in outcome.log:
            return self._printed_results(replace(call, expect=None, flags=flags))
        if outcome.failure:
            return outcome
        outputs = (
            values.load_bin(path, type_)
            if type_ and not type_.fits_npy
            else values.load_npy(path)[0]
            for path, type_ in zip(paths, types, strict=True)
        )
        # The runtime writes every integer as signed.
        source = self.outline and find_entry(self.outline, call.function)
        declared = itertools.chain(source.results if source else (), itertools.repeat(None))
        signed = (t.with_own_sign(a) if t else a for a, t in zip(outputs, declared, strict=False))
        return replace(outcome, outputs=tuple(signed))

    def _printed_results(self, call: Call) -> Outcome:
        """For an old runtime, which refuses to write a scalar to the file that we ask for."""
        outcome = self.run(call, *self.runner.toolchain.known(RUNTIME, _PRINT_ALL))
        printed = () if outcome.failure else _PRINTED_VALUE.findall(outcome.log)
        return replace(outcome, outputs=tuple(values.parse(each)[0] for each in printed))

    def printed_types(self, call: Call) -> list[ValueType]:
        """The element type of each result, as the runtime names it."""
        plain = replace(for_the_runtime(call), expect=None)
        printed = _PRINTED_TYPE.findall(self.run(plain, TYPES_ONLY).log)
        return [ValueType(element, () if is_buffer else None) for is_buffer, element in printed]

    def stack(self, call: Call) -> tuple[Frame, ...]:
        """The stack at which the call dies, if a debugger can tell."""
        if call.launcher.prefix:  # It would be the emulator's.
            return ()
        with devices.exclusive_lock(devices.devices_for(self.command, call)[0]):
            return stack_of(self._argv(self._fitted(call)), self.runner)

    def _control(self, call: Call) -> str | None:
        """How a trivial module fails with the same flags on the same device, if it does.

        A card that is full or too old gives the same statuses as a module that is miscompiled.
        """
        flags = Command(RUNTIME, call.flags).without("--output").flags
        plain = on_build(Call("main", ("4xf32=1",)), Build(self.command, flags))
        plain = for_the_runtime(replace(plain, launcher=call.launcher))
        with process.scratch() as folder:
            (program := folder / "control.mlir").write_text(SIMPLEST_PROGRAM)
            command = self.command.without(COMPILE_FROM, INPUT_TYPE)
            if compile_once(self.runner, program, command, folder).failure:
                return None
            done = Compiled(self.runner, program, command, folder, None)._start(plain)
        failure = detect(done, Stage.RUN)
        return failure.message if failure and is_runtime_status(failure) else None

    def _start(self, call: Call, *flags: str, stderr: Path | None = None) -> process.Finished:
        needed = devices.devices_for(self.command, call)
        with devices.exclusive_lock(max(needed, key=devices.is_gpu)):
            return self.runner.start([*self._argv(call), *flags], cwd=self.folder, stderr=stderr)

    def _misfit(self, call: Call) -> str | None:
        """Why a type that the compiler has demoted cannot hold one of our tensors, if so."""
        types = entry.arguments if (entry := self.entry(call.function)) else ()
        for at, (given, type_) in enumerate(zip(call.inputs, types, strict=False)):
            if type_ and isinstance(given, Tensor) and (what := type_.cannot_hold(given.array)):
                return f"input {at} has {what}, and the compiled function takes {type_.element}"
        return None

    def _fitted(self, call: Call) -> Call:
        """With the function named, and with our own tensors in the types that it takes."""
        if call.launcher.name == CHECKER or not (entry := self.entry(call.function)):
            return call
        types = itertools.chain(entry.arguments, itertools.repeat(None))
        inputs = (
            type_.holding(each.array) if type_ and isinstance(each, Tensor) else each
            for each, type_ in zip(call.inputs, types, strict=False)
        )
        return replace(call, function=entry.function.symbol, inputs=tuple(inputs))

    def _launcher(self, call: Call) -> list[str] | None:
        path = call.launcher.path
        return [path] if path else self.runner.toolchain.launcher(command_of(call).tool)

    def _argv(self, call: Call) -> list[str]:
        module, launcher = self.folder / MODULE, self._launcher(call) or ()
        if call.before and (driver := self._driver(call)):
            module, call = driver, in_order.through_driver(call, module)
        step = devices.run_step(self.command, values.spelled(call, self.folder), str(module))
        step = step if call.launcher.path else translate(step, self.runner.toolchain)[0]
        return [*call.launcher.prefix, *launcher, *step.flags]

    def _driver(self, call: Call) -> Path | None:
        """A second module, which makes the call after those before it."""
        found = [self.entry(each.function) for each in (*call.before, call)]
        if not self.outline or None in found:
            return None  # The runtime says which function it lacks.
        text = in_order.driver_text(self.outline, list(filter(None, found)))
        folder = self.folder / f"driver-{len(found)}"
        if not (folder / MODULE).exists():
            folder.mkdir(exist_ok=True)
            (program := folder / "driver.mlir").write_text(text, "utf-8")
            command = self.command.without(COMPILE_FROM, INPUT_TYPE)
            if failure := self.runner.compile(program, command, folder).failure:
                raise TriageError(
                    f"The calls cannot be made in order: {failure.message or failure.kind}.",
                    "Add a function to the program that makes them, and give --run once.",
                )
        return folder / MODULE

    @cached_property
    def _declarations(self) -> dict[str, list[tuple[ValueType | None, ...]]]:
        """The arguments and results of each function, as the module's reflection data has them."""
        with (self.folder / MODULE).open("rb") as file:
            data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        with data:
            found = [
                [part.decode("latin-1") for part in each] for each in _DECLARATION.findall(data)
            ]
        return {name: list(map(_declared_types, lists)) for name, *lists in found}


def _declared_types(listed: str) -> tuple[ValueType | None, ...]:
    return tuple(
        ValueType.of(found[1]) if (found := _DECLARED_TYPE.fullmatch(each)) else None
        for each in split_list(listed)
    )


@contextmanager
def compiling(
    runner: Runner, program: Path, command: Command, outline: Module | None
) -> Iterator[Callable[[Call], Outcome]]:
    """Gives a function that gets a call's results. The program is compiled at its first use."""
    with process.scratch() as folder:
        compiled = functools.cache(lambda: compile_once(runner, program, command, folder))
        module = Compiled(runner, program, command, folder, outline)
        yield lambda call: compiled() if compiled().failure else module.results(call)
