"""One page of five projects, used as a reader would."""

from pathlib import Path

import pytest
import yaml

from graphmodel import Target, query, search, sync
from tests.repositories import git
from tests.samples import write_series
from tests.support import write_handoff

LONG_STEP = " ".join(f"Then check part {n} of the oven before the morning shift." for n in range(9))
NOTE = """\
# Handoff

## Current state

The courier waits on `src/pay/gate.py`, see #31.

The ledger is read-only since v2.4.1, and `refreshAccessToken` is retried nightly. 缓存失效了。

Only this line names `tools/lonely.sh`.

## Decisions

- Charge through `src/pay/gate.py` for issue #31.
- Call `get_params` before each refund.
- Get the params of each invoice from the till.
- Keep `other/gate.py` as it is.

## What Didn't Work

- Retrying in `gate.py` doubled the charge.

## Next Steps

- Run the migration:

  ```sh
  make migrate --dry-run
  ```
"""


@pytest.fixture(scope="module")
def target(tmp_path_factory):
    root = tmp_path_factory.mktemp("projects")
    (folder := root / "shop/.claude/handoffs").mkdir(parents=True)
    (folder / "handoff-0073-2026-08-22-1044-the-run-landed.md").write_text(NOTE)
    files = [f"Moved `lib/part_{n}.py`." for n in range(70)]
    write_handoff(
        root / "mill/.handoff",
        1,
        date="2026-08-01",
        decisions=["Grind in `src/pay/gate.py` for issue #31.", f"Split it. {' '.join(files)}"],
        next=[LONG_STEP],
    )
    write_series(root / "farm/.handoff", 12)
    for name, date in (("dairy", "2026-01-01"), ("forge", "2026-01-02")):
        write_handoff(root / name / ".handoff", 1, date=date, next=[f"Open the {name}."])
    target = Target(db=tmp_path_factory.mktemp("graph") / "graph.kgl")
    sync(sorted(root.iterdir()), model="memory", target=target)
    return target


@pytest.fixture
def shop(browser, file):
    browser.open(file)
    return browser


def rows(browser):
    return browser.texts("#list .row > .text")


def test_a_link_survives_a_reload_and_the_next_view(page, folder):
    write_handoff(folder, 2, decisions=["Bake at dawn."])
    browser = page(folder)
    browser.click("#list .row")
    address = browser.value("location.hash")
    write_handoff(folder, 1, decisions=["Buy an oven."])
    write_handoff(folder, 2, decisions=["Hire a baker.", "Bake at dawn."])
    assert page(folder, address=address).texts("#detail .whole") == ["Bake at dawn."]
    write_handoff(folder, 2, decisions=["Hire a baker."])
    assert page(folder, address=address).texts("#detail h2") == ["Not in this page"]


def test_back_and_forward_restore_the_search_and_the_record(shop):
    shop.search("doub")
    shop.send("Input.insertText", text="led")
    found = rows(shop)
    shop.click("#list .row")
    shop.travel(-1)
    assert (rows(shop), shop.texts("#detail .whole")) == (found, [])
    shop.travel(-1)
    assert shop.value("document.querySelector('#search').value") == ""
    assert len(rows(shop)) > len(found) == 1
    shop.travel(2)
    assert shop.value("document.querySelector('#search').value") == "doubled"
    assert rows(shop) == shop.texts("#detail .whole") == found


def test_a_file_gives_everything_of_its_project_as_about_does(shop, target):
    shop.search("charge through")
    shop.click("#types .chip", "Decisions")
    shop.click("#list .row")
    shop.click("#detail .named", "src/pay/gate.py")
    assert shop.texts("#detail h3") == [
        "Records that name it",
        "Named in 1 note",
        "May mean another gate.py: 1 note",
    ]
    assert shop.texts("#detail .row > .text") == [
        "Charge through src/pay/gate.py for issue #31.",
        "Current stateThe courier waits on src/pay/gate.py, see #31.",
        "What Didn't WorkRetrying in gate.py doubled the charge.",
    ]
    answer = query("about", params={"text": "src/pay/gate.py"}, project="shop", target=target)
    assert [(row["type"], row["heading"].rpartition(" > ")[2]) for row in answer.rows] == [
        ("decision", "Decisions"),
        ("handoff", "Current state"),
        ("failure", "May mean another gate.py"),
    ]
    shop.choose("#project", "shop")
    shop.search("src/pay/gate.py")
    shop.click("#list .named")
    shop.choose("#project", "")
    assert shop.texts("#detail h2") == ["src/pay/gate.py"]


