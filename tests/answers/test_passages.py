from graphmodel.answers.passages import USUAL, blocks_of, cut

CODE = "```sh\nmake oven\n\n- not an item\n| not a row\n```"


def test_a_fence_is_one_block_whatever_it_holds():
    text = f"Run this:\n{CODE}\n- Bake\n\n  for an hour\n- Cool\n\n<!-- rye -->"
    assert list(blocks_of(text)) == [
        (0, "Run this:"),
        (1, CODE),
        (7, "- Bake\n\n  for an hour"),
        (10, "- Cool"),
        (12, "<!-- rye -->"),
    ]


def test_a_passage_does_not_end_inside_a_fence():
    filler = "x" * (USUAL - 20)
    assert cut(f"## Setup\n\n{filler}\n\n{CODE}", 5) == [(7, filler), (9, CODE)]


def test_a_heading_stays_only_if_it_is_alone():
    assert cut("## Setup", 5) == [(5, "## Setup")]
    assert cut("## Setup\nBake", 5) == [(6, "Bake")]
