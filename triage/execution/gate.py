"""The gate in: decides what a source may run, load, read and write. See docs/safety.md.

A string can stand anywhere and be used through an alias. So the IR is not parsed: if it has a
feature that reaches out, every string in it is judged.

Every runner has a `Trust`, and asks it just before it starts a tool or loads a model. It is a
stranger's unless a reader has said otherwise, so a reader that checks nothing is still safe.
"""

import mmap
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from importlib.machinery import all_suffixes
from itertools import chain
from pathlib import Path

from reducers.mlir import types
from triage.core.case import Call, Case, Command, ScriptCase, ToolCase, flag_name
from triage.projects import flag_roles
from triage.projects.flag_roles import Role, commands_of, leaves_its_folder, mentions, role_of
from triage.projects.iree.calls import MODULE_FLAGS
from triage.projects.iree.tools import MODULE_RUNNERS
from triage.projects.mlir_driver import BYTECODE_MAGIC
from triage.system import process
from triage.system.errors import NeedsConsentError, NotAllowedError

_TOOL_PASSES = ("-with-tool", "gpu-module-to-binary")
_LINKED_SUFFIXES = (".o", ".obj", ".a", ".lib")
_PLAIN_PATH = re.compile(r"[\w.][\w.+/-]*", re.ASCII)
_STRING = re.compile(
    rf"""//[^\r\n]*+
      | "0x[0-9A-Fa-f]*+"
      | \bloc\("{types.CONTENT}"?
      | "(?P<content>{types.CONTENT})(?:"(?P<line_number>:\d)?)?""".encode(),
    re.VERBOSE,
)
_ESCAPED_LETTERS = re.compile(rb"\\[2-7][0-9A-Fa-f](?:[\w./-]++|\\[2-7][0-9A-Fa-f])*+")
_LONGEST_WORD = 30
_NAMES_PASSES = "names passes that may run a program or open a file"
_IF_TRUSTED = "If you trust it, pass --allow-exec."
_IF_OWN = "If the command is your own, give it after `--`."
_FLAG_NAME = re.compile(r"--?\w[\w.+-]*")
_READS_NO_IR = re.compile(r"parameter|bitcode|-object")
_REPLAY = "--run-reproducer"


@dataclass(frozen=True)
class _Feature:
    words: tuple[str, ...]
    is_risky: Callable[[str], bool]
    """Of a string."""
    reach: str


def _is_risky_pipeline(text: str) -> bool:
    runs = any(mention.role is Role.EXECUTES for mention in mentions(f"--pass-pipeline={text}"))
    return runs or any(name in text for name in _TOOL_PASSES) or leaves_its_folder(text)


def _is_risky_object(text: str) -> bool:
    """IREE hands its linker's command line to a shell, with these paths unquoted."""
    is_linked = text.endswith(_LINKED_SUFFIXES)
    return leaves_its_folder(text) or (is_linked and not _PLAIN_PATH.fullmatch(text))


FEATURES = (
    _Feature(
        ("preprocessing_pipeline", "pass_pipeline", "apply_registered_pass", *_TOOL_PASSES),
        _is_risky_pipeline,
        _NAMES_PASSES,
    ),
    _Feature(
        ("executable.object",),
        _is_risky_object,
        "links in an object file that may not be its own",
    ),
    _Feature(
        ("static_library_output",),
        leaves_its_folder,
        "may write a library outside the scratch folder",
    ),
)
_REPRODUCER = _Feature(("mlir_reproducer",), _is_risky_pipeline, _NAMES_PASSES)
_PATH_TRAVERSAL = _Feature(
    ("../",), lambda text: "../" in text, "has `../` in a name, and dumps are named after symbols"
)


def reach_of(file: Path, *, may_replay: bool = False) -> str | None:
    """Says what the IR in `file` may start or open, or None if it is only compiled.

    The answer continues "The IR ...". With `may_replay`, a reproducer's pipeline counts.
    """
    if not file.stat().st_size:
        return None
    with file.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
        hidden = "\n".join(_escaped_words(data))

        def has(feature: _Feature) -> bool:
            return any(word in hidden or data.find(word.encode()) >= 0 for word in feature.words)

        features = list(filter(has, (*FEATURES, *([_REPRODUCER] if may_replay else []))))
        if data[: len(BYTECODE_MAGIC)] == BYTECODE_MAGIC:
            # Its strings cannot be told from its weights and locations.
            return next((feature.reach for feature in features), None)
        features += filter(has, [_PATH_TRAVERSAL])
        texts = set(_strings(data)) if features else set()
    return next((f.reach for f in features if any(map(f.is_risky, texts))), None)


