import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphmodel.text.excerpts import one_line, shortened, window


@pytest.mark.parametrize(
    ("text", "width", "word", "expected"),
    [
        ("The oven is warm.", 17, "warm", "The oven is warm."),
        ("The oven is warm today.", 18, "The", "The oven is warm…"),
        ("First of all, run `make the bread` twice.", 30, "First", "First of all, run…"),
        ("The oven is warm. A fuse is old and it blows.", 18, "fuse", "…A fuse is old and…"),
        ("烤箱冷却需要一个小时", 4, "烤", "烤箱冷却…"),
    ],
)
def test_a_cut_falls_between_words_and_outside_code(text, width, word, expected):
    assert shortened(text, width, text.index(word)) == expected


@given(st.text("ab `.\n烤", min_size=1), st.integers(1, 30), st.integers(0, 100))
def test_a_window_fits_and_holds_its_focus(text, width, focus):
    focus %= len(text)
    start, end = window(text, width, focus)
    assert start <= focus < end <= min(start + width, len(text))


def test_a_line_holds_no_control_character():
    assert one_line(" a\r\n\tb\x1b[2J\u202ec ") == "a b\ufffd[2J\ufffdc"
