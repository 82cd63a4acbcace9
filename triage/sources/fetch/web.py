"""HTTP that reaches only GitHub, within limits on size and time."""

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import BinaryIO, Self

import httpx

from triage.system.errors import TriageError

_HOSTS = ("github.com", "www.github.com", "api.github.com", "gist.github.com")
_PUBLIC_API = "https://api.github.com/"
_CONTENT_DOMAIN = ".githubusercontent.com"
# No X-GitHub-Api-Version: a version is retired two years after the next, and then answers 410.
_API_HEADERS = {"Accept": "application/vnd.github+json"}
_MOST_REDIRECTS = 5
_TIMEOUT_SECONDS = 20
_DOWNLOAD_SECONDS = 300
_LONGEST_WAIT_SECONDS = 10
_LONGEST_MESSAGE = 4096
_BY_HAND = "Download it yourself, and put it beside a copy of the report."


@dataclass(frozen=True)
class Web:
    """A client for GitHub's API and downloads, which refuses every other host."""

    api: httpx.URL
    token: str | None = None

    @classmethod
    def from_environment(cls) -> Self:
        """The client that GITHUB_API_URL and GITHUB_TOKEN or GH_TOKEN describe."""
        setting = os.environ.get("GITHUB_API_URL") or _PUBLIC_API
        token = (os.environ.get("GITHUB_TOKEN") or os.environ.get("GH_TOKEN") or "").strip()
        api = parsed(setting.rstrip("/") + "/")
        if not api or api.scheme not in ("http", "https"):
            raise TriageError("GITHUB_API_URL is not a URL.", "Unset it, or give the API's base.")
        if not (token.isascii() and token.isprintable()):
            raise TriageError("The GitHub token has stray characters.", "Set GITHUB_TOKEN again.")
        return cls(api, token or None)

    def serving(self, page: httpx.URL) -> "Web":
        """The client whose API has this page. An Enterprise server has none of github.com's."""
        is_enterprise = self.api.path.endswith("/api/v3/") or self.api.host.endswith(".ghe.com")
        return Web(httpx.URL(_PUBLIC_API)) if is_enterprise and page.host in _HOSTS else self

    def allows(self, url: httpx.URL) -> bool:
        """Whether a request may go to this URL."""
        is_github = url.host in _HOSTS or url.host.endswith(_CONTENT_DOMAIN)
        is_plain = url.scheme == "https" and url.port is None
        return not url.userinfo and (self._is_api_server(url) or (is_github and is_plain))

    def download(
        self, url: httpx.URL, into: BinaryIO, limit: int, *, from_api: bool = False
    ) -> httpx.URL | None:
        """Writes at most `limit` bytes from `url` to `into`.

        Returns the next page, if there is one. Only calls `from_api` carry the token.
        """
        deadline = time.monotonic() + _DOWNLOAD_SECONDS
        too_big = TriageError(f"{_shown(url)} is over {limit >> 20} MB.", _BY_HAND)
        try:
            with self._response(url, from_api) as response:
                length = response.headers.get("Content-Length", "")
                if length.isdecimal() and int(length) > limit:
                    raise too_big
                for chunk in response.iter_bytes():
                    limit -= into.write(chunk)
                    if limit < 0:
                        raise too_big
                    if time.monotonic() > deadline:
                        raise TriageError(f"{_shown(url)} arrives too slowly.", _BY_HAND)
                following = response.links.get("next", {}).get("url")
                return response.url.join(following) if following else None
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            raise TriageError(
                f"Cannot fetch {_shown(url)}: {error or type(error).__name__}.",
                "Check the network and try again, or save the report to a file.",
            ) from error

    @contextmanager
    def _response(self, url: httpx.URL, from_api: bool) -> Iterator[httpx.Response]:
        with _client() as client:
            has_waited = False
            for _ in range(_MOST_REDIRECTS + 1):
                if not self.allows(url):
                    raise TriageError(f"{_shown(url)} is not on one of GitHub's hosts.", _BY_HAND)
                with client.stream("GET", url, headers=self._headers(url, from_api)) as response:
                    wait = response.headers.get("Retry-After", "")
                    if response.is_success:
                        yield response
                        return
                    if response.next_request:
                        url = response.next_request.url
                    elif wait.isdecimal() and int(wait) <= _LONGEST_WAIT_SECONDS and not has_waited:
                        time.sleep(int(wait))
                        has_waited = True
                    else:
                        raise _refusal(response)
        raise TriageError(f"{_shown(url)} redirects without end.", _BY_HAND)

    def _headers(self, url: httpx.URL, from_api: bool) -> dict[str, str]:
        # A compressed body could swell past the limit before we get to count it.
        headers = {"User-Agent": "iree-triage", "Accept-Encoding": "identity"}
        if from_api and self._is_api_server(url):
            headers |= _API_HEADERS
            headers |= {"Authorization": f"Bearer {self.token}"} if self.token else {}
        return headers

    def _is_api_server(self, url: httpx.URL) -> bool:
        return (url.scheme, url.netloc) == (self.api.scheme, self.api.netloc)


