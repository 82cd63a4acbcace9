"""Keeps the user's paths, name and secrets out of what is made to be posted."""

import contextlib
import getpass
import os
import re
from pathlib import Path

_FOLDERS = re.compile(r"(?<![\w.:/-])(?:[A-Za-z]:)?/(?:[^\s/:'\"`,;()<>=]+/)+")
# With no line after it, a location is the name of a node, such as "/block2/GridSample".
_NODE_OR_FOLDERS = re.compile(rf'(loc\("/(?!home/|Users/)[^"\n]*"\))|{_FOLDERS.pattern}')
# A folder's name may have spaces, and LLVM doubles the backslashes.
_WINDOWS_FOLDERS = re.compile(
    r"(?<![\w\\])(?:[A-Za-z]:|\\\\[\w.-]+)\\+(?:[^\s\\/:*?\"<>|][^\n\\/:*?\"<>|=]{0,255}\\+)*"
)
# MLIR prints a backslash as two, or as `\5C`.
_LOCATION_FOLDER = re.compile(
    rb'"(?:[A-Za-z]:[/\\]|/|\\\\)(?:[^"\n]*(?:/|\\\\|\\5C))?(?=[^"/\n]*":\d)'
)
_SECRET_VARIABLE = re.compile(r"token|secret|passw|credential|auth|(?:^|_)(?:key|pass|pat)", re.I)
_SECRET_FILE = re.compile(
    r"(?:^|/)\.|\.(?:pem|key|p12|pfx|env|keystore)$|(?:^|/)id_[a-z0-9]+$", re.IGNORECASE
)
_SECRET_NAME = re.compile(
    r"(?<![a-z])(?:credentials?|secrets?|passw(?:or)?ds?|token|api_?key|netrc)(?![a-z])", re.I
)
# Models are full of tokens and keys.
_CODE_OR_TENSORS = (
    *(".py", ".mlir", ".mlirbc", ".npy", ".npz", ".bin", ".irpa", ".safetensors", ".gguf"),
    *(".onnx", ".pt", ".pt2"),
)
_SECRET_TEXT = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*"
    r"|\b(?:(?:hf|gh[pousr]|github_pat)_\w{20,}|sk-[\w-]{20,}|AKIA[A-Z0-9]{16})"
    r"|(?<=://)[^/\s:@]+:[^/\s@]+(?=@)"
)
_SHORTEST_SECRET = 6
# A shorter or a common name is also a word of messages and code.
_SHORTEST_NAME = 5
_COMMON_NAMES = ("admin", "build", "default", "python", "runner", "ubuntu")
_CHUNK = 1 << 20


def without_folders(text: str) -> str:
    """Absolute paths cut to their last part: they say nothing to a reader, and name the user."""
    if len((home := Path.home()).parts) > 1:  # It may hold a space or a quote.
        text = text.replace(f"{home.as_posix()}/", "/home/")
    return _NODE_OR_FOLDERS.sub(lambda found: found[1] or "", _WINDOWS_FOLDERS.sub("", text))


def without_secrets(text: str, script: str = "") -> str:
    """The text with `$NAME` for the value of each variable that is secret or named in `script`."""
    words = set(re.findall(r"\w+", script))
    for name, value in sorted(os.environ.items(), key=lambda item: -len(item[1])):
        is_distinctive = len(value) >= _SHORTEST_SECRET and not value.startswith("/")
        if is_distinctive and (name in words or _SECRET_VARIABLE.search(name)):
            text = text.replace(value, f"${name}")
    return _SECRET_TEXT.sub("[secret]", text)


def without_user(text: str) -> str:
    """The text without the user's home, name and secrets. Other paths stay."""
    home = Path.home()
    spelled = r"[/\\]+".join(map(re.escape, home.as_posix().split("/")))
    text = re.sub(rf"(?<![\w/]){spelled}\b", "~", text) if home.name else text
    names = {home.name}
    with contextlib.suppress(KeyError, OSError):  # A container's user may have no name.
        names.add(getpass.getuser())
    for name in (n for n in names if len(n) >= _SHORTEST_NAME and n not in _COMMON_NAMES):
        text = re.sub(rf"(?<![\w.]){re.escape(name)}(?!\w|\.\w)", "user", text)
    return without_secrets(text)


def public(text: str) -> str:
    """A log or a note as it may be posted."""
    return without_user(without_folders(text))


def is_credential(name: str, path: Path) -> bool:
    """Whether the file is hidden, is named like a secret, or is data that holds one."""
    if _SECRET_FILE.search(name):
        return True
    if name.lower().endswith(_CODE_OR_TENSORS):
        return False
    if _SECRET_NAME.search(name) or not path.is_file():
        return bool(_SECRET_NAME.search(name))
    with path.open("rb") as file:
        text = file.read(_CHUNK).decode("latin-1")
    return without_secrets(text) != text


def copy_without_folders(source: Path, target: Path) -> None:
    """Copies IR, with only the file's name in each location. It may be gigabytes."""
    with source.open("rb") as given, target.open("wb") as copy:
        is_bytecode = given.peek(4).startswith(b"ML\xefR")
        while chunk := given.read(_CHUNK) + given.readline(_CHUNK):
            copy.write(chunk if is_bytecode else _LOCATION_FOLDER.sub(b'"', chunk))
