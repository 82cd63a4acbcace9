"""Splitting a pasted command into words. Pasted text is often not valid shell, and has no end."""

import re
from itertools import islice

from triage.projects.arguments import is_flag
from triage.projects.flag_roles import role_of
from triage.sources.text.document import UNSPACED

_LONGEST_COMMAND = 200_000
_MOST_WORDS = 500
_MOST_BRACKETS = 1000
_TERMINAL_COLUMNS = 80
_PROMPT = r"(?:>+[ ]|//[ ]?(?:RUN:)?|\#(?=[ ]+-))?"
_SPACE = re.compile(
    r"(?:[ \t]++|(?:\\|(?<=[ ])[\^`])[ \t]*+(?:\#[^\n]*+)?\n(?:[ \t]*+\n(?=[ \t]*+-))?"
    rf"[ \t]*+{_PROMPT}|\\(?=[ ]))*+"
)
_LOST_CONTINUATION = re.compile(
    rf"\n[ \t]*+{_PROMPT}[ \t]*+(?=--?[a-z][\w-]*+(?:[=\s]|$)|\S+\.mlir(?:bc)?(?:[ ]+-|[ ]*\\))"
    # A flag that prose follows begins a sentence of its own.
    rf"(?!--\S+,?[ ]*(?:[{UNSPACED}]|(?<=[ ])[^\W\d]+,?[ ][^\W\d]+[.,]?\s))"
)
_PLACEHOLDER = re.compile(r"<[A-Za-z][\w ./-]{0,60}>[\w./-]*|\.\.\.|\[[a-z][\w ./-]{0,40}\]")
_REDIRECT = re.compile(r"([12&]?>>?|<(?![</]))[ ]*+(&[12]|[^\s`|;&<>]+)")
_HEREDOC = re.compile(r"<<-?[ ]?['\"]?\w+['\"]?")
_STOP = re.compile(r"[\n`|;&#]|</|\Z")
_PLAIN = re.compile(r"""[^\s"'`\\|;&<>(){}\[\]]+""")
_FRAGMENT = re.compile(r"\n(?P<rest>[\w=.,+-]++)(?P<after>[ ]+-|[ ]+\S+\.mlir|[ ]*\n```|)")
_FILE = re.compile(r"[-%$@]|.*[/\\]|.*\w\.[A-Za-z]\w*$")
_NUMBER = re.compile(r"[\[\]\d.,eE+-]*\d[\[\]\d.,eE+-]*")
_TAKES_VALUE = re.compile(
    r"(?:^--?[op]|backends?|target|device|driver|type|cpu|level|triple|features|format|model|mode"
    r"|-to|-from|function|module|flagfile|pipeline|arch|chip|prefix(?:es)?|scope)$"
)
_WITH_INNER_QUOTES = re.compile(r'((?:[^"\\]++|\\.)*+)"', re.DOTALL)
_UNSPACED_PROSE = re.compile(rf"(?<=[a-z\d])[{UNSPACED}][^/]*$(?<!\.mlir)")
_CLOSERS = {"(": ")", "{": "}", "[": "]", "<": ">"}


def read_words(text: str, position: int, *, fenced: bool) -> tuple[list[str], int, str | None]:
    """The arguments from `position` on, where they end or prose begins, and the file after `>`."""
    words: list[str] = []
    output = None
    end = position
    limit = position + _LONGEST_COMMAND
    while (position := _skip_space(text, end)) < limit and len(words) < _MOST_WORDS:
        if special := _PLACEHOLDER.match(text, position) or _HEREDOC.match(text, position):
            words += ["-"] if words and words[-1] in ("-o", "--o") else []
            end = special.end()
        elif redirect := _REDIRECT.match(text, position):
            words += [redirect[2]] if redirect[1] == "<" else []
            output = redirect[2] if redirect[1] in (">", "1>") else output
            end = redirect.end()
        elif _STOP.match(text, position):
            break
        else:
            word, after = _read_word(text, position, words[-1] if words else "")
            if fenced:
                word, after = _unwrapped(text, word, after)
            bare = _without_punctuation(word, quoted=text[after - 1] in "\"'")
            if after == position or not _take(words, bare):
                break
            if bare != word and not fenced:
                return words, after - (len(word) - len(bare)), output
            end = after
    return words, end, output


def _skip_space(text: str, position: int) -> int:
    for pattern in (_SPACE, _LOST_CONTINUATION):
        if skipped := pattern.match(text, position):
            position = skipped.end()
    return position


def _take(words: list[str], word: str) -> bool:
    """Adds the word to the command, unless it reads as prose."""
    previous = words[-1] if words else ""
    # Logs print `--input="2xi32=1 2"` without its quotes.
    if ("input=" in previous or "output=" in previous) and _NUMBER.fullmatch(word):
        words[-1] += f" {word}"
        return True
    takes_value = _TAKES_VALUE.search(previous) or role_of(previous) or word.isdigit()
    is_value = is_flag(previous) and "=" not in previous and takes_value
    if not (is_value or _FILE.match(word)):
        return False
    words.append(word)
    return True


