"""Fatal signals, as exit statuses, shells and debuggers tell of them.

An exception of Windows gets the name of the signal that the same fault raises on Linux, so that
failures can be compared between hosts.
"""

import re
import signal

# A report may be from another system than ours, so the numbers are Linux's wherever we run.
# Beside each are the exception of macOS, and the words of shells and of Python's fault handler.
_SIGNALS: dict[str, tuple[int, str | None, *tuple[str, ...]]] = {
    "SIGILL": (4, "EXC_BAD_INSTRUCTION", "illegal instruction", "illegal hardware instruction"),
    "SIGTRAP": (5, "EXC_BREAKPOINT", "trace/breakpoint trap", "trace/bpt trap", "trace trap"),
    "SIGABRT": (6, "EXC_CRASH", "aborted", "abort trap", "abort", "iot instruction"),
    "SIGBUS": (7, None, "bus error"),
    "SIGFPE": (8, "EXC_ARITHMETIC", "floating point exception", "floating-point exception"),
    "SIGKILL": (9, None),
    "SIGSEGV": (11, "EXC_BAD_ACCESS", "segmentation fault", "access violation", "stack overflow"),
}
_WORDS = {each: name for name, row in _SIGNALS.items() for each in row[2:]}
_MACH_EXCEPTIONS = {row[1]: name for name, row in _SIGNALS.items() if row[1]}
_ANY_WORDS = "|".join(_WORDS)
_SHELL = re.compile(
    rf"\s*+(?:({_ANY_WORDS})(?:: \d+|\s++\(core dumped\).*)?\s*$"
    rf"|(?:zsh: |\[\d+\]\s+\d+ |\S+: line \d+:\s+\d+ )({_ANY_WORDS})\b)",
    re.IGNORECASE,
)
_DEBUGGER = re.compile(
    r"\s*+(?:\*\*\* |(?:Program|Thread \d.{0,60}) (?:received|terminated with) signal "
    r"|\* thread #.{0,200}stop reason = (?:signal )?|Exception (?:Code|Type): +)"
    rf"(SIG(?!INT)[A-Z]+|{'|'.join(_MACH_EXCEPTIONS)}|0x[0-9A-F]{{8}}\b)"
)
# 10 is SIGBUS on macOS. Linux has a signal there that no tool raises.
_FATAL = {row[0]: name for name, row in _SIGNALS.items()} | {10: "SIGBUS"}
_BY_STATUS = {status: name for n, name in _FATAL.items() for status in (128 + n, 256 - n, -n)}
_BY_STATUS |= {-each: each.name for each in signal.Signals if each.name != "SIGEMT"}
_BY_EXCEPTION_CODE = {
    0x80000002: "SIGBUS",  # DATATYPE_MISALIGNMENT
    0x80000003: "SIGABRT",  # BREAKPOINT, which LLVM makes of abort()
    0xC0000005: "SIGSEGV",  # ACCESS_VIOLATION
    0xC0000006: "SIGBUS",  # IN_PAGE_ERROR
    0xC000001D: "SIGILL",  # ILLEGAL_INSTRUCTION
    **dict.fromkeys(range(0xC000008D, 0xC0000096), "SIGFPE"),  # FLOAT_* and INTEGER_*
    0xC0000096: "SIGILL",  # PRIVILEGED_INSTRUCTION
    0xC00000FD: "SIGSEGV",  # STACK_OVERFLOW
    0xC0000374: "SIGABRT",  # HEAP_CORRUPTION
    0xC0000409: "SIGABRT",  # STACK_BUFFER_OVERRUN, which the C runtime makes of abort()
    0xE06D7363: "SIGABRT",  # A C++ exception that nothing caught
}


def from_status(status: int) -> str | None:
    """The signal behind an exit status, also as a shell or a Python wrapper passes it on."""
    # cmd.exe and PowerShell print an exception code as a negative number.
    return _BY_STATUS.get(status) or _BY_EXCEPTION_CODE.get(status & 0xFFFFFFFF)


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
    if found[1].startswith("0x"):
        return from_status(int(found[1], 16))
    return _MACH_EXCEPTIONS.get(found[1], found[1])
