"""Runs a script with every watcher in place."""

import re
import sys

from . import compiler, guard, launch
from .journal import Journal, after_import
from .libraries import Libraries
from .runtime import Calls


def main(folder: str, *argv: str) -> None:
    """Runs the script in `argv`, and writes the journal of what it does to `folder`."""
    journal = Journal(folder)
    api, calls, libraries = compiler.InProcess(journal), Calls(journal), Libraries(journal)
    hooks = {
        "subprocess": lambda module: compiler.watch_tools(journal, module),
        "iree.compiler.api.ctypes_dl": api.watch_api,
        "iree.compiler.passmanager": api.watch_pass_manager,
        "iree.runtime.function": calls.watch_functions,
        "iree.runtime.system_api": calls.watch_configuration,
        "numpy": calls.watch_numpy,
        "numpy.testing": calls.watch_numpy,
        "torch": calls.watch_torch,
        "torch.testing": calls.watch_torch,
        "tvm.runtime.module": libraries.watch_loading,
        "tvm_ffi.module": libraries.watch_loading,
        "tvm.relax.vm_build": libraries.watch_building,
        "tvm.driver.build_module": libraries.watch_building,
        "tvm.tir.build": libraries.watch_building,
        "tvm.tirx.build": libraries.watch_building,
    }
    after_import(hooks)
    sys.addaudithook(libraries.audit_hook)
    guard.protect_linked_files()
    if error := launch.run(list(argv)):
        if re.search("Cannot find|has no function", str(error)):
            libraries.export_what_was_built()
        sys.exit(1)
