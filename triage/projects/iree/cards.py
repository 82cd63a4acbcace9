"""The GPUs of this machine, as `iree-run-module --dump_devices` describes them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from triage.projects.iree import find
from triage.projects.iree.renames import backend_of, flag_names
from triage.projects.iree.toolchain import probe
from triage.projects.iree.tools import COMPILER, RUNTIME, SIMPLEST_PROGRAM, TARGET_BACKENDS
from triage.projects.toolchain import Toolchain, ask
from triage.system.errors import TriageError

_DEVICE = re.compile(r"^# --device=[\w-]+://(.*)\n((?:(?!# --device=).*\n?)*)", re.MULTILINE)
_AMD = re.compile(r"^- gpu-arch-name: (gfx\w+)", re.MULTILINE)
_NVIDIA = re.compile(r"^- gpu-compute-capability: (\d+)\.(\d)", re.MULTILINE)
# A CUDA module holds PTX, which any card from its own compute capability on accepts.
_CAPABILITIES = (121, 120, 100, 90, 89, 87, 86, 80, 75, 70, 61, 60)


@dataclass(frozen=True)
class Card:
    """A GPU. `path` follows `driver://`; it runs code for `architectures`, the best first."""

    path: str
    architectures: tuple[str, ...] = ()

    @property
    def identity(self) -> str:
        """Its UUID, the same whichever driver spells it."""
        digits = self.path.lower().removeprefix("gpu-").replace("-", "")
        with suppress(ValueError):  # HIP spells out the bytes of the text that amdgpu shows.
            if re.fullmatch(r"[0-9a-f]{16}", text := bytes.fromhex(digits).decode("ascii")):
                return text
        return digits


def cards_of(driver: str) -> list[Card]:
    """The cards that this driver of the installed runtime finds, its default first."""
    with suppress(TriageError):
        if launcher := find.installed().launcher(RUNTIME):
            return read_cards(ask(*launcher, f"--dump_devices={driver}"))
    return []


def read_cards(dump: str) -> list[Card]:
    """The cards in what `--dump_devices` prints for one driver."""
    return [Card(path, _architectures(facts)) for path, facts in _DEVICE.findall(dump)]


def _architectures(facts: str) -> tuple[str, ...]:
    # HIP states a compute capability too, which means nothing to the compiler.
    if amd := _AMD.search(facts):
        return (amd[1],)
    if not (nvidia := _NVIDIA.search(facts)):
        return ()
    own = int(nvidia[1] + nvidia[2])
    return tuple(f"sm_{each}" for each in (own, *(n for n in _CAPABILITIES if n < own)))


def architecture_for(driver: str, flag: str, toolchain: Toolchain | None = None) -> str | None:
    """The best value of `flag` for the driver's first card, of those that `toolchain` can compile.

    None if there is no such card, or no such value. The default is the installed toolchain.
    """
    choices: Sequence[str] = next((card.architectures for card in cards_of(driver)), ())
    backend = backend_of(driver) or driver
    fitting = (c for c in choices if _compiles(toolchain or find.installed(), backend, flag, c))
    return next(fitting, None)


def _compiles(toolchain: Toolchain, backend: str, flag: str, architecture: str) -> bool:
    flags = [f"{name}={architecture}" for name in toolchain.known(COMPILER, *flag_names(flag))]
    done = flags and probe(toolchain, SIMPLEST_PROGRAM, f"{TARGET_BACKENDS}={backend}", flags[0])
    return bool(done and done.succeeded)
