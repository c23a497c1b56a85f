// The handoffs in time order and their records as dots. Whatever the graph's size, one window of
// handoffs is drawn.

const COLUMN = 76, GUTTER = 104, LANE_ROWS = 6;
let windowEnd = Infinity;

function joinsRecords(edge) { return edge.source.lesson && edge.target.lesson; }

function windowOf() {
  const size = Math.max(1, Math.floor(($("picture").clientWidth - 32 - GUTTER) / COLUMN));
  const end = Math.min(columns.length, Math.max(size, windowEnd));
  return [Math.max(0, end - size), end];
}

// `reveal` moves the window to what is open.
function drawPicture({ reveal } = {}) {
  $("picture").hidden = !columns?.length;
  if ($("picture").hidden || !$("picture").open) return;
  let [start, end] = windowOf();
  const place = reveal ? columns.indexOf(chosen?.handoff ?? chosen) : -1;
  if (place >= 0 && (place < start || place >= end)) {
    windowEnd = place + Math.ceil((end - start) / 2);
    [start, end] = windowOf();
  }
  Object.assign($("history"), { hidden: end - start === columns.length, min: end - start, max: columns.length, value: end });
  drawMap(columns.slice(start, end));
}

function drawMap(shown) {
  const width = $("map").clientWidth, column = (width - GUTTER) / shown.length;
  const centres = new Map(shown.map((handoff, i) => [handoff, GUTTER + (i + 0.5) * column]));
  const names = chosenTypes(), related = new Set();
  if (chosen?.lesson) for (const r of [...chosen.lesson.records, ...chosen.edges.flatMap((e) => [e.source, e.target])]) related.add(r);

  const bands = [], places = new Map();
  const mixed = projects.size > 1 && !state.project;
  let top = mixed ? 80 : 66;
  for (const type of lanes.filter((lane) => !names.length || names.includes(lane.name))) {
    const cells = shown.map((handoff) => handoff.records.filter((r) => r.type === type));
    const most = Math.max(...cells.map((cell) => cell.length));
    if (!most) continue;
    const step = Math.min(most > 3 ? 15 : 21, Math.sqrt(((column - 12) * 15 * LANE_ROWS) / most));
    const across = Math.max(1, Math.min(8, Math.floor((column - 12) / step)));
    const padding = cells.flat().some((r) => r.edges.some(joinsRecords)) ? 24 : 8;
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
  const arrows = drawn.map((edge) => arrow(edge, places.get(edge.source), places.get(edge.target), faint(edge.source) || faint(edge.target)));
  $("map").setAttribute("height", top);
  show("map", bands,
    shown.filter((h) => centres.has(h.continues)).map((h) => {
      const a = centres.get(h.continues), b = centres.get(h);
      return svg("path", { class: "continues", d: b - a < column * 1.5 ? `M${a} 30H${b}` : `M${a} 19C${a} -3 ${b} -3 ${b} 19` });
    }),
    shown.map((handoff) => {
      const x = centres.get(handoff), name = cut(shortName(handoff), Math.floor((column - 22) / 6.4));
      const half = name.length * 3.2 + 8;
      return svg("g", { class: classes("handoff", handoff === chosen && "chosen"), onclick: () => go(opening(handoff)) }, svg("title", {}, `${handoff.project}: ${handoff.file}`),
        svg("rect", { x: x - half, y: 19, width: 2 * half, height: 22, rx: 11 }),
        svg("text", { class: "name", x, y: 34, "text-anchor": "middle" }, name),
        svg("text", { x, y: 56, "text-anchor": "middle" }, day(handoff.date)),
        mixed && svg("text", { x, y: 70, "text-anchor": "middle" }, cut(handoff.project, Math.floor(column / 7))));
    }),
    arrows,
    [...places].map(([record, { x, y, r }]) => svg("circle", {
      class: classes("record", record.type.colour, record.past && "past", record === chosen && "chosen", faint(record) && "faint"),
      cx: x, cy: y, r, onclick: () => go(opening(record)),
    }, svg("title", {}, cut(record.text, 200)))));
  const kinds = new Map(drawn.map((edge) => [edge.type, edge.source.type.colour]));
  show("legend",
    [...kinds].map(([type, colour]) => html("span", {}, html("span", { class: `arrow ${colour}` }, "⟶"), spaced(type))),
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

function arrow(edge, a, b, faint) {
  // An edge leaves and arrives upright, so that its head points at one dot and no neighbour.
  const level = Math.abs(b.y - a.y) < 20, rise = Math.min(36, 20 + Math.abs(b.x - a.x) * 0.05);
  const side = level || b.y > a.y ? -1 : 1, endY = b.y + side * (b.r + 8);
  const [y1, y2] = level ? [a.y - rise, b.y - rise] : [(a.y + endY) / 2, (a.y + endY) / 2];
  return svg("g", { class: classes("edge", edge.source.type.colour, faint && "faint") },
    svg("path", { d: `M${a.x} ${a.y}C${a.x} ${y1} ${b.x} ${y2} ${b.x} ${endY}`, opacity: 0.3 + (edge.props?.confidence ?? 1) * 0.5 }),
    svg("polygon", { points: `${b.x},${endY - side * 7} ${b.x - 3.5},${endY} ${b.x + 3.5},${endY}` }));
}
