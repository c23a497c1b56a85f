"use strict";
// Record text reaches the page only as text nodes. Whatever the graph's size, the page holds one
// window of handoffs and one page of rows.

const $ = (id) => document.getElementById(id);
const { types, handoffs, records, lessons, things, edges, handoffRule, newestOnly, closedWords, converses } = JSON.parse($("graph").textContent);

const PAGE = 50, COLUMN = 76, GUTTER = 104, BARS = 160, LANE_ROWS = 6, LABELLED_EDGES = 24;

const state = { words: [], types: new Set(), project: "", status: "", thing: null, chosen: null, end: Infinity, rows: PAGE };
let matching, columns; // the records that pass the filters, and the handoffs that hold them

// The graph, with places turned into references

for (const thing of things) thing.records = 0;
for (const lesson of lessons) Object.assign(lesson, { newest: records[lesson.newest], records: [] });
for (const handoff of handoffs) {
  Object.assign(handoff, { records: [], continues: handoffs[handoff.continues] });
  handoff.things = (handoff.things ?? []).map((i) => things[i]);
  handoff.name = handoff.file.split("/").pop();
}
for (const record of records) {
  Object.assign(record, { handoff: handoffs[record.handoff], type: types[record.type], lesson: lessons[record.lesson], edges: [] });
  record.things = (record.things ?? []).map((i) => things[i]);
  record.date ??= record.handoff.date;
  record.past = Boolean(record.closed || record.dropped);
  record.handoff.records.push(record);
  record.lesson.records.push(record);
  for (const thing of record.things) thing.records++;
}
for (const edge of edges) {
  Object.assign(edge, { source: records[edge.source], target: records[edge.target] });
  edge.source.edges.push(edge);
  edge.target.edges.push(edge);
}
const lanes = [...new Set(records.map((r) => r.type))].sort((a, b) => a.order - b.order);
const projects = [...new Set(handoffs.map((h) => h.project))].sort();

// Elements and words

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  node.append(...present(children));
  return node;
}
function present(children) { return children.flat(Infinity).filter(Boolean); }
function html(tag, attributes, ...children) { return fill(document.createElement(tag), attributes, children); }
function svg(tag, attributes, ...children) { return fill(document.createElementNS($("map").namespaceURI, tag), attributes, children); }
function show(id, ...children) { $(id).replaceChildren(...present(children)); }

function spaced(name) { return name.replaceAll("_", " ").toLowerCase(); }
function day(date) { return date ? date.slice(0, 10) : "undated"; }
function counted(n, noun) { return `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`; }
function cut(text, n) { return text.length > n ? `${text.slice(0, n - 1)}…` : text; }
function cite(file, line) { return line ? `${file}:${line}` : file; }
function classes(...names) { return names.filter(Boolean).join(" "); }
function fold(text) {
  const plain = { ø: "o", ł: "l", đ: "d", ı: "i", æ: "ae", œ: "oe", ß: "ss", ς: "σ", "’": "'" };
  return text.normalize("NFKD").toLowerCase().replace(/[\u0300-\u036f]/g, "").normalize("NFC")
    .replace(/[øłđıæœßς’]/g, (c) => plain[c]);
}

