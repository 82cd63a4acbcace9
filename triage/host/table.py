"""The hosts, by `sys.platform`."""

import platform
import sys

from triage.host.interface import Host
from triage.host.linux import Linux
from triage.host.posix import Posix

HOSTS: dict[str, Host] = {"linux": Linux()}
HOST = HOSTS.get(sys.platform, Posix())


def host_description() -> str:
    return f"{platform.system()} {platform.machine()}"
