// The handoffs in time order and their records as dots. Whatever the graph's size, one window of
// handoffs is drawn.

const COLUMN = 76, GUTTER = 104, BARS = 160, LANE_ROWS = 6, LABELLED_EDGES = 24;
let windowEnd = Infinity;

function windowOf() {
  const size = Math.max(1, Math.floor(($("picture").clientWidth - 32 - GUTTER) / COLUMN));
  const end = Math.min(columns.length, Math.max(size, windowEnd));
  return [Math.max(0, end - size), end];
}
function moveTo(end) {
  windowEnd = end;
  drawPicture();
}

// `reveal` moves the window to what is open.
function drawPicture({ reveal } = {}) {
  $("tip").hidden = true;
  $("picture").hidden = !columns?.length;
  if ($("picture").hidden || !$("picture").open) return;
  let [start, end] = windowOf();
  const place = reveal ? columns.indexOf(chosen?.handoff ?? chosen) : -1;
  if (place >= 0 && (place < start || place >= end)) {
    windowEnd = place + Math.ceil((end - start) / 2);
    [start, end] = windowOf();
  }
  $("history").hidden = end - start === columns.length;
  $("earlier").disabled = start === 0;
  $("later").disabled = end === columns.length;
  if (!$("history").hidden) drawStrip(start, end);
  drawMap(columns.slice(start, end));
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
  const names = chosenTypes(), related = new Set();
  if (chosen?.edges) for (const r of [...chosen.lesson.records, ...chosen.edges.flatMap((e) => [e.source, e.target])]) related.add(r);

  const bands = [], places = new Map();
  const mixed = projects.size > 1 && !state.project;
  let top = mixed ? 80 : 66;
  for (const type of lanes.filter((lane) => !names.length || names.includes(lane.name))) {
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
      return svg("g", { class: classes("handoff", handoff === chosen && "chosen"), onclick: () => go(opening(handoff)), ...tip(`${handoff.project}: ${handoff.file}`) },
        svg("rect", { x: x - half, y: 19, width: 2 * half, height: 22, rx: 11 }),
        svg("text", { class: "name", x, y: 34, "text-anchor": "middle" }, name),
        svg("text", { x, y: 56, "text-anchor": "middle" }, day(handoff.date)),
        mixed && svg("text", { x, y: 70, "text-anchor": "middle" }, cut(handoff.project, Math.floor(column / 7))));
    }),
    arrows.map((it) => it.line),
    arrows.map((it) => it.label),
    [...places].map(([record, { x, y, r }]) => svg("circle", {
      class: classes("record", record.type.colour, record.past && "past", record === chosen && "chosen", faint(record) && "faint"),
      cx: x, cy: y, r, onclick: () => go(opening(record)), ...tip(cut(record.text, 200)),
    })));
  const kinds = new Map(edges.map((edge) => [edge.type, edge.source.type.colour]));
  show("legend",
    [...kinds].map(([type, colour]) => html("span", {}, html("span", { class: `arrow ${colour}` }, "⟶"), spaced(type), edges.some((e) => e.type === type && e.confidence) && ", with confidence")),
    [...places.keys()].some((r) => r.past) && html("span", {}, dot({ colour: "grey" }, true), `${closedWords.join(", ")} or dropped`),
    html("span", {}, "Click a dot or a handoff."));
}

// What tells a file from its neighbours: a revision's commit, a serial number, or else its words.
const MOMENT = /(?<!\d)(?:19|20)\d\d[-_.]?[01]\d[-_.]?[0-3]\d(?:[-_T ][0-2]\d[-_:.]?[0-5]\d(?:[-_:.]?[0-5]\d)?Z?)?(?![\da-z])/i;
function shortName({ name, version }) {
  if (version) return version;
  const stem = name.replace(/\.(md|markdown)$/i, ""), bare = (text) => text.replace(/^[-_. ]*(hand-?off(?![a-z])[-_. ]*)?|[-_. ]+$/gi, "");
  const [before, after = ""] = stem.split(MOMENT).map(bare);
  return /^\d+(?=$|[-_ ])/.exec(before)?.[0] ?? ([before, after].filter(Boolean).join("-") || stem);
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
      svg("path", { d: `M${a.x} ${a.y}C${a.x} ${y1} ${b.x} ${y2} ${b.x} ${endY}`, opacity: 0.3 + (edge.confidence ?? 1) * 0.5 }),
      svg("polygon", { points: `${b.x},${endY - side * 7} ${b.x - 3.5},${endY} ${b.x + 3.5},${endY}` })),
    label: label && svg("text", { class: `confidence ${edge.source.type.colour}`, ...label, "text-anchor": "middle" }, edge.confidence?.toFixed(2) ?? "stated"),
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
