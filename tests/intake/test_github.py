"""Against a server on loopback that answers as GitHub's REST API is documented to."""

import base64
from datetime import date

import httpx
import pytest

from tests.intake.samples import COMPILE, CPU, IR, report, zipped
from triage import Options
from triage.core.outcome import Kind
from triage.sources.fetch import github as links
from triage.sources.fetch.github import read_issue
from triage.sources.fetch.web import Web
from triage.sources.reading import read_source
from triage.system.errors import TriageError

URL = "https://github.com/org/repo/issues/7"
ISSUE = "/api/repos/org/repo/issues/7"
COMMENTS = f"{ISSUE}/comments?per_page=100"
GIST = "0123456789abcdef0123456789abcdef"
UPLOAD = "/user-attachments/files/1/model.mlir.txt"


def issue(body, comments=0):
    return {
        "title": "A bug",
        "body": body,
        "comments": comments,
        "created_at": "2025-03-04T05:06:07Z",
    }


def program(source):
    return source.cases[0].program.read_text()


def test_an_issue_with_pages_of_comments(github):
    github.serve(ISSUE, issue(f"```\r\n{COMPILE}\r\nthe fence is never closed", comments=102))
    second = github.serve("/api/repositories/1/issues/7/comments?page=2", [{"body": IR}])
    first = [{"body": "It hangs."}, {"body": None}]
    github.serve(
        COMMENTS, first, headers={"Link": f'<{second}>; rel="next", <{second}>; rel="last"'}
    )
    source = read_source(f"{URL}#issuecomment-1")
    assert (program(source), source.cases[0].command.flags) == (IR, (CPU,))
    assert [claim.kind for claim in source.claimed] == [Kind.HANG]
    assert (source.name, source.version.written) == ("repo-7", date(2025, 3, 4))
    assert github.requests[ISSUE]["Accept"] == "application/vnd.github+json"
    assert "Authorization" not in github.requests[ISSUE]
    assert "X-GitHub-Api-Version" not in github.requests[ISSUE]


def test_a_pull_request_goes_on_in_its_reviews(github):
    pull = "/api/repos/org/repo/pulls/7"
    github.serve(ISSUE, issue("A fix.") | {"pull_request": {"url": github.url + pull}})
    github.serve(f"{pull}/comments?per_page=100", [{"body": IR, "created_at": "2025-03-06"}])
    github.serve(f"{pull}/reviews?per_page=100", [{"body": COMPILE, "submitted_at": "2025-03-05"}])
    posts = read_issue(URL.replace("issues", "pull"), Web.from_environment(), 1 << 20).posts
    assert posts == ("A bug\n\nA fix.", COMPILE, IR)


def test_a_gist_file_in_base64(github):
    content = base64.encodebytes(b"\x93NUMPY\0").decode()
    files = {"x.npy": {"content": content, "encoding": "base64", "raw_url": github.url}}
    github.serve(f"/api/gists/{GIST}", {"files": files})
    (file,) = links.follow_links(f"https://gist.github.com/{GIST}", offline=False).files
    assert file.read_bytes() == b"\x93NUMPY\0"


@pytest.mark.parametrize("path", ["/user-attachments/files/1/m.onnx.txt", "/org/repo/m.onnx"])
def test_a_model_is_an_input(github, path):
    (file,) = links.follow_links(github.serve(path, b"\x08\0"), offline=False).files
    assert file.read_bytes() == b"\x08\0"


def test_a_moved_issue(github):
    moved = github.serve("/api/repositories/1/issues/7", issue(report(COMPILE)))
    github.serve(ISSUE, status=301, headers={"Location": moved})
    assert program(read_source(URL)) == IR


def test_the_comments_of_a_transferred_issue(github):
    elsewhere = "/api/repos/org/other/issues/1/comments"
    github.serve(f"{elsewhere}?per_page=100", [{"body": IR}])
    github.serve(ISSUE, issue(COMPILE, comments=1) | {"comments_url": github.url + elsewhere})
    assert program(read_source(URL)) == IR


def test_the_token_goes_to_the_api_alone(github, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "made-up")
    github.serve(ISSUE, issue(f"[model]({github.serve(UPLOAD, IR)})\n{COMPILE}"))
    assert program(read_source(URL)) == IR
    assert github.requests[ISSUE]["Authorization"] == "Bearer made-up"
    assert "Authorization" not in github.requests[UPLOAD]


def test_a_gist_with_the_ir_the_command_and_the_log(github):
    raw = github.serve("/gist/me/raw/big.mlir", IR)
    files = {
        "big.mlir": {"content": IR[:9], "truncated": True, "raw_url": raw},
        "run.sh": {"content": COMPILE, "truncated": False, "raw_url": raw},
        "log.txt": {"content": "big.mlir:2:3: error: no", "truncated": False, "raw_url": raw},
    }
    github.serve(f"/api/gists/{GIST}", {"files": files})
    github.serve(ISSUE, issue(f"See https://gist.github.com/me/{GIST}#file-big-mlir."))
    source = read_source(URL)
    assert (program(source), source.cases[0].command.flags) == (IR, (CPU,))
    assert [claim.message for claim in source.claimed] == ["no"]


def test_a_revision_of_a_gist_that_the_token_may_not_read(github, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "made-up")
    revision = f"{GIST}/{'a' * 40}"
    path = f"/api/gists/{revision}"
    github.serve(path, {"message": "Resource not accessible by integration"}, 403)
    github.serve(path, {"files": {"a.mlir": {"content": IR, "raw_url": github.url}}})
    (file,) = links.follow_links(f"https://gist.github.com/me/{revision}", offline=False).files
    assert file.read_text() == IR
    assert "Authorization" not in github.requests[path]


