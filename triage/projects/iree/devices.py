"""Which devices a call runs on, whether they are here, and the locks on them."""

import contextlib
from collections.abc import Iterator

from triage.core.case import Call, Command, flag_name
from triage.projects.iree import renames
from triage.projects.iree.calls import DEVICE, HIP_LIBRARY, MODULE_FLAGS, command_of, without_device
from triage.projects.iree.cards import cards_of
from triage.projects.iree.targets import target_of
from triage.projects.iree.tools import RUNTIME
from triage.projects.iree.translate import known_device
from triage.projects.toolchain import Toolchain, ask
from triage.system.files import lock_for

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


def gpu_for(compile_command: Command, call: Call | None) -> str | None:
    """The driver of the GPU that the call runs on, if it runs on one."""
    gpus = filter(is_gpu, devices_for(compile_command, call))
    return next((device.partition(":")[0] for device in gpus), None)


def is_gpu(device: str) -> bool:
    return not device.startswith("local")


def is_present(device: str, toolchain: Toolchain, call: Call | None = None) -> bool:
    """Whether the device's driver finds one, with the library that the call names for it."""
    driver = known_device(device, toolchain).partition(":")[0]
    launcher = toolchain.launcher(RUNTIME)
    if not launcher or not is_gpu(driver):
        return bool(launcher)
    libraries = (flag for flag in (call.flags if call else ()) if flag_name(flag) == HIP_LIBRARY)
    # The runtime lists the devices as soon as it has read that flag, so it comes last.
    flags = [*toolchain.known(RUNTIME, *libraries), f"--list_devices={driver}"]
    return f"{driver}://" in ask(*launcher, *flags)


@contextlib.contextmanager
def exclusive_lock(device: str) -> Iterator[None]:
    """Holds a GPU against other threads and processes, since a second run could fail of itself."""
    with contextlib.ExitStack() as locks:
        for card in sorted(cards_behind(device)) if is_gpu(device) else ():
            locks.enter_context(lock_for(card))
        yield


def cards_behind(device: str) -> set[str]:
    """A name for each card that the device may be, the same whichever driver reaches it."""
    driver, _, path = device.partition("?")[0].partition("://")
    driver = min(renames.driver_names(driver))
    cards = cards_of(driver)
    by_path = {key: card for at, card in enumerate(cards) for key in (str(at), card.path)}
    named = [by_path.get(each) for each in (path or "0").split(",")]
    chosen = {card.identity for card in (cards if None in named else named) if card}
    if driver == "vulkan" and not chosen & {card.identity for card in cards_of("cuda")}:
        # Only NVIDIA's cards have the same UUID in Vulkan as in their own driver.
        chosen.update(card.identity for other in ("hip", "metal") for card in cards_of(other))
    return chosen or {f"{driver}-{path or 0}"}
