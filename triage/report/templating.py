"""The templates, and the filters that keep a stranger's text text in each format."""

import functools
import os
import re
import shlex
from collections.abc import Iterable

import jinja2

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")
_FLAG = re.compile(r"(?<!\S)(`(?:[\w-]+|//) [^`]+`|--[a-z]\S*?)(?=[.,;:]?(?:\s|$))")
_MARKUP = re.compile(r"[\\<`*]|_(?=_)|(?<=_)_|(?<=\])\(")


def render(template: str, **values: object) -> str:
    """Fills in the template of that name, without its `.j2`."""
    return _environment().get_template(f"{template}.j2").render(values)


def one_line(text: object) -> str:
    return " ".join(_CONTROL.sub(" ", str(text)).split())


def shell(words: Iterable[str]) -> str:
    """The words as a line for any POSIX shell. What cannot be typed is made by `printf`."""
    return " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    if word.startswith("~/"):  # It stands for a home folder that is not to be named.
        return f"~/{_quoted(word[2:])}"
    if word.isprintable():
        return shlex.quote(word)
    # A newline stands for itself in quotes, and `$(...)` would drop it.
    parts = (
        shlex.quote(part) if part.replace("\n", "").isprintable() else _by_printf(part)
        for part in filter(None, re.split(r"([^\n -~]+)", word))
    )
    return "".join(parts)


def _by_printf(text: str) -> str:
    octal = "".join(f"\\{byte:03o}" for byte in os.fsencode(text))
    return f"\"$(printf '{octal}')\""


def _ticks(text: str, least: int) -> str:
    """More backticks than `text` has in a row, so that it cannot close them."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _code(value: object) -> str:
    text = one_line(value)
    ticks, padding = _ticks(text, 1), " " if "`" in text else ""
    return f"{ticks}{padding}{text}{padding}{ticks}"


def _prose(text: object) -> str:
    """A sentence that Markdown shows as it is. Flags and commands are code, to be copied."""
    parts = _FLAG.split(one_line(text))
    return "".join(
        _code(part.strip("`") if part[0] == "`" else part)
        if at % 2
        else _MARKUP.sub(r"\\\g<0>", part).replace("@", "@&#8203;")
        for at, part in enumerate(parts)
    )


def _fenced(text: str, language: str = "") -> str:
    ticks = _ticks(text, 3)
    return f"{ticks}{language}\n{_CONTROL.sub('', text).rstrip()}\n{ticks}"


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("triage.report"),
        autoescape=jinja2.select_autoescape(["html.j2", "xml.j2"], default_for_string=False),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        ascii=ascii, code=_code, fenced=_fenced, one_line=one_line, prose=_prose, shell=shell
    )
    return environment
