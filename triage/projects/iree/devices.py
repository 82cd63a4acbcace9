"""Which devices a call runs on, whether they are here, and the locks on them."""

import contextlib
import re

from filelock import FileLock

from triage.files import cache_folder
from triage.model.call import Call
from triage.model.command import Command, flag_name
from triage.projects.iree.calls import DEVICE, MODULE_FLAGS, command_of, without_device
from triage.projects.iree.targets import target_of
from triage.projects.iree.tools import RUNTIME
from triage.toolchain.model import Toolchain, ask

# It is compiled for like hip, and has a driver of its own.
_BESIDE_HIP = "amdgpu"


def devices_for(compile_command: Command, call: Call | None) -> list[str]:
    """The devices that the call names, else the one for the command's target."""
    if named := Command(RUNTIME, call.flags if call else ()).values(DEVICE):
        return named
    if _BESIDE_HIP in compile_command.values("--iree-hal-target-device"):
        return [_BESIDE_HIP]
    target = target_of(compile_command)
    return [target.driver if target else "local-task"]


def run_step(compile_command: Command, call: Call, module: str) -> Command:
    """The whole run step. The function is looked up in the last module, so ours comes last."""
    devices = (f"{DEVICE}={device}" for device in devices_for(compile_command, call))
    flags = command_of(without_device(call)).flags
    libraries = [flag for flag in flags if flag_name(flag) in MODULE_FLAGS]
    rest = (flag for flag in flags if flag not in libraries)
    tool = call.launcher.tool or RUNTIME
    return Command(tool, (*libraries, f"--module={module}", *devices, *rest))


def is_gpu(device: str) -> bool:
    return not device.startswith("local")


def is_present(device: str, toolchain: Toolchain) -> bool:
    driver = device.partition(":")[0]
    launcher = toolchain.launcher(RUNTIME)
    if not launcher or not is_gpu(driver):
        return bool(launcher)
    return f"{driver}://" in ask(*launcher, f"--list_devices={driver}")


def exclusive_lock(device: str) -> contextlib.AbstractContextManager[object]:
    """Holds a GPU against other threads and processes, since a second run could fail of itself."""
    if not is_gpu(device):
        return contextlib.nullcontext()
    driver, _, index = device.partition("://")
    folder = cache_folder("devices")
    folder.mkdir(parents=True, exist_ok=True)
    return FileLock(folder / (re.sub(r"\W", "-", f"{driver}-{index or 0}")[:100] + ".lock"))
