// The model as a diagram with counts, a table of one label's nodes, and one node's neighbours.

const BOX = 58, NEIGHBOURS = 9; // half a label's width; nodes on each side

function drawModel() {
  const label = labels.has(state.table) ? state.table : handoffs.at(-1).label;
  const tab = ([name, all]) => html("a", { class: `chip ${kindOf(all[0]).colour}`, href: filtering({ table: name, sort: "" }), "aria-current": name === label },
    dot(kindOf(all[0])), `${name} `, html("span", { class: "quiet" }, number(all.length)));
  show("model", isModel() && [
    html("div", { class: "card table" }, diagram(label)),
    html("div", { class: "card" }, html("div", { class: "chips" }, [...labels].map(tab)), table(labels.get(label))),
  ]);
}

// A curve from `a` through `by` to `b`, with its head.
function pointer(a, by, b) {
  const angle = (Math.atan2(b.y - by.at(-1).y, b.x - by.at(-1).x) * 180) / Math.PI;
  return [
    svg("path", { d: `M${a.x} ${a.y}${by.length > 1 ? "C" : "Q"}${[...by, b].map(({ x, y }) => `${x} ${y}`)}` }),
    svg("polygon", { points: "0,0 -8,-3.5 -8,3.5", transform: `translate(${b.x} ${b.y}) rotate(${angle})` }),
  ];
}

// The label with the most kinds of edge stands in the middle, and the others around it. Of
// many labels, the chosen one does, and only its edges are drawn.
function diagram(chosenLabel) {
  const pairs = new Map();
  for (const { type, source, target } of edges) {
    const counts = pairs.get(`${source.label} ${target.label}`) ?? {};
    pairs.set(`${source.label} ${target.label}`, Object.assign(counts, { [type]: (counts[type] ?? 0) + 1 }));
  }
  const degree = (label) => [...pairs.keys()].filter((pair) => pair.split(" ").includes(label)).length, room = $("main").clientWidth - 60, isLarge = labels.size > 8;
  const [middle, ...ring] = [...labels.keys()].sort((a, b) => (isLarge && (b === chosenLabel) - (a === chosenLabel)) || degree(b) - degree(a));
  const width = isLarge ? 960 : Math.min(720, room - 30), height = isLarge ? 560 : 300, isTight = isLarge || room < 520;
  const places = new Map([[middle, { x: 0, y: 0 }], ...ring.map((label, i) => {
    const angle = Math.PI * (0.5 + (2 * i) / ring.length);
    return [label, { x: Math.cos(angle) * (width / 2 - BOX), y: Math.sin(angle) * (height / 2 - 22) }];
  })]);
  const top = Math.min(-100, ...[...places.values()].map(({ y }) => y - 24));
  const arrows = [...pairs].map(([pair, counts]) => {
    const ends = pair.split(" "), [a, b] = ends.map((label) => places.get(label)), dx = b.x - a.x, dy = b.y - a.y;
    const bend = pairs.has(`${ends[1]} ${ends[0]}`) || !ends.includes(middle) ? 0.15 : 0;
    const by = { x: a.x + dx / 2 + dy * bend, y: a.y + dy / 2 - dx * bend };
    const share = 1 / Math.max(Math.abs(by.x - b.x) / BOX, Math.abs(by.y - b.y) / 21), names = Object.entries(counts);
    const line = a === b ? pointer({ x: a.x - 14, y: a.y - 20 }, [{ x: a.x - 30, y: a.y - 54 }, { x: a.x + 30, y: a.y - 54 }], { x: a.x + 14, y: a.y - 21 })
      : pointer(a, [by], { x: b.x + (by.x - b.x) * share, y: b.y + (by.y - b.y) * share });
    const text = names.map(([type, n], i) => (isTight ? html("p", { class: "quiet" }, `${ends[0]} → ${type} ${number(n)} → ${ends[1]}`)
      : svg("text", { x: by.x, y: by.y + (a === b ? -52 - i * 13 : 4 + i * 13), "text-anchor": "middle" }, `${type} ${number(n)}`)));
    return !isLarge || ends.includes(chosenLabel) ? { line, text } : {};
  });
  const texts = arrows.map((each) => each.text), viewBox = `${-width / 2} ${top} ${width} ${height / 2 - top}`;
  return [svg("svg", { class: "drawing", width, height: height / 2 - top, viewBox, role: "img", "aria-label": "The model" },
    arrows.map((each) => each.line), !isTight && texts,
    [...places].map(([label, { x, y }]) => svg("a", { class: classes(kindOf(labels.get(label)[0]).colour, label === chosenLabel && "chosen"), href: filtering({ table: label, sort: "" }), "text-anchor": "middle" },
      svg("rect", { x: x - BOX, y: y - 20, width: 2 * BOX, height: 40, rx: 9 }),
      svg("text", { class: "name", x, y: y - 2 }, cut(label, 16)), svg("text", { x, y: y + 13 }, number(labels.get(label).length))))),
  isTight && html("div", { class: "relations" }, texts)];
}

