"""What the loader refuses on seeing a file's headers."""

import struct

import pytest

from tests.audit.build_tree import EXT, HERE, WORK, faults, only
from triage.workflows.audit import audit


def with_library(tree, code=WORK, flags=""):
    library = tree.library("pkg/libwork.so", code, flags)
    tree.package("pkg", "", f"{HERE} -Lpkg -lwork")
    return library


def rebuilt(tree):
    return audit([tree.wheel("pkg", name="pkg")])


def test_executable_stack(tree):
    with_library(tree, flags="-Wl,-z,noexecstack")
    assert faults(rebuilt(tree)) == []
    with_library(tree, flags="-Wl,-z,execstack")
    maps = 'print([l.split()[1] for l in open("/proc/self/maps") if "[stack]" in l])'
    assert any(each in tree.python(f"import pkg; {maps}") for each in ("rwxp", "executable stack"))
    assert only(rebuilt(tree)).rule == "executable-stack"


def test_a_program_may_have_an_executable_stack(tree):
    assert faults(audit([tree.compile("tool", "int main() {}", "-Wl,-z,execstack")])) == []


@pytest.mark.parametrize(("shift", "loads"), [(0, True), (8, False)])
def test_segment_that_was_moved_in_the_file(tree, shift, loads):
    library = with_library(tree)
    data = bytearray(library.read_bytes())
    table, count = struct.unpack_from("<32xQ16xH", data)
    header = max(
        at for at in range(table, table + 56 * count, 56) if data[at : at + 4] == b"\1\0\0\0"
    )
    offset, address, length = struct.unpack_from("<8x2Q8xQ", data, header)
    data += bytes((address + shift - len(data)) % 4096)
    struct.pack_into("<Q", data, header + 8, len(data))
    library.write_bytes(data + data[offset : offset + length])
    assert (tree.imported("pkg.demo") == "42") == loads
    assert [each.rule for each in rebuilt(tree).errors] == ([] if loads else ["misaligned-segment"])


@pytest.mark.parametrize(
    ("size", "model"), [(1500, "initial-exec"), (1900, "initial-exec"), (65536, "global-dynamic")]
)
def test_static_tls_agrees_with_the_loader(tree, size, model):
    code = f"static __thread char cache[{size}]; int work(void) {{ return 41 + ++cache[1]; }}"
    with_library(tree, code, f"-ftls-model={model}")
    fails = "static TLS block" in tree.imported("pkg.demo")
    assert [each.rule for each in rebuilt(tree).errors] == ["static-tls"] * fails
    assert fails == (size == 1900)


def test_nodlopen_matters_only_to_dlopen(tree):
    with_library(tree, flags="-Wl,-z,nodlopen")
    assert "cannot be dlopen" in tree.imported("pkg.demo")
    assert "nodlopen" in only(rebuilt(tree)).cause
    code = "int work(void); int main() { return work() - 42; }"
    program = tree.compile("pkg/tool", code, f"{HERE} -Lpkg -lwork")
    assert (tree.output("pkg/tool")[0], faults(audit([program]))) == (0, [])


@pytest.mark.parametrize("name", ["libwork.so", f"demo{EXT}"])
def test_executable_with_the_name_of_a_library(tree, name):
    with_library(tree)
    tree.compile(f"pkg/{name}", f"{WORK} int main() {{}}", "-pie -rdynamic")
    assert "executable" in tree.imported("pkg.demo")
    assert f"{name} is an executable" in only(rebuilt(tree)).cause


def test_foreign_os_abi(tree):
    library = with_library(tree)
    tree.run(f"elfedit --output-osabi FreeBSD {library}")
    assert "OS ABI invalid" in tree.imported("pkg.demo")
    assert "FREEBSD" in only(rebuilt(tree)).cause


@pytest.mark.parametrize("level", ["v2", "v4"])
def test_x86_64_level(tree, level):
    library = with_library(tree, flags=f"-Wl,-z,x86-64-{level}")
    assert f"x86-64-{level}" in tree.run(f"readelf -n {library}")
    assert f"needing x86-64-{level}" in only(rebuilt(tree)).cause
