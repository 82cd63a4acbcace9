"""The audit's time and memory on one library with much DWARF.

    python benchmarks/audit/large_dwarf.py FOLDER [--megabytes 1000]

It needs Debian's libmlir-19-dev, g++ and gold. The sample dialect's source is compiled once, and
its object is linked again and again. The audit gets the library alone, so it reads every unit.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

SOURCE = Path(__file__).resolve().with_name("dialect") / "Dialect.cpp"


def link(folder, copies):
    library = folder / "liblarge.so"
    options = ["-shared", "-fuse-ld=gold", "-Wl,--allow-multiple-definition", "-o", library]
    subprocess.run(["g++", *options, *[folder / "Dialect.o"] * copies], check=True)
    return library


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--megabytes", type=int, default=1000)
    arguments = parser.parse_args()
    folder = arguments.folder
    folder.mkdir(parents=True, exist_ok=True)
    flags = ["-std=c++17", "-g", "-O2", "-fPIC", "-I/usr/lib/llvm-19/include"]
    subprocess.run(["g++", *flags, "-c", SOURCE, "-o", folder / "Dialect.o"], check=True)
    one, two = (link(folder, copies).stat().st_size for copies in (1, 2))
    copies = arguments.megabytes * 10**6 // (two - one)
    library = link(folder, copies)
    audit = subprocess.Popen([sys.executable, "-m", "triage", "audit", library])
    usage = os.wait4(audit.pid, 0)[2]
    print(
        f"{library.stat().st_size / 1e6:,.0f} MB in {copies:,} units: "
        f"{usage.ru_utime + usage.ru_stime:.0f} CPU s, {usage.ru_maxrss / 1024:,.0f} MB of memory"
    )


if __name__ == "__main__":
    main()