def test_a_gist_file_that_arrives_in_part_is_not_used(github):
    raw = github.serve("/gist/me/raw/big.mlir", IR)
    files = {
        "big.mlir": {"content": "", "truncated": True, "raw_url": raw, "size": 11 << 20},
        "run.sh": {"content": COMPILE, "raw_url": raw},
    }
    github.serve(f"/api/gists/{GIST}", {"files": files})
    brought = links.follow_links(f"https://gist.github.com/{GIST}", offline=False)
    assert [file.name for file in brought.files] == ["run.sh"]
    assert "Clone the gist" in brought.notes[0]


def test_a_saved_report_follows_links_only_if_it_must(github, read):
    link = github.serve("/org/repo/files/2/all.zip", zipped({"x/model.mlir": IR}))
    read(f"{link}\n{report(COMPILE)}", offline=False)
    assert "--offline" in read(f"{link}\n{COMPILE}").missing
    assert not github.requests
    assert program(read(f"{link}\n{COMPILE}", offline=False)) == IR


def test_a_file_in_a_repository(github, read):
    github.serve("/org/repo/raw/main/tests/model.mlir", IR)
    link = f"{github.url}/org/repo/blob/main/tests/model.mlir#L3"
    assert program(read(f"{link}\n{COMPILE}", offline=False)) == IR


def test_other_servers_are_never_asked(github, start_server):
    other = start_server()
    elsewhere = other.serve("/model.mlir", IR)
    redirect = github.serve(UPLOAD, status=302, headers={"Location": elsewhere})
    github.serve(ISSUE, issue(f"{elsewhere} {redirect}\n{COMPILE}"))
    source = read_source(URL)
    assert not source.cases
    assert "it is not on GitHub" in source.missing
    assert "not on one of GitHub's hosts" in source.missing
    with pytest.raises(TriageError, match="not the URL of a GitHub issue"):
        read_source(f"{other.url}/org/repo/issues/7")
    assert not other.requests


def test_a_next_page_elsewhere_is_refused(github, start_server):
    other = start_server()
    github.serve(ISSUE, issue("", comments=200))
    github.serve(COMMENTS, [], headers={"Link": f'<{other.url}/page>; rel="next"'})
    with pytest.raises(TriageError, match="not on one of GitHub's hosts"):
        read_source(URL)
    assert not other.requests


@pytest.mark.parametrize(
    ("url", "allowed"),
    [
        ("https://github.com/a", True),
        ("https://objects.githubusercontent.com/a", True),
        ("http://github.com/a", False),
        ("https://github.com:8443/a", False),
        ("https://github.com.example.invalid/a", False),
        ("https://github.com@example.invalid/a", False),
        ("https://notgithubusercontent.com/a", False),
    ],
)
def test_which_hosts_are_githubs(url, allowed):
    assert Web(httpx.URL("https://api.github.com/")).allows(httpx.URL(url)) == allowed


@pytest.mark.parametrize("headers", [{}, {"Content-Length": str(2 << 20)}])
def test_a_download_has_a_limit(headers, github, monkeypatch):
    monkeypatch.setattr(links, "MOST_BYTES", 1 << 20)
    link = github.serve(UPLOAD, b"" if headers else bytes((1 << 20) + 1), headers=headers)
    brought = links.follow_links(link, offline=False)
    assert not brought.files
    assert "is over 1 MB" in brought.notes[0]


def test_a_short_wait_is_waited_out(github):
    github.serve(ISSUE, status=429, headers={"Retry-After": "0"})
    github.serve(ISSUE, issue(report(COMPILE)))
    assert program(read_source(URL)) == IR


@pytest.mark.parametrize(
    ("status", "headers", "body", "message"),
    [
        (403, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "3660"}, "", "after 01:01 UTC"),
        (403, {"Retry-After": "90"}, "", "rate limit.*in 90 s.*GITHUB_TOKEN"),
        (403, {"X-RateLimit-Reset": "3660"}, "A secondary rate limit", "rate limit.*in a minute"),
        (410, {}, "", "410.*deleted"),
        (401, {}, "", "rejected the token"),
        (404, {}, "", "404.*private repository"),
        (502, {}, "", "502.*Try again later"),
        (302, {"Location": ISSUE}, "", "redirects without end"),
        (200, {}, "<html>", "not what GitHub's REST API sends"),
        (200, {}, "[]", "not what GitHub's REST API sends"),
        (200, {"Content-Length": "99"}, "{", "Cannot fetch"),
    ],
)
def test_refusals_are_explained(status, headers, body, message, github):
    github.serve(ISSUE, body, status, headers)
    with pytest.raises(TriageError, match=message):
        read_source(URL)


def test_offline(github):
    with pytest.raises(TriageError, match="--offline"):
        read_source(URL, Options(offline=True))
    assert not github.requests


@pytest.mark.parametrize("api", ["https://git.example.invalid/api/v3/", "https://api.a.ghe.com/"])
def test_an_enterprise_server_and_its_token_serve_only_its_own_pages(api):
    web = Web(httpx.URL(api), "secret")
    assert web.serving(httpx.URL(URL)) == Web(httpx.URL("https://api.github.com/"))
    assert web.serving(httpx.URL(api).join("/org/repo/issues/7")) is web


def test_a_proxy_that_cannot_be_used_is_named(github, monkeypatch):
    monkeypatch.setenv("all_proxy", github.url.replace("http", "socks4"))
    with pytest.raises(TriageError, match="ALL_PROXY"):
        read_source(f"{github.url}/org/repo/issues/7")
