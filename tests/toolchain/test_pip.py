"""What we ask of pip: which wheel it takes, from where, and what its faults become."""

import pytest

from tests.toolchain.conftest import TOOLS, make_wheel
from triage.projects.iree import find
from triage.projects.releases import Downloads
from triage.system.errors import TriageError

COMPILER, RUNTIME = TOOLS
PAGE = f"/simple/{COMPILER}/"


def compiler_of(index):
    return next(iter(index.wheels))


def saved(wheels, folder):
    folder.mkdir(parents=True)
    for name, content in wheels.items():
        (folder / name).write_bytes(content)
    return str(folder)


@pytest.mark.parametrize("python", ["cp39-cp39", "cp399-abi3"])
def test_wheels_for_another_python_do(index, python):
    index.wheels = dict(make_wheel(project, "3.9.0", python) for project in TOOLS)
    assert find.resolve("3.9.0").launcher("iree-run-module")


def test_wheel_for_another_machine_does_not(index):
    name, content = make_wheel(COMPILER, "3.9.0", "cp39-cp39")
    index.wheels = {name.partition("manylinux")[0] + "win_amd64.whl": content}
    with pytest.raises(TriageError, match=r"has no IREE 3\.9\.0 for"):
        find.resolve("3.9.0")


def test_patch_of_the_compiler_gets_the_runtime_before_it(index):
    index.wheels = dict([make_wheel(COMPILER, "3.7.1"), make_wheel(RUNTIME, "3.7.0")])
    assert find.resolve("3.7.1").launcher("iree-run-module")


def test_find_links_come_before_an_index_with_a_closer_wheel(index, tmp_path):
    wheels = dict([make_wheel(COMPILER, "3.9.0", "cp39-cp39")])
    find.resolve("3.9.0", Downloads(find_links=(saved(wheels, tmp_path / "my wheels"),)))
    assert index.downloads == [make_wheel(RUNTIME, "3.9.0")[0]]


@pytest.mark.parametrize("has_another", [True, False])
def test_yanked_file_is_the_last_resort(index, has_another):
    name, said = compiler_of(index), []
    html = f'<a href="/old/{name}" data-yanked="">' + f'<a href="/new/{name}">' * has_another
    index.pages[PAGE] = (200, {}, html)
    find.resolve("3.9.0", Downloads(progress=said.append))
    assert (f"/old/{name}" in index.headers) == ("(yanked)" in "".join(said)) == (not has_another)


def test_find_links_may_name_the_wheel_itself(index, monkeypatch):
    monkeypatch.setenv("PIP_NO_INDEX", "y")
    name = compiler_of(index)
    assert find.resolve("3.9.0", Downloads(find_links=(f"{index.url}/{name}",))).is_release
    assert list(index.headers) == [f"/{name}"]


def test_mistyped_page_of_links_is_named(index):
    index.pages["/linx.html"] = (404, {}, "")
    with pytest.raises(TriageError, match=r"Cannot read .*linx\.html: 404"):
        find.resolve("3.8.0", Downloads(find_links=(f"{index.url}/linx.html",)))


def test_index_without_the_project_is_no_fault(index):
    index.pages[PAGE] = (404, {}, "")
    with pytest.raises(TriageError, match="has no IREE"):
        find.resolve("3.9.0")


def test_broken_json_is_not_taken_for_a_missing_release(index):
    index.pages[PAGE] = (200, {"Content-Type": "application/vnd.pypi.simple.v1+json"}, "{")
    with pytest.raises(TriageError, match=r"Cannot download .*JSONDecodeError"):
        find.resolve("3.9.0")


@pytest.mark.parametrize("login", ["ann:secret", "secret"])
@pytest.mark.parametrize("is_the_page", [True, False])
def test_refusal_shows_no_password(index, monkeypatch, login, is_the_page):
    monkeypatch.setenv("PIP_INDEX_URL", index.url.replace("//", f"//{login}@") + "/simple")
    index.pages[PAGE if is_the_page else f"/{compiler_of(index)}"] = (401, {}, "")
    with pytest.raises(TriageError, match=r"Cannot (read|download) .*401") as raised:
        find.resolve("3.9.0")
    assert "secret" not in str(raised.value) and index.headers[PAGE]["Authorization"]


@pytest.mark.parametrize("variable", ["PIP_FIND_LINKS", "PIP_EXTRA_INDEX_URL", "UV_FIND_LINKS"])
def test_offline_uses_only_the_configured_places_that_are_local(
    index, monkeypatch, tmp_path, variable
):
    place = saved(index.wheels, tmp_path / "simple" / COMPILER)
    place = (tmp_path / "simple").as_uri() if "INDEX" in variable else place
    monkeypatch.setenv(variable, ("," if "UV" in variable else " ").join([index.url, place]))
    assert find.resolve("3.9.0", Downloads(True, (index.url,))).is_release
    assert index.requests == 0


@pytest.mark.parametrize(
    "variable", ["UV_INDEX", "UV_EXTRA_INDEX_URL", "UV_DEFAULT_INDEX", "UV_INDEX_URL"]
)
def test_uvs_indexes(index, monkeypatch, tmp_path, variable):
    monkeypatch.setenv(variable, f"ours={index.url}/uv")
    monkeypatch.setenv("PIP_INDEX_URL", tmp_path.as_uri())
    if variable in ("UV_DEFAULT_INDEX", "UV_INDEX_URL"):
        monkeypatch.delenv("PIP_INDEX_URL")
    find.resolve("3.9.0")
    assert f"/uv/{COMPILER}/" in index.headers


def test_settings_for_the_users_environment_do_not_apply(index, monkeypatch, tmp_path):
    (tmp_path / "pins.txt").write_text(f"{COMPILER}==3.14.0")
    settings = f"[install]\nuser=yes\nrequire-hashes=yes\nquiet=2\nconstraint={tmp_path}/pins.txt"
    (tmp_path / "pip.conf").write_text(f"{settings}\nindex-url={index.url}/simple")
    monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
    monkeypatch.delenv("PIP_INDEX_URL")
    assert find.resolve("3.9.0").version == "3.9.0"


def test_a_file_called_pip_py_in_the_working_folder_is_not_run(index, monkeypatch, tmp_path):
    (tmp_path / "pip.py").write_text("raise SystemExit(1)")
    monkeypatch.chdir(tmp_path)
    assert find.resolve("3.9.0").version == "3.9.0"


@pytest.mark.parametrize("place", ["index.html", "."])
def test_offline_follows_no_link_of_a_local_page(index, tmp_path, place):
    (tmp_path / "index.html").write_text(f'<a href="{index.url}/{compiler_of(index)}">wheel</a>')
    with pytest.raises(TriageError, match="--offline forbids"):
        find.resolve("3.9.0", Downloads(True, (str(tmp_path / place),)))
    assert index.requests == 0
