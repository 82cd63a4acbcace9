"""A corpus's cases in words and as JSON. Quick to import, since listing must be."""

from triage.core.kinds.table import signature_of
from triage.corpus.dedup import related, title_by_cause
from triage.corpus.entries import CANNOT_RUN, DIFFERENT, PASSES, SAME, Corpus, Entry, history_of

_STATES = {SAME: "open", DIFFERENT: "fails differently", PASSES: "fixed", CANNOT_RUN: "cannot run"}


def title_of(entry: Entry) -> str:
    failure = entry.record.failure
    return title_by_cause(failure) if failure else "judged by its own test"


def state_of(entry: Entry) -> str:
    """Whether the bug is open or fixed, on the newest release that is recorded."""
    return _STATES.get(list(history_of(entry).values())[-1], "unknown")


def entry_json(entry: Entry) -> dict[str, object]:
    record, failure = entry.record, entry.record.failure
    return {
        "name": entry.name,
        "folder": str(entry.folder),
        "title": title_of(entry),
        "state": state_of(entry),
        "stage": failure and failure.stage,
        "kind": failure and failure.kind,
        "signature": failure and str(signature_of(failure)),
        "pass": record.blame.pass_name,
        "target": entry.target,
        "toolchain": record.toolchain,
        "ops": record.ops_after,
        "origins": record.origins,
        "releases": history_of(entry),
    }


def corpus_json(corpus: Corpus) -> dict[str, object]:
    near = related(corpus.entries)
    return {
        "corpus": str(corpus.folder),
        "cases": [entry_json(entry) | {"related": near[entry.name]} for entry in corpus.entries],
        "damaged": [{"name": each.name, "problem": each.problem} for each in corpus.damaged],
    }
