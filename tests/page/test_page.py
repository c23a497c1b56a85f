import re

from graphmodel import brief, view
from tests.repositories import commit, repository
from tests.samples import KEY, RISKS, write_series
from tests.support import write_handoff


def test_neo4j_gives_the_same_page(embedded, neo4j, example, cli, tmp_path):
    for graph in (embedded, neo4j):
        graph.sync([example], model="memory")
    assert cli("view", "-o", tmp_path / "a.html", *embedded.flags).err.endswith("49 records\n")
    assert (tmp_path / "a.html").read_text() == cli("view", "-o", "-", *neo4j.flags).out
    assert view(out="-", since="2026-03-25", target=embedded.target).handoffs == 2
    assert cli("view", "-o", example / ".handoff/HANDOFF-001.md", *embedded.flags).code == 2


def test_overview_click_search_and_filters(page, example):
    browser = page(example)
    assert browser.texts("#map .handoff .name") == [f"{n:03}" for n in range(1, 9)]
    assert (len(browser.texts("#map .record")), len(browser.texts("#map .edge"))) == (49, 15)
    fills = (
        "[...document.querySelectorAll('#map .record')].map((n) => getComputedStyle(n).borderColor)"
    )
    assert len(set(browser.value(fills))) == 6
    assert browser.texts("#overview .steps .text")[0].startswith("Print the baking list")

    browser.click("#map .record")
    (detail,) = browser.texts("#detail")
    assert "Store orders in SQLite" in detail and ".handoff/HANDOFF-001.md:20" in detail
    assert "Ruledecisions" in detail and "Superseded byStore orders in PostgreSQL" in detail
    assert "confidence 0.99" in detail and "rule supersedes" in detail
    browser.click("#detail .link", "HANDOFF-001.md:20")
    assert "Has record" in browser.texts("#detail h3")
    browser.click("#detail .named", "orders/money.py")
    assert len(browser.texts("#detail > .row")) == 2

    browser.search("SQLÍTE")
    first, *closed = browser.texts("#list .status")
    assert (first, sorted(closed)) == ("in force", ["resolved", "superseded"])
    assert set(browser.texts("#list mark")) == {"SQLite"}
    browser.click("#types .chip", "Failures")
    assert browser.texts("#list .status") == ["resolved"]
    browser.search("nothing like this")
    assert "Nothing fits" in browser.texts("#list")[0]


def test_record_text_stays_text(page, folder, tmp_path):
    hostile = "a </script><script>document.title='x'</script><img src=x onerror=alert(1)> $data"
    write_handoff(folder, 1, next=[f"`{hostile}`", f"Use {KEY}"], project_id="<b>shop</b>")
    browser = page(folder)
    browser.click("#list .row", "onerror")
    assert browser.texts("#detail .whole") == [hostile]
    assert browser.value("document.title").endswith(" · <b>shop</b>")
    browser.click("#detail .link", "HANDOFF-001.md")
    assert hostile in browser.texts("#detail .note code")
    browser.search("<img src=x onerror=alert(1)> (")
    assert len(browser.texts("script:not([type]), img, b")) == 1
    browser.click("#list .clear")
    assert "a1b2" not in (tmp_path / "graph.html").read_text().lower()
    assert "Use [masked]" in browser.texts("#list .text")


def test_stress_is_shown_and_other_stars_stay(page, folder):
    stars = "Skip *.py and *.md, 2 * 3 * 4, `*x*`, *args and *kwargs."
    write_handoff(folder, 1, next=[f'*Rejected:* gas, *"too hot"*. {stars}'])
    browser = page(folder)
    assert browser.texts("#list em") == ["Rejected:", '"too hot"']
    assert browser.texts("#list .text")[0].endswith(stars.replace("`", ""))
    assert " to " not in browser.texts("#summary")[0]


def test_a_thousand_handoffs_are_one_window_and_one_page(page, folder):
    write_series(folder, 1000, each=1)
    write_handoff(folder, 3, failures=["A needle."], date="2020-01-04")
    browser = page(folder)
    assert browser.value("document.querySelectorAll('*').length") < 2500
    assert browser.texts("#map .handoff .name")[-1] == "1000"
    browser.click("#history")
    assert "500" in browser.texts("#map .handoff .name")
    browser.search(".")
    assert "More match than these" in browser.texts("#list")[0]
    assert browser.texts("#types .chip")[0].endswith("+")
    browser.search("needle")
    assert "More match" not in browser.texts("#list")[0]
    browser.click("#picture summary")
    browser.value("new Promise(requestAnimationFrame)")
    assert browser.texts("#map .handoff .name") == ["003"]


def test_a_model_names_and_colours_its_record_type(page, folder, tmp_path):
    (tmp_path / "model.yaml").write_text(RISKS)
    first = write_handoff(folder, 1)
    first.write_text(first.read_text() + "\n## Risks\n\n- Flour may run out.\n")
    browser = page(folder, model=tmp_path / "model.yaml")
    assert browser.texts("#types .chip") == ["Risks 1"]
    stroke = "getComputedStyle(document.querySelector('#map .record')).borderColor"
    assert browser.value(stroke) == "rgb(138, 122, 30)"


def test_next_has_each_lane_its_doubts_and_no_earlier_part(page, tmp_path):
    folder = tmp_path / "shop/docs/handoffs"
    folder.mkdir(parents=True)
    parts = "## 2024-05-01\n### Next Steps\n- sketch\n## 2024-05-20\n### Next Steps\n- finish\n"
    (folder / "auth.md").write_text(f"# Handoff\nBranch: auth\n{parts}")
    for name in ("cart", "till"):
        (folder / f"2024-05-21-{name}.md").write_text(f"Branch: ui\n## Next Steps\n- {name}\n")
    for n in range(4):
        other = tmp_path / f"shop/part{n}/.handoff"
        write_handoff(other, 1, date="2024-05-19", project_id="shop", next=[f"Mend {n}"])
    browser = page(tmp_path / "shop")
    (text,) = browser.texts("#overview")
    assert "is a guess" in text and "next: finish" in text and "sketch" not in text


def test_a_card_follows_a_newer_state_file_as_the_briefing_does(page, embedded, tmp_path):
    repository(root := tmp_path / "shop")
    write_handoff(root / ".handoff", 1, date="2024-05-01", next=["Sketch the oven."])
    commit(root)
    (root / "oven.py").write_text("heat = 1")
    commit(root)
    (root / ".planning").mkdir()
    (root / ".planning/STATE.md").write_text(
        "# Status\n\nDate: 2024-05-03\n\n## Current state\n\n- The oven heats evenly.\n"
        "- The door still sticks in damp weather.\n\n"
        "## Next steps\n\n- Paint the door.\n"
    )
    commit(root)
    browser = page(root)
    assert "Quoted first: [1] `.planning/STATE.md`" in brief(out="-", target=embedded.target).text
    assert browser.texts("#overview .lead .link") == ["Status"]
    assert re.search(r"2024-05-03, [\d,]+ days ago", browser.texts("#overview .lead")[0])
    assert "The oven heats evenly." in browser.texts("#overview .next")[0]
    assert "still sticks" in browser.texts("#overview .next")[0]
    assert browser.texts("#overview .heading") == ["Current state"]
    assert browser.texts("#overview .steps .text")[0] == "Paint the door."
