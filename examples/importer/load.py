"""Run a feed on Neo4j and print its cursor. Usage: graphmodel feed | python load.py"""

import json
import os
import sys

from neo4j import GraphDatabase

lines = [json.loads(line) for line in sys.stdin]
if not lines or "cursor" not in lines[-1]:
    sys.exit("the feed is cut short, so nothing was written")
*steps, last = lines

auth = os.environ.get("NEO4J_USERNAME", "neo4j"), os.environ["NEO4J_PASSWORD"]
driver = GraphDatabase.driver(os.environ["NEO4J_URI"], auth=auth, notifications_min_severity="OFF")
with driver, driver.session(database=os.environ.get("NEO4J_DATABASE")) as session:
    for step in steps:
        if step.get("schema"):  # it cannot share a transaction with data
            session.run(step["cypher"]).consume()
    with session.begin_transaction() as transaction:
        for step in steps:
            if not step.get("schema"):
                transaction.run(step["cypher"], step["parameters"]).consume()
print(last["cursor"])
