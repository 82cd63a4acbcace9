"""Fetching releases, and all that can go wrong with it."""

import functools
import io
import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import zipfile

import pytest

from triage.projects.iree import find
from triage.projects.releases import Downloads
from triage.system.errors import TriageError

COMPILER = "3.9.0/iree/compiler/_mlir_libs/iree-compile"
OFFLINE = Downloads(offline=True)


def start_install():
    argv = [sys.executable, "-m", "triage", "toolchain", "install", "3.9.0"]
    return subprocess.Popen(
        argv,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A test run in the background inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def leftovers(cache):
    return [path for path in (cache / ".staging").glob("*") if path.is_dir()]


def states(result):
    return {entry["version"]: entry["state"] for entry in result.json["toolchains"]}


def test_install_list_and_remove(cli, index, cache):
    installed = cli("toolchain", "install", "v3.9", "--json")
    assert states(installed) == {"3.9.0": "cached"}
    assert "Downloading iree-base-compiler 3.9.0" in installed.stderr
    assert states(cli("toolchain", "list", "--json")) == {"3.14.0": "installed", "3.9.0": "cached"}
    assert cli("toolchain", "remove", "3.9.0", "--json").json["removed"] == ["3.9.0"]
    assert not (cache / "3.9.0").exists()


def test_listing_every_release_asks_no_server(cli, index):
    listed = states(cli("toolchain", "list", "--all", "--json"))
    assert list(listed)[-1] == "20220108.8"
    assert listed["3.5.0"] == "available"
    assert index.requests == 0


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["install", "3.8.0"], "has no IREE 3.8.0"),
        (["install", "3.9.0", "--offline"], "--offline forbids"),
        (["install", "3.9.0", "--find-links", "nowhere"], "nowhere does not exist"),
        (["install", "newest"], "not the name of a release"),
        (["remove", "../.."], "not the name of a release"),
        (["remove", "3.9.0"], "not in the cache"),
        (["remove", "3.14.0"], "remove it with pip"),
    ],
)
def test_bad_request_gets_one_message(cli, index, arguments, words):
    result = cli("toolchain", *arguments)
    assert result.returncode == 2
    (message,) = (line for line in result.stderr.splitlines() if not line.startswith("Downloading"))
    assert words in message
    assert not index.downloads


def test_cached_release_needs_no_server(index):
    fetched = find.resolve("3.9.0")
    asked = index.requests
    assert find.resolve("3.9.0rc20251125") == fetched
    assert fetched.launcher("iree-run-module")
    assert index.requests == asked


def test_folder_of_wheels_works_offline(index, tmp_path):
    for name, content in index.wheels.items():
        (tmp_path / name).write_bytes(content)
    assert find.resolve("3.9.0", Downloads(True, (str(tmp_path),))).version == "3.9.0"
    assert index.requests == 0


def test_page_of_links_is_used_without_an_index(index, monkeypatch):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    assert find.resolve("3.9.0", Downloads(find_links=(f"{index.url}/links.html",))).is_release


def test_damaged_local_wheel_installs_nothing(index, cache, tmp_path):
    name, content = next(iter(index.wheels.items()))
    (tmp_path / name).write_bytes(content[:1000])
    with pytest.raises(TriageError, match="is damaged"):
        find.resolve("3.9.0", Downloads(True, (str(tmp_path),)))
    assert not (cache / "3.9.0").exists()


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("cut", "is damaged|Cannot download"),
        ("garble", "is damaged"),
        (503, "Cannot download.*503"),
    ],
)
def test_broken_download_installs_nothing(index, cache, fault, words):
    index.faults = [fault] * 20
    with pytest.raises(TriageError, match=words):
        find.resolve("3.9.0")
    assert not (cache / "3.9.0").exists() and not leftovers(cache)
    index.faults = []
    assert find.resolve("3.9.0").version == "3.9.0"


