"""Dumps from Windows, macOS and Linux on Arm, named on whichever host this is."""

import re
import shutil
import subprocess
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from refresh_releases import landmark

from tests.audit.build_tree import BuildTree, tool
from tests.programs import CRASH
from triage.core.failure.frames import read_frames
from triage.core.failure.stacks import frame_labelled, is_named, label_of, short_name
from triage.core.failure.symbols import name_frames
from triage.projects.iree import releases
from triage.projects.iree.dumps import ARM_LINUX, MACOS, arm_releases_matching, binaries_for
from triage.projects.releases import DEFAULT_DOWNLOADS
from triage.system.binary.addresses import load_indexes
from triage.workflows.symbolize import symbolize

CHAIN = ["leaf", *(f"step{n}" for n in range(7)), "entry"]
CODE = "define internal void @leaf() noinline {\n store volatile i8 0, i8* null\n ret void\n}\n"
for at, (callee, caller) in enumerate(pairwise(CHAIN), 10):
    CODE += f"""define {"" if caller == "entry" else "internal"} void @{caller}() !dbg !{at} {{
      call void @{callee}(), !dbg !DILocation(line: 1, scope: !{at})
      ret void
    }}
    !{at} = distinct !DISubprogram(name: "{caller}", file: !1, unit: !0,
      spFlags: DISPFlagDefinition, type: !DISubroutineType(types: !{{}}))
    """
CODE += """!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"CodeView", i32 1}
!3 = !{i32 2, !"Debug Info Version", i32 3}
"""
SYSROOT = Path("/usr/aarch64-linux-gnu")


def returns_in(binary):
    """The address after each call, as LLVM's disassembler has it."""
    listing = subprocess.check_output([tool("llvm-objdump"), "-d", binary], text=True)
    return [int(at, 16) for at in re.findall(r"\t(?:callq|bl)\t.*\n *(\w+):", listing)]


def built(folder, triple, link):
    tree = BuildTree(folder)
    tree.write("a.ll", CODE)
    tree.run(f"llc -O0 -filetype=obj -mtriple={triple} a.ll -o a.o")
    tree.run(link)
    return tree


@pytest.fixture(scope="module")
def dll(tmp_path_factory):
    link = "lld-link /dll /noentry /debug /base:0 /pdbaltpath:a.pdb /export:entry a.o /out:a.dll"
    return built(tmp_path_factory.mktemp("dll"), "x86_64-windows-msvc", link).folder / "a.dll"


def windows_dump(dll, base):
    return "Exception Code: 0xC0000005\n" + "".join(
        f"0x{base + at:016X}, C:\\a b\\A.DLL(0x{base:016X}) + 0x{at:X} byte(s)\n"
        for at in returns_in(dll)
    )


def test_names_from_a_pdb(dll):
    (stack,) = symbolize(windows_dump(dll, 0x7FF800000000), binaries=[dll])
    assert ([frame.function for frame in stack.frames], stack.problem) == (CHAIN[1:], None)


@pytest.mark.parametrize("pdb", ["none", "of another build", "cut short"])
def test_without_its_pdb_a_frame_is_known_by_where_its_function_starts(dll, tmp_path, pdb):
    copy, content = Path(shutil.copy(dll, tmp_path)), dll.with_suffix(".pdb").read_bytes()
    if pdb != "none":
        guid = dll.read_bytes().partition(b"RSDS")[2][:16]
        damaged = content[:9000] if pdb == "cut short" else content.replace(guid, guid[::-1])
        copy.with_suffix(".pdb").write_bytes(damaged)
    listing = subprocess.check_output([tool("llvm-readobj"), "--unwind", dll], text=True)
    starts = re.findall(r"StartAddress: .*\((0x\w+)\)", listing)
    for base in (0x7FF800000000, 0x7FFA12340000):
        labels = list(map(label_of, name_frames(read_frames(windows_dump(dll, base)), [copy])))
        assert labels == [f"A.DLL+{start.lower()}" for start in starts]
    assert not any(map(is_named, labels))
    assert [label_of(frame_labelled(0, label)) for label in labels] == labels


