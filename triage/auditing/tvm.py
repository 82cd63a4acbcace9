"""How Apache TVM names what its libraries export.

With the `system_lib_prefix` P, kernel K is `__tvm_ffi_PK` and the module is
`P__tvm_ffi__library_bin`. Before tvm-ffi they were `PK` and `P__tvm_dev_mblob`.
"""

import re

from triage.auditing import absence
from triage.auditing.absence import Absence
from triage.auditing.finding import examples
from triage.system.binary.model import Binary

KERNEL = "__tvm_ffi_"
RUNTIME_API = re.compile(r"TVM[A-Z]")
"""An exported library takes these from the process, and names no library for them."""

_MODULE = re.compile(r"(.*)__tvm_(?:ffi__library_(?:bin|ctx)|dev_mblob|module_ctx)")


def is_library(binary: Binary) -> bool:
    """Whether TVM exported it."""
    return any("__tvm_" in name for name in binary.exports)


def prefix_of(binary: Binary) -> str:
    """The `system_lib_prefix` that it was built with, or an empty string."""
    found = (_MODULE.fullmatch(name) for name in binary.exports if "__tvm_" in name)
    return max((each[1] for each in found if each), default="")


def advice(prefix: str) -> str:
    """How to load a library that has this prefix."""
    return (
        f'Open it with ctypes.CDLL and get the module from tvm.runtime.system_lib("{prefix}"), '
        "or build it without system_lib_prefix: load_module knows of no prefix."
    )


def explain(binary: Binary, name: str) -> Absence | None:
    """Why a TVM library lacks the function `name`, as the VM or as the loader would spell it."""
    if not is_library(binary):
        return None
    prefix, wanted = prefix_of(binary), name.removeprefix(KERNEL)
    kernels = {
        each.removeprefix(KERNEL): each
        for each, symbols in binary.exports.items()
        if not symbols[0].is_data and (each.startswith(KERNEL) or not each.startswith("_"))
    }
    kernels.pop("main", None)
    prefixed = kernels.get(prefix + wanted) or (prefix + name in binary.exports and prefix + name)
    if prefix and prefixed:
        cause = f"It exports {prefixed}: TVM built it with the system_lib_prefix {prefix}, "
        return Absence(cause + "and the name is asked for without it.", advice(prefix), (prefixed,))
    if found := absence.nearest(wanted, kernels) or absence.nearest(prefix + wanted, kernels):
        near, difference = found
        cause = f"It has the kernel {near} ({kernels[near]}), {difference}."
        fix = f"Call {near}, or build with the system_lib_prefix that the caller expects."
        return Absence(cause, fix, (kernels[near],))
    cause = f"Its kernels are {examples(sorted(kernels)) or 'none'}. TVM builds a call to an "
    cause += "unknown function without complaint, and looks it up when the module is loaded."
    fix = f"Define {wanted} in the module, or register it as a global function before that."
    return Absence(cause, fix)
