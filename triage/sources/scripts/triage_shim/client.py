"""Stands in for a candidate that the server forks, so that it is limited like any process."""

import os
import signal
import socket
import sys


def main(address: str, request: str) -> None:
    """Has the server at `address` run a candidate, and ends as that does."""
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(address)
        socket.send_fds(server, [request.encode()], [1, 2])
        signal.signal(signal.SIGABRT, lambda *_: server.sendall(b"!"))
        status = int(server.recv(16) or 1)
    if status < 0:
        signal.signal(signal.SIGABRT, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    sys.exit(status)


if __name__ == "__main__":
    main(*sys.argv[1:])
