"""What `memory` makes of ADRs, agents' instructions and plans."""

import json
import re

import pytest

import graphmodel
from tests.repositories import repository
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
        "Partly superseded by ADR-1": ("partly superseded", False),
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
        "Accepted\n\nThis decision is now obsolete.": "obsolete",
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
