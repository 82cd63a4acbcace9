"""A call as the flags of iree-run-module, and back."""

import re
from collections.abc import Mapping
from dataclasses import replace

from triage.core.case import Build, Call, Command, Launcher, Tolerance, Verbatim, flag_name
from triage.projects.iree.tools import RUNTIME
from triage.projects.toolchain import Toolchain

FUNCTION, INPUT, EXPECTED, DEVICE = "--function", "--input", "--expected_output", "--device"
PARAMETERS = "--parameters"
HIP_LIBRARY = "--hip_dylib_path"
MODULE_FLAGS = ("--module", "--module_file")
IGNORED = "(ignored)"
TYPES_ONLY = "--output_max_element_count=0"
"""The runtime fails on printing an element of under a byte."""

_RTOL, _ATOL = 1e-5, 1e-4
RUNTIME_TOLERANCE = Tolerance(_RTOL, _ATOL)
"""What the runtime holds f32 to by default."""

_OLD_NAMES = {"function-input": INPUT, "entry-function": FUNCTION}
_HOW_TO_COMPARE = ("--expected_", "--equality_mode")
_OF_OTHER_TOOLS = ("--benchmark", "--batch_size", "--batch_concurrency", "--time_unit", "--gtest")
_OF_THE_PROGRAM = (PARAMETERS, *MODULE_FLAGS)
_FOR_EVERY_BUILD = (*_OF_THE_PROGRAM, HIP_LIBRARY)
_RUN_FLAG = re.compile(r"--(?:\w+_\w+|device|driver|function|input|output|parameters)")


def as_called_now(flag: str) -> str:
    """The flag for the function or an input under today's name, whichever release wrote it."""
    name = flag_name(flag)
    return _OLD_NAMES.get(name[2:].replace("_", "-"), name) + flag[len(name) :]


def is_run_flag(flag: str) -> bool:
    """Whether the flag is the runtime's. The compiler's have dashes where those have `_`."""
    return _RUN_FLAG.fullmatch(flag_name(flag)) is not None


def for_the_runtime(call: Call) -> Call:
    """The call as iree-run-module makes it, in place of a tool that checks or benchmarks."""
    flags = tuple(flag for flag in call.flags if not flag.startswith(_OF_OTHER_TOOLS))
    tool = call.launcher.tool if call.launcher.name == RUNTIME else None
    return replace(call, flags=flags, launcher=replace(call.launcher, tool=tool))


def call_of(run: Command) -> Call:
    """The call that a run step makes. Its own module is not among the flags."""
    run = replace(run, flags=tuple(map(as_called_now, run.flags)))
    expected = tuple(run.values(EXPECTED))
    rest = run.without(FUNCTION, INPUT, EXPECTED).flags
    thresholds = tuple(flag for flag in rest if expected and flag.startswith(_HOW_TO_COMPARE))
    return Call(
        run.value(FUNCTION),
        tuple(run.values(INPUT)),
        Verbatim(expected, thresholds) if expected else None,
        flags=tuple(flag for flag in rest if flag not in thresholds),
        launcher=Launcher(None if run.tool == RUNTIME else run.tool),
    )


def command_of(call: Call) -> Command:
    """The run step that makes the call. To be run, its tensors must be `values.spelled` first."""
    flags = [*call.flags, *([f"{FUNCTION}={call.function}"] if call.function else [])]
    flags += [f"{INPUT}={value}" for value in call.inputs]
    flags += [f"{EXPECTED}={value}" for value in (call.expect.values if call.expect else ())]
    flags += call.expect.flags if isinstance(call.expect, Verbatim) else ()
    return Command(call.launcher.tool or RUNTIME, tuple(flags))


def without_device(call: Call) -> Call:
    return replace(call, flags=Command(RUNTIME, call.flags).without(DEVICE).flags)


def on_build(call: Call, build: Build) -> Call:
    """The same function, inputs, parameters and libraries, with the flags of another build."""
    shared = (flag for flag in call.flags if flag_name(flag) in _FOR_EVERY_BUILD)
    flags = Command(RUNTIME, build.run_flags).without(*_OF_THE_PROGRAM).flags
    moved = Call(call.function, call.inputs, flags=(*flags, *shared), before=call.before)
    return for_the_runtime(moved)


def stated_tolerance(stated: Verbatim) -> Tolerance | None:
    """The bounds that the command's own flags set, if it has any such."""
    command = Command(RUNTIME, stated.flags)
    if command.value("--equality_mode") == "exact":
        return Tolerance(0, 0)
    thresholds = [flag.partition("=")[2] for flag in stated.flags if "_threshold=" in flag]
    if not (relative := command.value("--expected_rtol")) and not thresholds:
        return None
    return Tolerance(float(relative or _RTOL), max(map(float, thresholds), default=_ATOL))


def can_compare(stated: Verbatim, toolchain: Toolchain) -> bool:
    """Whether this runtime has the flags for these bounds. Some came only with 3.12."""
    return toolchain.known(RUNTIME, *stated.flags) == stated.flags


def threshold_flags(
    bounds: Mapping[str, float], relative: float | None, toolchain: Toolchain
) -> tuple[str, ...]:
    """The flags that hold each element type to its absolute bound, where the runtime has one."""
    flags = [f"--expected_{element}_threshold={bound:.2g}" for element, bound in bounds.items()]
    if bounds and relative is not None and relative < _RTOL:
        flags.append("--expected_rtol=0")
    return toolchain.known(RUNTIME, *flags)


def lets_nan_match(toolchain: Toolchain) -> bool:
    """Whether its runtime takes a NaN for any expected number, as it did before 3.12."""
    return not toolchain.known(RUNTIME, "--expected_bf16_threshold")
