"""The simple repository API, and pip's ways with servers and settings."""

import base64
import hashlib
import json
import os
import shutil
import ssl
import subprocess
import sys

import pytest

from tests.toolchain.conftest import Index, serving
from triage.errors import TriageError
from triage.projects.iree import find, pip_settings
from triage.toolchain.downloads import Downloads

JSON = "application/vnd.pypi.simple.v1+json"
PAGE = "/simple/iree-base-compiler/"


def compiler_of(index):
    return next(iter(index.wheels))


def logins(index):
    """The name and password of the last request for each path."""
    given = {path: headers.get("Authorization", "") for path, headers in index.headers.items()}
    return {path: base64.b64decode(value[6:]).decode() for path, value in given.items()}


@pytest.mark.parametrize("is_honest", [True, False])
def test_json_page_with_a_relative_link_and_a_hash(index, is_honest):
    name = compiler_of(index)
    digest = hashlib.sha256(index.wheels[name] if is_honest else b"").hexdigest()
    file = {"filename": name, "url": "../../blob/7", "hashes": {"sha256": digest, "crc": "0"}}
    index.pages[PAGE] = (200, {"Content-Type": JSON}, json.dumps({"files": [file]}))
    index.pages["/blob/7"] = (302, {"Location": f"/{name}"}, "")
    if is_honest:
        assert find.resolve("3.9.0").version == "3.9.0"
    else:
        with pytest.raises(TriageError, match="its hash is not"):
            find.resolve("3.9.0")
    assert JSON in index.headers[PAGE]["Accept"] and "text/html" in index.headers[PAGE]["Accept"]


@pytest.mark.parametrize("body", ["{", "[]", '{"files": [{"filename": 1}]}'])
def test_broken_json_is_not_taken_for_a_missing_release(index, body):
    index.pages[PAGE] = (200, {"Content-Type": JSON}, body)
    with pytest.raises(TriageError, match="not a list of files"):
        find.resolve("3.9.0")


def test_links_are_relative_to_where_a_redirect_ends(index):
    index.pages[PAGE] = (301, {"Location": "/moved/"}, "")
    index.pages["/moved/"] = (200, {}, f'<a href="files/{compiler_of(index)}">')
    find.resolve("3.9.0")
    assert f"/moved/files/{compiler_of(index)}" in index.headers


def test_endless_redirects_end(index):
    index.pages[PAGE] = (302, {"Location": PAGE}, "")
    with pytest.raises(TriageError, match="redirects without end"):
        find.resolve("3.9.0")


@pytest.mark.parametrize("has_another", [True, False])
def test_yanked_file_is_the_last_resort(index, has_another):
    name, said = compiler_of(index), []
    html = f'<a href="/old/{name}" data-yanked>' + f'<a href="/new/{name}">' * has_another
    index.pages[PAGE] = (200, {}, html)
    find.resolve("3.9.0", Downloads(progress=said.append))
    assert (f"/old/{name}" in index.headers) == ("(yanked)" in said[0]) == (not has_another)


def test_find_links_may_name_the_wheel_itself(index, monkeypatch):
    monkeypatch.setenv("PIP_NO_INDEX", "y")
    name = compiler_of(index)
    assert find.resolve("3.9.0", Downloads(find_links=(f"{index.url}/{name}",))).is_release
    assert list(index.headers) == [f"/{name}"] and index.requests == 1


def test_mistyped_page_of_links_is_named(index):
    index.pages["/linx.html"] = (404, {}, "")
    with pytest.raises(TriageError, match=r"linx\.html: the server answered 404"):
        find.resolve("3.8.0", Downloads(find_links=(f"{index.url}/linx.html",)))


