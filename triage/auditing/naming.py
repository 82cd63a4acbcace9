"""What the name of a file says about it."""

import re
from functools import cache
from itertools import accumulate
from pathlib import Path

_LIBRARY = re.compile(r"\.(?:so(?:\.\d[\w.]*)?|pyd|dll|dylib)$", re.IGNORECASE)
_EXTENSION = re.compile(r"[^.]+\.(?:(?:cpython-|pypy|graalpy|abi3)[\w-]*\.so|(?:[\w-]+\.)?pyd)$")
_CPYTHON_TAG = re.compile(r"\.(?:cpython-|cp)(\d)(\d+)(t?)[a-z]*(?:-[\w-]+)?\.(?:so|pyd)$")
# As auditwheel and delvewheel rename the libraries that they bundle.
_HASH = re.compile(r"[-.](?:[0-9a-f]{8}|[0-9a-f]{32})(?=[-.])")
_VERSION = re.compile(r"[-_.]?\d[\d._]*$")

_RUNTIME = re.compile(
    r"(?:lib(?:c|m|dl|rt|util|pthread|resolv|anl|nsl|mvec|crypt|gcc_s|atomic|stdc\+\+|c\+\+(?:abi)?"
    r"|unwind|[atl]san|ubsan|c\.musl-\w+)|ld(?:64|-linux[\w-]*|-musl-\w+)?)\.so[\d.]*"
)
_PYTHON = re.compile(r"(?i:(?:lib)?python\d[\d.]*[a-z_]*\.(?:so[\d.]*|dll|dylib))|Python")
_OPERATING_SYSTEM = re.compile(
    r"libz\.so\.1|/usr/lib/.*|/System/.*"
    r"|(?i:(?:api|ext)-ms-.*|(?:\w+32|msvc[pr]\w+|vcruntime\w+|ucrtbase\w*"
    r"|ntdll|bcrypt\w*|ncrypt|shlwapi|dbghelp|psapi|userenv|version|winmm|iphlpapi|rpcrt4|dxgi"
    r"|d3d\w+|d2d1|dwrite|dwmapi|uxtheme|setupapi|winhttp|wininet|mswsock|dnsapi|powrprof|pdh"
    r"|combase|mf\w*|mpr|imagehlp|wintrust|urlmon|webservices|usp10|avrt|hid|xinput\w+|normaliz"
    r"|vcomp\d+|concrt\d+)\.dll|winspool\.drv)"
)
# Drivers, desktop libraries and others that must match the machine, and so cannot be bundled.
_DRIVER = re.compile(
    r"(?:lib)?(?:cu(?:da|blas|dnn|fft|file|rand|solver|sparse|tensor|pti)|npp|nccl|rccl|MIOpen"
    r"|nv(?:cu|idia|infer|Jit|jpeg|ml|onnx|rtc|shmem|Tools|vm)|amd(?:hip|_)|hsa-|ze_|sycl|vulkan"
    r"|(?:hip|roc)(?:blas|fft|rand|rtc|solver|sparse|m[_-]|tx|tracer|profiler)|Open[CG]L|E?GL"
    r"|OSMesa|X[1a-z]|xcb|xkb|wayland|drm|gbm|va[-.]|ICE\.|SM\.|g(?:lib|object|thread|io|tk)-|dbus-"
    r"|asound|pulse[-.]|fontconfig|freetype|udev|usb-|(?:ms)?mpi|pmi|ibverbs|rdmacm|mlx\d|fabric\."
    r"|uc[mpst]\.|jvm\.|i?odbc|clntsh|cups\.|gssapi|krb5|nss3|nssutil3|nspr4|smime3)"
)
# Many machines have these, though no platform tag promises them.
_COMMON = re.compile(
    r"(?:lib)?(?:numa\.|hwloc|tbb|mkl_|g?omp\.|iomp5|gfortran\.|expat\.|ssl\.|crypto\.|curl\."
    r"|ncurses|tinfo|uuid\.)"
)


def looks_like_library(name: str) -> bool:
    return bool(_LIBRARY.search(name))


def has_extension_suffix(name: str) -> bool:
    """Whether only a Python extension is named like this. A plain `.so` may be one too."""
    return bool(_EXTENSION.match(name))


def python_tag(name: str) -> str | None:
    """The one CPython that imports a file of this name: `3.11`, or `3.13t` if free-threaded."""
    found = _CPYTHON_TAG.search(name)
    return f"{found[1]}.{found[2]}{found[3]}" if found else None


def module_name(path: Path) -> str:
    """The name by which Python would import the file, without its package."""
    name = path.name.partition(".")[0]
    return path.absolute().parent.name if name == "__init__" else name


def dotted_prefixes(module: str) -> list[str]:
    """The modules that importing one runs: `a`, `a.b` and `a.b.c` for `a.b.c`."""
    return list(accumulate(module.split("."), "{}.{}".format))


def init_function(module: str) -> str:
    """The function that CPython looks up to import `module`."""
    prefix, codec = ("PyInit", "ascii") if module.isascii() else ("PyInitU", "punycode")
    # CPython cuts the name at 200 bytes.
    return f"{prefix}_{module.encode(codec)[:200].decode()}".replace("-", "_")


def is_hash_renamed(name: str) -> bool:
    """Whether a repair tool, such as auditwheel, bundled and renamed the library."""
    return bool(_HASH.search(name))


def base_name(need: str) -> str:
    """The name of a needed library without its folders."""
    return need.rpartition("/")[2]


@cache
def stem(name: str) -> str:
    """What the builds of one library share: `libgomp-a34b3233.so.1.0.0` is `gomp`."""
    plain = _LIBRARY.sub("", _HASH.sub("", base_name(name))).lower().removeprefix("lib")
    return _VERSION.sub("", plain) or plain


def is_runtime(name: str) -> bool:
    """Whether it names a C or C++ runtime library of Linux."""
    return bool(_RUNTIME.fullmatch(_HASH.sub("", name)))


def is_python(need: str) -> bool:
    """Whether it names Python's own shared library."""
    return bool(_PYTHON.fullmatch(base_name(need)))


def is_part_of_system(need: str) -> bool:
    """Whether every installation of its operating system has the library."""
    return bool(_RUNTIME.fullmatch(need) or _OPERATING_SYSTEM.fullmatch(need))


def is_driver(need: str) -> bool:
    """Whether it is a driver, or another library that must match the machine."""
    return bool(_DRIVER.match(base_name(need))) and not is_hash_renamed(need)


def is_common(need: str) -> bool:
    """Whether it is a library that many machines have, though a wheel could bundle it."""
    return bool(_COMMON.match(base_name(need))) and not is_hash_renamed(need)


def without_hash(name: str) -> str:
    """The name without the hash that a repair tool put in it."""
    return _HASH.sub("", name)


def numbers(version: str) -> list[int]:
    """The numbers in a version, by which versions sort."""
    return [int(number) for number in re.findall(r"\d{1,9}", version)]