function marked(text) {
  const folded = fold(text);
  if (folded.length !== text.length) return [text]; // places in the one are not places in the other
  const parts = [];
  for (let at = 0; ; ) {
    const found = state.words.map((w) => [folded.indexOf(w, at), w.length]).filter(([i]) => i >= 0);
    if (!found.length) return [...parts, text.slice(at)];
    const [start, length] = found.sort((a, b) => a[0] - b[0])[0];
    parts.push(text.slice(at, start), html("mark", {}, text.slice(start, (at = start + length))));
  }
}
function prose(text) {
  return text.split(/(`[^`\n]+`|\*\*[^*]+\*\*)/).map((part, i) => {
    if (i % 2 === 0) return marked(part);
    return part[0] === "`" ? html("code", {}, marked(part.slice(1, -1))) : html("strong", {}, prose(part.slice(2, -2)));
  });
}
function dot(type, past) { return html("span", { class: classes("dot", type.colour, past && "past") }); }
function badge(record) {
  const live = !record.closed && record.status !== "not checked";
  return record.status && html("span", { class: classes("status", live && "live", record.type.colour) }, record.status);
}
function recurrence({ count, first, newest }) {
  return count > 1 && `${count} times, ${day(first)} to ${day(newest.date)}`;
}
function row(record, remark) {
  const { handoff } = record;
  const facts = [
    projects.length > 1 && !state.project && handoff.project, cite(handoff.name, record.line),
    (record === record.lesson.newest && recurrence(record.lesson)) || day(record.date),
    record.dropped && `dropped in ${record.dropped}`, remark,
  ];
  return html("button", { class: classes("row", record.past && "past", record === state.chosen && "chosen"), onclick: () => choose(record) },
    dot(record.type, record.past),
    html("span", { class: "text" }, prose(cut(record.text, 600))),
    html("span", { class: "quiet" }, badge(record), facts.filter(Boolean).map((fact) => html("span", { class: "fact" }, fact))));
}
function link(text, onclick) { return html("button", { class: "link", onclick }, text); }

// Filters and choice

function inProject(handoff) { return !state.project || handoff.project === state.project; }
function fits(record) {
  const { status, thing, words } = state, { handoff } = record;
  if (!inProject(handoff) || (status && record.status !== status)) return false;
  // A client or a branch belongs to a whole handoff, and so to each of its records.
  if (thing && !(thing.records ? record : handoff).things.includes(thing)) return false;
  return words.every((word) => (record.folded ??= fold(`${record.text}\n${handoff.name}`)).includes(word));
}
function filter() {
  const found = records.filter(fits);
  matching = new Set(found.filter((r) => !state.types.size || state.types.has(r.type)));
  const narrowed = state.words.length || state.status || state.thing || state.types.size;
  columns = narrowed ? [...new Set([...matching].map((r) => r.handoff))] : handoffs.filter(inProject);
  Object.assign(state, { end: Infinity, rows: PAGE });
  drawTypes(found);
  draw();
}
function choose(chosen) {
  state.chosen = chosen;
  const place = columns.indexOf(chosen?.handoff ?? chosen), [start, end] = windowOf();
  if (place >= 0 && (place < start || place >= end)) state.end = place + Math.ceil((end - start) / 2);
  draw();
  $("detail").scrollTop = 0;
}
function narrow(change) {
  Object.assign(state, change);
  filter();
}
function windowOf() {
  const size = Math.max(1, Math.floor(($("picture").clientWidth - 32 - GUTTER) / COLUMN));
  const end = Math.min(columns.length, Math.max(size, state.end));
  return [Math.max(0, end - size), end];
}
function moveTo(end) {
  state.end = end;
  drawPicture();
}

// Drawing

function draw() {
  drawPicture();
  drawList();
  drawDetail();
}

function drawTypes(found) {
  const focused = [...$("types").children].indexOf(document.activeElement);
  show("types", lanes.map((type) => {
    const pressed = state.types.has(type);
    const onclick = () => { state.types[pressed ? "delete" : "add"](type); filter(); };
    const count = found.reduce((n, r) => n + (r.type === type), 0).toLocaleString("en");
    return html("button", { class: classes("chip", type.colour, state.types.size && !pressed && "off"), "aria-pressed": pressed, onclick },
      dot(type), `${type.title} `, html("span", { class: "quiet" }, count));
  }), state.thing && chip(state.thing));
  $("types").children[focused]?.focus();
}

function drawPicture() {
  $("tip").hidden = true;
  $("picture").hidden = !columns.length;
  const [start, end] = windowOf();
  $("history").hidden = end - start === columns.length;
  $("earlier").disabled = start === 0;
  $("later").disabled = end === columns.length;
  if (!$("history").hidden) drawStrip(start, end);
  if (columns.length) drawMap(columns.slice(start, end));
}

