"""`iree-triage corpus list`, and what the verbs of a corpus share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Option

from triage.cli import output
from triage.cli.options import AsJson
from triage.cli.output import inert, say, say_table
from triage.corpus.dedup import related
from triage.corpus.entries import Corpus, read_corpus, shipped_corpus, users_corpus
from triage.report.listing import corpus_json, state_of, title_of
from triage.system.errors import TriageError

_MOST_NAMED = 3
CorpusFolder = Annotated[
    Path | None,
    Option(
        "--corpus",
        metavar="DIR",
        help="The corpus. [default: $IREE_TRIAGE_CORPUS, else one in your data folder]",
    ),
]
Shipped = Annotated[bool, Option("--shipped", help="Use the corpus that comes with iree-triage.")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Send whole cases to this Dask scheduler's workers.")
]


def list_(corpus: CorpusFolder = None, shipped: Shipped = False, as_json: AsJson = False) -> None:

    found = read_corpus(chosen_corpus(corpus, shipped=shipped))
    if as_json:
        output.print_json(corpus_json(found))
    else:
        _say_corpus(found)


def _say_corpus(corpus: Corpus) -> None:
    near = related(corpus.entries)
    rows = [("case", "state", "target", "ops", "origins", "failure")]
    for entry in corpus.entries:
        sizes = (str(entry.record.ops_after or "-"), str(len(entry.record.origins)))
        rows.append((entry.name, state_of(entry), entry.target or "-", *sizes, title_of(entry)))
    say_table(rows)
    if any(near.values()):
        groups = dict.fromkeys(tuple(sorted([name, *near[name]])) for name in near if near[name])
        print("\nPossibly related:", *(f"  {one_line(', '.join(g))}" for g in groups), sep="\n")
    say_damage(corpus)
    say(f"\n{len(corpus.entries)} in {corpus.folder}.")


def chosen_corpus(corpus: Path | None, *, shipped: bool) -> Path:

    if shipped and corpus:
        raise TriageError("--shipped and --corpus each name a corpus.", "Give one of them.")
    return shipped_corpus() if shipped else corpus or users_corpus()


def say_damage(corpus: Corpus) -> None:
    for each in corpus.damaged:
        say(one_line(f"{each.name} cannot run: {each.problem}"), "yellow")


def some(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return one_line(", ".join(names[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else ""))


def one_line(text: object) -> str:
    return inert(" ".join(str(text).split()))
