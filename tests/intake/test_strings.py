from hypothesis import given
from hypothesis import strategies as st

from reducers.mlir.types import escaped, unescaped


def test_every_kind_of_escape():
    assert unescaped(r"\22a\" \\22 \n\t \C3\a9") == '"a" \\22 \n\t \u00e9'


@given(st.text())
def test_escaping_is_undone(text):
    content = escaped(text)
    assert content.isascii() and content.isprintable() and '"' not in content
    assert unescaped(content) == text