def test_a_file_lists_every_note_that_names_it_by_any_sure_path(page, folder):
    for n in range(1, 17):
        path = "check.md" if n % 2 else "docs/check.md"
        write_handoff(folder, n).write_text(f"# Handoff\n\n## Files\n\n- `{path}`\n")
    browser = page(folder, address="#q=docs/check.md")
    browser.click("#list .named")
    assert browser.texts("#detail h3") == ["Named in 16 notes"]
    assert len(browser.texts("#detail .row")) == 16


def test_a_file_that_no_record_names_gives_its_line(shop):
    shop.click("#overview .link", "handoff-0073")
    shop.click("#detail .named", "lonely.sh")
    assert shop.texts("#detail .row > .text") == [
        "Current stateOnly this line names tools/lonely.sh."
    ]
    shop.click("#detail .row")
    assert shop.texts("#detail .here") == ["Only this line names tools/lonely.sh."]


def test_a_passage_opens_at_the_line_that_matches(shop):
    shop.search("nightly")
    assert shop.texts("#list .fact")[1].endswith("landed.md:7")
    shop.click("#list .row")
    assert shop.texts("#detail .here")[0].startswith("The ledger")


def test_an_issue_belongs_to_its_project(shop):
    shop.search("grind")
    shop.click("#list .row")
    shop.click("#detail .named", "31")
    assert shop.texts("#detail h3 + .row > .text") == ["Grind in src/pay/gate.py for issue #31."]
    assert "Named in 1 note" in shop.texts("#detail h3")


@pytest.mark.parametrize(
    ("words", "first"),
    [
        ("courier", "The courier waits"),
        ('"doubled"', "doubled the charge"),
        ("doubling charges", "doubled the charge"),
        ("get_params", "before each refund"),
        ("access token", "refreshAccessToken"),
        ("readonly", "read-only"),
        ("2.4", "v2.4.1"),
        ("--dry-run", "make migrate"),
        ("缓存", "缓存失效"),
        ("Why was the charge doubled when we retried?", "doubled the charge"),
    ],
)
def test_search_puts_first_what_the_command_does(shop, target, words, first):
    shop.search(words)
    answer = search(words, target=target)
    assert first in answer.rows[0]["text"]
    assert first in rows(shop)[0]
    assert shop.texts("#list .clear + .row mark")


def test_a_sentence_ranks_by_kind_and_order_as_in_the_command(page, embedded, folder):
    write_handoff(
        folder, 1, failures=["Freezing dough in tins."], facts=["Rye needs sour starter."]
    )
    write_handoff(folder, 2, next=["Freeze dough."], facts=["Starter, sour and old, needs rye."])
    browser = page(folder)
    for words, first in {
        "I am about to freeze the dough": "Freezing dough in tins.",
        "whether rye needs a sour starter": "Rye needs sour starter.",
    }.items():
        browser.search(words)
        texts = [row["text"] for row in search(words, target=embedded.target).rows]
        assert rows(browser) == texts and texts[0] == first


def test_search_tells_file_names_and_partial_matches_apart(shop):
    shop.search("the-run-landed")
    assert "By name" in shop.texts("#list h3")
    assert not any("refund" in row for row in rows(shop))
    shop.search("courier zeppelin")
    assert "these hold some" in shop.texts("#list")[0] and len(rows(shop)) == 1
    shop.search("constructor __proto__")
    assert rows(shop) == []


def test_a_new_search_starts_at_the_top(shop):
    shop.search(".")
    shop.value("document.querySelector('main').scrollTop = 300")
    assert shop.value("document.querySelector('main').scrollTop") == 300
    shop.search("a")
    assert len(rows(shop)) > 20
    assert shop.value("document.querySelector('main').scrollTop") == 0


def test_it_opens_on_every_project_with_whole_next_actions(shop):
    assert shop.texts("#overview h2") == ["shop", "mill", "forge", "dairy", "farm"]
    assert LONG_STEP in shop.texts("#overview .row > .text")
    texts = "[...document.querySelectorAll('#overview .text')]"
    assert shop.value(f"{texts}.every((node) => node.scrollHeight <= node.clientHeight + 1)")
    assert shop.texts("#overview pre") == ["make migrate --dry-run\n"]
    assert "```" not in shop.value("document.body.innerText")
    shop.click("#overview > .chips .chip", "dairy")
    assert shop.texts("#overview .row > .text") == ["Open the dairy."]


def test_every_cut_list_goes_on(shop):
    shown = len(rows(shop))
    shop.click("#list .more")
    assert len(rows(shop)) > shown
    shop.search("split")
    shop.click("#types .chip", "Decisions")
    shop.click("#list .row")
    assert shop.texts("#detail .more") == ["Show 50 more of 65"]
    shop.click("#detail .more")
    shop.click("#detail .more")
    assert len(shop.texts("#detail .named")) == 71 and not shop.texts("#detail .more")


