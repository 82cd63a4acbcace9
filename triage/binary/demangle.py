"""C++ names as people wrote them."""

import pycxxfilt


def demangle(name: str) -> str:
    """Itanium (with or without Mach-O's extra underscore) or MSVC; other names are unchanged."""
    mangled = name[1:] if name.startswith("__Z") else name
    # Without a prefix the demangler reads a type, and turns `f` into `float`.
    if not mangled.startswith(("_Z", "?")):
        return name
    try:
        return pycxxfilt.demangle(mangled) or name
    except ValueError:
        return name
