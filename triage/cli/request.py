"""SOURCE, and the options that go with it in every verb that takes one."""

import functools
import inspect
import math
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, BadParameter, Option

from triage.cli import options
from triage.system.errors import TriageError

if TYPE_CHECKING:
    from triage.execution.options import Options

# So that a command with no `--` before it reaches `_source`, which says what is missing.
SETTINGS = {"ignore_unknown_options": True}
_NAME_ONE = "Name one report, file or case folder, or put one command after `--`."


@dataclass(frozen=True)
class Request:
    """What a verb that takes a SOURCE was asked."""

    sources: list[str | list[str]]
    options: "Options"
    as_json: bool

    @property
    def source(self) -> str | list[str]:
        """The one SOURCE of a verb that takes no more."""
        if len(self.sources) > 1:
            raise TriageError("More than one SOURCE is given.", _NAME_ONE)
        return self.sources[0]

    @contextmanager
    def working(self) -> Iterator["Options"]:
        """The options, with a progress line that lasts as long as the block."""
        from triage.cli import output

        with output.progress() as progress:
            yield replace(self.options, progress=progress)


def positive(value: float | None) -> float | None:
    """Checks that an option's value is a finite number above 0."""
    if value is not None and not 0 < value < math.inf:
        raise BadParameter("must be a number above 0")
    return value


def _request(
    source: Annotated[
        list[str] | None,
        Argument(
            metavar="SOURCE",
            help="A model (.onnx, .pt2, .mlir), a command after `--`, a report (file, `-` or issue "
            "URL), a .py script, or a case folder.",
            show_default=False,
        ),
    ] = None,
    as_json: options.AsJson = False,
    toolchain: options.ToolchainName = None,
    run: Annotated[
        list[str] | None,
        Option(metavar="COMMAND", help="The run step, quoted. Repeat it for calls in order."),
    ] = None,
    runner: Annotated[
        str | None,
        Option(metavar="COMMAND", help="What goes before each run step, such as qemu-aarch64."),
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
    seed: Annotated[int | None, Option(min=0, help="The seed for made-up inputs.")] = None,
    finite: Annotated[
        bool, Option("--finite", help="The failure is a NaN or an infinity in a result.")
    ] = False,
    timeout: Annotated[
        float | None,
        Option(metavar="S", callback=positive, help="A step that takes longer is a hang."),
    ] = None,
    memory: Annotated[
        float | None,
        Option(metavar="GB", callback=positive, help="A step that needs more is out of memory."),
    ] = None,
    slow: Annotated[
        bool,
        Option("--slow", help="The failure is being slow: for the program's size, or --against."),
    ] = False,
    rtol: Annotated[float | None, Option(min=0, help="Relative tolerance for results.")] = None,
    atol: Annotated[float | None, Option(min=0, help="Absolute tolerance for results.")] = None,
    jobs: options.Jobs = None,
    allow_exec: Annotated[
        bool, Option("--allow-exec", help="Run a script or a plugin that came from a report.")
    ] = False,
    python: options.Python = None,
    offline: options.Offline = False,
    find_links: options.FindLinks = None,
    nightlies: options.Nightlies = False,
    max_downloads: Annotated[
        int, Option(min=0, help="The most releases to fetch in looking for a report's failure.")
    ] = 4,
    checkout: Annotated[
        Path | None,
        Option(
            metavar="GIT_DIR",
            help="A clone of IREE, where blame, bisect and reduce look up the source and the "
            "suspect commits.",
        ),
    ] = None,
) -> Request:
    words = _source(source or [])
    from triage.execution.options import Options

    chosen = Options(
        toolchain=toolchain,
        run=tuple(run) if run else None,
        run_prefix=runner,
        against=against,
        target=target,
        inputs=tuple(inputs or ()),
        seed=seed,
        finite=finite,
        timeout=timeout,
        memory=int(memory * 2**30) if memory else None,
        slow=slow,
        rtol=rtol,
        atol=atol,
        allow_exec=allow_exec,
        python=python,
        offline=offline,
        find_links=tuple(find_links or ()),
        nightlies=nightlies,
        max_downloads=max_downloads,
        checkout=checkout,
    )
    return Request(words, replace(chosen, jobs=jobs) if jobs else chosen, as_json)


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


def taking_a_source(verb: Callable[..., None]) -> Callable[..., None]:
    """Gives `verb` the shared options, and calls it with a `Request` and then its own."""
    source, *shared = inspect.signature(_request).parameters.values()
    own = list(inspect.signature(verb).parameters.values())[1:]
    # A verb may give a name its own meaning, as `matrix` does to --target.
    shared = [each for each in shared if each.name not in {parameter.name for parameter in own}]

    def command(**given: Any) -> None:
        request = _request(**{each.name: given.pop(each.name) for each in (source, *shared)})
        verb(request, **given)

    return standing_for(verb, command, [source, *own, *shared])


def standing_for(
    verb: Callable[..., None], command: Callable[..., None], parameters: list[inspect.Parameter]
) -> Callable[..., None]:
    """`command` with the name and help of `verb`, and these parameters for typer to read."""
    functools.update_wrapper(command, verb)
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command
