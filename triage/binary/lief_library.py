"""LIEF, silenced: what it finds wrong with a file we report ourselves."""

import lief

__all__ = ["lief", "text"]

lief.logging.disable()


def text(name: str | bytes) -> str:
    """A name as a string. LIEF gives bytes for one that is not UTF-8."""
    return name if isinstance(name, str) else name.decode(errors="replace")
