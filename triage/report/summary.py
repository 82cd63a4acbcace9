"""What `corpus add` found, by cause: as Markdown for a tracking issue, and as one HTML page."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from triage.core.kinds.table import is_wrong_result
from triage.corpus.dedup import title_by_cause
from triage.corpus.entries import PASSES, Entry, text_in
from triage.corpus.results import Addition, Batch
from triage.execution.runner import output_name
from triage.reduction.neighbours import workarounds_in
from triage.report.issue import title
from triage.report.steps import steps
from triage.report.sweep import legal_in_markup
from triage.report.templating import render, shell
from triage.system.privacy import without_folders

_LONGEST_ISSUE = 65_000
"""What GitHub takes for an issue or a comment, in characters. A job summary may be longer."""
_FEWEST_TESTS, _MOST_CAUSES = 40, 200
_MOST_LINES, _LONGEST_CASE = 40, 4000


@dataclass(frozen=True)
class CauseRow:
    """The sources that fail for one cause. Without an `entry`, none of them has been reduced."""

    title: str
    entry: Entry | None
    additions: list[Addition]

    @property
    def standing(self) -> str:
        """Whether the corpus knew it."""
        if not self.entry:
            return "not reduced"
        return (
            "new" if any(each.filed and each.filed.is_new for each in self.additions) else "known"
        )

    @property
    def trigger(self) -> tuple[str, ...]:
        return self.entry.record.needs if self.entry else ()

    @property
    def explanation(self) -> list[str]:
        """The cause, the trigger, and any reason why it may be no bug."""
        if not (record := self.entry and self.entry.record):
            return []
        failure, cause = record.failure, record.blame.cause
        said = [cause.reason] if cause else []
        if failure and is_wrong_result(failure):  # Its title has no message.
            said.append(f"In the case, {failure.message}.")
        return [*said, *self.trigger, *record.doubts, *filter(None, [record.unconfirmed])]

    @property
    def workarounds(self) -> Iterator[str]:
        record = self.entry.record if self.entry else None
        yield from workarounds_in(self.trigger)
        if record and record.newest and record.newest[1] == PASSES:
            yield f"Upgrade to {record.newest[0]}."

    @property
    def program(self) -> str | None:
        """The reduced program, if it is short enough to paste."""
        entry = self.entry
        text = text_in(entry, entry.record.case.program.name, _LONGEST_CASE) if entry else ""
        return text if 0 < len(text) < _LONGEST_CASE and text.count("\n") <= _MOST_LINES else None

    @property
    def command(self) -> str:
        if not (record := self.entry and self.entry.record):
            return ""
        program, output = record.case.program.name, output_name(record.case.command)
        return " && ".join(map(shell, steps(record, program, output)))


def causes_of(batch: Batch) -> list[CauseRow]:
    """The commonest first."""
    groups = defaultdict[object, list[Addition]](list)
    for number, each in enumerate(batch.additions):
        if each.filed:
            groups[each.filed.entry.folder].append(each)
        elif each.sighting:
            groups[each.sighting.cause if each.sighting.is_telling else number].append(each)
    return sorted(map(_row, groups.values()), key=lambda row: -len(row.additions))


def _row(additions: list[Addition]) -> CauseRow:
    if filed := additions[0].filed:
        record, target = filed.entry.record, filed.entry.target
        # The label says that few other targets have it, which is known only if they were tried.
        text = title(record).removeprefix("" if record.targets else f"[{target}] ")
        return CauseRow(text, filed.entry, additions)
    assert additions[0].sighting
    return CauseRow(title_by_cause(additions[0].sighting.failure), None, additions)


def by_remark(additions: Iterable[Addition]) -> dict[str, list[str]]:
    """The origins for each reason why a source was not added, and for each note on one."""
    origins = defaultdict(list)
    for each in additions:
        for remark in filter(None, (each.problem, *each.notes)):
            origins[without_folders(str(remark))].append(each.origin)
    return dict(sorted(origins.items(), key=lambda item: -len(item[1])))


def markdown(batch: Batch) -> str:
    """Fits an issue: if need be, long lists of tests are cut, and then the rarest causes."""
    values = _values(batch)
    tests = rows = len(batch.additions)
    while len(text := render("summary.md", **values, tests=tests, rows=rows)) > _LONGEST_ISSUE:
        if tests > _FEWEST_TESTS:
            tests = max(tests // 2, _FEWEST_TESTS)
        else:
            rows = min(rows, _MOST_CAUSES) * 19 // 20
    return text


def html(batch: Batch) -> str:
    return legal_in_markup(render("summary.html", **_values(batch)))


def _values(batch: Batch) -> dict[str, object]:
    unseen = [each for each in batch.additions if not (each.filed or each.sighting)]
    sections = {
        "Not failing this way": by_remark(each for each in unseen if each.does_not_fail),
        "Not added": by_remark(each for each in unseen if not each.does_not_fail),
    }
    releases = dict.fromkeys(each.sighting.release for each in batch.additions if each.sighting)
    return {
        "batch": batch,
        "causes": causes_of(batch),
        "sections": {title: remarks for title, remarks in sections.items() if remarks},
        "releases": list(releases),
        "by_remark": by_remark,
    }