def _escaped_words(data: mmap.mmap) -> Iterator[str]:
    """Op and attribute names can be quoted, and so be spelled with escapes."""
    end = 0
    for found in _ESCAPED_LETTERS.finditer(data):
        start, end = max(end, found.start() - _LONGEST_WORD), found.end()
        before = data[start : found.start()].decode("latin-1")
        yield before + types.unescaped(found[0].decode())


def _strings(data: mmap.mmap) -> Iterator[str]:
    """All but weights, locations and those in comments."""
    for found in _STRING.finditer(data):
        if found["content"] and not found["line_number"]:
            yield types.unescaped(found["content"].decode(errors="replace"))


@dataclass(frozen=True)
class Trust:
    """Who a source came from, and so what it may do. The default is a stranger with no files."""

    is_own: bool = False
    """Whether it is the user's own command or code, which may do anything."""
    has_consent: bool = False
    """Whether the user lets it run code, with `--allow-exec`."""
    folder: Path | None = None
    """The folder that it came in, whose files it may read unless they are hidden."""
    typed: frozenset[object] = frozenset()
    """The flags, paths and launchers that the user's own options have added to it."""

    @property
    def may_run_code(self) -> bool:
        return self.is_own or self.has_consent

    def with_additions(
        self, before: Sequence[Case], after: Sequence[Case], run: Call | None
    ) -> "Trust":
        """The same, allowing the user's `run` step and all that the options added to the cases."""
        if self.is_own:
            return self
        added = {*chain(*map(_parts, after))} - {*chain(*map(_parts, before))}
        own_call = _parts(ToolCase(Path(), Command(""), run)) if run else ()
        return replace(self, typed=self.typed | added | {*own_call})

    def admit(self, case: Case) -> None:
        """Raises `NotAllowedError` unless all of the case may be run."""
        if self.is_own:
            return
        if isinstance(case, ScriptCase):
            self.admit_code(f"{case.program.name} is a script.")
            return
        commands = commands_of(case)
        self.admit_ir(case.program, may_replay=any(each.has(_REPLAY) for each in commands))
        for command in commands:
            self.admit_command(command)
        if case.call and case.call.launcher.is_foreign and case.call.launcher not in self.typed:
            program = next(iter(case.call.launcher.prefix), case.call.launcher.tool)
            self.admit_code(f"The case runs its module with {program}.")

    def admit_compile(self, program: Path, command: Command) -> None:
        self.admit_ir(program, may_replay=command.has(_REPLAY))
        self.admit_command(command)

    def admit_code(self, what: str) -> None:
        """`what` is a sentence that says which code would run."""
        if not self.may_run_code:
            raise NeedsConsentError(what, _IF_TRUSTED)

    def admit_ir(self, file: Path, *, may_replay: bool = False, label: str = "The IR") -> None:
        """Refuses IR that makes the compiler start a program or open a file."""
        is_checked = not self.may_run_code and flag_roles.is_file(file)  # Else the tool says so.
        if is_checked and (reach := reach_of(file, may_replay=may_replay)):
            self.admit_code(f"{label} {reach}.")

    def admit_command(self, command: Command) -> None:
        for flag in () if self.is_own else command.flags:
            if objection := self.objection_to(flag, command.tool):
                raise NotAllowedError(f"{flag_name(flag)[:200]} is refused: {objection}.", _IF_OWN)

    def objection_to(self, flag: str, tool: str) -> str | None:
        """Why the flag may never be given to the tool. If it only needs consent, that is raised."""
        found = mentions(flag)
        # A flag that is translated for another release keeps its paths.
        is_typed = flag in self.typed or (found and {(m.role, m.text) for m in found} <= self.typed)
        if self.is_own or is_typed:
            return None
        runs = role_of(flag) is Role.EXECUTES or any(m.role is Role.EXECUTES for m in found)
        if runs:
            self.admit_code(f"The command has {flag[:200]}, which loads code or chooses a program.")
        if not _FLAG_NAME.fullmatch(flag_name(flag)):
            return "it is not a flag"  # It could be the value of the flag before it.
        if flag_name(flag) in MODULE_FLAGS:
            return "only the module that is compiled here is loaded"  # Others may be native code.
        rest = flag
        for mention in reversed(found):
            is_allowed = {Role.READS: self.may_read, Role.WRITES: _stays_in_scratch}
            if mention.role in is_allowed and not is_allowed[mention.role](mention.text):
                return f"it {mention.role} a path outside the report's folder"
            rest = rest[: mention.start] + rest[mention.end :]
        if flag_name(flag) == "--flagfile" or "\0" in flag or not (runs or _stays_in_scratch(rest)):
            return "it names a path outside the report's folder"
        self._admit_ir_read_by(flag, tool)
        return None

    def admit_model(
        self, model: Path, *, runs_code: bool, files_of: Callable[[], Iterable[str]]
    ) -> None:
        """Refuses a model that runs code as it loads, or whose data is not plainly its own.

        `files_of` gives the names of the files that the model reads, without reading them.
        """
        if runs_code:
            self.admit_code(f"{model.name} can run code when it is loaded.")
        if runs_code or self.is_own or not _may_name_files(model):
            return
        for name in files_of():
            # A model hub's cache links a model and its data to files that lie side by side.
            is_linked = Path(os.path.realpath(model.parent / name)).parent == model.resolve().parent
            is_beside = plain_file_in(model.parent, name) or (is_linked and model.is_symlink())
            # A script that imports the model would import such a file too.
            is_module = name.endswith(tuple(all_suffixes()))
            if not is_beside or is_module or _is_hidden(Path(name)) or Path(name).is_absolute():
                raise NotAllowedError(
                    f"{model.name} takes its data from {name[:200]}, which is missing, is hidden, "
                    "is code, or lies outside the model's folder.",
                    "Put its weights beside it, in a file with a plain name.",
                )

    def may_read(self, path: str) -> bool:
        return _stays_in_scratch(path) or bool(self.folder and plain_file_in(self.folder, path))

    def _admit_ir_read_by(self, flag: str, tool: str) -> None:
        """Transform scripts, tuning specs and substituted executables can do what a program can."""
        if tool in MODULE_RUNNERS or (role_of(flag) and _READS_NO_IR.search(flag_name(flag))):
            return
        for path in filter(Path.is_absolute, flag_roles.files_read(Command(tool, (flag,)))):
            for file in filter(flag_roles.is_file, (path, *path.rglob("*"))):
                self.admit_ir(file, label=f"The IR in {file.name}")