function drawStrip(start, end) {
  const width = $("strip").clientWidth, height = 56, n = columns.length, each = Math.ceil(n / BARS);
  const bars = [];
  for (let i = 0; i < n; i += each) {
    const held = columns.slice(i, i + each), counts = new Map();
    for (const handoff of held) for (const r of handoff.records) if (matching.has(r)) counts.set(r.type, (counts.get(r.type) ?? 0) + 1 / held.length);
    bars.push({ i, span: held.length, counts, total: [...counts.values()].reduce((a, b) => a + b, 0) });
  }
  const scale = (height - 6) / Math.max(1, ...bars.map((bar) => bar.total)), x = (i) => 1 + (i / n) * (width - 2);
  const ticks = Math.max(2, Math.floor(width / 170));
  show("strip",
    bars.map(({ i, span, counts }) => {
      let y = height - 1;
      return lanes.filter((type) => counts.has(type)).map((type) => svg("rect", {
        class: `bar ${type.colour}`, x: x(i), y: (y -= counts.get(type) * scale),
        width: Math.max(1, x(i + span) - x(i) - 1), height: counts.get(type) * scale,
      }));
    }),
    svg("rect", { class: "window", x: x(start), y: 1, width: x(end) - x(start), height: height - 1, rx: 3 }),
    Array.from({ length: ticks }, (_, t) => svg("text",
      { x: (t / (ticks - 1)) * width, y: height + 15, "text-anchor": t === 0 ? "start" : t === ticks - 1 ? "end" : "middle" },
      day(columns[Math.round((t / (ticks - 1)) * (n - 1))].date))));
}

function drawMap(shown) {
  const width = $("map").clientWidth, column = (width - GUTTER) / shown.length;
  const centres = new Map(shown.map((handoff, i) => [handoff, GUTTER + (i + 0.5) * column]));
  const chosen = state.chosen, related = new Set();
  if (chosen?.edges) for (const r of [...chosen.lesson.records, ...chosen.edges.flatMap((e) => [e.source, e.target])]) related.add(r);

  const bands = [], places = new Map();
  const mixed = projects.length > 1 && !state.project;
  let top = mixed ? 80 : 66;
  for (const type of lanes.filter((lane) => !state.types.size || state.types.has(lane))) {
    const cells = shown.map((handoff) => handoff.records.filter((r) => r.type === type));
    const most = Math.max(...cells.map((cell) => cell.length));
    if (!most) continue;
    const step = Math.min(most > 3 ? 15 : 21, Math.sqrt(((column - 12) * 15 * LANE_ROWS) / most));
    const across = Math.max(1, Math.min(8, Math.floor((column - 12) / step)));
    const padding = cells.flat().some((r) => r.edges.length) ? 24 : 8;
    const height = Math.ceil(most / across) * step + 2 * padding;
    cells.forEach((cell, c) => cell.forEach((record, i) => places.set(record, {
      x: centres.get(shown[c]) + ((i % across) - (Math.min(across, cell.length) - 1) / 2) * step,
      y: top + padding + (Math.floor(i / across) + 0.5) * step,
      r: Math.max(1.5, step * 0.3),
    })));
    bands.push(svg("rect", { class: "lane", x: 0, y: top, width, height, rx: 8 }),
      svg("text", { class: "name", x: 10, y: top + height / 2 + 4 }, cut(type.title, 15)));
    top += height + 4;
  }

  const dim = [...related].some((r) => places.has(r));
  const faint = (record) => (dim ? !related.has(record) : !matching.has(record));
  const drawn = [...places.keys()].flatMap((r) => r.edges.filter((e) => e.source === r && places.has(e.target)));
  const labels = dim || drawn.length <= LABELLED_EDGES ? [] : null;
  const arrows = drawn.map((edge) => {
    const isFaint = dim ? faint(edge.source) || faint(edge.target) : faint(edge.source) && faint(edge.target);
    return arrow(edge, places.get(edge.source), places.get(edge.target), isFaint, !isFaint && labels);
  });
  $("map").setAttribute("height", top);
  show("map", bands,
    shown.filter((h) => centres.has(h.continues)).map((h) => {
      const a = centres.get(h.continues), b = centres.get(h);
      return svg("path", { class: "continues", d: b - a < column * 1.5 ? `M${a} 30H${b}` : `M${a} 19C${a} -3 ${b} -3 ${b} 19` });
    }),
    shown.map((handoff) => {
      const x = centres.get(handoff), name = cut(shortName(handoff), Math.floor((column - 22) / 6.4));
      const half = name.length * 3.2 + 8;
      return svg("g", { class: classes("handoff", handoff === chosen && "chosen"), onclick: () => choose(handoff), ...tip(`${handoff.project}: ${handoff.file}`) },
        svg("rect", { x: x - half, y: 19, width: 2 * half, height: 22, rx: 11 }),
        svg("text", { class: "name", x, y: 34, "text-anchor": "middle" }, name),
        svg("text", { x, y: 56, "text-anchor": "middle" }, day(handoff.date)),
        mixed && svg("text", { x, y: 70, "text-anchor": "middle" }, cut(handoff.project, Math.floor(column / 7))));
    }),
    arrows.map((it) => it.line),
    arrows.map((it) => it.label),
    [...places].map(([record, { x, y, r }]) => svg("circle", {
      class: classes("record", record.type.colour, record.past && "past", record === chosen && "chosen", faint(record) && "faint"),
      cx: x, cy: y, r, onclick: () => choose(record), ...tip(cut(record.text, 200)),
    })));
  const kinds = new Map(edges.map((edge) => [edge.type, edge.source.type.colour]));
  show("legend",
    [...kinds].map(([type, colour]) => html("span", {}, html("span", { class: `arrow ${colour}` }, "⟶"), `${spaced(type)}, with confidence`)),
    [...places.keys()].some((r) => r.past) && html("span", {}, dot({ colour: "grey" }, true), `${closedWords.join(", ")} or dropped`),
    html("span", {}, "Click a dot or a handoff."));
}

