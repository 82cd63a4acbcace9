"""The GPU that is there. IREE's own runtime describes a card that a stand-in driver makes up."""

import subprocess
import threading
import uuid

import pytest

from tests.programs import GOOD, compiling
from triage.core.case import Call, Command
from triage.projects.iree import cards, devices, find
from triage.projects.iree.tools import COMPILER, RUNTIME
from triage.projects.iree.translate import translate
from triage.projects.table import IREE
from triage.projects.toolchain import Toolchain, ask

UUID = bytes(range(0xA0, 0xB0)).hex()
LIBCUDA = r"""
#include <stdlib.h>
#include <string.h>
static int nothing(void) { return 0; }
static int one(int *count) { *count = 1; return 0; }
static int name(char *text) { strcpy(text, "A card"); return 0; }
static int uuid(char *bytes) { for (int i = 0; i < 16; i++) bytes[i] = 0xA0 + i; return 0; }
static int attribute(int *value, int which) {
  int capability = atoi(getenv("CAPABILITY"));
  *value = which == 75 ? capability / 10 : which == 76 ? capability % 10 : 1;
  return 0;
}
int cuGetProcAddress(const char *symbol, void **found) {
  *found = !strcmp(symbol, "cuGetProcAddress") ? (void *)cuGetProcAddress
         : !strcmp(symbol, "cuDeviceGetCount") ? (void *)one
         : !strcmp(symbol, "cuDeviceGetName") ? (void *)name
         : !strcmp(symbol, "cuDeviceGetUuid") ? (void *)uuid
         : !strcmp(symbol, "cuDeviceGetAttribute") ? (void *)attribute : (void *)nothing;
  return 0;
}
"""
AMD_SERIAL = "0e12865a3bf5b7ab"


def described(device, facts=""):
    """A card, in the words of runtime/src/iree/tooling/device_util.c and the drivers."""
    return f"# ===---===\n# --device={device}\n#   A card\n# ===---===\n{facts}\n"


def radeon(architecture):
    path = f"GPU-{uuid.UUID(bytes=AMD_SERIAL.encode())}"
    facts = f"\n- gpu-compute-capability: 9.0\n- gpu-arch-name: {architecture}\n"
    return described(f"hip://{path}", facts)


@pytest.fixture
def nvidia(tmp_path, monkeypatch):
    """Puts a card of this compute capability into the machine."""
    source = tmp_path / "cuda.c"
    source.write_text(LIBCUDA)
    subprocess.run(["gcc", "-shared", "-fPIC", source, "-o", tmp_path / "libcuda.so"], check=True)
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path))
    ask.cache_clear()
    yield lambda capability: monkeypatch.setenv("CAPABILITY", str(capability))
    ask.cache_clear()


@pytest.fixture
def dumps(monkeypatch):
    """What each driver prints for --dump_devices."""
    by_driver = {}
    monkeypatch.setattr(cards, "ask", lambda *argv: by_driver.get(argv[-1].split("=")[1], ""))
    return by_driver


def chosen(target):
    return IREE.target_named(target).applied_to(Command(COMPILER)).flags[-1].partition("=")[2]


@pytest.mark.parametrize(("card", "best"), [(75, "sm_75"), (90, "sm_89"), (35, "sm_80")])
def test_newest_cuda_architecture_that_the_card_and_the_release_both_have(nvidia, card, best):
    nvidia(card)
    assert chosen("cuda") == best
    assert devices.cards_behind("cuda") == {UUID}


@pytest.mark.slow
def test_the_matrix_compiles_for_the_card(nvidia, cli, tmp_path):
    nvidia(86)
    done = cli("matrix", "--target=cuda", "--debug", *compiling(tmp_path, GOOD))
    assert "model.mlir --iree-hal-target-device=cuda --iree-cuda-target=sm_86" in done.stderr


@pytest.mark.slow
def test_an_older_release_gets_an_older_architecture(nvidia):
    nvidia(90)
    command = IREE.target_named("cuda").applied_to(Command(COMPILER))
    assert translate(command, find.resolve("3.5.0"))[0].flags[-1] == "--iree-cuda-target=sm_87"


@pytest.mark.parametrize(
    ("card", "best"), [("gfx90a:sramecc+:xnack-", "gfx90a"), ("gfx600", "gfx942")]
)
def test_architecture_of_an_amd_card(dumps, card, best):
    dumps["hip"] = radeon(card)
    assert chosen("hip") == best


def test_without_a_card_the_defaults_hold(dumps):
    assert (chosen("cuda"), chosen("hip")) == ("sm_80", "gfx942")


def test_one_card_has_one_name_whichever_driver_reaches_it(dumps):
    dumps["cuda"] = described(f"cuda://GPU-{'1' * 32}") + described(
        f"cuda://GPU-{UUID[:8]}-{UUID[8:]}"
    )
    dumps["hip"], dumps["amdgpu"] = radeon("gfx1100"), described(f"amdgpu://GPU-{AMD_SERIAL}")
    dumps["vulkan"] = described(f"vulkan://GPU-{UUID}") + described(f"vulkan://GPU-{'0' * 32}")
    behind = devices.cards_behind
    assert behind("cuda://1") == behind("vulkan") == {UUID} != behind("cuda")
    assert behind("hip") == behind("rocm://0") == behind("amdgpu") < behind("vulkan://1")


def test_a_run_waits_for_one_through_another_driver(dumps, tmp_path, monkeypatch):
    monkeypatch.setenv("IREE_TRIAGE_CACHE", str(tmp_path))
    dumps["cuda"], dumps["vulkan"] = described(f"cuda://GPU-{UUID}"), described(f"vulkan://{UUID}")
    order = []

    def second():
        with devices.exclusive_lock("vulkan"):
            order.append("vulkan")

    with devices.exclusive_lock("cuda"):
        (waiting := threading.Thread(target=second)).start()
        waiting.join(0.2)
        order.append("cuda")
    waiting.join()
    assert order == ["cuda", "vulkan"]


@pytest.mark.skipif(
    not devices.is_present("vulkan", find.installed()), reason="needs mesa-vulkan-drivers"
)
def test_a_vulkan_device_is_one_card_by_number_and_by_path():
    first = cards.cards_of("vulkan")[0]
    assert first.identity in devices.cards_behind("vulkan")
    assert devices.cards_behind(f"vulkan://{first.path}") == devices.cards_behind("vulkan://0")


def test_hip_is_looked_for_with_the_library_that_the_call_names(tmp_path):
    (tmp_path / RUNTIME).write_text(
        '#!/bin/sh\ncase "$*" in\n'
        "--help-hidden) echo --hip_dylib_path;; --list_drivers) echo 'hip: HIP';;\n"
        "'--hip_dylib_path=/opt/rocm --list_devices=hip') echo hip://GPU-0;;\nesac\n"
    )
    (tmp_path / RUNTIME).chmod(0o755)
    toolchain, call = Toolchain("", tmp_path, ""), Call(flags=("--hip_dylib_path=/opt/rocm",))
    assert devices.is_present("rocm", toolchain, call)
    assert not devices.is_present("hip", toolchain)
