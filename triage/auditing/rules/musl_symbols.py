"""Code that was compiled for glibc calls functions that musl does not have."""

import re
from collections.abc import Iterator

from triage.auditing.finding import Finding, Rule, error_if, examples
from triage.auditing.subject import Subject

GLIBC_IN_MUSL = Rule(
    "glibc-in-musl",
    "A file in a musllinux wheel imports a symbol that only glibc has.",
    "musl's loader stops with 'Error relocating: symbol not found'. Build the file, and every "
    "static library in it, against musl.",
)
RULES = (GLIBC_IN_MUSL,)

# What glibc's headers and GCC's runtime call behind a program's back, and well-known extensions.
_ONLY_IN_GLIBC = re.compile(
    r"__\w+_(?:chk|finite)|__isoc23_\w+|__cxa_thread_atexit_impl|__register_atfork|__strn?dup"
    r"|__libc_(?:single_threaded|stack_end|malloc|free)|__open(?:64)?_2|__rawmemchr|backtrace"
    r"|backtrace_symbols(?:_fd)?|gnu_get_libc_\w+|mallinfo2?|malloc_trim|mallopt|dlvsym|dlmopen"
)


def check(subject: Subject) -> Iterator[Finding]:
    for load in subject.loads:
        bundled = [each for each in load.local_scope if subject.index.owner(each)]
        for binary in load.added:
            if not ((policy := subject.index.policy(binary)) and policy.is_musl):
                continue
            wanted = (each.name for each in binary.imports if _ONLY_IN_GLIBC.fullmatch(each.name))
            if names := [n for n in wanted if not any(n in each.exports for each in bundled)]:
                cause = f"{binary.name} imports {examples(names)}, which glibc has and musl does "
                cause += f"not, and its wheel is tagged {policy.tag}."
                fix = "Build it, and every static library in it, with a toolchain for musl."
                severity = error_if(subject.is_essential(binary))
                yield GLIBC_IN_MUSL.found(severity, [binary], names, cause, fix)