OWN, STRANGER = Trust(is_own=True), Trust()


def plain_file_in(folder: Path, name: str | Path) -> Path | None:
    """The real path of a file or subfolder of `folder`, unless it is hidden or a link leads out.

    Hidden files are refused because a report may have been saved in a home folder.
    """
    try:
        real = (folder / name).resolve(strict=True)
        is_plain = not _is_hidden(real.relative_to(folder.resolve())) and real != folder.resolve()
    except (OSError, ValueError, RuntimeError):
        return None
    return real if is_plain and os.access(real, os.R_OK) else None


def _parts(case: Case) -> Iterator[object]:
    for flag in (flag for command in commands_of(case) for flag in command.flags):
        yield flag
        yield from ((each.role, each.text) for each in mentions(flag))
    if case.call:
        yield case.call.launcher


def _is_hidden(path: Path) -> bool:
    return any(part.startswith(".") for part in path.parts)


def _stays_in_scratch(text: str) -> bool:
    """Whether each path in `text` is in a scratch folder, where every tool is started."""
    if not leaves_its_folder(text):
        return True
    root = process.scratch_root()
    for spelling in (root.resolve(), root):
        text = text.replace(f"{spelling}{os.sep}", "scratch/")
    return not leaves_its_folder(text)


def _may_name_files(model: Path) -> bool:
    """ONNX names external data under this key, and asking the framework takes a second."""
    if not model.stat().st_size:
        return False
    with model.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return data.find(b"location") >= 0
