// The graph, with places turned into references. The notes' text and the search index follow the
// script in the file, and each part of them is parsed when it is first needed.

const $ = (id) => document.getElementById(id);
const parsed = new Map();
function part(id) {
  if (!parsed.has(id)) parsed.set(id, JSON.parse($(id).textContent));
  return parsed.get(id);
}

const { types, handoffs, records, lessons, things, edges, handoffRule, newestOnly, closedWords, converses } = part("graph");
const NONE = Object.freeze([]);
const PASSAGE = { name: "passage", title: "Other text", colour: "grey" };
const projects = new Map(); // the handoffs of each, oldest first

for (const lesson of lessons) {
  lesson.newest = records[lesson.newest];
  lesson.records = [];
}
handoffs.forEach((handoff, place) => {
  Object.assign(handoff, { place, records: [], continues: handoffs[handoff.continues], name: handoff.file.split("/").pop() });
  if (!projects.has(handoff.project)) projects.set(handoff.project, []);
  projects.get(handoff.project).push(handoff);
});
for (const record of records) {
  record.handoff = handoffs[record.handoff];
  record.type = types[record.type];
  record.lesson = lessons[record.lesson];
  record.edges = NONE;
  record.date ??= record.handoff.date;
  record.past = Boolean(record.closed || record.dropped);
  record.handoff.records.push(record);
  record.lesson.records.push(record);
}
for (const edge of edges) {
  Object.assign(edge, { source: records[edge.source], target: records[edge.target] });
  for (const end of [edge.source, edge.target]) end.edges = [...end.edges, edge];
}
const lanes = [...new Set(records.map((r) => r.type))].sort((a, b) => a.order - b.order);

function isOldStep({ type, current }) { return Boolean(type.newestOnly) && !current; }
function thingsOf(holder) { return (holder.things ?? NONE).map((i) => things[i]); }
function withKey(key) { return handoffs.find((h) => h.key === key) ?? records.find((r) => r.key === key); }

function sectionsOf(handoff) {
  return (handoff.sections ??= part("outlines")[handoff.place].map(([name, place, line]) => {
    const [headings, ...pieces] = part(`notes-${name}`)[place];
    return { handoff, headings, line, text: pieces.map((piece) => (typeof piece === "string" ? piece : records[piece].text)).join("") };
  }));
}

// Some lines of a section, shaped enough like a record to be filtered and listed with records.
function passageOf(handoff, section, line, last) {
  return { type: PASSAGE, handoff, date: handoff.date, past: Boolean(handoff.replaced), section, line, last };
}
function textOf(item) {
  if (item.type !== PASSAGE) return item.text;
  const { text, line } = sectionsOf(item.handoff)[item.section];
  return text.split("\n").slice(item.line - line, item.last - line + 1).join("\n");
}
