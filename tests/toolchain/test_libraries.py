"""A tool's own libraries, in files that the real linker made."""

import subprocess

import pytest

from triage.projects.toolchain import own_libraries


@pytest.mark.parametrize("tags", ["--enable-new-dtags", "--disable-new-dtags"])
def test_libraries_on_the_run_path_are_followed_and_the_systems_are_not(tmp_path, tags):
    (tmp_path / "lib").mkdir()
    (tmp_path / "a.c").write_text("int main(void) { return 0; }")
    for arguments in (
        "-shared -o lib/libinner.so",
        "-shared -o lib/libouter.so -linner -Wl,-rpath,${ORIGIN}",
        "-o tool -louter -Wl,-rpath,/nowhere:$ORIGIN/lib",
    ):
        argv = ["gcc", "-fPIC", "a.c", "-Llib", f"-Wl,--no-as-needed,{tags}", *arguments.split()]
        subprocess.run(argv, cwd=tmp_path, check=True)
    expected = (tmp_path / "lib/libouter.so", tmp_path / "lib/libinner.so")
    assert own_libraries(tmp_path / "tool") == expected


@pytest.mark.parametrize("content", [b"", b"#!/bin/sh\n", b"\x7fELF\2\1\1" + b"\xff" * 100])
def test_other_files_have_none(tmp_path, content):
    (tmp_path / "tool").write_bytes(content)
    assert own_libraries(tmp_path / "tool") == ()
