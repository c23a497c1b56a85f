"""Import facts into Neo4j with the driver alone. Usage: import_facts.py PLAN FACTS..."""

import json
import os
import sys
from collections import defaultdict
from pathlib import Path
from unicodedata import normalize
from uuid import UUID, uuid5

from neo4j import GraphDatabase

plan, *files = (json.loads(Path(name).read_bytes()) for name in sys.argv[1:])
if "contract" not in plan or {file["model_version"] for file in files} != {plan["model_version"]}:
    sys.exit("give a plan from `compile --contract`, and facts from `extract` with the same model")


def name_key(file, name, type):
    scope = file["project"].get("project_id") or file["project"]["id"]
    return scope, type, *normalize("NFKC", name).casefold().split()


def rows(wanted):
    """A step's `$rows`: the entries of one list that have its `type` or `rule`."""
    for file in files:
        for row in [file] if wanted["list"] == "files" else file.get(wanted["list"], []):
            if any(row[key] != wanted[key] for key in ("type", "rule") if key in wanted):
                continue
            if wanted["list"] == "references":
                names = (f"handoff\0{file['project']['id']}\0{path}" for path in row["candidates"])
                ids = [str(uuid5(UUID(plan["contract"]["id_namespace"]), name)) for name in names]
                yield row | {"from": file["handoff"]["id"], "targets": ids}
            elif wanted["list"] == "links":
                ids = {id for to in wanted["to"] for id in holders[name_key(file, row["name"], to)]}
                yield from [row | {"to": ids.pop()}] if len(ids) == 1 else []
            else:
                yield row


holders = defaultdict(set)
for file, path in zip(files, sys.argv[2:], strict=True):
    file["folder"] = str(Path(path).resolve().parent)
    types = {node["id"]: node["type"] for node in file["nodes"]}
    for name in file.get("names", []):
        holders[name_key(file, name["name"], types[name["node"]])].add(name["node"])
# Where files disagree about a shared node, the newest wins.
files.sort(key=lambda file: (file["handoff"]["date"] or "", file["handoff"]["source_file"]))

statements = {statement["name"]: statement for statement in plan["statements"]}
steps = [(statements[step["statement"]], step["rows"]) for step in plan["contract"]["import"]]
fixed = {"namespace": "spec-as-source/handoff/v1", "ir": json.dumps(plan["ir"])}
auth = os.environ.get("NEO4J_USERNAME", "neo4j"), os.environ["NEO4J_PASSWORD"]
driver = GraphDatabase.driver(os.environ["NEO4J_URI"], auth=auth, notifications_min_severity="OFF")
with driver, driver.session(database=os.environ.get("NEO4J_DATABASE")) as session:
    for is_schema in (True, False):  # schema and data cannot share a transaction
        with session.begin_transaction() as transaction:
            for statement, wanted in steps:
                if (statement["stage"] == "schema") == is_schema:
                    transaction.run(statement["cypher"], fixed, rows=wanted and list(rows(wanted)))
print(f"imported {len(files)} files")
