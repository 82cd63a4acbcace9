"""Makes the README's picture and its example issue from a real run: python docs/record.py"""

import io
import os
import pty
import shlex
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from rich.console import Console
from rich.text import Text

DOCS = Path(__file__).parent.absolute()
MODEL = "corpora/models/decoder.mlir"
COMMAND = (
    f"iree-triage reduce -- iree-compile {MODEL} --iree-hal-target-device=vulkan -o model.vmfb"
)
# rich's own frame loads a font from the web, which GitHub does not allow in a picture.
FRAME = """<svg viewBox="0 0 {width} {height}" xmlns="http://www.w3.org/2000/svg">
<style>
.{unique_id}-matrix {{ font-family: monospace; font-size: {char_height}px; }}
.{unique_id}-title {{ font-family: sans-serif; font-size: 18px; }}
{styles}
</style>
<defs>{lines}</defs>
{chrome}
<g transform="translate({terminal_x}, {terminal_y})" class="{unique_id}-matrix">{matrix}</g>
</svg>
"""


def on_a_terminal(folder):
    """What the command prints to a terminal, without its line of progress."""
    reading, terminal = pty.openpty()
    env = {**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    argv, printed = shlex.split(COMMAND), b""
    with subprocess.Popen(argv, cwd=folder, env=env, stdout=terminal, stderr=subprocess.DEVNULL):
        os.close(terminal)
        with suppress(OSError):  # Linux says so when the other side has closed.
            while chunk := os.read(reading, 4096):
                printed += chunk
    return printed.decode().replace("\r", "").replace(f"{DOCS.parent}/", "")


with tempfile.TemporaryDirectory() as work:
    Path(work, MODEL).parent.mkdir(parents=True)
    shutil.copy(DOCS.parent / MODEL, Path(work, MODEL))
    console = Console(record=True, width=100, file=io.StringIO(), force_terminal=True)
    console.print(Text(f"$ {COMMAND}", "bold green"))
    console.print(Text.from_ansi(on_a_terminal(work)))
    console.save_svg(DOCS / "example/reduce.svg", title="iree-triage", code_format=FRAME)
    shutil.copy(Path(work, "decoder-reduced/issue.md"), DOCS / "example")
