// A record, a passage or a thing as a link.

function dot(type, past) { return html("span", { class: classes("dot", type.colour, past && "past") }); }
function badge(record) {
  const live = record.status === record.type.open;
  return record.status && html("span", { class: classes("status", live && "live", record.type.colour) }, record.status);
}
function recurrence({ count, first, newest }) {
  return count > 1 && `${count} times, ${period(day(first), day(newest.date))}`;
}

// `brief` leaves out the project, the file and the date, where a heading has given them.
function row(item, { remark, brief } = {}) {
  const { handoff, lesson } = item, isPassage = item.type === PASSAGE;
  const { shown, line = item.line } = isPassage ? excerpt(item) : { shown: abridged(markdown(item.text)) };
  const facts = [
    !brief && projects.size > 1 && !state.project && handoff.project,
    !brief && cite(handoff.name, line),
    (item === lesson?.newest && recurrence(lesson)) || (!brief && day(item.date)),
    item.dropped && `dropped in ${item.dropped}`,
    isOldStep(item) && !item.past && !brief && "from an older handoff",
    remark,
  ].filter(Boolean);
  const href = isPassage ? opening(handoff, line) : opening(item);
  return html("a", { class: classes("row", item.past && "past"), href },
    dot(item.type, item.past),
    html("div", { class: "text" }, shown),
    (facts.length > 0 || item.status) && html("div", { class: "quiet" }, badge(item), facts.map((fact) => html("span", { class: "fact" }, fact))));
}

// The three blocks that match best, in their order.
function bestOf(blocks) {
  const marks = new Map(blocks.map((block) => [block, new Set([...block.querySelectorAll("mark")].map((m) => fold(m.textContent))).size]));
  const best = blocks.filter((block) => marks.get(block)).sort((a, b) => marks.get(b) - marks.get(a)).slice(0, 3);
  return blocks.filter((block) => best.includes(block));
}

// Among results, a long record gives its start and what matches.
function abridged(blocks) {
  const best = blocks.length > 4 ? bestOf(blocks) : NONE;
  if (!best.length) return blocks;
  const isKept = (at) => at === 0 || best.includes(blocks[at]);
  return blocks.map((block, at) => (isKept(at) ? block : isKept(at - 1) && html("p", { class: "quiet" }, "…")));
}

// A passage's heading and its best blocks, with the line on which those start.
function excerpt({ handoff, section, line, last }) {
  const { text, headings, line: first } = sectionsOf(handoff)[section];
  const headed = /^#{1,6}\s/.test(text) && headings.length > 0;
  const blocks = markdown(text, first, Math.max(line, first + headed), last), best = bestOf(blocks);
  return {
    shown: [headings.length > 0 && html("p", { class: "heading" }, inline(headings.at(-1))), best.length ? best : blocks.slice(0, 3)],
    line: best.length ? Number(best[0].dataset.first) : line,
  };
}

// A thing's view starts afresh, in the project where the thing was named.
function chip(thing, project) {
  const about = !thing.whole && /^\d+$/.test(thing.name) ? `#${thing.name}` : thing.name;
  return html("a", { class: "chip", href: addressOf({ project, about, label: thing.whole && thing.label }) },
    html("span", { class: "quiet" }, `${thing.label} `), thing.name);
}

// `scope` tells apart lists with one title.
function titled(scope, title, items, each, first = 30) {
  return items.length > 0 && [html("h3", {}, title), paged(`${scope} ${title}`, items, each, first)];
}
function chips(scope, title, found, project, first = 30) {
  return found.length > 0 && [
    html("h3", {}, title),
    html("div", { class: "chips" }, paged(`${scope} ${title}`, found, (thing) => chip(thing, project), first)),
  ];
}
