import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from triage import Options
from triage.sources.reading import read_source


@pytest.fixture
def read(tmp_path):
    """Saves a report, with other files beside it, and reads it without following links."""

    def save_and_read(text, files=(), name="report.md", **options):
        folder = tmp_path / "report"
        for file, content in {name: text, **dict(files)}.items():
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_source(str(folder / name), Options(**{"offline": True, **options}))

    return save_and_read


class Server(ThreadingHTTPServer):
    """Answers on loopback as it is told, and keeps the headers of each request by path."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.answers = {}
        self.requests = {}

    def serve(self, path, body=b"", status=200, headers=()):
        """Answers queue up, and the last one stays."""
        if not isinstance(body, bytes):
            body = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.answers.setdefault(path, []).append((status, dict(headers), body))
        return self.url + path


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests[self.path] = self.headers
        queue = self.server.answers.get(self.path) or [(404, {}, b'{"message": "Not Found"}')]
        status, headers, body = queue.pop(0) if len(queue) > 1 else queue[0]
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def start_server():
    servers = []

    def start():
        servers.append(Server())
        threading.Thread(target=servers[-1].serve_forever, args=(0.01,), daemon=True).start()
        return servers[-1]

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def github(start_server, monkeypatch):
    server = start_server()
    monkeypatch.setenv("GITHUB_API_URL", f"{server.url}/api")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("GITHUB_TOKEN", raising=False)
    monkeypatch.delenv("GH_TOKEN", raising=False)
    return server
