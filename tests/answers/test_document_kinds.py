"""What `memory` makes of ADRs, agents' instructions and plans."""

import json
import re

import pytest

import graphmodel
from tests.repositories import git, repository
from tests.support import codes, write_handoff

DECISION = "## Context\n\nOrders get lost.\n\n## Decision\n\n{}\n\n## Consequences\n\n- Backups.\n"
OUTCOME = (
    "## Decision Drivers\n\n* Cost\n\n## Decision Outcome\n\n{}\n\n### Consequences\n\n* Good\n"
)
# The older ADR's path and text, and the newer's. Each states the link in its layout's way.
LAYOUTS = {
    "nygard": (
        "docs/adr-001.md",
        "# ADR 1: Storage\n\n## Status\n\nSuperseded by ADR 2\n\n" + DECISION,
        "docs/adr-002.md",
        "# ADR 2: Storage\n\n## Status\n\nAccepted.\n\n" + DECISION,
    ),
    "adr-tools": (
        "doc/adr/0001-storage.md",
        "# 1. Storage\n\nDate: 2026-01-05\n\n## Status\n\n"
        "Superceded by [2. Storage](0002-storage.md)\n\n" + DECISION,
        "doc/adr/0002-storage.md",
        "# 2. Storage\n\nDate: 2026-02-05\n\n## Status\n\nAccepted\n\n"
        "Supercedes [1. Storage](0001-storage.md)\n\n" + DECISION,
    ),
    "madr 2": (
        "docs/decisions/0001-storage.md",
        "# Storage\n\n* Status: superseded by [ADR-0002](0002-storage.md)\n\n" + OUTCOME,
        "docs/decisions/0002-storage.md",
        "# Storage\n\n* Status: accepted\n* Date: 2026-02-05\n\n" + OUTCOME,
    ),
    "madr 4": (
        "docs/decisions/0001-storage.md",
        '---\nstatus: "superseded by ADR-0002"\n---\n\n# Storage\n\n' + OUTCOME,
        "docs/decisions/0002-storage.md",
        "---\nstatus: accepted\ndate: 2026-02-05\n---\n\n# Storage\n\n" + OUTCOME,
    ),
    "log4brains": (
        "docs/adr/20260105-storage.md",
        "# Storage\n\n- Status: accepted\n- Date: 2026-01-05\n\n" + OUTCOME,
        "docs/adr/20260205-storage.md",
        "# Storage\n\n- Status: accepted\n\n"
        + OUTCOME
        + "\n## Links\n\n- Supersedes [20260105-storage](20260105-storage.md)\n",
    ),
    "bold header": (
        "adrs/ADR-1-storage.md",
        "# Storage\n\n**Status:** ✅ Accepted\n**Superseded by:** ADR-002\n\n" + DECISION,
        "adrs/ADR-2-storage.md",
        "# Storage\n\n| | |\n|---|---|\n| Status | Accepted |\n\n" + DECISION,
    ),
}


@pytest.fixture
def shop(tmp_path):
    return repository(tmp_path / "shop")


def put(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text if isinstance(text, bytes) else text.encode())


def adr(shop, number, status, more=""):
    text = f"# {number}. Choice\n\nStatus: {status}\n{more}\n" + DECISION.format(f"Way {number}.")
    put(shop / f"docs/adr/{number:04}-choice.md", text)


def statuses(ask):
    return {row["source"].split("/")[-1][:4]: row["status"] for row in ask("decisions")}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_adr_is_one_decision_until_it_is_superseded(shop, embedded, layout, newline):
    old, old_text, new, new_text = LAYOUTS[layout]
    put(shop / old, old_text.format("Use SQLite.").replace("\n", newline))
    put(shop / new, new_text.format("Use Postgres.").replace("\n", newline))
    put((shop / new).with_name("0000-template.md"), "# Title\n\nStatus: accepted\n")
    assert codes(embedded.sync([shop], model="memory")) == []
    rows = graphmodel.query("decisions", target=embedded.target).rows
    assert [(r["text"].split("\n")[1], r["status"], r["source"], r["by"]) for r in rows] == [
        ("Use Postgres.", "in force", f"{new}:1", None),
        ("Use SQLite.", "superseded", f"{old}:1", f"{new}:1"),
    ]


