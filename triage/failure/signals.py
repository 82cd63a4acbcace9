"""Fatal signals, as exit statuses, shells and debuggers tell of them."""

import re
import signal

_WORDS = {
    "segmentation fault": "SIGSEGV",
    "access violation": "SIGSEGV",
    "stack overflow": "SIGSEGV",
    "aborted": "SIGABRT",
    "abort trap": "SIGABRT",
    "abort": "SIGABRT",
    "iot instruction": "SIGABRT",
    "bus error": "SIGBUS",
    "illegal instruction": "SIGILL",
    "illegal hardware instruction": "SIGILL",
    "floating point exception": "SIGFPE",
    "floating-point exception": "SIGFPE",
    "trace/breakpoint trap": "SIGTRAP",
}
_ANY_WORDS = "|".join(_WORDS)
_SHELL = re.compile(
    rf"\s*+(?:({_ANY_WORDS})(?:: \d+|\s++\(core dumped\).*)?\s*$"
    rf"|(?:zsh: |\[\d+\]\s+\d+ |\S+: line \d+:\s+\d+ )({_ANY_WORDS})\b)",
    re.IGNORECASE,
)
_DEBUGGER = re.compile(
    r"\s*+(?:\*\*\* |(?:Program|Thread \d.{0,60}) (?:received|terminated with) signal "
    r"|\* thread #.{0,200}stop reason = (?:signal )?|Exception Code: )"
    r"(SIG(?!INT)[A-Z]+|EXC_BAD_ACCESS|0xC0000005|0xC00000FD)"
)
_FATAL = {signal.Signals[name] for name in (*_WORDS.values(), "SIGKILL")}
_BY_STATUS = {-number: number.name for number in signal.Signals} | {
    status: number.name for number in _FATAL for status in (128 + number, 256 - number)
}
_ACCESS_VIOLATION = 0xC0000005


def from_status(status: int) -> str | None:
    """The signal behind an exit status, also as a shell or a Python wrapper passes it on."""
    return "SIGSEGV" if status == _ACCESS_VIOLATION else _BY_STATUS.get(status)


def from_words(words: str) -> str | None:
    """The signal that words such as "Segmentation fault" stand for."""
    return _WORDS.get(words.strip().lower())


def from_shell(line: str) -> str | None:
    """The signal in the line that a shell prints after a process has died."""
    found = _SHELL.match(line)
    return from_words(found[1] or found[2]) if found else None


def from_debugger(line: str) -> str | None:
    """The signal in the line that a debugger or a crash handler prints before the stack."""
    if not (found := _DEBUGGER.match(line)):
        return None
    return found[1] if found[1].startswith("SIG") else "SIGSEGV"