def test_a_handoff_is_labelled_by_its_number(shop):
    assert shop.texts("#map .handoff .name")[-1] == "0073"


def test_another_project_closes_the_record(shop):
    shop.click("#overview .row", "migration")
    shop.choose("#project", "mill")
    assert shop.texts("#detail") == [""] and shop.texts("#overview h2") == ["mill"]


def test_the_keyboard_reaches_the_detail_and_returns(shop):
    shop.search("doubled")
    shop.press("Enter")
    shop.press("Enter")
    assert shop.value("document.activeElement.id") == "detail"
    shop.press("Tab")
    assert shop.value("document.activeElement.textContent") == "Close"
    shop.press("Escape")
    assert "doubled the charge" in shop.value("document.activeElement.closest('.row').textContent")


def test_a_phone_starts_at_the_overview_and_shows_the_detail_at_once(browser, file):
    browser.open(file, width=400, height=800)
    assert browser.box("#overview .row")["top"] < 500
    assert browser.value("document.documentElement.scrollWidth") == 400
    browser.click("#overview .steps .row")
    assert 0 < browser.box("#detail .whole")["top"] < 200
    assert browser.box("#detail .bar .link")["height"] >= 44
    browser.press("/")
    assert browser.value("document.activeElement.id") == "search"
    browser.open(file, "#types=next_action", width=400, height=800)
    assert browser.box("#types [aria-pressed=true]")["right"] <= 400


@pytest.mark.parametrize("scheme", ["dark", "light"])
def test_unselected_chips_can_be_read(shop, scheme):
    feature = {"name": "prefers-color-scheme", "value": scheme}
    shop.send("Emulation.setEmulatedMedia", features=[feature])
    shop.click("#types .chip", "Failures")
    styles = (
        "[...document.querySelectorAll('.chip.off, .chip.off *')].map((n) => getComputedStyle(n))"
    )
    ground = shop.value("getComputedStyle(document.querySelector('header')).backgroundColor")
    assert set(shop.value(f"{styles}.map((style) => style.opacity)")) == {"1"}
    for colour in shop.value(f"{styles}.map((style) => style.color)"):
        darker, lighter = sorted(map(luminance, (colour, ground)))
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5


def luminance(rgb):
    channels = (int(value) / 255 for value in rgb.removeprefix("rgb(")[:-1].split(","))
    linear = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels)
    return sum(c * weight for c, weight in zip(linear, (0.2126, 0.7152, 0.0722), strict=True))


def test_exact_things_come_first_as_in_the_command(page, tmp_path):
    table = yaml.safe_load((Path(__file__).parents[1] / "searching/exact.yaml").read_text("utf-8"))
    for name, text in table["files"].items():
        (path := tmp_path / "shop" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    git(tmp_path / "shop", "init")
    git(tmp_path / "shop", "add", ".")
    browser, wrong = page(tmp_path / "shop"), {}
    for words, first in table["first"].items():
        browser.search(words)
        if first not in (shown := "".join(rows(browser)[:1])):
            wrong[words] = shown
    assert wrong == {}


def test_words_count_most_where_one_item_holds_them(page, embedded, folder):
    write_handoff(folder, 1)
    (folder / "HANDOFF-001.md").write_text(
        "## Notes\n\n- The mixer is new.\n- A tap leaks.\n- Buy oil.\n\n"
        "## Status\n\n- Oil, it seems, leaks from the old mixer.\n- Buy salt.\n"
    )
    browser, words = page(folder), "where might the mixer be leaking its oil"
    browser.search(words)
    assert "old mixer" in rows(browser)[0]
    assert "old mixer" in search(words, target=embedded.target).rows[0]["text"]


def test_a_record_that_is_cut_into_several_passages_has_one_row(page, embedded, folder):
    lines = [f"Tray {n} of the oven is checked before the morning shift." for n in range(60)]
    lines[50] = "The thermostat sticks."
    write_handoff(folder, 1, decisions=["\n  ".join(lines)])
    browser = page(folder)
    for words in "oven", "thermostat":
        browser.search(words)
        assert len(rows(browser)) == len(search(words, target=embedded.target).rows) == 1


def test_a_literal_is_marked_whole_or_said_to_be_missing(page, folder):
    write_handoff(folder, 1, decisions=["Follow RFC-12, and not RFC-13.", "Never force the door."])
    browser = page(folder)
    browser.search("RFC-12")
    assert browser.texts("#list mark") == ["RFC-12"] and not browser.texts("#list .status")
    assert "Nothing holds" not in browser.texts("#list")[0]
    browser.search("--force")
    assert "Nothing holds this exactly" in browser.texts("#list")[0]
