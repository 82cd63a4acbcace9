"""What the user's sources stand for: the files of a folder, the failures of a log, a suite."""

import os
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from triage.core.case import Command
from triage.execution.gate import Trust
from triage.execution.options import Options
from triage.projects.arguments import IR_SUFFIXES, parse_flags
from triage.projects.flag_roles import is_file
from triage.projects.table import DEFAULT
from triage.reproduction.models import read_bare_ir
from triage.reproduction.sources import SourceName, open_source
from triage.sources.build_log import LoggedFailure, failures_in, local_step
from triage.sources.commands.typed import read_run
from triage.sources.fetch.attachments import MOST_BYTES, Attachments
from triage.sources.folder.record import CASE_FILE
from triage.sources.models.importing import frontend_for
from triage.sources.source import Source
from triage.sources.suite import FLAG_FILE, Suite, case_of
from triage.sources.text.document import clean
from triage.system import process
from triage.system.errors import NeedsConsentError, TriageError
from triage.system.files import STDIN, decode
from triage.system.privacy import without_folders

_REPORT_SUFFIXES = (".md", ".txt", ".log")
_NO_SOURCES = re.compile(r"(?i)(?:readme|cmakelists|lit|conftest|__init__)\.|license|requirements")
# A test's flags, labels and expected values have no line that tells of a tool or a failure.
_OF_A_REPORT = re.compile(rb"(?im)^(?![ \t]*(?:--|#)).*(?:iree|mlir|tvm|func\.|error:|failed)")
_OF_A_POST = re.compile(r"```|\bfunc\.func\b|^(?:\S+ )?commented ", re.MULTILINE)
_OF_A_CASE = ("issue.md", "repro.sh", "test.mlir")
_BLAND = ("report", "issue", "input", "model", "module", "repro", "reduced", "main", "test", "case")


@dataclass(frozen=True)
class Member:
    """One source of a batch. Without an `origin`, reading it tells where it is from."""

    source: SourceName
    origin: str | None = None
    is_found: bool = False
    """Whether we found it in a folder, so that the user does not vouch for it."""
    listed_in: str | None = None
    """The list of a suite's config that expects it to fail."""

    def __str__(self) -> str:
        name = str(self.source)
        return self.origin or ("/".join(Path(name).parts[-2:]) if self.is_found else name)


@dataclass
class Gathered:
    """The members of a batch, and the files of its folders that are only a test's data."""

    members: list[Member] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    is_batch: bool = False
    """False if the user named one source, which stands for itself."""


@dataclass(frozen=True)
class Opened:
    """A source that has been read. `origin` is a URL, or a file with its folder's name."""

    origin: str
    name: str
    source: Source
    options: Options
    listed_in: str | None = None


def gather(sources: Sequence[SourceName], options: Options, *, has_flags: bool = False) -> Gathered:
    """The members that the sources stand for.

    IR beside a report is part of that report, unless the user `has_flags` for it.
    """
    found = Gathered(is_batch=len(sources) > 1)
    for source in sources:
        path = Path(source) if isinstance(source, str | os.PathLike) else None
        if path and os.path.isdir(path) and not _is_case(path):  # noqa: PTH112
            if not (paths := list(_sources_in(path, found.ignored, has_flags=has_flags))):
                raise TriageError(
                    f"{source} holds no report, model or case folder.",
                    "Reports end in .md, .txt or .log, and models in .mlir, .mlirbc or .onnx.",
                )
            members = [Member(each, is_found=True) for each in paths]
        else:
            members = [Member(source)]
        members = [part for member in members for part in _failures_of(member, options)]
        found.is_batch |= len(members) > 1 or members[0].is_found
        found.members += members
    return found


def gather_suite(config: Path, sources: Sequence[SourceName]) -> Gathered:
    """The tests that the config expects to fail. The one source is the folder that has them."""
    if len(sources) > 1 or not Path(str(sources[0])).is_dir():
        raise TriageError(
            "--suite takes one SOURCE, which is a folder.",
            "Name the folder that the config's names start from, such as onnx_ops.",
        )
    suite, folder, found = Suite.read(config), Path(str(sources[0])), Gathered(is_batch=True)
    for name, listed_in in suite.expected_failures(folder).items():
        try:
            test = suite.test(folder, name)
        except TriageError as error:
            test = Source(missing=str(error))
        found.members.append(Member(test, name, listed_in=listed_in))
    return found