@given(data=st.data())
def test_a_damaged_dll_or_pdb_is_no_traceback(dll, tmp_path_factory, data):
    folder = tmp_path_factory.mktemp("damaged")
    for path in (dll, dll.with_suffix(".pdb")):
        content = bytearray(path.read_bytes())
        used = [at for at, byte in enumerate(content) if byte not in (0, 255)]
        for at in data.draw(st.lists(st.sampled_from(used), max_size=6)):
            content[at] = data.draw(st.integers(0, 255))
        (folder / path.name).write_bytes(content)
    for index in load_indexes(folder / dll.name):
        found = filter(None, map(index.function_at, range(0x1000, 0x1090, 16)))
        assert all(isinstance(function.mangled, str) for function in found)


@pytest.mark.parametrize("arch", ["arm64", "x86_64"])
def test_names_from_either_part_of_a_universal_library(tmp_path, arch):
    for each in ("arm64", "x86_64"):
        link = f"ld64.lld -arch {each} -platform_version macos 11 11 -dylib a.o -o {each}.dylib"
        tree = built(tmp_path, f"{each}-apple-macos11", link)
    tree.run("llvm-lipo -create arm64.dylib x86_64.dylib -output liba.dylib")
    returns = enumerate(returns_in(tmp_path / f"{arch}.dylib"))
    dump = "".join(f"{n}  liba.0.dylib 0x{0x10E004000 + at:016x}\n" for n, at in returns)
    (stack,) = symbolize(dump, binaries=[tmp_path / "liba.dylib"])
    assert [frame.function for frame in stack.frames] == CHAIN[1:]


@pytest.mark.slow
@pytest.mark.skipif(
    not (shutil.which("qemu-aarch64") and SYSROOT.exists()),
    reason="needs qemu-user and libstdc++6-arm64-cross",
)
def test_dump_of_the_wheel_for_linux_on_arm(tmp_path):
    compiler = binaries_for(ARM_LINUX, "3.14.0", DEFAULT_DOWNLOADS)[0]
    (tmp_path / "a.mlir").write_text(CRASH)
    argv = [shutil.which("qemu-aarch64"), "-L", SYSROOT, compiler, "a.mlir", "--compile-to=flow"]
    env = {"LLVM_DISABLE_SYMBOLIZATION": "1"}
    done = subprocess.run(argv, cwd=tmp_path, env=env, capture_output=True, text=True)
    (stack,) = symbolize(done.stderr)
    row = releases.by_version("3.14.0")
    assert landmark(ARM_LINUX, "3.14.0") == row.arm_linux_landmark
    assert (row, ARM_LINUX) in arm_releases_matching(stack.frames)
    assert (stack.toolchain, stack.problem) == ("3.14.0", None)
    assert any("Pass::runOnOperation" in (frame.function or "") for frame in stack.frames)


def macos_stack(version):
    """The offsets of a made-up stack of real return addresses, and the library's index."""
    (index,) = load_indexes(binaries_for(MACOS, version, DEFAULT_DOWNLOADS)[-1])
    start = releases.by_version(version).macos_landmark
    assert landmark(MACOS, version) == start
    spread = (range(start + step, start + 2 * step, 4) for step in range(0, 800_000, 100_000))
    return [next(filter(index.follows_call, each), start) for each in spread], index


@pytest.mark.slow
def test_dump_of_the_wheel_for_macos():
    offsets, index = macos_stack("3.9.0")
    lines = (
        f"{n} libIREECompiler.dylib 0x{0x104000000 + at:016x}" for n, at in enumerate(offsets, 1)
    )
    (stack,) = symbolize("\n".join(lines))
    argv = [tool("llvm-symbolizer"), f"--obj={index.path}", *(hex(at - 1) for at in offsets)]
    theirs = subprocess.check_output(argv, text=True).splitlines()[::3]
    assert stack.toolchain == "3.9.0"
    assert [short_name(frame.function) for frame in stack.frames] == list(map(short_name, theirs))


@pytest.mark.slow
def test_old_wheel_for_macos_gives_offsets():
    offsets, index = macos_stack("20230524.529")
    offsets, export = offsets[2:], index.last_named()
    (stack,) = symbolize(
        "".join(
            f"{n} libIREECompiler.dylib 0x{0x104000000 + at:016x} "
            f"{export.mangled} + {at - export.start}\n"
            for n, at in enumerate(offsets)
        )
    )
    assert (stack.toolchain, [frame.offset for frame in stack.frames]) == ("20230524.529", offsets)
    assert all(frame.doubtful and frame.function_start for frame in stack.frames)
    assert "no symbols" in stack.problem