def _client() -> httpx.Client:
    try:
        return httpx.Client(timeout=_TIMEOUT_SECONDS)
    except (ImportError, ValueError) as error:
        raise TriageError(
            "The proxy in ALL_PROXY, HTTPS_PROXY or HTTP_PROXY cannot be used.",
            "Name an http:// proxy, or a socks5:// one after `pip install socksio`.",
        ) from error


def parsed(address: str) -> httpx.URL | None:
    """The URL in `address`, or None if it is malformed or has no host."""
    try:
        url = httpx.URL(address)
        return url if url.host else None
    except (httpx.InvalidURL, UnicodeError):
        return None


def _shown(url: httpx.URL) -> str:
    """Without the query, which may hold a signature."""
    return f"{url.netloc.decode()}{url.path}"[:200]


def _refusal(response: httpx.Response) -> TriageError:
    status, headers = response.status_code, response.headers
    is_spent = headers.get("X-RateLimit-Remaining") == "0" or "Retry-After" in headers
    if status == httpx.codes.FORBIDDEN and not is_spent:  # The secondary limit may have no header.
        is_spent = b"rate limit" in next(response.iter_bytes(_LONGEST_MESSAGE), b"").lower()
    if (status == httpx.codes.FORBIDDEN and is_spent) or status == httpx.codes.TOO_MANY_REQUESTS:
        next_step = f"Try again {_when(headers)}, or set GITHUB_TOKEN for a higher limit."
        return TriageError("GitHub's rate limit is used up.", next_step)
    if status == httpx.codes.UNAUTHORIZED:
        return TriageError("GitHub rejected the token.", "Renew GITHUB_TOKEN, or unset it.")
    cause = f"GitHub answered {status} {response.reason_phrase} for {_shown(response.url)}."
    if response.is_server_error:
        return TriageError(cause, "Try again later.")
    if status == httpx.codes.GONE:
        return TriageError(cause, "It was deleted. If you have its text, save that to a file.")
    if status == httpx.codes.FORBIDDEN and "Authorization" in response.request.headers:
        return TriageError(cause, "GITHUB_TOKEN may not read it. Give it access, or unset it.")
    return TriageError(cause, "Check the URL; a private repository needs GITHUB_TOKEN.")


def _when(headers: Mapping[str, str]) -> str:
    wait, reset = headers.get("Retry-After", ""), headers.get("X-RateLimit-Reset", "")
    if wait.isdecimal():
        return f"in {wait} s"
    if headers.get("X-RateLimit-Remaining") == "0" and reset.isdecimal() and len(reset) <= 10:
        return f"after {datetime.fromtimestamp(int(reset), UTC):%H:%M} UTC"
    return "in a minute"
