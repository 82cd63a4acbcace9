"""The command line: parse arguments, call one workflow, print."""

import gc
import itertools
import signal
import sys
from contextlib import suppress
from typing import Annotated

import typer

from triage.cli.output import complain, guarded_streams, print_json
from triage.cli.verbs import Verbs
from triage.system.errors import DoesNotFailError, TriageError

app = typer.Typer(
    cls=Verbs,
    help="Reproduce, minimize and audit IREE failures.",
    epilog="Example: iree-triage reduce model.onnx",
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


def _print_version(is_asked: bool) -> None:
    if not is_asked:
        return
    from importlib.metadata import version

    from triage.projects.iree import find

    line = f"iree-triage {version('iree-triage')}"
    with suppress(TriageError):
        line += f" (with {find.installed().description})"
    typer.echo(line)
    raise typer.Exit


@app.callback()
def _before_the_verb(
    version: Annotated[
        bool,
        typer.Option(
            "--version",
            callback=_print_version,
            is_eager=True,
            help="Show the version, and that of the IREE installed with it.",
        ),
    ] = False,
) -> None:
    pass


def main() -> None:
    gc.set_threshold(50_000)  # Imports and parsed IR make many objects, and little garbage.
    # SIGINT too, which a script's background jobs inherit as ignored.
    for each in (signal.SIGINT, signal.SIGTERM):
        signal.signal(each, signal.default_int_handler)
    try:
        with guarded_streams():
            _answer()
    finally:
        # After an interrupt inside any `exec`, as of a dataclass, CPython ends by SIGINT in place
        # of our exit status, unless another `exec` has run since.
        exec("")


def _answer() -> None:
    try:
        app()
    except (TriageError, OSError) as error:
        complain(error)
        if "--json" in itertools.takewhile(lambda word: word != "--", sys.argv):
            print_json({"error": str(error)})
        sys.exit(1 if isinstance(error, DoesNotFailError) else 2)
