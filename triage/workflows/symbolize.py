"""Names the frames of pasted stack dumps, without running anything."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from triage.core.failure.frames import read_stacks
from triage.core.failure.symbols import is_conclusive, is_module, name_module
from triage.core.outcome import Frame
from triage.projects.iree import dumps, find
from triage.projects.iree.dumps import ARM_LINUX, LINUX, Platform, binaries_for, platforms_of
from triage.projects.iree.tools import COMPILER
from triage.projects.releases import DEFAULT_DOWNLOADS, Downloads, Release
from triage.projects.table import IREE
from triage.projects.toolchain import Toolchain, own_libraries
from triage.sources.text.document import clean
from triage.sources.text.versions import read_clues
from triage.system.binary.addresses import load_indexes
from triage.system.errors import TriageError
from triage.system.files import decode, opened
from triage.system.host.table import host_description

Stack = tuple[Frame, ...]

_SYSTEM_LIBRARY = re.compile(
    r"lib(?:c|m|dl|pthread|stdc\+\+|gcc_s)[.-]|libsystem_|ld-linux|linux-vdso|dyld"
    r"|(?:ntdll|kernel32|kernelbase|ucrtbase)\.dll",
    re.IGNORECASE,
)
_LARGEST_LOG = 50 << 20
_OWN_BUILD = "Name the very build that crashed with --binary or --toolchain."
_STRIPPED = "That wheel has no symbols. For names, try `iree-triage repro` on Linux."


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
    if not binaries and (version := find.pip_version(toolchain or "")):
        return [_from_version(stack, version, downloads) for stack in stacks]
    chosen = None if toolchain is None else find.resolve(toolchain, downloads)
    return [_from_choice(stack, files, chosen) for stack in stacks]


def _with_libraries(binary: Path) -> tuple[Path, ...]:
    if not binary.exists():
        raise TriageError(f"{binary} does not exist.", "Check the path after --binary.")
    if not binary.is_file() or not load_indexes(binary):
        raise TriageError(
            f"{binary} is not a readable ELF, Mach-O or PE file.",
            "Give --binary an executable or a library, or give a build folder to --toolchain.",
        )
    return (binary, *own_libraries(binary))


def _from_choice(stack: Stack, files: list[Path], toolchain: Toolchain | None) -> NamedStack:
    by_toolchain = _name(stack, _binaries_of(toolchain, stack)) if toolchain else None
    named = _name(by_toolchain or stack, files, renamed=True) or by_toolchain
    if named is None:
        return _unnamed(stack, "The addresses do not fit the build that you named.")
    if _stays_unnamed(named, stack):
        return NamedStack(named, problem=f"The build has no symbols there. {_OWN_BUILD}")
    return NamedStack(named, toolchain.version if toolchain and by_toolchain else None)


def _from_version(stack: Stack, version: str, downloads: Downloads) -> NamedStack:
    for platform in _platforms(stack):
        if named := _name(stack, _wheel(version, platform, stack, downloads)):
            return _from_release(stack, named, version)
    return _unnamed(stack, "The addresses do not fit the build that you named.")


def _from_releases(stack: Stack, text: str, downloads: Downloads) -> NamedStack:
    matches = _matches(stack)
    if not _unknown(stack):
        # One landmark alone may be chance.
        sure = [release.version for release, platform in matches if platform is LINUX]
        return NamedStack(stack, sure[0] if len(sure) == 1 else None)
    conclusive = is_conclusive([f for f in stack if platforms_of([f.module or ""])])
    fitting, unfetched = [], None
    for release, platform in sorted(matches, key=lambda m: not find.is_cached(m[0].version)):
        try:
            binaries = _wheel(release.version, platform, stack, downloads)
        except TriageError as error:
            cause = f"The dump looks like that of IREE {release.version}. {error.cause}"
            unfetched = unfetched or TriageError(cause, error.next_step)
            continue
        if named := _name(dumps.anchored(release, stack) if platform is LINUX else stack, binaries):
            fitting.append(_from_release(stack, named, release.version))
            if conclusive:
                break
    if unfetched and not (fitting and conclusive):
        raise unfetched
    if len(fitting) > 1:
        choices = " and ".join(str(found.toolchain) for found in fitting)
        return NamedStack(stack, problem=f"So few frames fit {choices}. Choose with --toolchain.")
    for version in _other_suspects(text) if conclusive and not fitting else ():
        with suppress(TriageError):  # The text may name one that cannot be had.
            if (found := _from_version(stack, version, downloads)).toolchain:
                return found
    return next(iter(fitting), None) or _unnamed(stack, "The addresses identify no release.")


def _matches(stack: Stack) -> list[tuple[Release, Platform]]:
    """The wheels whose crash handler would print the stack's first frames."""
    on_x86 = [(release, LINUX) for release in dumps.releases_matching(stack)]
    platforms = _platforms(stack)
    return on_x86 or [each for each in dumps.arm_releases_matching(stack) if each[1] in platforms]


def _from_release(stack: Stack, named: Stack, version: str) -> NamedStack:
    return NamedStack(named, version, _STRIPPED if _stays_unnamed(named, stack) else None)


def _stays_unnamed(named: Stack, stack: Stack) -> bool:
    """Whether nearly all unknown frames stay so. A stripped file still names its exports."""
    return 4 * len(_unknown(named)) > 3 * len(_unknown(stack)) > 0


def _other_suspects(text: str) -> Iterator[str]:
    """A nightly is not in the table, and a dump may lack the frames that identify a release."""
    with suppress(TriageError):
        yield find.installed().version
    clues = read_clues(text)
    release = next(iter(IREE.releases.named(clues)), None)
    version = release.version if release else next(iter(clues.versions), "")
    # The text chooses a release and never a folder.
    yield from filter(None, [find.pip_version(version)])


def _platforms(stack: Stack) -> list[Platform]:
    """Those that the stack may be from. Linux on Arm differs only by its aligned addresses."""
    own = [frame.address or 0 for frame in stack if platforms_of([frame.module or ""])]
    may_be_arm = all(address % 4 == 0 for address in own)
    found = [each for each in platforms_of(_modules(stack)) if may_be_arm or each is not ARM_LINUX]
    return found or [LINUX]


def _wheel(version: str, platform: Platform, stack: Stack, downloads: Downloads) -> list[Path]:
    """The binaries of a release's wheel. For this machine's own, those are its toolchain's."""
    if host_description().startswith(platform.host) or not platforms_of(_modules(stack)):
        return _binaries_of(find.resolve(version, downloads), stack)
    return binaries_for(platform, version, downloads)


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
        fits = (name_module(named or stack, module, file, thorough=True) for file in tried)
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
    if versions := [release.version for release, _ in _matches(stack)]:
        reason += f" The first frames look like those of IREE {' or '.join(versions)}."
    return NamedStack(stack, problem=f"{reason} {_OWN_BUILD}")
