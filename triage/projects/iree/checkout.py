"""A clone of IREE, bare or not. It is only read, and nothing is fetched into it."""

import re
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from triage.projects.interface import MovedSubmodule
from triage.system import process
from triage.system.errors import TriageError

URL = "https://github.com/iree-org/iree"
LLVM = "third_party/llvm-project"

_ENVIRONMENT = {"GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0"}
_PLAIN_LOG = ("log", "--no-merges", "--no-renames", "--no-color", "--no-show-signature")
_LIMITS = process.Limits(seconds=300)
_COMMIT = re.compile(r"\x01(\w+)\0([^\0]*)\0([^\0]*)\0([^\x01]*)")
_MATCH = re.compile(r"^[^:\n]+:([^\0\n]+)\0(\d+)\0(.*)", re.MULTILINE)


@dataclass(frozen=True)
class Match:
    """A line that `git grep` found."""

    file: str
    line: int
    text: str


@dataclass(frozen=True)
class Commit:
    hash: str
    subject: str
    body: str
    files: tuple[str, ...]


@dataclass(frozen=True)
class Checkout:
    folder: Path

    def check(self) -> None:
        """Raises unless the folder is a clone of IREE that git can read."""
        if not shutil.which("git"):
            raise TriageError("--checkout needs git, which was not found.", "Install git.")
        if not self._git("ls-tree", "--full-tree", "HEAD", "compiler/src/iree"):
            raise TriageError(
                f"{self.folder} is not a clone of IREE that git can read.",
                f"Make one with: git clone --bare {URL}",
            )

    def find(self, revision: str) -> str | None:
        """The whole hash of a commit, if the clone has it."""
        return self._git("rev-parse", "--verify", "-q", f"{revision}^{{commit}}").strip() or None

    def grep(self, commit: str, texts: Iterable[str], paths: Sequence[str]) -> list[Match]:
        """The lines that have any of `texts`, in the files that the globs in `paths` match."""
        if not (patterns := [word for text in texts for word in ("-e", text)]):
            return []
        flags = ("-nIFz", "--no-color", "--no-column", "--full-name")
        found = self._git("grep", *flags, *patterns, commit, "--", *_from_the_root(paths))
        return [Match(file, int(line), text) for file, line, text in _MATCH.findall(found)]

    def lines(self, commit: str, file: str) -> list[str]:
        return self._git("cat-file", "blob", f"{commit}:{file}").split("\n")

    def commits(self, older: str, newer: str) -> list[Commit]:
        """The commits that `newer` has and `older` has not, the newest first."""
        form = "--format=%x01%H%x00%s%x00%b%x00"
        log = self._git(*_PLAIN_LOG, form, "--name-only", "--no-relative", f"{older}..{newer}")
        found = _COMMIT.findall(log)
        return [
            Commit(hash_, said, body, tuple(files.split())) for hash_, said, body, files in found
        ]

    def changes(self, older: str, newer: str, files: Sequence[str]) -> dict[str, str]:
        """What each of those commits changed in `files`, with the name of each function."""
        flags = ("--format=%x01%H", "--patch", "--unified=0", "--no-ext-diff", "--no-textconv")
        log = self._git(*_PLAIN_LOG, *flags, f"{older}..{newer}", "--", *_from_the_root(files))
        return {entry[:40]: entry[40:] for entry in log.split("\x01")[1:]}

    def moved_submodules(self, older: str, newer: str) -> list[MovedSubmodule]:
        """LLVM, torch-mlir and StableHLO, where the two commits have other commits of theirs."""
        moved = []
        for path in (LLVM, "third_party/torch-mlir", "third_party/stablehlo"):
            pinned = (
                self._git("rev-parse", "--verify", "-q", f"{c}:{path}") for c in (older, newer)
            )
            before, after = (each.strip()[:12] for each in pinned)
            if before and after and before != after:
                url = self._git("config", f"--blob={newer}:.gitmodules", f"submodule.{path}.url")
                compared = f"{url.strip().removesuffix('.git')}/compare/{before}...{after}"
                moved.append(MovedSubmodule(Path(path).name, f"{before}..{after}", compared))
        return moved

    def _git(self, *arguments: str) -> str:
        """What git prints, which is nothing if it fails."""
        with process.scratch() as folder:
            argv = ["git", "-C", str(self.folder.absolute()), *arguments]
            process.run(argv, env=_ENVIRONMENT, stdout=folder / "answer", limits=_LIMITS)
            return (folder / "answer").read_bytes().decode(errors="replace")


def _from_the_root(paths: Iterable[str]) -> list[str]:
    return [f":(top){path}" for path in paths]