// A property that only repeats the name has no column. `sort` is a column, with `-` for descending.
function table(all) {
  const held = all.filter((node) => !state.project || (fileOf(node)?.project ?? state.project) === state.project);
  const names = new Set(held.flatMap((node) => Object.entries(propsOf(node)).filter(([, value]) => value !== node.name).map(([name]) => name)));
  const columns = [["Name", (node) => node.name], ...[...names].map((name) => [name, (node) => propsOf(node)[name]]), ["Edges", (node) => node.edges.filter((edge) => !edge.target.section).length]];
  const sort = state.sort || "-Edges", [, valueOf] = columns.find(([name]) => name === sort.replace(/^-/, "")) ?? columns[0];
  const { compare } = new Intl.Collator(undefined, { numeric: true }), sign = sort[0] === "-" ? -1 : 1;
  const rows = held.map((node) => [valueOf(node), node]).sort(([a], [b]) => (a == null) - (b == null) || sign * (a - b || compare(a, b)));
  const head = ([name]) => html("th", {}, html("a", { href: filtering({ sort: sort === name ? `-${name}` : name }) }, name, { [name]: " ↑", [`-${name}`]: " ↓" }[sort]));
  const line = ([, node]) => html("tr", {}, columns.map(([, value], i) => html("td", {}, i ? cut(shownValue(value(node)), 200) : link(cut(node.name, 200), opening(node)))));
  return html("div", { class: "table" }, html("table", {}, html("thead", {}, html("tr", {}, columns.map(head))), html("tbody", {}, paged(addressOf(state, FILTERS), rows, line, 50))));
}

// What points at a node on the left, and what it points at on the right; a few of each type.
function neighbourhood(node, groups) {
  const shown = groups.filter(({ ends }) => !ends[0].node.section), width = $("detail").clientWidth - 40, reach = Math.min(64, width / 9);
  const sides = [true, false].map((isIncoming) => shown.filter((group) => group.isIncoming === isIncoming).flatMap(({ type, ends }, _, { length }) => {
    const some = ends.slice(0, Math.max(1, Math.floor(NEIGHBOURS / length)));
    return [`${type} ${some.length < ends.length ? `${some.length} of ` : ""}${number(ends.length)}`, ...some.map((end) => end.node)];
  }));
  const height = 19 * Math.max(...sides.map((side) => side.length)) + 12;
  return shown.length > 0 && svg("svg", { id: "neighbours", class: "drawing", height, viewBox: `${-width / 2} ${-height / 2} ${width} ${height}`, role: "img", "aria-label": "Its neighbours" },
    sides.map((side, isRight) => side.map((other, i) => {
      const sign = isRight ? 1 : -1, x = sign * reach, y = 19 * (i - side.length / 2), at = { x: x + sign * 10, y: y + 4, "text-anchor": isRight ? "start" : "end" };
      if (typeof other === "string") return svg("text", at, other);
      return [
        isRight ? pointer({ x: 0, y: 0 }, [{ x: x / 2, y: 0 }, { x: x / 4, y }], { x: x - 5, y }) : pointer({ x, y }, [{ x: x / 2, y }, { x: x * 0.7, y: 0 }], { x: -9, y: 0 }),
        svg("a", { class: kindOf(other).colour, href: opening(other) }, svg("title", {}, other.name), svg("circle", { cx: x, cy: y, r: 4.5 }),
          svg("text", { class: "name", ...at }, cut(other.name, Math.floor((width / 2 - reach - 10) / 6.8)))),
      ];
    })),
    svg("circle", { class: kindOf(node).colour, r: 9 }));
}