def test_every_answer_shows_an_adr_s_own_status(shop, graph, ask, cli, tmp_path):
    written = ["Accepted (in part)", "Proposed", "Rejected", "Deprecated", "Superseded by ADR-9"]
    for number, status in enumerate(written, 1):
        adr(shop, number, status)
    result = graph.sync([shop], model="memory")
    [dangling] = result.warnings
    assert (dangling.code.id, dangling.span.line) == ("H026", 3)
    wanted = ["in force", "proposed", "rejected", "deprecated", "superseded"]
    assert statuses(ask) == {f"{n:04}": status for n, status in enumerate(wanted, 1)}
    assert {row["status"] for row in ask("not-superseded")} == {"in force", "proposed"}
    found = graphmodel.search("way", type="decision", target=graph.target).rows
    assert sorted(row["status"] for row in found) == sorted(wanted)

    briefing = cli("brief", "-o", "-", *graph.flags).out
    assert re.findall(r"Way (\d)\.\W+(in force|proposed|)", briefing) in (
        [("1", "in force"), ("2", "proposed")],
        [("2", "proposed"), ("1", "in force")],
    )
    assert "1 rejected decision" in briefing
    cli("view", "-o", tmp_path / "page.html", *graph.flags)
    data = re.search(r'id="graph"[^>]*>(.*?)</script>', (tmp_path / "page.html").read_text(), re.S)
    shown = {r["status"]: r.get("closed", False) for r in json.loads(data[1])["records"]}
    assert shown == dict(zip(wanted, [False, False, True, True, True], strict=True))


def test_only_an_adopted_adr_supersedes_and_not_from_a_code_block(shop, graph, ask):
    for number in (1, 2, 3):
        adr(shop, number, "Accepted")
    adr(shop, 4, "Proposed", "Supersedes: ADR-1\n")
    adr(shop, 5, "Accepted", "Supersedes: [ADR-0002, adr-3]\n\n```\nSupersedes: ADR-1\n```\n")
    put(
        shop / "docs/adr/0006-x.md",
        "# X\n\n## Status\n\nAccepted\n\nSuperseded by a vendor's tool.\n",
    )
    assert codes(graph.sync([shop], model="memory")) == []
    assert statuses(ask) == {
        "0001": "in force",
        "0002": "superseded",
        "0003": "superseded",
        "0004": "proposed",
        "0005": "in force",
        "0006": "superseded",
    }


@pytest.mark.parametrize("layout", ["Status: {}", "- **Status:** {}", "## Status\n\n{}"])
def test_a_status_as_people_edit_it(shop, embedded, layout):
    written = {
        "Accepted": ("in force", False),
        "~~Accepted~~ Superseded by ADR-1": ("superseded", True),
        "Accepted (2026-01-05), superseded by ADR-1": ("superseded", True),
        "Accepted → Deprecated": ("deprecated", False),
        "~~Proposed~~ Accepted": ("in force", False),
        "Partly superseded by ADR-1": ("amended", True),
        "Accepted (section 2 superseded by ADR-1)": ("in force", False),
        "Accepted\n\n## Links\n\n- ADR-2 (superseded by ADR-1)": ("in force", False),
        "Accepted\n\n## Note\n\n> ⚠️ This ADR has been superseded by ADR-1.": ("superseded", True),
        "Proposed\n\nSupersedes ADR-1": ("proposed", False),
    }
    for n, status in enumerate(written, 1):
        text = f"# {n}. Choice\n\n{layout.format(status)}\n\n{DECISION.format(n)}"
        put(shop / f"docs/adr/{n:04}-choice.md", text)
    assert codes(embedded.sync([shop], model="memory")) == []
    rows = graphmodel.query("decisions", target=embedded.target).rows
    found = [(r["status"], bool(r["by"])) for r in sorted(rows, key=lambda row: row["source"])]
    assert dict(zip(written, found, strict=True)) == written


def test_a_status_section_of_several_lines(shop, embedded):
    written = {
        "Accepted\n\nDeprecated": "deprecated",
        "Accepted\nSuperceded": "superseded",
        "Accepted (2024-01-05)\n\n**Deprecated** on 2025-02-01: the vendor left.": "deprecated",
        "- 2024-01-05: Accepted\n- 2025-02-01: Withdrawn": "withdrawn",
        "Accepted\n\nMarch 2025: deprecated in favour of queues": "deprecated",
        "Accepted\n\nUpdate (2025-02-01): Deprecated": "deprecated",
        "Accepted\n\nThis decision is now obsolete.": "deprecated",
        "Proposed\n\nRejected": "rejected",
        "Proposed 2024-01-01\n\nAccepted 2024-01-05": "in force",
        "Proposed\n\nAccepted by: TBD": "proposed",
        "- [ ] Proposed\n- [x] Accepted\n- [ ] Deprecated": "in force",
        "<!--\nProposed\nDeprecated\n-->\nAccepted": "in force",
        "Accepted\n\n~~Deprecated~~": "in force",
        "Accepted\n\nSuperseded by: n/a": "in force",
        "Accepted\n\nSuperseded by:": "in force",
        "Accepted\n\nDeprecated APIs stay until v3.": "in force",
        "Accepted\n\nRejected: a second database.": "in force",
        "Accepted\n\nSuperseded in part by the queue.": "in force",
        "Accepted\n\n## Context\n\nDeprecated.": "in force",
    }
    for n, status in enumerate(written, 1):
        text = f"# {n}. Choice\n\n## Status\n\n{status}\n\n{DECISION.format(n)}"
        put(shop / f"docs/adr/{n:04}-choice.md", text)
    embedded.sync([shop], model="memory")
    rows = graphmodel.query("decisions", target=embedded.target).rows
    found = [row["status"] for row in sorted(rows, key=lambda row: row["source"])]
    assert dict(zip(written, found, strict=True)) == written


