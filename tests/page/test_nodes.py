"""The page of a model that has no handoffs, and of documents."""

import pytest

from graphmodel import Target, sync
from tests.samples import KEY

NOTES = {
    "Rye.md": f"""\
---
aliases: [Dark bread, {KEY}]
---
# Rye

Bake in the [[Ovens#Heat|oven]], after [the mill](sub/Mill%20house.md), with [[Salt]]. #bread

> Never ~~knead~~ rush.

    indented *code*

3. third
4. fourth

| flour | share |
|---|---|
| rye | 80 |

<img src="https://example.org/raw.png" onerror="alert(1)">

![loaf](https://example.org/loaf.png) [run](javascript:alert(1)) [shop][s]

## Links

[s]: https://example.org/shop
""",
    "Ovens.md": "# Ovens\n\nFor [[Dark bread]].\n\n## Heat\n\nVery hot.\n",
    "sub/Mill house.md": "# Mill\n\nGrinds [[Rye]].\n",
}


@pytest.fixture(scope="module")
def target(tmp_path_factory):
    (root := tmp_path_factory.mktemp("vault")).joinpath("sub").mkdir()
    for name, text in NOTES.items():
        (root / name).write_text(text)
    target = Target(db=tmp_path_factory.mktemp("graph") / "graph.db")
    sync([root], model="wiki", target=target)
    return target


@pytest.fixture
def rye(browser, file):
    browser.open(file)
    browser.click("#model td a", "Rye")
    return browser


def test_the_summary_counts_documents(cli, target, tmp_path):
    done = cli("view", "-o", tmp_path / "a.html", "--db", target.db)
    assert done.err.endswith(": 3 documents\n")


@pytest.mark.parametrize("width", [1400, 400])
def test_it_opens_on_the_model_with_counts_and_tables(browser, file, width):
    browser.open(file, width=width)
    assert {"Note4", "Tag1"} <= set(browser.texts("#model svg a"))
    assert "LINKS_TO 5" in browser.texts("#model")[0]
    shown = browser.value("document.body.innerText")
    assert "Timeline" not in shown and "Nothing fits" not in shown and "written 20" in shown
    assert browser.value("document.documentElement.scrollWidth") == width
    browser.click("#model th a", "Name")
    assert browser.texts("#model td a") == ["Mill house", "Ovens", "Rye", "Salt"]
    browser.click("#model svg a", "Tag")
    browser.click("#model td a", "bread")
    assert "Bake in the oven" in browser.texts("#detail .row")[0]


def test_a_node_has_properties_edges_both_ways_and_a_picture(rye, file):
    assert "Dark bread, [masked]" in rye.texts("#detail dd") and KEY not in file.read_text("utf-8")
    assert {"Links to", "Links to, incoming", "Tagged"} <= set(rye.texts("#detail h3"))
    rye.click("#detail .named", "Salt")
    assert rye.texts("#detail h2") == ["Salt"]
    rye.click("#neighbours a", "Rye")
    assert rye.texts("#detail h2") == ["Rye"]
    rye.click("#detail .named", "Links")
    assert rye.texts("#detail .note h4") == ["Links"]


def test_markdown_is_rendered_and_nothing_in_it_runs_or_loads(rye):
    assert rye.texts(".note blockquote del") == ["knead"]
    assert rye.texts(".note td") == ["flour", "share", "rye", "80"]
    assert rye.value("document.querySelector('.note li').value") == 3
    _, code, raw = rye.texts(".note pre")
    assert code == "indented *code*\n" and raw.startswith("<img src=") and not rye.texts("img")
    leaving = rye.value("[...document.querySelectorAll('a:not([href^=\"#\"])')].map((a) => a.href)")
    assert leaving == ["https://example.org/loaf.png", "https://example.org/shop"]


def test_links_between_notes_can_be_followed(rye):
    rye.click(".note a", "oven")
    assert (rye.texts("#detail h2"), rye.texts("#detail .here")) == (["Ovens"], ["Heat"])
    rye.click(".note a", "Dark bread")
    rye.click(".note a", "the mill")
    assert rye.texts("#detail h2") == ["Mill house"]


def test_an_adr_and_its_decision_lead_to_what_it_requires(page, tmp_path):
    (folder := tmp_path / "shop/docs/adr").mkdir(parents=True)
    for n, header in ((1, ""), (2, "Requires: [ADR-0001]\n")):
        (folder / f"000{n}-a.md").write_text(
            f"# ADR-000{n}: Oven {n}\n\nStatus: Accepted\n{header}\n## Decision\n\nBuy oven {n}.\n"
        )
    browser = page(tmp_path / "shop", address="#types=decision")
    browser.click("#list .row", "Oven 2")
    assert browser.value("document.querySelector('.whole').innerText").endswith("2\nBuy oven 2.")
    assert "Requires" in browser.texts("#detail h3")
    browser.click("#detail .named", "Oven 1")
    assert "Requires, incoming" in browser.texts("#detail h3")
