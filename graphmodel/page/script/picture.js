// The handoffs in time order and their records as dots. Whatever the graph's size, one window of
// handoffs is drawn.

const COLUMN = 76, GUTTER = 124;
let windowEnd = Infinity;

// `reveal` moves the window to what is open.
function drawPicture({ reveal } = {}) {
  $("picture").hidden = !columns?.length;
  if ($("picture").hidden || !$("picture").open) return;
  const size = Math.min(columns.length, Math.max(1, Math.floor(($("picture").clientWidth - 32 - GUTTER) / COLUMN)));
  const place = reveal ? columns.indexOf(chosen?.handoff ?? chosen) : -1;
  if (place >= 0 && (place < windowEnd - size || place >= windowEnd)) windowEnd = place + Math.ceil(size / 2);
  windowEnd = Math.min(columns.length, Math.max(size, windowEnd));
  Object.assign($("history"), { hidden: size === columns.length, min: size, max: columns.length, value: windowEnd });
  drawMap(columns.slice(windowEnd - size, windowEnd));
}

function drawMap(shown) {
  const names = chosenTypes(), marks = new Map(), isMixed = projects.size > 1 && !state.project;
  const mark = (node, kind, ...text) => marks.set(node, html("a", {
    class: classes(kind, node === chosen && "chosen"), href: opening(node), title: cut(node.file ?? node.text, 200),
  }, text)).get(node);
  const related = new Set(chosen?.lesson && shown.includes(chosen.handoff) ? [...chosen.lesson.records, ...chosen.edges.flatMap((e) => [e.source, e.target])] : NONE);
  const isFaint = (node) => node.lesson && !(related.size ? related : matching).has(node);
  const head = (handoff) => html("th", { class: "handoff" }, mark(handoff, "chip name", shortName(handoff)), day(handoff.date), isMixed && html("div", {}, handoff.project));
  const lane = (type) => {
    const cells = shown.map((handoff) => handoff.records.filter((r) => r.type === type));
    const dots = (cell) => cell.map((r) => mark(r, classes("record dot", type.colour, r.past && "past", isFaint(r) && "faint")));
    return cells.flat().length > 0 && html("tr", {}, html("th", {}, type.title), cells.map((cell) => html("td", {}, dots(cell))));
  };
  show("grid", html("tr", {}, html("th", {}), shown.map(head)), lanes.filter((type) => !names.length || names.includes(type.name)).map(lane));

  // An arrow leaves and arrives upright, so that its head points at one dot and no neighbour.
  const drawn = [...marks.keys()].flatMap((node) => node.edges.filter((e) => e.source === node && marks.has(e.target) && !e.source.file === !e.target.file));
  const origin = $("map").getBoundingClientRect(), colour = (edge) => edge.source.type?.colour ?? "grey";
  show("arrows", drawn.map((edge) => {
    const [a, b] = [edge.source, edge.target].map((end) => marks.get(end).getBoundingClientRect());
    const at = (box, side, away = 0) => ({ x: box.x + box.width / 2 - origin.x, y: box[side] + (side === "top" ? -away : away) - origin.y });
    const from = b.top > a.bottom + 20 ? "bottom" : "top", to = a.top > b.bottom + 20 ? "bottom" : "top";
    return svg("g", { class: classes("edge", colour(edge), (isFaint(edge.source) || isFaint(edge.target)) && "faint") }, pointer(at(a, from), [at(a, from, 26), at(b, to, 26)], at(b, to)));
  }));
  show("legend",
    [...new Map(drawn.map((edge) => [edge.type, colour(edge)]))].map(([type, its]) => html("span", {}, html("span", { class: `arrow ${its}` }, "⟶"), spaced(type))),
    html("span", {}, dot({ colour: "grey" }, true), "closed or dropped"));
}

// What tells a file from its neighbours: a revision's commit, a serial number, or else its words.
const MOMENT = /(?<!\d)(?:19|20)\d\d[-_.]?[01]\d[-_.]?[0-3]\d(?:[-_T ][0-2]\d[-_:.]?[0-5]\d(?:[-_:.]?[0-5]\d)?Z?)?(?![\da-z])/i;
function shortName({ name, version }) {
  if (version) return version;
  const stem = name.replace(/\.(md|markdown)$/i, ""), bare = (text) => text.replace(/^[-_. ]*(hand-?off(?![a-z])[-_. ]*)?|[-_. ]+$/gi, "");
  const [before, after = ""] = stem.split(MOMENT).map(bare);
  return /^\d+(?=$|[-_ ])/.exec(before)?.[0] ?? ([before, after].filter(Boolean).join("-") || stem);
}
