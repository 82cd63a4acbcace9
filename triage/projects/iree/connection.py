"""HTTP as the user's pip would speak it: with its proxy, certificates and credentials."""

import netrc
import os
import ssl
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import httpx

from triage.errors import TriageError
from triage.projects.iree.pip_settings import PipSettings

ERRORS = (httpx.HTTPError, httpx.InvalidURL)
CHECK_THE_NETWORK = "Check the network and pip's configuration (`pip config list`), and try again."
_MOST_REDIRECTS = 20


@dataclass(frozen=True)
class Connection:
    """`places` are the indexes and pages that the user named, whose URLs may hold passwords."""

    pip: PipSettings
    places: Sequence[str]

    @contextmanager
    def get(self, url: str, headers: Mapping[str, str]) -> Iterator[httpx.Response]:
        """Each redirect gets a new client, since trust and credentials belong to one server."""
        address = httpx.URL(url)
        for _ in range(_MOST_REDIRECTS):
            with self._client(address) as client:
                with client.stream("GET", address, headers=headers) as response:
                    if response.next_request is None:
                        yield response
                        return
                address = response.next_request.url
        raise httpx.TooManyRedirects("the server redirects without end")

    def _client(self, address: httpx.URL) -> httpx.Client:
        is_trusted = {address.host, address.netloc.decode()} & set(self.pip.trusted_hosts)
        proxy = self.pip.proxy
        try:
            return httpx.Client(
                verify=False if is_trusted else self._tls,
                proxy=f"http://{proxy}" if proxy and "://" not in proxy else proxy,
                auth=self._credentials(address),
                timeout=self.pip.timeout,
            )
        except (OSError, ValueError, ImportError) as error:
            raise TriageError(
                f"The configured certificates or proxy cannot be used: {error}.", CHECK_THE_NETWORK
            ) from error

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        context = httpx.create_ssl_context()
        context.load_default_certs()
        if self.pip.certificates:
            path = Path(self.pip.certificates).expanduser()
            if path.is_dir():
                context.load_verify_locations(capath=path)
            else:
                context.load_verify_locations(cafile=path)
        if self.pip.client_certificate:
            context.load_cert_chain(Path(self.pip.client_certificate).expanduser())
        return context

    def _credentials(self, address: httpx.URL) -> tuple[str, str] | None:
        """In pip's order: a password in a URL, then .netrc, then a lone name, which is a token."""
        named = [url for url in (address, *self._places_near(address)) if url.userinfo]
        given = (named[0].username, named[0].password) if named else None
        return given if given and given[1] else _from_netrc(address.host) or given

    def _places_near(self, address: httpx.URL) -> list[httpx.URL]:
        """Those on the same server, the nearest first: each may have a token of its own."""
        near = []
        for place in self.places:
            with suppress(httpx.InvalidURL):
                url = httpx.URL(place)
                if (url.scheme, url.netloc) == (address.scheme, address.netloc):
                    near.append(url)
        return sorted(near, key=lambda url: -len(os.path.commonpath([url.path, address.path])))


def explain(error: Exception) -> str:
    if isinstance(error, httpx.HTTPStatusError):  # whose own text may hold a password
        return f"the server answered {error.response.status_code} {error.response.reason_phrase}"
    return str(error).rstrip(".") or type(error).__name__


def _from_netrc(host: str) -> tuple[str, str] | None:
    with suppress(OSError, UnicodeError, netrc.NetrcParseError):
        if entry := netrc.netrc(os.environ.get("NETRC")).authenticators(host):
            login, _account, password = entry
            return login, password
    return None
