"""The six targets: how to compile for each, and which driver runs it."""

import re

from triage.core.case import Command, flag_name
from triage.projects.interface import Target
from triage.projects.iree.cards import architecture_for

_LOCAL = "--iree-hal-target-device=local"
_CHOOSING = (
    "--iree-hal-target-device",
    "--iree-hal-target-backends",
    "--iree-hal-local-target-device-backends",
)
_AMD_ARCHITECTURE = ("--iree-rocm-target", "--iree-hip-target", "--iree-rocm-target-chip")
_PARTICULAR = re.compile(
    r"--iree-(?:llvmcpu|llvm-|vmvx|vulkan|spirv|cuda|hal-cuda|hip|rocm|metal|llvmgpu)"
    r"|--iree-hal-(?:default-device|local-host-device-backends)"
)
_FOLDERS_OF_TARGETS = {
    r"LLVMCPU|CPU|ukernel": ("llvm-cpu", "vmvx"),
    r"VMVX|vmvx": ("vmvx",),
    r"SPIRV|WGSL": ("vulkan", "metal"),
    r"GPU": ("vulkan", "metal", "cuda", "hip"),
    r"LLVMGPU": ("cuda", "hip"),
    r"VulkanSPIRV|vulkan": ("vulkan",),
    r"MetalSPIRV|metal": ("metal",),
    r"CUDA|cuda": ("cuda",),
    r"ROCM|hip|amdgpu": ("hip",),
    r"WebGPUSPIRV|webgpu": (),
}
_DEVICE_NAME = re.compile(r"^[\w-]+=")


class IreeTarget(Target):
    """A target of IREE's, whose architecture follows the card that is here."""

    def own_architecture(self) -> str | None:
        """The architecture of the card that is here, or else the default."""
        is_card = self.default_architecture and not self.driver.startswith("local")
        found = architecture_for(self.driver, self.architecture_flag or "") if is_card else None
        return found or self.default_architecture

    def applied_to(self, command: Command, architecture: str | None = None) -> Command:
        """`command` compiling for this target alone. Its own settings for it are kept."""
        if target_of(command) is self and architecture is None:
            return command
        kept = tuple(flag for flag in command.flags if not is_about_targets(flag))
        architecture = architecture or self.own_architecture()
        chosen = (f"{self.architecture_flag}={architecture}",) if architecture else ()
        return Command(command.tool, (*self.flags, *chosen, *kept))


TARGETS = (
    IreeTarget(
        "llvm-cpu",
        (_LOCAL, "--iree-hal-local-target-device-backends=llvm-cpu"),
        "local-task",
        ("cpu", "dylib", "dylib-llvm-aot"),
        "--iree-llvmcpu-target-cpu",
        "generic",
    ),
    IreeTarget(
        "vmvx",
        (_LOCAL, "--iree-hal-local-target-device-backends=vmvx"),
        "local-task",
        ("vmvx-inline",),
    ),
    IreeTarget(
        "vulkan",
        ("--iree-hal-target-device=vulkan",),
        "vulkan",
        ("vulkan-spirv",),
        "--iree-vulkan-target",
    ),
    IreeTarget(
        "cuda", ("--iree-hal-target-device=cuda",), "cuda", (), "--iree-cuda-target", "sm_80"
    ),
    IreeTarget(
        "hip",
        ("--iree-hal-target-device=hip",),
        "hip",
        ("rocm", "amdgpu"),
        "--iree-rocm-target",
        "gfx942",
    ),
    IreeTarget("metal", ("--iree-hal-target-device=metal",), "metal", ("metal-spirv",)),
)


def find_target(name: str) -> Target | None:
    return next((target for target in TARGETS if name in (target.name, *target.aliases)), None)


def target_of(command: Command) -> Target | None:
    """The first target that a compile command names."""
    values = (_DEVICE_NAME.sub("", value) for name in _CHOOSING for value in command.values(name))
    words = (word for value in values for word in re.findall(r"[\w-]+", value))
    return next(filter(None, map(find_target, words)), None)


def is_needed_by_target(flag: str) -> bool:
    """Whether even a correct program fails to compile without it."""
    return flag_name(flag) in (*_CHOOSING, *_AMD_ARCHITECTURE)


def is_about_targets(flag: str) -> bool:
    """Whether the flag chooses a target, or is a setting of one."""
    return flag_name(flag) in _CHOOSING or bool(_PARTICULAR.match(flag))


def is_source_of_other_targets(file: str, target: Target) -> bool:
    """Whether a file of IREE's repository lies in a folder that only other targets use."""
    others = (names for names, users in _FOLDERS_OF_TARGETS.items() if target.name not in users)
    return any(re.search(f"/(?:{names})/", file) for names in others)
