"""A package index on loopback, with small wheels and faults on demand."""

import hashlib
import io
import os
import platform
import threading
import zipfile
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

TOOLS = {
    "iree-base-compiler": "iree/compiler/_mlir_libs/iree-compile",
    "iree-base-runtime": "iree/_runtime_libs/iree-run-module",
}


def make_wheel(project, version, python="py3-none", script="# padding\n" * 100_000):
    stem = f"{project.replace('-', '_')}-{version}"
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        tool = zipfile.ZipInfo(TOOLS[project])
        tool.external_attr = 0o100755 << 16
        archive.writestr(tool, f"#!/bin/sh\n{script}")
        metadata = f"Metadata-Version: 2.1\nName: {project}\nVersion: {version}\n"
        archive.writestr(f"{stem}.dist-info/METADATA", metadata)
        archive.writestr(f"{stem}.dist-info/WHEEL", "Wheel-Version: 1.0\n")
        archive.writestr(f"{stem}.dist-info/RECORD", "")
    return f"{stem}-{python}-manylinux_2_17_{platform.machine()}.whl", content.getvalue()


class Index(ThreadingHTTPServer):
    """Each download takes the next of `faults`: cut, garble, stall or a status.

    `pages` has the status, headers and text for paths that are to answer otherwise.
    `headers` has those of the last request for each path.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.wheels = dict(make_wheel(project, "3.9.0") for project in TOOLS)
        self.faults, self.downloads, self.requests = [], [], 0
        self.pages, self.headers = {}, {}
        self.stalled, self.resume = threading.Event(), threading.Event()

    def handle_error(self, request, client_address):
        pass  # Clients are killed on purpose.


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        index = self.server
        index.requests += 1
        index.headers[self.path] = self.headers
        if self.path in index.pages:
            self.send_page(*index.pages[self.path])
            return
        name = self.path.strip("/").rpartition("/")[2]
        fault = None
        if body := index.wheels.get(name):
            index.downloads.append(name)
            fault = index.faults.pop(0) if index.faults else None
        else:
            body = "".join(
                f'<a href="/{wheel}#sha256={hashlib.sha256(content).hexdigest()}">{wheel}</a>'
                for wheel, content in index.wheels.items()
            ).encode()
        self.send_response(fault if isinstance(fault, int) else 200)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Content-Type", "application/zip" if name in index.wheels else "text/html")
        self.end_headers()
        half = len(body) // 2
        self.wfile.write(body[:half])
        if fault == "stall":
            index.stalled.set()
            index.resume.wait(60)
        if fault != "cut":
            self.wfile.write(body[half:][::-1] if fault == "garble" else body[half:])

    def do_HEAD(self):
        self.send_page(200, {"Content-Type": "application/zip"}, "")

    def send_page(self, status, headers, text):
        self.send_response(status)
        for header in ({"Content-Type": "text/html"} | headers).items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@contextmanager
def serving(server):
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield server
    finally:
        server.resume.set()
        server.shutdown()
        server.server_close()


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("IREE_TRIAGE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "toolchains"


@pytest.fixture
def index(cache, monkeypatch):
    """The only index that the test's pip settings name."""
    server = Index()
    for name in list(os.environ):
        if name.startswith(("PIP_", "UV_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_INDEX_URL", f"{server.url}/simple")
    monkeypatch.setenv("PIP_RETRIES", "1")
    monkeypatch.setenv("NETRC", os.devnull)
    with serving(server):
        yield server