def test_each_index_on_a_server_gets_its_own_password(index, monkeypatch):
    monkeypatch.setenv("PIP_INDEX_URL", index.url.replace("//", "//ann:a%40b@") + "/one")
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", index.url.replace("//", "//token@") + "/two")
    monkeypatch.setenv("PIP_FIND_LINKS", index.url.replace("//", "//bob:b@") + "/links/")
    name = compiler_of(index)
    index.pages["/links/"] = index.pages["/one/iree-base-compiler/"] = (200, {}, "")
    index.pages["/two/iree-base-compiler/"] = (200, {}, f'<a href="{index.url}/two/{name}">')
    find.resolve("3.9.0")
    assert logins(index)["/links/"] == "bob:b"
    assert logins(index)["/one/iree-base-compiler/"] == "ann:a@b"
    assert logins(index)[f"/two/{name}"] == "token:"


@pytest.mark.parametrize("netrc", ["", "machine 127.0.0.1 login carl password c"])
def test_password_does_not_follow_a_redirect_to_another_server(index, monkeypatch, tmp_path, netrc):
    (tmp_path / "netrc").write_text(netrc)
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("PIP_INDEX_URL", index.url.replace("//", "//ann:a@") + "/simple")
    path = f"/{compiler_of(index)}"
    with serving(Index()) as storage:
        index.pages[path] = (302, {"Location": storage.url + path}, "")
        find.resolve("3.9.0")
    assert logins(index)[path] == "ann:a"
    assert logins(storage)[path] == ("carl:c" if netrc else "")
    assert "ann:a" not in logins(storage).values()


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_trust_does_not_follow_a_redirect_to_another_server(index, monkeypatch, tmp_path):
    request = "req -x509 -newkey ed25519 -nodes -subj /CN=test -keyout key -out certificate"
    subprocess.run(["openssl", *request.split()], cwd=tmp_path, capture_output=True, check=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "certificate", tmp_path / "key")
    storage = Index()
    storage.socket = context.wrap_socket(storage.socket, server_side=True)
    index.pages[PAGE] = (302, {"Location": storage.url.replace("http", "https") + PAGE}, "")
    with serving(storage):
        monkeypatch.setenv("PIP_TRUSTED_HOST", f"127.0.0.1:{index.server_port}")
        with pytest.raises(TriageError, match="CERTIFICATE_VERIFY_FAILED"):
            find.resolve("3.9.0")
        monkeypatch.setenv("PIP_TRUSTED_HOST", "127.0.0.1")
        assert find.resolve("3.9.0").version == "3.9.0"


@pytest.mark.parametrize(
    ("files", "variable", "expected"),
    [
        (["[global]\nindex-url=a", "[global]\nindex_url=b", "[global]\nindex-url=c"], "", "c"),
        (["[install]\nindex-url=a", "[global]\nindex-url=b"], "", "a"),
        (["[install]\nindex-url=a", "[install]\nindex_url=\n[global]\nindex-url=b"], "", "b"),
        (["[install]\nindex-url=a"], "b", "b"),
    ],
)
def test_precedence_is_pips(index, monkeypatch, tmp_path, files, variable, expected):
    """The files are the user's old one, the user's new one, and the environment's."""
    for name, text in zip([".pip", "pip", "venv"], files, strict=False):
        (tmp_path / name).mkdir()
        (tmp_path / name / "pip.conf").write_text(text)
    monkeypatch.delenv("PIP_CONFIG_FILE")
    monkeypatch.setenv("PIP_INDEX_URL", variable)
    for name in ("HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, os.fspath(tmp_path))
    monkeypatch.setattr(sys, "prefix", os.fspath(tmp_path / "venv"))
    monkeypatch.setattr("triage.host.system_pip_configuration", list)
    assert pip_settings.read().indexes == (expected,)


def test_uvs_variables(index, monkeypatch):
    monkeypatch.delenv("PIP_INDEX_URL")
    monkeypatch.setenv("UV_DEFAULT_INDEX", "main=file:///a")
    monkeypatch.setenv("UV_INDEX", "ours=file:///b file:///c?d=e")
    monkeypatch.setenv("UV_FIND_LINKS", "my wheels,more")
    settings = pip_settings.read()
    assert settings.indexes == ("file:///b", "file:///c?d=e", "file:///a")
    assert settings.find_links == ("my wheels", "more")
