"""`repro` and `bisect` with a page of nightlies, which is served on loopback."""

import os
import subprocess
import sys

import pytest

from tests.programs import CPU, REPORTS, elementwise
from tests.toolchain.conftest import make_wheel
from triage import Options, reproduce
from triage.projects.iree import cache as iree_cache
from triage.projects.iree import releases
from triage.projects.iree.find import installed
from triage.projects.table import IREE
from triage.workflows.bisect import bisect

pytestmark = pytest.mark.slow
COMPILER = "iree-base-compiler"
ERFC = elementwise("%r = math.erfc %a : T")


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Leaves only these releases in the table."""

    def only(*versions):
        heading, *rows = releases.TABLE.read_text().splitlines()
        kept = [row for row in rows if row.partition(",")[0] in versions]
        (tmp_path / "releases.csv").write_text("\n".join([heading, *kept]))
        monkeypatch.setattr(releases, "TABLE", tmp_path / "releases.csv")
        releases.all_releases.cache_clear()

    yield only
    releases.all_releases.cache_clear()


def wheel(version, *, is_broken):
    """It starts the real compiler, which a build without the bug stops before the error."""
    banner = f"IREE compiler version {version} @ {version[-8:] * 5}"
    stop = "" if is_broken else "--compile-to=input"
    real = installed().launcher("iree-compile")[0]
    script = f'[ "$1" = --version ] && echo {banner} && exit\nexec {real} "$@" {stop}\n'
    return make_wheel(COMPILER, version, script=script)


def report(tmp_path, version):
    error = "a.mlir:2:8: error: failed to legalize operation 'math.erfc'"
    command = f"iree-compile a.mlir {' '.join(CPU)}\n{error}"
    (tmp_path / "report.md").write_text(f"IREE {version}\n```\n{ERFC}\n```\n```\n{command}\n```")
    return tmp_path / "report.md"


def test_bisect_goes_on_from_two_releases_to_two_days(index, publish, tmp_path, monkeypatch):
    publish("3.13.0", "3.14.0")
    days = [f"3.14.0rc202610{day}" for day in range(17, 32)]
    index.wheels = dict(wheel(each, is_broken=each >= days[9]) for each in days)
    index.wheels.update([wheel("3.13.0", is_broken=False)])
    monkeypatch.setattr(iree_cache, "MOST_NIGHTLIES", 2)
    monkeypatch.setattr(IREE.releases, "nightly_page", f"{index.url}/nightlies")
    found = bisect(report(tmp_path, "3.14.0"), Options(nightlies=True))
    assert (found.last_good.version, found.first_bad.version) == (days[8], days[9])
    assert (found.first_bad.commit, found.notes) == (days[9][-8:] * 5, ())
    assert len(index.downloads) <= 5
    assert len(iree_cache.versions()) == 1 + 2


def test_a_nightly_that_the_page_has_dropped_is_said_to_be(index, publish, tmp_path):
    publish("3.13.0", "3.14.0")
    index.wheels = dict([wheel("3.13.0", is_broken=False)])
    path = report(tmp_path, "3.14.0rc20261020")
    path.write_text(path.read_text().replace("math.erfc %", "math.absf %"))
    answer = reproduce(path, Options(find_links=(f"{index.url}/nightlies",)))
    assert (answer.verdict, "newest 900" in answer.reason) == ("cannot-tell", True)


def test_repro_runs_the_very_nightly_from_a_page_of_real_wheels(request, publish, tmp_path):
    """A release of 2024 is a nightly that was published, and is one again once it is not listed."""
    version, wheels = "20240621.931", tmp_path / "wheels"
    download = ["download", "--no-deps", "--only-binary=:all:", "--python-version=3.11"]
    argv = [sys.executable, "-m", "pip", *download, f"iree-compiler=={version}", "-d", wheels]
    subprocess.run(argv, check=True, capture_output=True, env=os.environ)
    index = request.getfixturevalue("index")
    index.wheels = {path.name: path.read_bytes() for path in wheels.iterdir()}
    publish("20240410.859", "20240724.964", "3.14.0")
    text = (REPORTS / "rocm-wmma-cannot-select/report.md").read_text()
    (tmp_path / "report.md").write_text(f"IREE {version}\n{text}")
    options = Options(find_links=(f"{index.url}/nightlies",))
    assert [each.version for each in IREE.releases.nightlies(options.downloads)] == [version]
    answer = reproduce(tmp_path / "report.md", options)
    assert (answer.verdict, answer.found.version) == ("reproduced", version)