def _is_case(folder: Path) -> bool:
    """A case that has lost its record is still one, and reading it says what is amiss."""
    return (folder / CASE_FILE).exists() or all((folder / n).exists() for n in _OF_A_CASE)


def _sources_in(folder: Path, ignored: list[str], *, has_flags: bool) -> Iterator[Path]:
    for parent, subfolders, names in os.walk(folder):
        if CASE_FILE in names:
            subfolders.clear()
            yield Path(parent)
            continue
        subfolders[:] = sorted(name for name in subfolders if not name.startswith((".", "__")))
        paths = [Path(parent, name) for name in sorted(names) if not name.startswith(".")]
        paths = [path for path in paths if is_file(path)]
        data = set(filter(_is_data, paths))
        ignored += (str(p.relative_to(folder)) for p in paths if p in data)
        paths = [path for path in paths if path not in data]
        reports = [path for path in paths if path.suffix.lower() in _REPORT_SUFFIXES]
        yield from reports
        for path in paths:
            is_program = path.suffix.lower() in IR_SUFFIXES or frontend_for(path.name)
            if path.suffix == ".py" or (
                is_program and (has_flags or not _is_attached(path, reports))
            ):
                yield path


def _is_data(path: Path) -> bool:
    if path.suffix.lower() not in (*_REPORT_SUFFIXES, ".py"):
        return False
    if _NO_SOURCES.match(path.name) or is_file(path.with_name(FLAG_FILE)):
        return True
    # Without the zeros, text in UTF-16 can be searched too.
    return path.suffix.lower() == ".txt" and not _OF_A_REPORT.search(
        _start_of(path).replace(b"\0", b"")
    )


def _failures_of(member: Member, options: Options) -> list[Member]:
    """Each failure, if the member is a log of several or a zip of logs. Else the member itself."""
    if not isinstance(member.source, str | os.PathLike):
        return [member]
    path = Path(name := os.fspath(member.source))
    suffix, folder = path.suffix.lower(), path.absolute().parent
    is_pipe = name == STDIN or ("://" not in name and os.path.exists(name) and path.is_fifo())  # noqa: PTH110
    is_other = suffix in (*IR_SUFFIXES, ".md", ".py") or frontend_for(name)
    if is_other or not (is_pipe or is_file(path)):
        return [member]
    from triage.sources.reading import text_of  # Slow to import, and a command needs none.

    try:
        logs = _logs_in_zip(path) if suffix == ".zip" else {path.name: text_of(name)}
    except TriageError as error:
        if is_pipe:
            raise
        return [Member(Source(missing=str(error)), str(member)) if suffix == ".zip" else member]
    if is_pipe:  # It can be read only once.
        folder, logs = process.lasting_scratch(), {"stdin": logs[path.name]}
        (folder / "report").write_text(logs["stdin"], "utf-8")
        member = Member(folder / "report", "stdin")
    texts = {log: clean(text) for log, text in logs.items() if re.search("FAIL|Test +#", text)}
    failures = [(log, each) for log, text in texts.items() for each in failures_in(text)]
    if suffix == ".zip" and not failures:
        why = f"{name} has no log with a failure of ninja, ctest, pytest or lit."
        return [Member(Source(missing=f"{why} Unpack it, and name what is in it."), str(member))]
    roots = [Path.cwd(), *filter(None, [options.checkout]), folder]
    is_local = options.allow_exec and any(local_step(each, roots) for _, each in failures[:1])
    is_report = not (failures[1:] or is_local) or (suffix != ".log" and _is_post(texts, failures))
    if suffix != ".zip" and is_report:
        return [member]
    return [Member(_source_of(f, roots, options), f"{log}: {f.name}") for log, f in failures]


def _logs_in_zip(path: Path) -> dict[str, str]:
    """GitHub Actions has each job's log at the top, and the same again by step in a folder."""
    try:
        with zipfile.ZipFile(path) as archive:
            files = [(PurePosixPath(each.filename), each) for each in archive.infolist()]
            jobs = {re.sub(r"^-?\d+_", "", name.stem) for name, _ in files if len(name.parts) == 1}
            logs = [
                each
                for name, each in files
                if name.suffix.lower() in (".txt", ".log") and name.parent.name not in jobs
            ]
            if sum(each.file_size for each in logs) > MOST_BYTES:
                raise ValueError(f"its logs have over {MOST_BYTES >> 20} MB")
            return {each.filename: decode(archive.read(each)) or "" for each in logs}
    except (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError, ValueError) as error:
        raise TriageError(f"Cannot read {path}: {error}.", "Name the logs in it.") from error


