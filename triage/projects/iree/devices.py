"""Which devices are here, and taking turns on them."""

import contextlib
import re

from filelock import FileLock

from triage.files import cache_folder
from triage.model.case import RUNTIME, Command
from triage.projects.iree.targets import target_of
from triage.toolchain.model import Toolchain, ask

# It is compiled for like hip, and has a driver of its own.
_BESIDE_HIP = "amdgpu"


def device_for(compile_command: Command, run: Command) -> str:
    if device := run.value("--device"):
        return device
    if _BESIDE_HIP in compile_command.values("--iree-hal-target-device"):
        return _BESIDE_HIP
    target = target_of(compile_command)
    return target.driver if target else "local-task"


def is_present(device: str, toolchain: Toolchain) -> bool:
    driver = device.partition(":")[0]
    launcher = toolchain.launcher(RUNTIME)
    if not launcher or driver.startswith("local"):
        return bool(launcher)
    return f"{driver}://" in ask(*launcher, f"--list_devices={driver}")


def turn_on(device: str) -> contextlib.AbstractContextManager[object]:
    """One run at a time on a GPU, across threads and processes: a second could fail of itself."""
    if device.startswith("local"):
        return contextlib.nullcontext()
    driver, _, index = device.partition("://")
    folder = cache_folder("devices")
    folder.mkdir(parents=True, exist_ok=True)
    return FileLock(folder / (re.sub(r"\W", "-", f"{driver}-{index or 0}")[:100] + ".lock"))
