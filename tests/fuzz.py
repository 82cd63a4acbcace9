"""Fuzzes one reader with atheris (`pip install atheris`), outside CI.

python -m tests.fuzz {report,command,log,ir,binary} SEED_FOLDER [CPU_SECONDS]
"""

import contextlib
import os
import sys
import tempfile
import time
from pathlib import Path

import lief  # noqa: F401 (it cannot be loaded once the fuzzer is)

# isort: split
import atheris

with atheris.instrument_imports(include=["triage", "reducers"]):
    from reducers.mlir import parser
    from triage import Options
    from triage.core.failure.logs import read_failures
    from triage.core.kinds.table import signature_of
    from triage.execution.gate import Trust
    from triage.projects import arguments
    from triage.sources.commands.placing import placed
    from triage.sources.reading import read_source
    from triage.system.binary.model import UnreadableError
    from triage.system.binary.read import read_binaries
    from triage.system.errors import TriageError

FOLDER = Path(tempfile.mkdtemp())
SLOWEST_SECONDS = 3


def saved(name, data):
    (FOLDER / name).write_bytes(data)
    return FOLDER / name


def report(data):
    read_source(str(saved("report.md", data)), Options(offline=True))


def command(data):
    words = arguments.split_words(data.decode(errors="replace"))
    invocation = arguments.parse(["iree-compile", *words], lambda name: name)
    placed(invocation.command, lambda _name: None, Trust())


def log(data):
    for failure in read_failures(data.decode(errors="replace")):
        signature_of(failure)


def ir(data):
    with contextlib.suppress(parser.ParseError):
        assert parser.read(saved("generic.mlir", data)).size


def binary(data):
    with contextlib.suppress(UnreadableError):
        read_binaries(saved("library.so", data))


def main(name, seeds, budget="600"):
    reader = {each.__name__: each for each in (report, command, log, ir, binary)}[name]
    runs = 0

    def run(data):
        nonlocal runs
        started, runs = time.process_time(), runs + 1
        if started > float(budget):
            print(f"{name}: {runs} inputs, no fault", flush=True)
            os._exit(0)
        with contextlib.suppress(TriageError):
            reader(data)
        assert time.process_time() - started < SLOWEST_SECONDS

    atheris.Setup([name, "-timeout=3600", "-max_len=20000", seeds], run)
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