function shortName({ name }) {
  if (name.includes("@")) return name.split("@").pop().slice(0, 7);
  const stem = name.replace(/\.(md|markdown)$/i, "");
  return stem.replace(/^(hand-?off[-_ ]*)?(\d{4}-?\d\d-?\d\d([-_T]\d\d-?\d\d(-?\d\d)?)?[-_ ]*)?/i, "") || stem;
}

// `labels` holds the places that are taken; without it the edge gets no label.
function arrow(edge, a, b, faint, labels) {
  // An edge leaves and arrives upright, so that its head points at one dot and no neighbour.
  const level = Math.abs(b.y - a.y) < 20, rise = Math.min(36, 20 + Math.abs(b.x - a.x) * 0.05);
  const side = level || b.y > a.y ? -1 : 1, endY = b.y + side * (b.r + 8);
  const [y1, y2] = level ? [a.y - rise, b.y - rise] : [(a.y + endY) / 2, (a.y + endY) / 2];
  const at = (t) => {
    const u = 1 - t, w = [u ** 3, 3 * u * u * t, 3 * u * t * t, t ** 3];
    return { x: (w[0] + w[1]) * a.x + (w[2] + w[3]) * b.x, y: w[0] * a.y + w[1] * y1 + w[2] * y2 + w[3] * endY + 3 };
  };
  const isFree = (spot) => labels.every((taken) => Math.abs(taken.x - spot.x) > 28 || Math.abs(taken.y - spot.y) > 11);
  const label = labels && [0.5, 0.62, 0.38, 0.72, 0.28].map(at).find(isFree);
  if (label) labels.push(label);
  return {
    line: svg("g", { class: classes("edge", edge.source.type.colour, faint && "faint") },
      svg("path", { d: `M${a.x} ${a.y}C${a.x} ${y1} ${b.x} ${y2} ${b.x} ${endY}`, opacity: 0.3 + edge.confidence * 0.5 }),
      svg("polygon", { points: `${b.x},${endY - side * 7} ${b.x - 3.5},${endY} ${b.x + 3.5},${endY}` })),
    label: label && svg("text", { class: `confidence ${edge.source.type.colour}`, ...label, "text-anchor": "middle" }, edge.confidence.toFixed(2)),
  };
}

