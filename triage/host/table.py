"""The hosts, by `sys.platform`. Each is imported only where its system calls exist."""

import platform
import sys

from triage.host.interface import Host

HOST: Host
if sys.platform == "linux":
    from triage.host.linux import Linux

    HOST = Linux()
elif sys.platform == "darwin":
    from triage.host.macos import MacOS

    HOST = MacOS()
elif sys.platform == "win32":
    from triage.host.windows import Windows

    HOST = Windows()
else:
    from triage.host.posix import Posix

    HOST = Posix()


def host_description() -> str:
    return f"{platform.system()} {platform.machine()}"
