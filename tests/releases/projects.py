"""The small projects that a release is recorded on, and running the command on them."""

import io
import json
import os
import subprocess
from contextlib import redirect_stderr, redirect_stdout

from graphmodel import cli
from tests.support import Outcome, write_handoff

MODEL = r"""extends: default
version: 1
nodes:
  ticket:
    labels: [Ticket]
    identity: key
    key: [code]
relationships:
  CITES:
    from: [decision, failure]
    to: [ticket]
rules:
  tickets:
    kind: pattern
    sources: [decision, failure]
    regex: 'SHOP-(?P<code>\d+)'
    node: ticket
    props:
      code: match.code
    edge: CITES
queries:
  tickets:
    description: The tickets that records cite.
    cypher: MATCH (t:Ticket) WHERE t.namespace = $namespace RETURN t.code AS code ORDER BY code
"""

# Its rules read a record's `done`, so its sidecars have format 3.
STRUCTURE = """extends: default
headings:
  next_action: {done: keep}
rules:
  next_actions: {props: {done: record.done}}
"""

# The source and the candidate that an answer joins hold these words.
JOINED = {"supersedes": ("instead", "at first"), "resolved_by": ("cracked", "instead")}


def run(*args):
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    with redirect_stdout(out), redirect_stderr(err):
        code = cli.main([str(arg) for arg in args])
    return Outcome(code, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())


def succeed(*args):
    outcome = run(*args)
    assert outcome.code == 0, outcome.err
    return outcome.out


def git(folder, *args, input=None, day="2026-01-01"):
    environment = dict(os.environ)
    for role in ("AUTHOR", "COMMITTER"):
        environment[f"GIT_{role}_NAME"] = "test"
        environment[f"GIT_{role}_EMAIL"] = "test@example.invalid"
        environment[f"GIT_{role}_DATE"] = f"{day}T12:00:00Z"
    command = ["git", "-C", folder, *args]
    return subprocess.run(
        command, input=input, env=environment, check=True, stdout=subprocess.PIPE
    ).stdout


def write_shop(project):
    """Numbered handoffs with frontmatter and an identity file."""
    folder = project / ".handoff"
    common = {"project_id": "shop", "client": "Café Nord", "track": "orders", "git_branch": "main"}
    write_handoff(
        folder,
        1,
        decisions=["Keep orders in SQLite at first (SHOP-7).", "Prices are whole cents."],
        failures=["The till cracked under two writers in `orders/store.py`, see #14."],
        facts=['The label printer takes "raw" text on C:\\spool.'],
        next=["Measure the lunch rush."],
        date="2026-03-02",
        agent_session="first",
        work_context=["development"],
        **common,
    )
    write_handoff(
        folder,
        2,
        decisions=["Keep orders in PostgreSQL instead, through `orders/store.py`."],
        failures=["Staging refused the first import of orders."],
        next=["Move the old orders."],
        date="2026-03-09T14:30",
        continues="HANDOFF-001.md",
        agent_session="second",
        parent_session="first",
        work_context=["development", "operations"],
        plan_entry="P2",
        **common,
    )
    last = write_handoff(
        folder,
        3,
        decisions=["收据使用中文打印。"],
        next=["Print the baking list.", "Refund uncollected orders."],
        date="2026-03-16",
        continues="HANDOFF-002.md",
        **common,
    )
    with last.open("a", encoding="utf-8") as file:
        file.write("\n## Constraints\n\n- Orders close at six.\n")
        file.write("\n## Open Questions\n\n- Who pays for postage?\n")
    (folder / "graph-project-id").write_text("5d1f0c3a-8b27-4e69-a4d0-7c92e6b1f358\n")


def write_garden(project):
    """Numbered handoffs with header lines only. Its ids derive from its path."""
    folder = project / ".handoff"
    folder.mkdir(parents=True)
    (folder / "HANDOFF-001.md").write_text(
        "# Beds\n\n> Date: 2026-02-01\n\n## Decisions\n\n- Water by hand at first.\n"
    )
    (folder / "HANDOFF-002.md").write_text(
        "# Hoses\n\n> Date: 2026-02-08 | Continues: HANDOFF-001.md\n\n"
        "## Decisions\n\n- Lay a drip line instead.\n\n## Next Steps\n\n- Sow the beans.\n"
    )


def write_kiln(project):
    """A rolling file with three commits. Its ids derive from its path."""
    project.mkdir(parents=True)
    git(project, "init", "-q", "--initial-branch=main")
    failure = "## What Didn't Work\n\n- The bowls cracked while cooling.\n\n"
    revisions = {
        "2026-04-01": ("Fire with gas at first.", failure, "Order more clay."),
        "2026-04-08": ("Fire electrically instead.", failure, "Wire the controller."),
        "2026-04-15": ("Fire electrically instead.", "", "Glaze the mugs."),
    }
    for day, (decision, failed, step) in revisions.items():
        text = f"# Handoff\n\n## Decisions\n\n- {decision}\n\n{failed}## Next Steps\n\n- {step}\n"
        (project / "HANDOFF.md").write_text(text)
        git(project, "add", "HANDOFF.md")
        git(project, "commit", "-qm", "Update the handoff", day=day)


def write_projects(folder):
    write_shop(folder / "shop")
    write_garden(folder / "garden")
    write_kiln(folder / "kiln")
    return roots(folder)


def roots(folder):
    return [folder / name for name in ("garden", "kiln", "shop")]


def answer_requests(requests, responses):
    lines = []
    for request in map(json.loads, requests.read_text("utf-8").splitlines()):
        source, target = JOINED[request["rule"]]
        targets = [
            {"id": candidate["id"], "confidence": 0.9}
            for candidate in request["data"]["candidates"]
            if source in request["data"]["source"]["text"] and target in candidate["text"]
        ]
        answer = {"request_id": request["request_id"], "model": "keywords", "targets": targets}
        lines.append(json.dumps(answer) + "\n")
    responses.write_text("".join(lines))
