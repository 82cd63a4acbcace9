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
from triage.core.kinds.table import detect, outcome_of
from triage.core.outcome import CannotRun, Cause, Frame, Outcome, Passed, Stage, cannot_run
from triage.execution.runner import MODULE, Runner
from triage.execution.runtime import in_order, values
from triage.execution.runtime.entry import EntryPoint, Types, find_entry
from triage.execution.runtime.values import ValueType
from triage.projects.iree import devices, tools
from triage.projects.iree.calls import TYPES_ONLY, command_of, for_the_runtime, on_build
from triage.projects.iree.targets import is_about_targets
from triage.projects.iree.tools import CPU, CPU_FEATURES, RUNTIME
from triage.projects.iree.translate import translate
from triage.projects.lookup import which
from triage.projects.mlir_driver import SINGLE_THREADED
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
    asking = Command(tools.COMPILER, (*about_targets, f"{tools.COMPILE_TO}=executable-sources"))
    printed = runner.compile_text(tools.SIMPLEST_PROGRAM, asking)[1]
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
    if not command.has(SINGLE_THREADED):  # Threads only slow a small compile down.
        command = command.setting(*runner.toolchain.known(command.tool, SINGLE_THREADED))
    outcome, module = runner.compile(program, command, folder), folder / MODULE
    if not outcome.failure and module.exists() and module.stat().st_size <= _LARGEST_MODULE:
        (kept := process.lasting_scratch() / MODULE).write_bytes(module.read_bytes())
        _modules[key] = kept
    return outcome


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
        own = [entry.arguments, entry.results]
        declared = self._declarations.get(entry.function.symbol or "", [])
        if list(map(len, declared)) != list(map(len, own)):
            return entry
        return EntryPoint(entry.function, *map(_compiled_types, declared, own))

    def run(self, call: Call, *flags: str, stderr: Path | None = None) -> Outcome:
        """Makes the call. The runtime prints the results, or judges them if some are expected."""
        toolchain, needed = self.runner.toolchain, devices.devices_for(self.command, call)
        is_here = not call.launcher.is_foreign  # Else only the run itself can tell what it has.
        if not self._launcher(call):
            tool = command_of(call).tool
            return _not_run(f"{toolchain.description} has no {tool}", Cause.NO_TOOL)
        if absent := [d for d in needed if is_here and not devices.is_present(d, toolchain, call)]:
            return _not_run(f"no {absent[0]} device here")
        if misfit := self._misfit(call):
            return cannot_run(Stage.RUN, Cause.BAD_INPUT, misfit)
        call = self._fitted(call)
        done = self._start(call, *flags, stderr=stderr)
        outcome = outcome_of(detect(done, Stage.RUN), done.seconds, done.stdout + done.stderr)
        is_illegal = signals.from_status(done.status) == "SIGILL" and not call.launcher.prefix
        if is_illegal and (lacking := features_lacking(self.runner, self.command)):
            outcome = _not_run(f"this machine's CPU lacks {', '.join(lacking)}")
        is_status = outcome.failure and is_runtime_status(outcome.failure)
        if is_status and any(map(devices.is_gpu, needed)) and (fault := self._control(call)):
            outcome = _not_run(f"a trivial module fails on this device too: {fault}")
        return replace(outcome, ran=not isinstance(outcome, CannotRun), call=call)

    def results(self, call: Call) -> Outcome:
        """Makes the call, whatever it expects, and has the results in the outcome."""
        if call.launcher.name == tools.BENCHMARKER and (timed := self.run(call)).failure:
            return timed
        call, entry = for_the_runtime(call), self.entry(call.function)
        types = entry.results if entry else (None,) * len(call.expect.values if call.expect else ())
        call = replace(call, expect=None, flags=_without_outputs(call))
        if not self.runner.toolchain.known(RUNTIME, "--output"):
            return self._printed_results(call)
        raw = {at: type_ for at, type_ in enumerate(types) if type_ and not type_.fits_npy}
        paths = [self.folder / f"{at}.{'bin' if at in raw else 'npy'}" for at in range(len(types))]
        if (outcome := self.run(call, *(f"--output=@{path}" for path in paths))).failure:
            return self._printed_results(call) if _CANNOT_WRITE in outcome.log else outcome
        outputs = (
            values.load_bin(path, raw[at]) if at in raw else values.load_npy(path)[0]
            for at, path in enumerate(paths)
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
        debugger = next(filter(which, _DEBUGGERS), None)
        if not debugger or call.launcher.prefix:  # It would be the emulator's.
            return ()
        tool, *flags = self._argv(self._fitted(call))
        # Without a shell, gdb splits every argument at its spaces.
        (self.folder / "flags").write_text("".join(f"{' '.join(f.splitlines())}\n" for f in flags))
        command = [debugger, *shlex.split(_DEBUGGERS[debugger]), tool, "--flagfile=flags"]
        patient = self.runner.within(60 + (self.runner.limits.seconds or 0))
        with devices.exclusive_lock(devices.devices_for(self.command, call)[0]):
            return read_frames(patient.start(command, cwd=self.folder).stdout)

    def _control(self, call: Call) -> str | None:
        """How a trivial module fails with the same flags on the same device, if it does.

        A card that is full or too old gives the same statuses as a module that is miscompiled.
        """
        plain = on_build(Call("main", ("4xf32=1",)), Build(self.command, _without_outputs(call)))
        plain = for_the_runtime(replace(plain, launcher=call.launcher))
        with process.scratch() as folder:
            (program := folder / "control.mlir").write_text(tools.SIMPLEST_PROGRAM)
            command = self.command.without(tools.COMPILE_FROM, tools.INPUT_TYPE)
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
        if call.launcher.name == tools.CHECKER or not (entry := self.entry(call.function)):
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
            command = self.command.without(tools.COMPILE_FROM, tools.INPUT_TYPE)
            if failure := self.runner.compile(program, command, folder).failure:
                raise TriageError(
                    f"The calls cannot be made in order: {failure.message or failure.kind}.",
                    "Add a function to the program that makes them, and give --run once.",
                )
        return folder / MODULE

    @cached_property
    def _declarations(self) -> dict[str, list[list[str]]]:
        """The arguments and results of each function, as the module's reflection data has them."""
        with (self.folder / MODULE).open("rb") as file:
            data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        with data:
            found = ([part.decode("latin-1") for part in f] for f in _DECLARATION.findall(data))
            return {name: list(map(split_list, lists)) for name, *lists in found}


def _not_run(why: str, cause: Cause = Cause.NO_DEVICE) -> Outcome:
    return cannot_run(Stage.RUN, cause, f"compiled, not run: {why}")


def _without_outputs(call: Call) -> tuple[str, ...]:
    return Command(RUNTIME, call.flags).without("--output").flags


def _compiled_types(declared: Sequence[str], own: Types) -> Types:
    """The types that the module declares, and the program's `own` where we cannot read one."""
    pairs = zip(map(_DECLARED_TYPE.fullmatch, declared), own, strict=True)
    return tuple((ValueType.of(found[1]) if found else None) or type_ for found, type_ in pairs)


@contextmanager
def compiling(
    runner: Runner, program: Path, command: Command, outline: Module | None
) -> Iterator[Callable[[Call], Outcome]]:
    """Gives a function that gets a call's results. The program is compiled at its first use."""
    with process.scratch() as folder:
        compiled = functools.cache(lambda: compile_once(runner, program, command, folder))
        module = Compiled(runner, program, command, folder, outline)
        yield lambda call: compiled() if compiled().failure else module.results(call)