function tip(text) {
  return {
    onpointerenter(event) {
      Object.assign($("tip"), { hidden: false, textContent: text });
      $("tip").style.left = `${Math.max(4, Math.min(event.clientX + 12, innerWidth - 330))}px`;
      $("tip").style.top = `${event.clientY + 16}px`;
    },
    onpointerleave() { $("tip").hidden = true; },
  };
}

function drawList() {
  // One row a lesson, in its newest wording that matches. A search puts what still holds first.
  const faces = new Map();
  for (const handoff of [...columns].reverse()) {
    for (const r of handoff.records) if (matching.has(r) && !faces.has(r.lesson)) faces.set(r.lesson, r);
  }
  const found = [...faces.values()];
  if (state.words.length) found.sort((a, b) => a.past - b.past);
  const more = () => { state.rows += PAGE * 4; drawList(); };
  const heading = found.length < matching.size ? `${counted(matching.size, "record")}, ${found.length.toLocaleString("en")} distinct` : counted(found.length, "record");
  show("list",
    html("h2", {}, found.length ? `${heading} · newest first` : "No record fits the search and the filters"),
    found.slice(0, state.rows).map((record) => row(record)),
    found.length > state.rows && link(`Show more (${(found.length - state.rows).toLocaleString("en")} left)`, more));
}

function drawDetail() {
  const chosen = state.chosen;
  $("detail").className = chosen ? "open" : "";
  if (!chosen) return show("detail", overview());
  show("detail", link("← Overview", () => choose(null)), chosen.edges ? aboutRecord(chosen) : aboutHandoff(chosen));
}

function section(title, items, each, most = 30) {
  return items.length > 0 && [
    html("h2", {}, title), items.slice(0, most).map((item) => each(item)),
    items.length > most && html("p", { class: "quiet" }, `and ${(items.length - most).toLocaleString("en")} more`),
  ];
}
function chip(thing) {
  const pressed = thing === state.thing;
  return html("button", { class: "chip", "aria-pressed": pressed, onclick: () => narrow({ thing: pressed ? null : thing }) },
    html("span", { class: "quiet" }, `${thing.label} `), cut(thing.name, 80), pressed && " ×");
}
function chips(title, found) {
  return found.length > 0 && [html("h2", {}, title), html("div", { class: "chips" }, found.slice(0, 60).map(chip))];
}
function fields(entries) {
  return html("dl", {}, Object.entries(entries).filter(([, value]) => value).map(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]));
}

function overview() {
  const newest = handoffs.filter((h) => h.newest && inProject(h)).reverse();
  const shown = state.project || projects.length === 1 ? newest : newest.slice(0, 3);
  const live = lessons.filter((l) => !l.newest.closed && !l.newest.type.newestOnly && inProject(l.newest.handoff));
  const mentioned = state.project ? [...new Set([...matching].flatMap((r) => r.things))] : things;
  return [
    newestOnly.length > 0 && shown.map((handoff) => {
      const actions = handoff.records.filter((r) => r.current && !r.past);
      return [
        html("h2", {}, (projects.length > 1 ? `Next in ${handoff.project}` : "Next") + (handoff.lane ? ` · ${handoff.lane}` : "")),
        html("p", { class: "quiet" }, actions.length ? "From " : `No ${newestOnly.map((noun) => `${noun}s`).join(" or ")} in `, link(handoff.name, () => choose(handoff)), `, ${day(handoff.date)}`),
        (handoff.doubts ?? []).map((doubt) => html("p", { class: "quiet" }, doubt)),
        actions.slice(0, 5).map((r) => row(r)),
        actions.length > 5 && link(`All ${actions.length}`, () => choose(handoff)),
      ];
    }),
    newest.length > shown.length && html("p", { class: "quiet" }, `Choose a project for the other ${counted(newest.length - shown.length, "newest handoff")}.`),
    section("Keeps coming back", live.filter((l) => l.count > 1).sort((a, b) => b.count - a.count), (l) => row(l.newest), 5),
    chips("Most mentioned", mentioned.filter((t) => t.records).sort((a, b) => b.records - a.records).slice(0, 10)),
  ];
}

