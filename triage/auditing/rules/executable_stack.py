"""Since glibc 2.41, dlopen does not make the stack executable for a library that asks."""

import platform
from collections.abc import Iterator

from triage.auditing import naming
from triage.auditing.finding import Finding, Rule, error_if
from triage.auditing.subject import Subject

EXECUTABLE_STACK = Rule(
    "executable-stack",
    "A library asks for an executable stack.",
    "glibc 2.41 and later refuse to open it, with 'cannot enable executable stack', and so does "
    "SELinux. The usual cause is an assembly file without a .note.GNU-stack section.",
)
RULES = (EXECUTABLE_STACK,)


def check(subject: Subject) -> Iterator[Finding]:
    for load in subject.loads:
        is_granted = load.program.is_program and load.program.demands.executable_stack
        for binary in () if load.root.is_program or is_granted else load.added:
            policy = subject.index.policy(binary)
            if not (binary.demands.executable_stack and subject.is_ours(binary)):
                continue
            if policy and policy.is_musl:
                continue  # musl ignores the request.
            is_refused = policy or naming.numbers(platform.libc_ver()[1]) >= [2, 41]
            yield EXECUTABLE_STACK.found(
                error_if(bool(is_refused) and subject.is_essential(binary)),
                [binary],
                (),
                f"{binary.name} asks for an executable stack. From glibc 2.41 on, dlopen refuses "
                'that with "cannot enable executable stack".',
                "Link it with -Wl,-z,noexecstack, or run patchelf --clear-execstack on it.",
            )
