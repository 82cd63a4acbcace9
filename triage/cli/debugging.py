"""`--debug` and `--keep-temps`, which every verb has."""

import inspect
import logging
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer import Option

from triage.cli.request import standing_for


def _options(
    debug: Annotated[
        bool, Option("--debug", help="Log each stage, command and decision to stderr.")
    ] = False,
    keep_temps: Annotated[
        bool, Option("--keep-temps", help="Keep the scratch folders, and say where.")
    ] = False,
) -> None:
    if debug:
        handler = logging.StreamHandler()
        handler.setFormatter(logging.Formatter("%(relativeCreated)7d ms  %(message)s"))
        logging.getLogger("triage").addHandler(handler)
        logging.getLogger("triage").setLevel(logging.DEBUG)
    if keep_temps:
        from triage.system import process

        print(f"The scratch folders are kept in {process.keep_temps()}", file=sys.stderr)


def add_to_every_verb(app: typer.Typer) -> None:
    for command in app.registered_commands:
        command.callback = command.callback and _with_options(command.callback)
    for group in app.registered_groups:
        add_to_every_verb(group.typer_instance or typer.Typer())


def _with_options(verb: Callable[..., None]) -> Callable[..., None]:
    shared = inspect.signature(_options).parameters

    def command(**given: Any) -> None:
        _options(**{name: given.pop(name) for name in shared})
        verb(**given)

    return standing_for(
        verb, command, [*inspect.signature(verb).parameters.values(), *shared.values()]
    )