def test_index_that_is_down_is_not_taken_for_a_missing_release(index, monkeypatch):
    monkeypatch.setenv("PIP_INDEX_URL", index.url.replace("//", "//user:secret@"))
    index.shutdown()
    index.server_close()
    with pytest.raises(TriageError, match="Cannot read") as raised:
        find.resolve("3.9.0")
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_interrupted_install_leaves_no_half_release(index, cache, how):
    index.faults = [None, "stall"]
    run = start_install()
    assert index.stalled.wait(60)
    run.send_signal(how)
    assert "Traceback" not in run.communicate(timeout=60)[1]
    assert run.returncode == (-how if how == signal.SIGKILL else 130)
    assert not find.is_cached("3.9.0")
    assert bool(leftovers(cache)) == (how == signal.SIGKILL)
    assert find.resolve("3.9.0").runtime_folder
    assert not leftovers(cache)


def test_two_runs_at_once_download_once(index):
    index.faults = ["stall"]
    first = start_install()
    assert index.stalled.wait(60)

    def progress(status):
        if status.startswith("Waiting"):
            index.resume.set()

    assert find.resolve("3.9.0", Downloads(progress=progress)).version == "3.9.0"
    first.communicate(timeout=60)
    assert first.returncode == 0
    assert sorted(index.downloads) == sorted(index.wheels)


@pytest.mark.parametrize(
    "damage",
    [
        lambda cache: (cache / COMPILER).unlink(),
        lambda cache: (cache / COMPILER).chmod(0o644),
        lambda cache: os.truncate(cache / COMPILER, 10),
        lambda cache: (cache / COMPILER).write_bytes((cache / COMPILER).read_bytes()[::-1]),
        lambda cache: (cache / "3.9.0/manifest.json").write_text("[1"),
    ],
    ids=["deleted", "not-executable", "truncated", "overwritten", "manifest"],
)
def test_damaged_release_is_fetched_again(index, cache, damage):
    find.resolve("3.9.0")
    whole = (cache / COMPILER).read_bytes()
    damage(cache)
    with pytest.raises(TriageError, match="is damaged"):
        find.resolve("3.9.0", OFFLINE)
    find.resolve("3.9.0")
    assert (cache / COMPILER).read_bytes() == whole


def test_copied_cache_is_still_whole(index, cache, tmp_path, monkeypatch):
    find.resolve("3.9.0")
    shutil.copytree(cache, tmp_path / "copy/toolchains", copy_function=shutil.copy)
    monkeypatch.setenv("IREE_TRIAGE_CACHE", str(tmp_path / "copy"))
    assert find.resolve("3.9.0", OFFLINE).folder.is_relative_to(tmp_path / "copy")


def test_cache_that_release_581ac35_wrote_is_whole(index, cache):
    """It unpacked the wheels itself, and listed each file's CRC, size, x bit and time."""
    site, manifest = cache / "3.9.0", {}
    for content in index.wheels.values():
        with zipfile.ZipFile(io.BytesIO(content)) as wheel:
            wheel.extractall(site)
            for member in wheel.infolist():
                (site / member.filename).chmod(0o755)
                time = (site / member.filename).stat().st_mtime_ns
                manifest[member.filename] = [member.CRC, member.file_size, 0o100, time]
    (site / "manifest.json").write_text(json.dumps(manifest))
    assert find.resolve("3.9.0").runtime_folder and index.requests == 0


def test_read_only_cache_serves_what_it_has(index, cache, cli, plain_rights):
    toolchain = functools.partial(cli, "toolchain", under=plain_rights)
    find.resolve("3.9.0")
    subprocess.run(["chmod", "-R", "a-w", cache], check=True)
    try:
        assert toolchain("install", "3.9.0").returncode == 0
        assert len(index.downloads) == 2
        assert "Permission denied" in toolchain("remove", "3.9.0").stderr
        assert "Make it writable" in toolchain("install", "3.8.0").stderr
    finally:
        subprocess.run(["chmod", "-R", "u+w", cache], check=True)


def test_cache_that_cannot_be_made_names_the_way_out(index, cache):
    cache.parent.write_text("a file")
    with pytest.raises(TriageError, match="set IREE_TRIAGE_CACHE"):
        find.resolve("3.9.0")


def test_full_disk_names_the_way_out(cli, index, cache):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    result = cli("toolchain", "install", "3.9.0", preexec_fn=limit)
    assert result.returncode == 2 and "Free some space" in result.stderr
    assert not leftovers(cache)
