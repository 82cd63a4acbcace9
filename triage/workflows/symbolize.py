"""Names the frames of pasted stack dumps, without running anything."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from triage.binary.addresses import load_index
from triage.errors import TriageError
from triage.failure.frames import read_stacks
from triage.failure.model import Frame
from triage.failure.symbols import is_conclusive, is_module, name_module
from triage.files import decode, opened
from triage.intake.text.cleaning import clean
from triage.intake.text.versions import read_clues
from triage.projects.iree import dumps, find, releases
from triage.projects.iree.tools import COMPILER
from triage.toolchain.downloads import DEFAULT_DOWNLOADS, Downloads
from triage.toolchain.libraries import own_libraries
from triage.toolchain.model import Toolchain

Stack = tuple[Frame, ...]

_SYSTEM_LIBRARY = re.compile(
    r"lib(?:c|m|dl|pthread|stdc\+\+|gcc_s)[.-]|libsystem_|ld-linux|linux-vdso|dyld"
    r"|(?:ntdll|kernel32|kernelbase|ucrtbase)\.dll",
    re.IGNORECASE,
)
_OTHER_SYSTEM = (".dll", ".exe", ".pyd", ".dylib")
_LARGEST_LOG = 50 << 20
_OWN_BUILD = "Name the very build that crashed with --binary or --toolchain."
_STRIPPED = "This release's wheel has no symbol table. Try `iree-triage repro` for a newer stack."


@dataclass(frozen=True)
class NamedStack:
    """`toolchain` is the version that printed it; `problem` says why frames stay unnamed."""

    frames: Stack
    toolchain: str | None = None
    problem: str | None = None


def read_log(name: str) -> str:
    """The text of the named file, or of stdin for `-`."""
    with opened(name) as stream:
        content = stream.read(_LARGEST_LOG + 1)
    if len(content) > _LARGEST_LOG:
        raise TriageError(f"{name} is over 50 MB.", "Cut it down to the stack dump.")
    if (text := decode(content)) is None:
        raise TriageError(f"{name} is not text.", "Name the log here, and a binary with --binary.")
    return text


def symbolize(
    text: str,
    *,
    binaries: Sequence[Path] = (),
    toolchain: str | None = None,
    downloads: Downloads = DEFAULT_DOWNLOADS,
) -> list[NamedStack]:
    """Each stack in `text`, in order. Without `binaries` or a `toolchain`, releases are tried."""
    text = clean(text)
    stacks = list(dict.fromkeys(read_stacks(text)))
    if not stacks:
        raise TriageError(
            "The log has no stack frames.",
            "Give the lines that follow `Stack dump`, or a debugger's backtrace, as text.",
        )
    # A lone frame beside a real stack is a debugger's preview, or a quote.
    stacks = [stack for stack in stacks if len(stack) > 1] or stacks
    if not binaries and toolchain is None:
        return [_from_releases(stack, text, downloads) for stack in stacks]
    files = [file for binary in binaries for file in _with_libraries(binary)]
    chosen = None if toolchain is None else find.resolve(toolchain, downloads)
    return [_from_choice(stack, files, chosen) for stack in stacks]


def _with_libraries(binary: Path) -> tuple[Path, ...]:
    if not binary.exists():
        raise TriageError(f"{binary} does not exist.", "Check the path after --binary.")
    if not binary.is_file() or load_index(binary) is None:
        raise TriageError(
            f"{binary} is not a readable ELF executable or library.",
            "Give --binary a Linux binary, or give a build folder to --toolchain.",
        )
    return (binary, *own_libraries(binary))


def _from_choice(stack: Stack, files: list[Path], toolchain: Toolchain | None) -> NamedStack:
    by_toolchain = _name(stack, _binaries_of(toolchain, stack)) if toolchain else None
    named = _name(by_toolchain or stack, files, renamed=True) or by_toolchain
    if named is None:
        return _unnamed(stack, "The addresses do not fit the build that you named.")
    if _unknown(stack) and _unknown(named) == _unknown(stack):
        return NamedStack(named, problem=f"The build has no symbols there. {_OWN_BUILD}")
    return NamedStack(named, toolchain.version if toolchain and by_toolchain else None)


def _from_releases(stack: Stack, text: str, downloads: Downloads) -> NamedStack:
    matches = dumps.releases_matching(stack)
    if not _unknown(stack):
        return NamedStack(stack, matches[0].version if len(matches) == 1 else None)
    conclusive = is_conclusive([f for f in stack if dumps.is_compiler_library(f.module)])
    fitting = []
    for release in sorted(matches, key=lambda release: not find.is_cached(release.version)):
        binaries = _binaries_of(_fetched(release.version, downloads), stack)
        if named := _name(dumps.anchored(release, stack), binaries):
            fitting.append(_from_release(stack, named, release.version))
            if conclusive:
                break
    if len(fitting) > 1:
        choices = " and ".join(str(found.toolchain) for found in fitting)
        return NamedStack(stack, problem=f"So few frames fit {choices}. Choose with --toolchain.")
    for toolchain in _other_suspects(text, downloads) if conclusive and not fitting else ():
        if named := _name(stack, toolchain.binaries(COMPILER)):
            return _from_release(stack, named, toolchain.version)
    return next(iter(fitting), None) or _unnamed(stack, "The addresses identify no release.")


def _from_release(stack: Stack, named: Stack, version: str) -> NamedStack:
    return NamedStack(named, version, _STRIPPED if _unknown(named) == _unknown(stack) else None)


def _other_suspects(text: str, downloads: Downloads) -> Iterator[Toolchain]:
    """A nightly is not in the table, and a dump may lack the frames that identify a release."""
    yield find.installed()
    clues = read_clues(text)
    release = releases.named(clues)
    version = release.version if release else next(iter(clues.versions), "")
    # The text chooses a release and never a folder. It may name one that cannot be had.
    if known := find.pip_version(version):
        with suppress(TriageError):
            yield find.resolve(known, downloads)


def _fetched(version: str, downloads: Downloads) -> Toolchain:
    try:
        return find.resolve(version, downloads)
    except TriageError as error:
        cause = f"The dump looks like that of IREE {version}. {error.cause}"
        raise TriageError(cause, error.next_step) from error


def _binaries_of(toolchain: Toolchain, stack: Stack) -> list[Path]:
    tools = (COMPILER, *_modules(stack), *(name for name, _ in toolchain.typed))
    return list(dict.fromkeys(file for tool in tools for file in toolchain.binaries(tool)))


def _name(stack: Stack, files: Sequence[Path], *, renamed: bool = False) -> Stack | None:
    """`stack` named from `files`, or None if the module with the most frames fits none of them.

    The little executable of one release fits the dumps of all others, so it proves nothing.
    """
    named = None
    for module in _modules(stack):
        candidates = [file for file in files if is_module(file, module)]
        conclusive = is_conclusive([frame for frame in stack if frame.module == module])
        tried = candidates or (files if renamed and conclusive else ())
        fits = (name_module(named or stack, module, file, search=True) for file in tried)
        named = next(filter(None, fits), named)
        if candidates and named is None:
            return None
    return named


def _modules(frames: Iterable[Frame]) -> list[str]:
    """Those with the most frames first."""
    return [name for name, _ in Counter(f.module for f in frames if f.module).most_common()]


def _unknown(stack: Stack) -> list[int]:
    """The frames that have no name to trust, those of the system's libraries aside."""
    return [
        frame.index
        for frame in stack
        if (frame.doubtful or not frame.function) and not _SYSTEM_LIBRARY.match(frame.module or "")
    ]


def _unnamed(stack: Stack, reason: str) -> NamedStack:
    if not _unknown(stack):
        return NamedStack(stack)
    if any(module.lower().endswith(_OTHER_SYSTEM) for module in _modules(stack)):
        reason = "The dump is from macOS or Windows, and only Linux binaries can be read."
        return NamedStack(stack, problem=f"{reason} Try `iree-triage repro` for a Linux stack.")
    if versions := [release.version for release in dumps.releases_matching(stack)]:
        reason += f" The first frames look like those of IREE {' or '.join(versions)}."
    return NamedStack(stack, problem=f"{reason} {_OWN_BUILD}")
