"""The table of verbs, and what every verb has: `--debug`, `--keep-temps` and grouped help.

A verb's module is imported only when the verb is called, so that no verb waits for another's.
"""

import importlib
import inspect
import logging
import sys
from typing import Annotated, Any, NamedTuple

import typer
from typer import Option
from typer.core import TyperCommand, TyperGroup

from triage.cli.options import with_parameters


class Verb(NamedTuple):
    """`function` is `module.name` in this package. A group of verbs has none."""

    function: str | None
    summary: str
    example: str


_COMMAND = "-- iree-compile model.mlir --iree-hal-target-device=vulkan"
VERBS = {
    "repro": Verb(
        "repro.repro",
        "Does it fail, and as reported? Runs a report on its own release and on yours.",
        "report.md",
    ),
    "reduce": Verb(
        "reduce.reduce",
        "Find the smallest case that fails this way, and write it up as an issue.",
        _COMMAND,
    ),
    "workaround": Verb(
        "workaround.workaround",
        "What avoids the failure? Repairs a model, and tries flags, releases and targets.",
        _COMMAND,
    ),
    "symbolize": Verb(
        "symbolize.symbolize",
        "Name the functions in a pasted stack dump, and the release that printed it.",
        "crash.log",
    ),
    "bisect": Verb("bisect.bisect", "Which release broke it, and which fixed it?", "model-reduced"),
    "matrix": Verb(
        "matrix.matrix",
        "Which targets have it? Tries llvm-cpu, vmvx, vulkan, cuda, hip and metal.",
        "model-reduced --arch hip=gfx942,gfx1100 --opt-level O0,O3",
    ),
    "blame": Verb(
        "blame.blame",
        "Which phase, dispatch and pass fail? Which pass made this op?",
        "report.md --op hal.fence.create",
    ),
    "audit": Verb(
        "audit.audit",
        "Say whether binaries will load and work together.",
        "--host iree-compile build/libMyPlugin.so",
    ),
    "corpus": Verb(
        None, "Keep known failures, one case for each bug, and see which still fail.", "list"
    ),
    "corpus add": Verb(
        "corpus_add.add",
        "Group the failures of sources, folders and logs by cause, and keep one case for each.",
        "ci.log reports/ --corpus bugs --summary causes.md",
    ),
    "corpus list": Verb(
        "corpus_list.list_",
        "Show the cases, their recorded state, and which are possibly related.",
        "--corpus bugs",
    ),
    "corpus run": Verb(
        "corpus_run.run",
        "Check each case against what was recorded. Exits 1 if something changed.",
        "--corpus bugs --toolchain 3.9.0,3.14.0 --html bugs.html",
    ),
    "toolchain": Verb(None, "List, install and remove releases of IREE.", "install 3.9.0"),
    "toolchain list": Verb("toolchain.list_", "Show the releases on this machine.", "--all"),
    "toolchain install": Verb(
        "toolchain.install", "Download releases into the cache, or mend damaged ones.", "3.9.0"
    ),
    "toolchain remove": Verb("toolchain.remove", "Delete releases from the cache.", "3.9.0"),
}
_SECTIONS = {
    "Arguments": "",
    "Options": "",
    "Which tools to use": "--toolchain --target --python --checkout",
    "How to run it": "--run --runner --input --seed",
    "What counts as a failure": "--against --rtol --atol --finite --timeout --memory --slow",
    "Consent and downloads": "--allow-exec --offline --nightlies --find-links --max-downloads",
    "Finding out more": "--debug --keep-temps --help",
}
"""The sections of a verb's help. An option that none lists is in Options."""
_FEWEST_TO_GROUP = 12


class Verbs(TyperGroup):
    """The program, or a group of verbs. It lists their summaries, and loads the one called."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        for words, verb in VERBS.items():
            group, _, name = words.rpartition(" ")
            if group == (self.name or ""):
                self.add_command(TyperCommand(name, short_help=verb.summary))

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name, listed, rest = super().resolve_command(ctx, args)
        return name, listed and _loaded(f"{self.name or ''} {name}".strip()), rest


class _Command(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {title: [] for title in _SECTIONS}
        parameters = self.get_params(ctx)
        for parameter in parameters:
            titles = (t for t, names in _SECTIONS.items() if {*names.split()} & {*parameter.opts})
            title = next(titles, "Options") if len(parameters) >= _FEWEST_TO_GROUP else "Options"
            if row := parameter.get_help_record(ctx):
                is_argument = parameter.param_type_name == "argument"
                sections["Arguments" if is_argument else title].append(row)
        for title, rows in sections.items():
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)


def _loaded(words: str) -> Any:
    """The command, or the group, for a row of the table."""
    verb = VERBS[words]
    told: dict[str, Any] = {"help": verb.summary, "name": words.split()[-1]}
    told["epilog"] = f"\b\nExample: iree-triage {words} {verb.example}"  # \b: never wrapped.
    if not verb.function:
        return Verbs(**told, no_args_is_help=True, rich_markup_mode=None)
    module, _, name = verb.function.partition(".")
    function = getattr(importlib.import_module(f"triage.cli.{module}"), name)
    own, shared = inspect.signature(function).parameters, inspect.signature(_debugging).parameters
    app = typer.Typer(add_completion=False, rich_markup_mode=None)

    # A compiler's flag with no `--` before it must reach the verb, which says what is missing.
    @app.command(**told, cls=_Command, context_settings={"ignore_unknown_options": "source" in own})
    @with_parameters([*own.values(), *shared.values()])
    def command(**given: Any) -> None:
        _debugging(**{name: given.pop(name) for name in shared})
        function(**given)

    return typer.main.get_command(app)


def _debugging(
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
