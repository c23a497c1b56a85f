import pytest

from graphmodel.diagnostics import Code, GraphModelError
from graphmodel.files.text import decode

TEXTS = [
    *("é", "#", "€€€€", "§¶±×÷", "“”–—…•™", " aé\n c", "决定", "- 🎉", "x" * 300_000 + "é"),
    *("a\x01\x1b[0m\x07", "\x1b[31mred\x1b[0m\n" * 20, "GIF89a is old, café"),
    *("# coding: utf-16\né", "# coding: cp1252\né€", '<meta charset="gbk">\n决定'),
]
NOTES = {
    ("cp1252", "Windows-1252"): "Il caffè costa 2 €, perché “così” è già deciso.",
    ("gbk", "GBK"): "我们决定使用数据库保存订单，下一步是修复登录问题。",
    ("big5", "Big5"): "我們決定使用資料庫保存訂單，下一步是修復登入問題。",
    ("cp932", "Shift JIS"): "注文はデータベースに保存します。次はログインの問題を直します。",
    ("cp949", "Windows-949"): "주문은 데이터베이스에 저장합니다. 다음에는 로그인 문제를 고칩니다.",
}


@pytest.mark.parametrize("text", ["", *TEXTS], ids=lambda text: text[:9])
@pytest.mark.parametrize("form", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_utf_8_and_unicode_with_a_mark_are_read_whatever_they_say(text, form):
    warnings = []
    assert (decode(text.encode(form), "f", warnings), warnings) == (text, [])


@pytest.mark.parametrize("sentence", NOTES.values())
@pytest.mark.parametrize("form", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_wide_unicode_is_read_without_a_mark(sentence, form):
    text, warnings = f"## Decisions\n- {sentence}\n", []
    assert (decode(text.encode(form), "f", warnings), warnings) == (text, [])


@pytest.mark.parametrize(("form", "name"), NOTES)
def test_a_code_page_is_read_with_a_warning_that_names_it(form, name):
    text, warnings = f"## Decisions\n- {NOTES[form, name]}\n", []
    assert decode(text.encode(form), "f", warnings) == text
    message = f"this is not UTF-8, so it was read as {name}"
    assert [(w.code, w.message, w.span.line) for w in warnings] == [(Code.ENCODING, message, 2)]


@pytest.mark.parametrize(
    ("data", "message", "line"),
    [
        ("é\n".encode() + b"\xe9", "this is not valid UTF-8", 2),
        (b"\xef\xbb\xbf\n\xe9", "this is not valid UTF-8", 2),
        ("a\nb".encode("utf-16")[:-1], "this is not valid UTF-16", 2),
        (b"\x80\n \x8d ", "this is not valid Windows-1252", 2),
        (b"ab\nc\0", "this is not text: it holds a NUL", 2),
    ],
)
def test_damaged_text_is_refused_at_its_line(data, message, line):
    with pytest.raises(GraphModelError) as caught:
        decode(data, "f", [])
    assert [(d.message, d.span.line) for d in caught.value.diagnostics] == [(message, line)]
