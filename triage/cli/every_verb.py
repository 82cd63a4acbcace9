"""What every verb has: `--debug`, `--keep-temps`, and help with its options in groups."""

import inspect
import logging
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer import Option
from typer.core import TyperCommand

from triage.cli.request import standing_for

_GROUPS = {
    "Arguments": (),
    "Options": (),
    "What to compile with": ("--toolchain", "--target", "--python", "--checkout"),
    "How to run it": ("--run", "--runner", "--input", "--seed"),
    "What counts as a failure": (
        *("--against", "--rtol", "--atol", "--finite", "--timeout", "--memory", "--slow"),
    ),
    "Consent and downloads": (
        *("--allow-exec", "--offline", "--nightlies", "--find-links", "--max-downloads"),
    ),
    "Finding out more": ("--debug", "--keep-temps", "--help"),
}
"""The sections of a verb's help. An option that none lists is in Options."""
_FEWEST_TO_GROUP = 12


class _Verb(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {title: [] for title in _GROUPS}
        parameters = self.get_params(ctx)
        for parameter in parameters:
            titles = (t for t, names in _GROUPS.items() if not {*names}.isdisjoint(parameter.opts))
            title = next(titles, "Options") if len(parameters) >= _FEWEST_TO_GROUP else "Options"
            if row := parameter.get_help_record(ctx):
                is_argument = parameter.param_type_name == "argument"
                sections["Arguments" if is_argument else title].append(row)
        for title, rows in sections.items():
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)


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
        # Without a short help of its own, a summary is cut off with dots.
        command.cls, command.short_help = _Verb, inspect.getdoc(command.callback)
    for group in app.registered_groups:
        verbs = group.typer_instance or typer.Typer()
        group.short_help = verbs.info.help
        add_to_every_verb(verbs)


def _with_options(verb: Callable[..., None]) -> Callable[..., None]:
    shared = inspect.signature(_options).parameters

    def command(**given: Any) -> None:
        _options(**{name: given.pop(name) for name in shared})
        verb(**given)

    return standing_for(
        verb, command, [*inspect.signature(verb).parameters.values(), *shared.values()]
    )
