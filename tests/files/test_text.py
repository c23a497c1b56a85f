import pytest

from graphmodel.diagnostics import Code, GraphModelError
from graphmodel.files.text import decode

TEXTS = ["é", "#", "€€€€", "§¶±×÷", "“”–—…•™", " aé\n c", "a\x01\x1b[0m\x07", "# coding: utf-16\né"]


@pytest.mark.parametrize("text", [*TEXTS, "决定", "- 🎉", "x" * 100_000 + "é"], ids=lambda t: t[:9])
@pytest.mark.parametrize("form", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_unicode_is_read_with_and_without_a_mark(text, form):
    warnings = []
    assert decode(f"\ufeff{text}".encode(form), "f", warnings) == text
    text = text if form == "utf-8" else f"# {text}"
    assert (decode(text.encode(form), "f", warnings), warnings) == (text, [])


@pytest.mark.parametrize("text", [text for text in TEXTS if not text.isascii()])
def test_windows_1252_is_read_with_a_warning_however_short(text):
    warnings = []
    assert decode(text.encode("cp1252"), "f", warnings) == text
    assert [(w.code, w.span.line) for w in warnings] == [(Code.ENCODING, 1 + (text[0] == "#"))]


def test_no_bytes_and_a_byte_that_windows_1252_lacks_are_read():
    assert decode(b"", "f", []) == ""
    assert decode(b"\x80 \x8d", "f", []) == "€ \ufffd"


@pytest.mark.parametrize(
    ("data", "message", "line"),
    [
        ("é\n".encode() + b"\xe9", "this is not valid UTF-8", 2),
        (b"\xef\xbb\xbf\xe9", "this is not valid UTF-8", 1),
        ("a\nb".encode("utf-16")[:-1], "this is not valid UTF-16", 2),
        (b"ab\nc\0", "this is not text: it holds a NUL", 2),
    ],
)
def test_damaged_text_is_refused_at_its_line(data, message, line):
    with pytest.raises(GraphModelError) as caught:
        decode(data, "f", [])
    assert [(d.message, d.span.line) for d in caught.value.diagnostics] == [(message, line)]
