"""What tests in several folders share."""

import base64
import json
import math
import os
import re
import sqlite3
import sys
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pytest
import zstandard

import graphmodel

ROOT = Path(__file__).resolve().parent.parent
EXAMPLE = ROOT / "examples" / "bakery-orders"
COMMAND = [sys.executable, "-m", "graphmodel"]
# Packages that take long to import, and that a search or a hook must do without.
HEAVY = {
    "chardet",
    "jsonschema_rs",
    "kglite",
    "lark",
    "mcp",
    "neo4j",
    "numpy",
    "rich.console",
    "yaml",
}
RELEASE = os.environ.get("TEST_NEO4J_RELEASE") or "5.26"  # or `newest`
NAMESPACE = graphmodel.Target().namespace


def lacking(reason):
    """Skip a test that needs something from outside the checkout. In CI, fail it."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def examples(count):
    """How many of a property's `count` examples to try: all for `make laws`, else a fifth."""
    return count if os.environ.get("ALL_EXAMPLES") else math.ceil(count / 5)


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@dataclass
class Graph:
    target: graphmodel.Target

    @property
    def engine(self):
        return "embedded" if self.target.db else "neo4j"

    @property
    def flags(self):
        where = ["--db", str(self.target.db)] if self.target.db else ["--uri", self.target.uri]
        return [*where, "--namespace", self.target.namespace]

    def sync(self, roots, **options):
        return graphmodel.sync(roots, target=self.target, **options)

    def snapshot(self):
        if self.target.db and not os.path.exists(self.target.db):
            return ""
        return graphmodel.snapshot(target=self.target)

    def entries(self):
        return [json.loads(line) for line in self.snapshot().split("\n")[:-1]]

    def clear(self):
        """Start again from nothing, inside one test."""
        if self.target.db:
            Path(self.target.db).unlink(missing_ok=True)
        else:
            self.by_hand("MATCH (n) DETACH DELETE n")

    def last_commit(self):
        """Changes with every commit that writes anything, bookkeeping included."""
        if self.target.db:
            with closing(sqlite3.connect(self.target.db)) as db:
                counted = "SELECT json FROM state WHERE name IN ('identity', 'sequence')"
                return db.execute(counted).fetchall()
        with self.driver() as driver, driver.session() as session:
            session.run("RETURN 1").consume()
            return session.last_bookmarks().raw_values

    def driver(self):
        import neo4j

        auth = "neo4j", self.target.password or os.environ["NEO4J_PASSWORD"]
        return neo4j.GraphDatabase.driver(
            self.target.uri, auth=auth, notifications_min_severity="OFF"
        )

    def nodes(self, label):
        """The properties of each node with this label."""
        return [entry["props"] for entry in self.entries() if label in entry.get("labels", ())]

    def values(self, label, name):
        return sorted(props[name] for props in self.nodes(label) if name in props)

    def edges(self, type, start="source_file", end="source_file"):
        """For each edge of a type, one property of each of its ends."""
        entries = self.entries()
        props = {entry["node"]: entry["props"] for entry in entries if "node" in entry}
        found = (entry for entry in entries if entry.get("edge") == type)
        return sorted(
            ((props[e["from"]].get(start), props[e["to"]].get(end)) for e in found), key=str
        )

    def by_hand(self, cypher, **parameters):
        """Run any Cypher as a user of the database would, past graphmodel."""
        parameters.setdefault("ns", self.target.namespace)
        if self.target.db:  # which only graphmodel writes
            given = {name: value for name, value in parameters.items() if f"${name}" in cypher}
            return list(graphmodel.query(cypher, params=given, target=self.target, mask=False).rows)
        with self.driver() as driver:
            return [record.data() for record in driver.execute_query(cypher, parameters).records]

    def everything(self):
        """All that a server holds as one text, past the mask, with its ledgers unpacked."""
        nodes = self.by_hand("MATCH (n) RETURN properties(n) AS p ORDER BY n.id")
        edges = self.by_hand("MATCH (a)-[r]->(b) RETURN properties(r) ORDER BY a.id, b.id, type(r)")
        text = unpacked(json.dumps([nodes, edges], sort_keys=True, ensure_ascii=False, default=str))
        assert text.count("\n") == sum("_facts" in row["p"] for row in nodes)
        return text


def unpacked(text):
    """`text`, and after it what each ledger in it holds: a search must see through compression."""
    ledgers = re.findall(r"(?<![\w+/])KLUv/[\w+/]{40,}=*", text)
    held = (zstandard.decompress(base64.b64decode(it)).decode() for it in ledgers)
    return "\n".join([text, *held])


def write_handoff(folder, number, *, decisions=(), failures=(), next=(), facts=(), **metadata):
    """Write HANDOFF-NNN.md in the numbered format, with `metadata` as its frontmatter."""
    lines = [f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in metadata.items()]
    lines = ["---", *lines, "---"] if lines else []
    lines += [f"# HANDOFF-{number:03}"]
    sections = {
        "Decisions": decisions,
        "What Didn't Work": failures,
        "Next Steps": next,
        "What Worked": facts,
    }
    for heading, items in sections.items():
        lines += ["", f"## {heading}", "", *(f"- {item}" for item in items)] if items else []
    path = Path(folder, f"HANDOFF-{number:03}.md")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines) + "\n", "utf-8")
    return path


def codes(found):
    """The ids of the diagnostics in a result or in a caught error."""
    diagnostics = found.value.diagnostics if hasattr(found, "value") else found.warnings
    return [diagnostic.code.id for diagnostic in diagnostics]