function aboutRecord(record) {
  const { handoff, lesson } = record;
  const judged = (edge) => `confidence ${edge.confidence.toFixed(2)} · rule ${edge.rule}${edge.model ? ` · ${edge.model}` : ""}`;
  const kinds = [...new Set(record.edges.map((edge) => edge.type))];
  const converse = new Map(converses);
  return [
    html("h2", {}, dot(record.type, record.past), spaced(record.type.name)),
    html("p", { class: "text whole" }, prose(record.text)),
    fields({
      Status: badge(record),
      Source: link(cite(handoff.file, record.line), () => choose(handoff)),
      Heading: record.section, Date: record.date ?? "undated", Project: handoff.project,
      Seen: recurrence(lesson), Dropped: record.dropped && `in ${record.dropped}`,
      Rule: html("code", {}, record.type.rule),
    }),
    kinds.map((type) => [
      section(spaced(type), record.edges.filter((e) => e.type === type && e.source === record), (e) => row(e.target, judged(e))),
      section(converse.get(type) ?? `Target of ${spaced(type)}`, record.edges.filter((e) => e.type === type && e.target === record), (e) => row(e.source, judged(e))),
    ]),
    chips("Mentions", record.things),
    section("Also written in", lesson.records.filter((r) => r !== record).reverse(), row),
  ];
}

function aboutHandoff(handoff) {
  const to = (other) => html("div", {}, link(other.name, () => choose(other)));
  const followers = handoffs.filter((h) => h.continues === handoff);
  return [
    html("h2", {}, "Handoff"),
    html("p", { class: "text whole" }, handoff.file),
    fields({
      Date: handoff.date ?? "undated", Project: handoff.project,
      Continues: handoff.continues && to(handoff.continues), "Continued by": followers.length && followers.slice(0, 20).map(to),
      Rule: html("code", {}, handoffRule),
    }),
    lanes.map((type) => section(type.title, handoff.records.filter((r) => r.type === type), row, 200)),
    chips("Linked to", handoff.things),
  ];
}

// Start

function choices(id, all, values) {
  show(id, html("option", { value: "" }, all), values.map((value) => html("option", { value }, value)));
  $(id).hidden = values.length < 2;
  $(id).addEventListener("change", () => narrow({ [id]: $(id).value }));
}
choices("project", "All projects", projects);
choices("status", "Any status", [...new Set(records.map((r) => r.status).filter(Boolean))].sort());

const days = handoffs.filter((h) => h.date).map((h) => day(h.date)).sort();
document.title = $("title").textContent = projects.length === 1 ? projects[0] : counted(projects.length, "project");
$("summary").textContent = [
  counted(handoffs.filter((h) => !h.set).length, "handoff"),
  ...(handoffs.some((h) => h.set) ? [counted(handoffs.filter((h) => h.set).length, "document")] : []),
  counted(records.length, "record"),
  edges.length && counted(edges.length, "derived link"), days.length && `${days[0]} to ${days.at(-1)}`,
].filter(Boolean).join(" · ");

$("search").addEventListener("input", () => narrow({ chosen: null, words: fold($("search").value).split(/\s+/).filter(Boolean) }));
$("earlier").addEventListener("click", () => moveTo(windowOf()[0]));
$("later").addEventListener("click", () => { const [start, end] = windowOf(); moveTo(2 * end - start); });
for (const name of ["pointerdown", "pointermove"]) {
  $("strip").addEventListener(name, (event) => {
    if (!event.buttons) return;
    $("strip").setPointerCapture(event.pointerId);
    const [start, end] = windowOf(), box = $("strip").getBoundingClientRect();
    moveTo(Math.round(((event.clientX - box.left) / box.width) * columns.length + (end - start) / 2));
  });
}
addEventListener("keydown", (event) => {
  if (event.key === "Escape") choose(null);
  if (event.key === "/" && document.activeElement !== $("search")) { event.preventDefault(); $("search").focus(); }
});
addEventListener("resize", drawPicture);
filter();
