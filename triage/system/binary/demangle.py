"""C++ names as people wrote them."""

import pycxxfilt


def demangle(name: str) -> str:
    """Demangles an Itanium, Mach-O or MSVC name, and returns any other unchanged."""
    mangled = name[1:] if name.startswith("__Z") else name
    # Without a prefix the demangler reads a type, and turns `f` into `float`.
    if not mangled.startswith(("_Z", "?")):
        return name
    try:
        return pycxxfilt.demangle(mangled) or name
    except ValueError:
        return name
