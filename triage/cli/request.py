"""SOURCE, and the options that go with it in every verb that takes one."""

import inspect
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from triage.cli import options, output
from triage.execution.options import Options
from triage.system.errors import TriageError

_NAME_ONE = "Name one report, file or case folder, or put one command after `--`."


@dataclass(frozen=True)
class Request:
    """What a verb that takes a SOURCE was asked."""

    sources: list[str | list[str]]
    options: Options
    as_json: bool

    @property
    def source(self) -> str | list[str]:
        """The one SOURCE of a verb that takes no more."""
        if len(self.sources) > 1:
            raise TriageError("More than one SOURCE is given.", _NAME_ONE)
        return self.sources[0]

    @contextmanager
    def working(self) -> Iterator[Options]:
        """The options, with a progress line that lasts as long as the block."""

        with output.progress() as progress:
            yield replace(self.options, progress=progress)


def _shared(
    source: Annotated[
        list[str] | None,
        Argument(
            metavar="SOURCE",
            help="A model (.onnx, .pt2, .mlir), a command after `--`, a report (file, `-` or issue "
            "URL), a lit test, a CI log, a .py script, or a case folder.",
            show_default=False,
        ),
    ] = None,
    as_json: options.AsJson = False,
    toolchain: options.ToolchainName = None,
    run: Annotated[
        list[str] | None,
        Option(metavar="COMMAND", help="The run step, quoted. Repeat it for calls in order."),
    ] = None,
    run_prefix: Annotated[
        str | None,
        Option(
            "--runner",
            metavar="COMMAND",
            help="What goes before each run step, such as qemu-aarch64.",
        ),
    ] = None,
    against: Annotated[
        str | None,
        Option(
            metavar="X",
            help="The reference for results: onnxruntime, torch, xla, a target, a release, or "
            "quoted flags.",
        ),
    ] = None,
    target: Annotated[
        str | None, Option(metavar="NAME", help="Compile for this. [default for a model: llvm-cpu]")
    ] = None,
    inputs: Annotated[
        list[str] | None,
        Option(
            "--input",
            metavar="[NAME=]VALUE",
            help="For each argument, a .npy file, or how to seed it: 1x128,0..999,seed=7.",
        ),
    ] = None,
    seed: Annotated[
        int | None, Option(metavar="N", min=0, help="The seed for made-up inputs.")
    ] = None,
    finite: Annotated[
        bool, Option("--finite", help="The failure is a NaN or an infinity in a result.")
    ] = False,
    timeout: Annotated[
        float | None,
        Option(metavar="S", callback=options.positive, help="A step that takes longer is a hang."),
    ] = None,
    memory: Annotated[
        float | None,
        Option(
            metavar="GB", callback=options.positive, help="A step that needs more is out of memory."
        ),
    ] = None,
    slow: Annotated[
        bool,
        Option("--slow", help="The failure is being slow: for the program's size, or --against."),
    ] = False,
    rtol: Annotated[
        float | None, Option(metavar="X", min=0, help="Relative tolerance for results.")
    ] = None,
    atol: Annotated[
        float | None, Option(metavar="X", min=0, help="Absolute tolerance for results.")
    ] = None,
    jobs: options.Jobs = None,
    allow_exec: Annotated[
        bool, Option("--allow-exec", help="Run a script or a plugin that came from a report.")
    ] = False,
    python: options.Python = None,
    offline: options.Offline = False,
    find_links: options.FindLinks = None,
    nightlies: options.Nightlies = False,
    max_downloads: Annotated[
        int,
        Option(
            metavar="N", min=0, help="The most releases to fetch in looking for a report's failure."
        ),
    ] = 4,
    checkout: Annotated[
        Path | None,
        Option(
            metavar="GIT_DIR",
            help="A clone of IREE, where blame, bisect and reduce look up the source and the "
            "suspect commits.",
        ),
    ] = None,
) -> None:
    """Declares the parameters that `taking_a_source` adds to a verb."""


def options_from(**given: Any) -> Options:
    """The options for what typer has parsed, where None stands for a default."""
    given["memory"] = given.get("memory") and int(given["memory"] * 2**30)
    values: dict[str, Any] = {
        name: tuple(v) if isinstance(v, list) else v for name, v in given.items()
    }
    return Options(**{name: value for name, value in values.items() if value not in (None, ())})


def _source(words: list[str]) -> list[str | list[str]]:
    command = sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else None
    ours = words[: len(words) - len(command)] if command else words
    is_tool = bool(ours) and re.search(r"(?:iree-|-opt|-translate)[^./]*$", ours[0])
    if len(ours) > 1 and is_tool and not ours[0].startswith("-"):
        raise TriageError("The command must follow `--`.", f"Write: -- {ours[0]} ...")
    if unknown := [word for word in ours if word.startswith("-") and word != "-"]:
        raise TriageError(f"There is no option {unknown[0]}.", "See --help for the options.")
    if bool(ours) == bool(command):
        raise TriageError(
            "More than one SOURCE is given." if ours else "No SOURCE is given.", _NAME_ONE
        )
    return [command] if command else list(ours)


def taking_a_source(verb: options.Function) -> options.Function:
    """Gives `verb` the shared options, and calls it with a `Request` and then its own."""
    first, *shared = inspect.signature(_shared).parameters.values()
    own = dict(list(inspect.signature(verb).parameters.items())[1:])
    # A verb may give a name its own meaning, as `matrix` does to --target.
    shared = [each for each in shared if each.name not in own]

    @options.with_parameters([first, *own.values(), *shared])
    def command(source: list[str] | None, as_json: bool, **given: Any) -> None:
        its_own = {name: given.pop(name) for name in own}
        verb(Request(_source(source or []), options_from(**given), as_json), **its_own)

    return command
