// Run a feed on Neo4j and print its cursor. Usage: graphmodel feed | node load.mjs
import { createInterface } from "node:readline";
import neo4j from "neo4j-driver";

const steps = [];
for await (const line of createInterface({ input: process.stdin })) steps.push(JSON.parse(line));
const cursor = steps.pop()?.cursor;
if (!cursor) throw new Error("the feed is cut short, so nothing was written");

const { NEO4J_URI, NEO4J_USERNAME = "neo4j", NEO4J_PASSWORD, NEO4J_DATABASE } = process.env;
const driver = neo4j.driver(NEO4J_URI, neo4j.auth.basic(NEO4J_USERNAME, NEO4J_PASSWORD));
const session = driver.session({ database: NEO4J_DATABASE });
try {
  // A schema statement cannot share a transaction with data.
  for (const step of steps.filter((it) => it.schema)) await session.run(step.cypher);
  await session.executeWrite(async (transaction) => {
    for (const step of steps.filter((it) => !it.schema)) {
      await transaction.run(step.cypher, step.parameters);
    }
  });
  console.log(cursor);
} finally {
  await session.close();
  await driver.close();
}