# What ADR 2 says, and what that makes of ADR 1.
SAID_OF_ANOTHER = {
    "Supersedes [the rule](0001-choice.md 'Rule')": "superseded",
    "Supersedes [the\nrule][r]\n\n[r]: <./0001-choice.md>": "superseded",
    "Supersedes [[0001-choice]]": "superseded",
    "Supersedes [it](https://example.org/shop/blob/main/0001-choice.md)": "superseded",
    "It is time. This decision\nsupersedes **ADR 0001** (storage).": "superseded",
    "**Supersedes:**\n\n- `ADR-1`": "superseded",
    "## Supersedes\n\n1": "superseded",
    "| Owner | Supersedes | Team |\n|-|-|-|\n| Ana | ADR-1 | Shop |": "superseded",
    "Supersedes: 0001-choice.md": "superseded",
    "This ADR replaces and supersedes our earlier decision in ADR\u20110001.": "superseded",
    "Obsoletes: ADR-2/ADR-1": "superseded",
    "Supersedes [it](../only-for/../adr/0001-choice.md)": "superseded",
    "Amends ADR-1": "amended",
    "Supersedes (partially): ADR-1": "amended",
    "Supersedes ADR-1, but only its naming rule.": "amended",
    "Amends section 1.": "in force",
    "Supersedes ADR-1?": "in force",
    "Replaces 1, 2 and 3 of the scripts": "in force",
    "[//]: # (Supersedes ADR-1)": "in force",
    "Supersedes ADR-1 (in part)": "amended",
    "Supersedes [1](0001-choice.md) §3": "amended",
    "Supersedes section 2 of ADR-1": "amended",
    "This ADR partially supersedes ADR-1.": "amended",
    "Supersedes 1 script.": "in force",
    "Supersedes nothing; extends ADR-1": "in force",
    "A plan that nobody took\nsupersedes ADR-1": "in force",
    "Fine. <!-- later:\nSupersedes ADR-1 -->": "in force",
    "~~Supersedes ADR-1~~": "in force",
    "- [ ] Supersedes ADR-1": "in force",
    "`Supersedes ADR-1` is how we write it.": "in force",
    "## Options\n\n### Cloth\n\nSupersedes ADR-1": "in force",
}
# The top of an ADR, and its state.
SAID_OF_ITSELF = {
    "---\nstatus: superseded-in-part by 0002\n---\n# A": "amended",
    "---\nstatus: accepted\nsuperseded_by:\n  - 2\n---\n# A": "superseded",
    "# A\n## 1.2 📌 Status\n:x: **Rejected**": "rejected",
    "# A\n```yaml\nstatus: draft\n```": "proposed",
    "# A\n## Status: Withdrawn": "withdrawn",
    "# A\n\n**Status**\n\nDeprecated": "deprecated",
    "# A\n# Status\nRolled back on 2026-02-01": "reverted",
    "# A\n## Summary\n### Status\nIn review": "proposed",
    "# A\n| Status | Date |\n|-|-|\n| Rejected | 2026-01-05 |": "rejected",
    "# A\n| Status | Rejected |\n|-|-|\n| Date | 2026-01-05 |": "rejected",
    "# A\n## Metadata\nOwner: Ana | Status: Rejected": "rejected",
    "# A\n## Status\nSuperseded by ADR-2 (in part)": "amended",
    "# A\n## Status\nDeprecated (2026-02-01)\n\nAccepted (2025-01-05)": "deprecated",
    "# A\n## Status\nRejected 2024-01-05\n\nAccepted 2025-01-05": "in force",
    "# A\n## Status\nProposed 2024-01-05\n\nAmended 2025-01-05": "proposed",
    "---\nstate: No longer relevant\n---\n# A": "deprecated",
    "# A\n## Status\nAccepted <!-- or\nRejected -->": "in force",
    "# A\n## Status\nAccepted. The form is\nDeprecated.": "in force",
    "# A\n## Status\nAccepted\n### Cloth\nRejected": "in force",
    "# A\nStatus: Accepted\n## Form\nIt is paper.\nSuperseded by ADR-2.": "in force",
    "# A\n## Cloth\nStatus: Rejected\n### Status\nRejected": "not checked",
}


