"""IREE's own runtime on a stand-in for NVIDIA's driver, which refuses to load some modules."""

import subprocess

import pytest

LIBCUDA = r"""
#include <stdlib.h>
#include <string.h>
static int nothing(void) { return 0; }
static int one(int *count) { *count = 1; return 0; }
static int handle(void **made) { *made = malloc(8); return 0; }
static int name(char *text) { strcpy(text, "A card"); return 0; }
static int attribute(int *value, int at) {
  *value = at == 75 ? 8 : at == 76 || at == 115 ? 0 : 1024;
  return 0;
}
static int allocate(void **made, size_t size) { return posix_memalign(made, 256, size); }
static int same(void **device, void *host) { *device = host; return 0; }
static int load(void **made, char *ptx) {
  return strstr(ptx, getenv("REFUSED")) ? 218 : handle(made);
}
static int error(int code, const char **text) { *text = "CUDA_ERROR_INVALID_PTX"; return 0; }
int cuGetProcAddress(const char *symbol, void **found) {
  struct { const char *symbol; void *function; } all[] = {
    {"cuGetProcAddress", cuGetProcAddress}, {"cuDeviceGetCount", one}, {"cuDeviceGetName", name},
    {"cuDeviceGetAttribute", attribute}, {"cuDevicePrimaryCtxRetain", handle},
    {"cuStreamCreate", handle}, {"cuEventCreate", handle}, {"cuModuleGetFunction", handle},
    {"cuMemAlloc", allocate}, {"cuMemHostAlloc", allocate}, {"cuMemAllocManaged", allocate},
    {"cuMemHostGetDevicePointer", same}, {"cuModuleLoadDataEx", load},
    {"cuGetErrorName", error}, {"cuGetErrorString", error}};
  *found = nothing;
  for (size_t i = 0; i < sizeof all / sizeof *all; i++)
    if (!strcmp(symbol, all[i].symbol)) *found = all[i].function;
  return 0;
}
"""
PROGRAM = """func.func @negate(%a: tensor<4xf32>) -> tensor<4xf32> {
  %0 = arith.negf %a : tensor<4xf32>
  return %0 : tensor<4xf32>
}"""


@pytest.mark.slow
@pytest.mark.parametrize(("refused", "verdict"), [("", "cannot-tell"), ("negate", "reproduced")])
def test_a_status_is_irees_only_if_a_trivial_module_loads(
    cli, tmp_path, monkeypatch, refused, verdict
):
    (tmp_path / "cuda.c").write_text(LIBCUDA)
    (tmp_path / "model.mlir").write_text(PROGRAM)
    subprocess.run(["gcc", "-shared", "-fPIC", "cuda.c", "-olibcuda.so"], cwd=tmp_path, check=True)
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path))
    monkeypatch.setenv("REFUSED", refused)
    answer = cli("repro", "--json", "--offline", "--target=cuda", "--seed=0", "model.mlir").json
    assert answer["verdict"] == verdict
    assert "CUDA_ERROR_INVALID_PTX" in answer["runs"][0]["failure"]["message"]