def _is_post(texts: dict[str, str], failures: Sequence[tuple[str, LoggedFailure]]) -> bool:
    """Whether it is a report that quotes a log: it has IR or a fence outside the failures."""
    marks = (found.start() for text in texts.values() for found in _OF_A_POST.finditer(text))
    return any(all(at not in each.span for _, each in failures) for at in marks)


def _source_of(failure: LoggedFailure, roots: Sequence[Path], options: Options) -> Source:
    """From the local files that it names, if the user consents; else from its output alone.

    The last of the `roots` is the log's own folder.
    """
    from triage.sources.report import read_report

    run = read_run(options.run) if options.run else None
    step, folder = local_step(failure, roots), roots[-1]
    try:
        if step and options.allow_exec:
            return replace(step.as_source(run), origin=failure.name)
        source = read_report(failure.output, Attachments(folder), options)
    except TriageError as error:
        return Source(missing=str(error))
    # Any other IR in a log is what a diagnostic echoed.
    is_beside = any(case.program.parent == folder.resolve() for case in source.cases)
    if source.cases and (is_beside or "```" in failure.output) and not (step and source.incomplete):
        # A log is of the build at hand, and its Python is a part of a test that we do not have.
        source = replace(source, version=None, script=None, trust=Trust(folder=folder))
        return replace(source, name=failure.name, origin=failure.name)
    return Source(claimed=source.claimed, missing=failure.why_it_cannot_run(step))


def open_one(member: Member, options: Options, flags: str | None) -> Opened:
    """Reads one source. `flags` are for a model that has no command."""
    path = Path(member.source) if isinstance(member.source, str | os.PathLike) else None
    frontend = path and frontend_for(path.name)
    runs_code = path and (path.suffix == ".py" or (frontend and frontend.runs_code))
    if member.is_found and runs_code and not options.allow_exec:
        raise NeedsConsentError("It can run code.", "If you trust the folder, pass --allow-exec.")
    if path and path.suffix in IR_SUFFIXES and (flags is not None or member.is_found):
        source, options = _open_model(path, options, flags)
    else:
        source, options = open_source(member.source, options)
    origin, name = member.origin or (source.name if source.folder else source.origin), source.name
    if not (member.origin or source.folder) and "://" not in origin and is_file(Path(origin)):
        file = Path(os.path.abspath(origin))  # noqa: PTH100 (a link keeps its own name)
        parent = "" if file.parent == Path.home() else file.parent.name  # That names the user.
        origin = PurePosixPath(parent, file.name).as_posix()
        name = parent if parent and name.lower() in _BLAND else name
    origin = origin if "://" in origin else without_folders(origin)
    return Opened(origin, name, source, options, member.listed_in)


def _is_attached(program: Path, reports: list[Path]) -> bool:
    if len(reports) == 1 and program.stem.lower() in _BLAND:
        return True
    return any(program.name.encode() in _start_of(report) for report in reports)


def _start_of(report: Path) -> bytes:
    try:
        with report.open("rb") as file:
            return file.read(1 << 20)
    except OSError:
        return b""


def _open_model(path: Path, options: Options, flags: str | None) -> tuple[Source, Options]:
    """With its own RUN lines if it has any; else with `flags`, or for the CPU."""
    has_call = is_file(path.with_name(FLAG_FILE)) and not options.run
    try:
        source, own_options = open_source(path, options)
        if source.is_test or (flags is None and not has_call):
            return source, own_options
    except NeedsConsentError:
        raise
    except TriageError:
        pass
    command = Command(
        DEFAULT.compiler, DEFAULT.targets[0].flags if flags is None else parse_flags(flags)
    )
    bare = read_bare_ir(str(path), options)
    cases = tuple(replace(case, command=command) for case in bare.cases)
    trust = bare.trust.with_additions(bare.cases, cases, None)
    if has_call:
        cases = (replace(cases[0], call=case_of(path, (), ()).call),)
        trust = replace(trust, folder=path.absolute().parent)
    return open_source(replace(bare, cases=cases, trust=trust), options)