def test_what_adrs_say_of_themselves_and_each_other(shop, embedded):
    """Each pair is a log of its own, with the same numbers and file names."""
    logs = [("# A\nStatus: Accepted", said) for said in SAID_OF_ANOTHER]
    logs += [(said, "") for said in SAID_OF_ITSELF]
    for n, (first, second) in enumerate(logs):
        put(shop / f"{n:02}/docs/adr/0001-choice.md", f"{first}\n\n{DECISION.format('Paper.')}")
        adr(shop / f"{n:02}", 2, "Accepted", f"\n{second}\n")
    assert codes(embedded.sync([shop], model="memory")) == []
    wanted = SAID_OF_ANOTHER | SAID_OF_ITSELF
    asked = graphmodel.query("decisions", target=embedded.target)
    found = graphmodel.search("paper", type="decision", limit=99, target=embedded.target)
    for answer in (asked, found):
        rows = sorted((r["source"], r["status"]) for r in answer.rows if "0001" in r["source"])
        assert dict(zip(wanted, (status for _, status in rows), strict=True)) == wanted


def test_the_order_of_one_of_means_nothing():
    def model(*values, **more):
        field = {"from": ["section"], "one_of": dict.fromkeys(values, ())} | more
        props = {"document": {"props": {"state": "metadata.state"}}}
        return {"extends": "base", "metadata": {"state": field}, "rules": {"document": props}}

    def state(model):
        nodes = graphmodel.facts("# A\n## State\nShut\n\nOpen", model=model, path="a.md").nodes
        return [node["props"]["state"] for node in nodes if "state" in node["props"]]

    one, other = model("open", "shut"), model("shut", "open")
    assert graphmodel.compile_model(one).to_json() == graphmodel.compile_model(other).to_json()
    assert state(one) == ["open"]
    assert state(model("open", "shut", stages=["open", "shut"])) == ["shut"]
    with pytest.raises(graphmodel.GraphModelError, match="no `one_of` value `ajar`"):
        state(model("open", stages=["ajar"]))


def test_an_amended_decision_holds_and_says_by_what(shop, graph, ask, cli):
    adr(shop, 1, "Accepted")
    graph.sync([shop], model="memory")
    adr(shop, 2, "Accepted", "Amends ADR-1\n")
    graph.sync([shop], model="memory")
    assert {(row["status"], row["by"]) for row in ask("not-superseded")} == {
        ("amended", "docs/adr/0002-choice.md:1"),
        ("in force", None),
    }
    assert "amended by" in cli("brief", "-o", "-", *graph.flags).out


def test_logs_are_found_and_a_number_stays_in_its_own(shop, embedded):
    files = {
        ".decisions/0001-a.md": "Accepted",
        ".agents/design/ADR-2-b.md": "Accepted. Supersedes ADR-1",
        "api/choices/0001-c.md": "Accepted",
        "docs/adr/archive/0001-d.md": "Accepted",
        "docs/adr/0002-e.md": "Accepted. Supersedes ADR-1",
    }
    for file, status in files.items():
        put(shop / file, f"# A\n\nStatus: {status}\n")
    put(shop / "api/.adr-dir", "choices\n")
    git(shop, "add", "-A")
    put(shop / ".backup/adr/0001-a.md", "# A\n")
    assert codes(embedded.sync([shop], model="memory")) == ["H026"]
    rows = graphmodel.query("decisions", target=embedded.target).rows
    assert {r["source"] for r in rows} == {f"{file}:1" for file in files}
    assert [r["source"] for r in rows if r["by"]] == ["docs/adr/archive/0001-d.md:1"]


def test_test_reports_a_number_used_twice_and_an_unknown_status(shop, cli):
    for file in ("0001-a", "1-b", "0001-implementation", "2026-01-05-c", "2026-01-06-d"):
        put(shop / f"docs/adr/{file}.md", "# A\n\nStatus: Accepted\n")
    put(shop / "api/adr/0001-a.md", "# A\n\nStatus: Acepted\n")
    said = cli("test", shop, "--model", "memory")
    places = re.findall(r"--> \S*?(\w+/adr/\S+)", said.out + said.err)
    assert places == ["api/adr/0001-a.md:3", "docs/adr/0001-a.md:1", "docs/adr/1-b.md:1"]


