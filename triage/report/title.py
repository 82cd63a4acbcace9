"""The title of an issue: one whole phrase that names the failure, the op and the pass."""

import re

from triage.folder.record import Record
from triage.kinds import wording
from triage.kinds.table import kind_of
from triage.projects.iree.targets import target_of
from triage.report.pasting import short_text

_LONGEST_MESSAGE = 120
_OUTER_OP = re.compile(r'^  %[^=\n]*= (?:torch.operator )?"?(\w+\.[\w.]+)', re.MULTILINE)
_SUPPORT = re.compile(r"const|literal|empty|fill|Construct", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"[ :]*(?:for backend[ :]*)?#[\w.]+<.*")
_CLAUSE_END = re.compile(r"(?<=\S)[:;,.] | \(")


def title(record: Record) -> str:
    """The failure in one line, after its target if few others have it."""
    if not record.failure:
        return "A reduced test case"
    target = target_of(record.case.command)
    affected = [name for name, result in record.targets.items() if result == "same"]
    is_particular = target is not None and len(affected) <= len(record.targets) // 2
    label = f"[{target.name}] " if target and is_particular else ""
    kind = kind_of(record.failure)
    what = kind.what_happened(record.failure)
    text = what if kind.is_in_results else _phrase(wording.headline(record.failure), len(what))
    ops = _few_ops(record)
    if len(ops) == 1:  # Every ONNX op goes by this one name.
        text = text.replace("'torch.operator'", f"'{ops[0]}'")
    if ops and not any(op in text for op in ops):
        text += f"{'' if text == what else ','} from {' and '.join(ops)}"
    if record.blame.pass_name and not kind.is_runaway:
        text += f" ({record.blame.pass_name})"
    return label + text[0].upper() + text[1:]


def _phrase(headline: str, start: int) -> str:
    """Up to any attribute that it prints, and then to the end of the last clause that fits."""
    text = _ATTRIBUTE.sub("", headline).rstrip(".")
    ends = [found.start() for found in _CLAUSE_END.finditer(text, start + 1, _LONGEST_MESSAGE)]
    whole = [end for end in ends if not text.count("'", 0, end) % 2]
    return text if len(text) <= _LONGEST_MESSAGE else text[: max(whole, default=start)]


def _few_ops(record: Record) -> list[str]:
    """What the function does, if one or two op names can say it."""
    named = _OUTER_OP.findall(short_text(record.case.program) or "")
    ops = list(dict.fromkeys(name for name in named if not _SUPPORT.search(name)))
    return ops if len(ops) <= 2 else []
