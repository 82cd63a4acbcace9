"""The templates, and the filters that keep a stranger's text text in each format."""

import functools
import re
import shlex
from collections.abc import Iterable

import jinja2

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")


def render(template: str, **values: object) -> str:
    return _environment().get_template(f"{template}.j2").render(values)


def one_line(text: object) -> str:
    return " ".join(_CONTROL.sub(" ", str(text)).split())


def shell(words: Iterable[str]) -> str:
    return shlex.join(word.replace("\n", " ") for word in words)


def _ticks(text: str, least: int) -> str:
    """More backticks than `text` has in a row, so that it cannot close them."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _code(value: object) -> str:
    text = one_line(value)
    ticks, padding = _ticks(text, 1), " " if "`" in text else ""
    return f"{ticks}{padding}{text}{padding}{ticks}"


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
    environment.filters.update(code=_code, fenced=_fenced, one_line=one_line, shell=shell)
    return environment