def test_requires_finds_the_adr_and_not_its_guide(shop, graph, ask):
    put(shop / "docs/adr-0014-storage.md", "# Storage\n\nStatus: Accepted\nRequires: []\n")
    put(shop / "docs/adr-0014-implementation.md", "# How\n\nStatus: Active\nRequires: [ADR-0014]\n")
    put(shop / "docs/old/adr-0015-sync.md", "# Sync\n\nStatus: Draft\nRequires: [adr-14]\n")
    assert codes(graph.sync([shop], model="memory")) == []
    rows = ask(
        "MATCH (a:Adr)-[:REQUIRES]->(b) WHERE a.namespace = $namespace "
        "RETURN a.name AS a, b.name AS b ORDER BY a"
    )
    assert rows == [{"a": "How", "b": "Storage"}, {"a": "Sync", "b": "Storage"}]
    assert sorted(row["text"] for row in ask("decisions")) == ["Storage", "Sync"]


def test_a_handoff_s_status_is_no_adr_s(shop, embedded, tmp_path):
    write_handoff(shop / ".handoff", 1, decisions=["Use SQLite."], status=["a", "b"])
    assert codes(embedded.sync([shop], model="memory")) == []
    [row] = graphmodel.query("decisions", target=embedded.target).rows
    assert row["status"] == "not checked"

    write_handoff(shop / ".handoff", 1, decisions=["Use SQLite."], status="rejected")
    own = "metadata: {status: {}}\nrules: {document: {handoff: {props: {state: metadata.status}}}}"
    put(tmp_path / "own.yaml", f"extends: memory\n{own}\n")
    embedded.sync([shop], model=tmp_path / "own.yaml")
    states = graphmodel.query(
        "MATCH (h:HandoffDocument) RETURN h.state AS s", target=embedded.target
    )
    assert states.to_json() == [{"s": "rejected"}]


def test_instructions_and_plans_stay_behind_the_newest_handoff(shop, graph, ask, cli):
    write_handoff(shop / ".handoff", 1, decisions=["Use SQLite."], date="2026-01-01")
    write_handoff(
        shop / ".handoff", 2, decisions=["Use Postgres."], next=["Ship."], date="2026-01-02"
    )
    files = [
        "AGENTS.md", "api/CLAUDE.md", "GEMINI.md", ".cursorrules", ".cursor/rules/db.mdc",
        ".github/copilot-instructions.md", ".github/instructions/db.instructions.md",
    ]  # fmt: skip
    for n, file in enumerate(files):
        put(shop / file, f"## Rules\n\n- Never touch table t{n}.\n\n## Release\n\n- [ ] Tag it.\n")
    items = "".join(f"- Repair oven {n}.\n" for n in range(40))
    put(shop / "BACKLOG.md", f"# Backlog: shop\n\n## Kitchen\n\n{items}")
    put(shop / "TODO.md", "- [ ] Paint the door.\n- [x] Sweep.\n")
    put(shop / ".planning/STATE.md", "Date: 2026-06-01\n\n### Pending Todos\n\n- Call Ana.\n")
    assert codes(graph.sync([shop], model="memory")) == []

    found = graphmodel.search("never touch", type="constraint", target=graph.target).rows
    assert {row["source"] for row in found} == {f"{file}:3" for file in files}
    steps = graphmodel.query("next", target=graph.target)
    first, *others = (row["text"] for row in steps.rows)
    assert first == "Ship."
    assert set(others) == {"Call Ana.", "Paint the door.", *(f"Repair oven {n}." for n in range(3))}
    assert any("`query handoff BACKLOG.md` lists 37 more" in note for note in steps.notes)
    assert len(ask("handoff", "BACKLOG.md")) == 40
    briefing = cli("brief", "-o", "-", *graph.flags).out
    assert "Quoted first: [1] `.handoff/HANDOFF-002.md`" in briefing
    assert briefing.count("Repair oven") == 3


def test_documents_change_no_ai_request(shop, cli):
    write_handoff(shop / ".handoff", 1, decisions=["Store orders in SQLite."])
    write_handoff(shop / ".handoff", 2, decisions=["Store orders in Postgres."])
    before = cli("ai-requests", shop, "--model", "memory").out
    adr(shop, 1, "Accepted")
    put(shop / "AGENTS.md", "## Decisions\n\n- Store orders in files.\n")
    assert "request_id" in before
    assert cli("ai-requests", shop, "--model", "memory").out == before
