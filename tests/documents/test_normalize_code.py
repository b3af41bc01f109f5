import pytest

from oracles.core.change import Source
from oracles.documents.normalize_code import normalize


@pytest.mark.parametrize(
    ("suffix", "one", "same", "other"),
    [
        ("py", "if a:\n  b\nc\n", "if a:  # é\n    'Doc.'\n    b\n\nc", "if a:\n  b\n  c\n"),
        ("py", "a = '# b'", "a='# b'  # c", "a = '#  b'"),
        ("ts", "f(`a b`)", "/** c */\nf(\n  `a b` // d\n)", "f(`a  b`)"),
        ("rs", "fn a() {}", "/// b\nfn a() { /* c */ }", "fn b() {}"),
        ("sql", "SELECT '--a'", "-- b\nSELECT /* c */ '--a'", "SELECT '--b'"),
        ("yml", "a:\n  b: c#d\n", "a:  # e\n\n  b: c#d", "a:\nb: c#d\n"),
        ("xyz", "a b", " a\n  b\n", "a c"),
    ],
)
def test_only_comments_and_layout_are_left_out(suffix, one, same, other):
    one, same, other = (normalize(Source(f"a.{suffix}", text)) for text in (one, same, other))
    assert one == same != other
