"""What the corpus verbs print."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from triage.cli.output import inert, say
from triage.cli.tables import say_table
from triage.corpus.dedup import related
from triage.corpus.entries import Corpus, Status
from triage.report.listing import entry_json, state_of, title_of

if TYPE_CHECKING:
    from triage.corpus.results import Addition, Batch, Cell, Sweep

_MOST_NAMED = 3
_STYLES = {
    Status.STILL_FAILING: "red",
    Status.FIXED: "green",
    Status.FAILING_DIFFERENTLY: "yellow",
    Status.REGRESSED: "bold red",
    Status.CANNOT_RUN: "dim",
    Status.NOT_AFFECTED: "",
}


def batch_json(batch: "Batch") -> dict[str, object]:
    from triage.report.summary import causes_of

    causes = [
        {
            "title": cause.title,
            "count": len(cause.additions),
            "case": cause.entry and cause.entry.name,
            "standing": cause.standing,
            "trigger": cause.trigger,
            "workarounds": list(cause.workarounds),
            "origins": [each.origin for each in cause.additions],
        }
        for cause in causes_of(batch)
    ]
    sources = list(map(_addition_json, batch.additions))
    corpus = str(batch.corpus)
    return {"corpus": corpus, "sources": sources, "causes": causes, "ignored": batch.ignored}


def _addition_json(addition: "Addition") -> dict[str, object]:
    filed = addition.filed
    return {
        "origin": addition.origin,
        "outcome": _outcome(addition),
        "reduced": addition.is_reduced,
        "case": filed and entry_json(filed.entry),
        "related": filed.related if filed else (),
        "reason": addition.problem and str(addition.problem),
        "notes": addition.notes,
    }


def say_batch(batch: "Batch") -> None:
    """Prints what became of one source or, of several, the table of their causes."""
    from triage.report.summary import by_remark, causes_of

    additions, causes = batch.additions, causes_of(batch)
    if len(additions) == 1 and (filed := additions[0].filed):
        how = "new case" if filed.is_new else "the same bug as"
        more = ", and now its smallest case" if filed.is_smaller else ""
        say(f"{_line(additions[0].origin)}: {how} {filed.entry.name}{more}", "bold")
        say(f"  {_line(title_of(filed.entry))}")
        if filed.related:
            say(f"  possibly related: {_some(filed.related)}")
    elif causes:
        rows = [
            (str(len(c.additions)), c.standing, c.entry.name if c.entry else "-", c.title)
            for c in causes
        ]
        say_table([("count", "corpus", "case", "cause"), *rows])
    for remark, origins in by_remark(additions).items():
        say(f"\n{_line(remark)}", "yellow")
        say(f"  {len(origins)}: {_some(origins)}")
    if batch.ignored:
        say(f"\nThese are no reports, and were left out: {_some(batch.ignored)}.")
    filings = [addition.filed for addition in additions if addition.filed]
    new, left = sum(filed.is_new for filed in filings), len(additions) - len(filings)
    say(f"\n{batch.corpus}: {new} new, {len(filings) - new} known already, {left} not added.")


def say_corpus(corpus: Corpus) -> None:
    near = related(corpus.entries)
    rows = [("case", "state", "target", "ops", "origins", "failure")]
    for entry in corpus.entries:
        sizes = (str(entry.record.ops_after or "-"), str(len(entry.record.origins)))
        rows.append((entry.name, state_of(entry), entry.target or "-", *sizes, title_of(entry)))
    say_table(rows)
    if any(near.values()):
        groups = dict.fromkeys(tuple(sorted([name, *near[name]])) for name in near if near[name])
        print("\nPossibly related:", *(f"  {_line(', '.join(g))}" for g in groups), sep="\n")
    _say_damage(corpus)
    say(f"\n{len(corpus.entries)} in {corpus.folder}.")


def say_sweep(done: "Sweep", *, updated: bool) -> None:
    from triage.report.sweep import explanation, status_words

    rows = [[(str(title), "bold") for title in ("case", *done.columns)]]
    for entry, cells in zip(done.corpus.entries, done.rows, strict=True):
        rows.append([(entry.name, ""), *map(_cell_text, cells)])
    say_table(rows)
    say()
    for cell in done.changes:
        say(_line(f"* {cell.entry.name} on {cell.column}: {explanation(cell)}"))
    obstacles = defaultdict(list)
    for cell in done.cells:
        if cell.standing.status is Status.CANNOT_RUN and not cell.standing.changed:
            obstacles[cell.column, cell.finding.detail].append(cell.entry.name)
    for (column, why), names in obstacles.items():
        say(_line(f"{_some(names)} cannot run on {column}: {why}"), "dim")
    _say_damage(done.corpus)
    counts = ", ".join(f"{count} {status_words(status)}" for status, count in done.counts.items())
    cached = sum(cell.cached for cell in done.cells)
    say(f"{counts or 'Nothing ran'}{f' ({cached} from earlier sweeps)' if cached else ''}.")
    if done.changes:
        advice = "now recorded" if updated else "--update records that"
        say(f"{len(done.changes)} changed (*); {advice}.", "bold")
    elif not done.corpus.damaged and not done.unanswered:
        say("Nothing changed.", "bold")


def _outcome(addition: "Addition") -> str:
    if not (filed := addition.filed):
        return "does-not-fail" if addition.does_not_fail else "cannot-tell"
    return "new" if filed.is_new else "smaller" if filed.is_smaller else "known"


def _cell_text(cell: "Cell") -> tuple[str, str]:
    from triage.report.sweep import status_words

    status = cell.standing.status
    return status_words(status) + " *" * cell.standing.changed, _STYLES[status]


def _say_damage(corpus: Corpus) -> None:
    for each in corpus.damaged:
        say(_line(f"{each.name} cannot run: {each.problem}"), "yellow")


def _some(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return _line(", ".join(names[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else ""))


def _line(text: object) -> str:
    return inert(" ".join(str(text).split()))
