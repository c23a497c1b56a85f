// The graph, with places turned into references. Each part of it is parsed when it is first needed.

const $ = (id) => document.getElementById(id);
const parsed = new Map();
function part(id) {
  if (!parsed.has(id)) parsed.set(id, JSON.parse($(id).textContent));
  return parsed.get(id);
}

function itemOf(list, place) { return part(`${list}-${Math.floor(place / PER_PART)}`)[place % PER_PART]; }

const { types, handoffs, records, lessons, cards, converses } = part("graph");
const PER_PART = 200; // as in notes.py
const hasHandoffs = handoffs.some((h) => !h.set);
const NONE = Object.freeze([]);
const PASSAGE = { name: "passage", title: "Other text", colour: "grey" };
const projects = new Map(); // the handoffs of each, oldest first

// A file or a record is a node with more to it.
const labels = new Map(); // the nodes of each
const nodes = part("nodes").map(([key, label, name, more], place) => {
  const node = Object.assign(handoffs[place] ?? records[place - handoffs.length] ?? {}, more, { key, label, place, edges: [] });
  node.name = name || node.text?.replace(/\*\*|`/g, "") || node.file.split("/").pop();
  if (!labels.has(label)) labels.set(label, []);
  node.row = labels.get(label).push(node) - 1;
  return node;
});
const edges = Object.entries(part("edges")).flatMap(([type, all]) => all.map(([from, to, props]) => {
  const edge = { type, source: nodes[from], target: nodes[to], props: props || {} };
  for (const end of new Set([edge.source, edge.target])) end.edges.push(edge);
  return edge;
}));
for (const lesson of lessons) {
  lesson.newest = records[lesson.newest];
  lesson.records = [];
}
for (const handoff of handoffs) {
  handoff.records = [];
  if (!projects.has(handoff.project)) projects.set(handoff.project, []);
  projects.get(handoff.project).push(handoff);
}
for (const record of records) {
  record.handoff = handoffs[record.handoff];
  record.type = types[record.type];
  record.lesson = lessons[record.lesson];
  record.date ??= record.handoff.date;
  record.past = Boolean(record.closed || record.dropped);
  record.handoff.records.push(record);
  record.lesson.records.push(record);
}
const lanes = [...new Set(records.map((r) => r.type))].sort((a, b) => a.order - b.order);

function isOldStep({ type, current }) { return Boolean(type.newest_only) && !current; }
function propsOf(node) { return part(`props-${node.label}`)[node.row]; }
function fileOf(node) { return node.file ? node : node.handoff ?? handoffs[node.section?.[0]]; }

// A section's `blocks` are trees, as in markdown.py, whose lines count from its own `line`.
function sectionsOf(handoff) {
  return (handoff.sections ??= itemOf("outlines", handoff.place)[0].map(([text, line, heading]) => ({ handoff, line, heading, blocks: itemOf("texts", text) })));
}
function bodyOf(record) { return itemOf("bodies", record.place - handoffs.length); }

// Some lines of a section, shaped enough like a record to be filtered and listed with records.
function passageOf(handoff, line, last) {
  return { type: PASSAGE, handoff, date: handoff.date, past: Boolean(handoff.replaced), line, last };
}
function sectionOf({ handoff, line }) { return sectionsOf(handoff).findLast((section) => section.line <= line); }
function textOf(item) { return (item.text ??= statementsOf(sectionOf(item), item.line, item.last).map(plain).join("\n")); }
