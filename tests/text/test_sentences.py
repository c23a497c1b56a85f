import pytest

from graphmodel.text.sentences import sentences


@pytest.mark.parametrize(
    "expected",
    [
        ["The oven is warm.", "Is the door shut?", "Yes"],
        ["**Ask first.**", "The fuse is old."],
        ["Run `git add . && make` (once. Not twice) first.", "Then rest."],
        ['It said "No rye. Try spelt" again.', "We did."],
        ["Rye vs. spelt, e.g. in v1.2... is open."],
        ["烤箱很热。", "门会卡住。"],
        [],
    ],
)
@pytest.mark.parametrize("between", [" ", "\n"])
def test_where_sentences_end(expected, between):
    assert sentences(between.join(expected)) == expected
