"""The expected failures of a suite in the layout of iree-test-suites' `onnx_ops`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import msgspec

from triage.core.case import Command, ToolCase
from triage.execution.gate import Trust, plain_file_in
from triage.projects import arguments
from triage.projects.flag_roles import anchored
from triage.projects.iree.calls import call_of
from triage.projects.iree.tools import COMPILER, RUNTIME
from triage.sources.source import Source
from triage.system.errors import TriageError
from triage.system.files import decode, opened

FLAG_FILE = "run_module_io_flags.txt"
COMPILE_FAILURES, RUN_FAILURES = "expected_compile_failures", "expected_run_failures"


@dataclass(frozen=True)
class Suite:
    """A config file. Its lists name the tests' folders."""

    iree_compile_flags: tuple[str, ...]
    iree_run_module_flags: tuple[str, ...]
    skip_compile_tests: tuple[str, ...] = ()
    skip_run_tests: tuple[str, ...] = ()
    expected_compile_failures: tuple[str, ...] = ()
    expected_run_failures: tuple[str, ...] = ()

    @classmethod
    def read(cls, config: Path) -> Self:
        import json5  # The suite allows comments in it. Nothing else needs this import.

        with opened(str(config)) as stream:
            text = decode(stream.read()) or ""
        try:
            return msgspec.convert(json5.loads(text), cls)
        except (ValueError, RecursionError, msgspec.ValidationError) as error:
            raise TriageError(
                f"{config} is not a config of onnx_ops: {error}.",
                "Give one such as IREE's tests/external/iree-test-suites/onnx_ops/*.json.",
            ) from error

    def expected_failures(self, folder: Path) -> dict[str, str]:
        """The names of the tests, which must be under `folder`, each with the list that has it."""
        names = dict.fromkeys(self.expected_compile_failures, COMPILE_FAILURES)
        names |= {name: RUN_FAILURES for name in self.expected_run_failures if name not in names}
        if names and not any(plain_file_in(folder, name) for name in names):
            raise TriageError(
                f"{folder} has none of the config's tests, such as {next(iter(names))}.",
                "Name the folder that those names start from, such as iree-test-suites/onnx_ops.",
            )
        return names

    def test(self, folder: Path, name: str) -> Source:
        """The test as the suite runs it: compiled, and then run unless that is skipped."""
        if name in self.skip_compile_tests:
            raise TriageError("The config skips it.", "Take it out of skip_compile_tests.")
        home = plain_file_in(folder, name)
        if not home or len(programs := sorted(home.glob("*.mlir*"))) != 1:
            raise TriageError(
                f"{folder / name} is not a test's folder, with one .mlir file.",
                "Check the name, and that the suite is at the commit that the config is for.",
            )
        run_flags = None if name in self.skip_run_tests else self.iree_run_module_flags
        case = case_of(programs[0], self.iree_compile_flags, run_flags)
        # A config may have come with a stranger's change, so it is trusted as a report is.
        trust = Trust(folder=home)
        return Source((case,), typed_tool=COMPILER, trust=trust, name=home.name, origin=name)


def case_of(program: Path, flags: tuple[str, ...], run_flags: tuple[str, ...] | None) -> ToolCase:
    """The program with the call in the flag file beside it. With no `run_flags`, without it."""
    home = program.absolute().parent

    def flag_file(name: str) -> str:
        if not (path := plain_file_in(home, name)):
            raise TriageError(f"{home} has no {name}.", "Put the file beside the program.")
        return arguments.read_own_flag_file(str(path))

    def step(tool: str, *words: str) -> Command:
        return anchored(arguments.parse([tool, *words], flag_file).command, home)

    call = None
    if run_flags is not None:
        call = call_of(step(RUNTIME, *run_flags, f"--flagfile={FLAG_FILE}"))
    return ToolCase(home / program.name, step(COMPILER, *flags), call, origin=program.name)