def _read_word(text: str, start: int, previous: str) -> tuple[str, int]:
    pieces: list[str] = []
    position = start
    while position < len(text) and len(pieces) < _MOST_WORDS:
        character = text[position]
        if plain := _PLAIN.match(text, position):
            piece, after = plain[0], plain.end()
        elif character in "\"'":
            piece, after = _quoted(text, position)
        elif character == "\\":
            escaped = text[position + 1 : position + 2]
            if not escaped.strip():
                break
            piece = "" if escaped in "\"'" else escaped if escaped in "(){}[]" else f"\\{escaped}"
            after = position + 2
        elif character in _CLOSERS and (pieces or previous.startswith("-")):
            after = _bracket_end(text, position)
            piece = text[position:after]
        elif character in ")]}":
            piece, after = character, position + 1
        else:
            break
        pieces.append(piece)
        position = after
    return "".join(pieces), position


def _quoted(text: str, position: int) -> tuple[str, int]:
    """A quote that is never closed is dropped."""
    quote = text[position]
    rest = text[position + 1 : position + _LONGEST_COMMAND]
    content, closed, _ = rest.partition(quote)
    if quote == '"' and content.endswith("=\\") and (nested := _WITH_INNER_QUOTES.match(rest)):
        content = nested[1]
    first_line, newline, _ = content.partition("\n")
    spans_lines = not first_line or first_line.rstrip().endswith(tuple("(,\\]{"))
    is_wrapped = newline and not spans_lines and _is_wrapped(text, position, content)
    if not closed or "```" in content or (newline and not (spans_lines or is_wrapped)):
        return "", position + 1
    if re.search(r" --[a-z][\w-]*=\Z", content[-200:]):
        return "", position + 1  # That quote opens the next flag's value.
    whole = _without_breaks_in_words(text, position + 1, content) if is_wrapped else content
    joined = re.sub(r"\\?\n[ \t]*(?://[ ]?RUN:)?[ \t]*", " ", whole)
    return joined.replace('\\"', '"') if quote == '"' else joined, position + len(content) + 2


def _is_wrapped(text: str, position: int, content: str) -> bool:
    """Whether the quote at `position` closes on a later line, as opposed to never."""
    after = text[position + len(content) + 2 :][:1]
    is_value = not re.search(r"\n\s*\n|\s--?[a-z]+[-_][\w-]*=|\n\W*iree-(?:comp|run|opt)", content)
    return is_value and not content.endswith((" ", "=")) and after in ("", " ", "\n", "`")


def _without_breaks_in_words(text: str, start: int, content: str) -> str:
    """A mail breaks a line at a space, and a terminal at its last column, even within a word."""

    def mended(found: re.Match[str]) -> str:
        before, at = content[: found.start()], start + found.start()
        *_, previous, line = ["", *text[max(0, at - 500) : at].split("\n")]
        following = text[at + 1 : at + 250].partition("\n")[0]
        is_full = len(line) in (_TERMINAL_COLUMNS, len(previous), len(following))
        # A pipeline has spaces between words only among the options of a pass.
        is_pipeline = "(" in before and before.count("{") == before.count("}")
        return "" if is_full or is_pipeline else found[0]

    return re.sub(r"\n", mended, content)


def _bracket_end(text: str, position: int) -> int:
    """Logs print pipelines without quotes, so spaces inside brackets do not end a word."""
    opener = text[position]
    depth = 0
    line = text[position : position + 20_000].partition("\n")[0]
    brackets = re.finditer(f"[{re.escape(opener + _CLOSERS[opener])}]", line)
    for bracket in islice(brackets, _MOST_BRACKETS):
        depth += 1 if bracket[0] == opener else -1
        if depth == 0:
            return position + bracket.end()
    return position + len(line.partition(" ")[0])


def _unwrapped(text: str, word: str, end: int) -> tuple[str, int]:
    """Joins a word that a terminal broke across two lines."""
    fragment = _FRAGMENT.match(text, end)
    if not fragment or re.match(r"--[a-z]|-o$|iree|\w+\.mlir", fragment["rest"]):
        return word, end
    rest = fragment["rest"]
    line_length = len(text[max(0, end - 200) : end].rpartition("\n")[2])
    is_whole = word.endswith((".vmfb", ".mlir", ".mlirbc", "/dev/null"))
    is_at_the_edge = line_length >= 70 and fragment["after"] and rest[0].islower() and not is_whole
    lacks_value = word.endswith(("-", "=")) or ("=" not in word and re.match(r"[a-z-]*=\S", rest))
    is_broken = is_at_the_edge or (is_flag(word) and lacks_value)
    return (word + rest, fragment.end("rest")) if is_broken else (word, end)


def _without_punctuation(word: str, *, quoted: bool) -> str:
    if quoted or word.endswith(("/.", "..", "=.")) or re.search(r"[=\s,]-?\d+\.$", word):
        return word
    bare = _UNSPACED_PROSE.sub("", word).rstrip(".,:!?")
    while bare.endswith(")") and bare.count(")") > bare.count("("):
        bare = bare[:-1].rstrip(".,:!?")
    return bare
