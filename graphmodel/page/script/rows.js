// A record, a passage or any other node as a link.

const COLOURS = ["blue", "green", "violet", "amber", "teal", "pink", "olive", "red"];
function dot(type, past) { return html("span", { class: classes("dot", type.colour, past && "past") }); }
function badge(record) {
  const live = record.status === record.type?.open;
  return record.status && html("span", { class: classes("status", live && "live", record.type.colour) }, record.status);
}
function recurrence({ count, first, newest }) {
  return count > 1 && `${count} times, ${period(day(first), day(newest.date))}`;
}

// `brief` leaves out the project, the file and the date, where a heading has given them.
// A passage that `follows` one of its section does not repeat the heading.
function row(item, { remark, brief, follows } = {}) {
  const { handoff, lesson } = item, isPassage = item.type === PASSAGE, status = item.status !== "not checked" && badge(item);
  const { shown, line = item.line } = isPassage ? excerpt(item, follows) : { shown: abridged(elementsOf(bodyOf(item).flatMap(statementsIn), handoff)) };
  const facts = [
    !brief && projects.size > 1 && !state.project && handoff.project,
    !brief && cite(handoff.file.split("/").pop(), line),
    (item === lesson?.newest && recurrence(lesson)) || (!brief && item.date && day(item.date)),
    item.dropped && `dropped in ${item.dropped}`,
    isOldStep(item) && !item.past && !brief && "from an older handoff",
    remark,
  ].filter(Boolean);
  const href = isPassage ? opening(handoff, line) : opening(item);
  return html("a", { class: classes("row", item.past && "past"), href },
    dot(item.type, item.past),
    html("div", { class: "text" }, shown),
    (facts.length > 0 || status) && html("div", { class: "quiet" }, status, facts.map((fact) => html("span", { class: "fact" }, fact))));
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
function excerpt(item, follows) {
  const { handoff, line, last } = item, section = sectionOf(item), statements = statementsOf(section, line, last);
  const blocks = elementsOf(statements.filter(([tag]) => !/^h\d/.test(tag)), handoff, section.line), best = bestOf(blocks);
  return {
    shown: [section.heading && !(follows?.type === PASSAGE && sectionOf(follows) === section) && html("p", { class: "heading" }, marked(section.heading)), best.length ? best : blocks.slice(0, 3)],
    line: best.length ? Number(best[0].dataset.first) : line,
  };
}

function nodeRow(node, remark) {
  if (node.handoff) return row(node, { remark });
  const facts = present([remark, fileOf(node)?.file ?? node.label]).map((fact) => html("span", { class: "fact quiet" }, fact));
  return html("a", { class: "named", title: node.file ?? node.name, href: opening(node) }, dot(kindOf(node)), html("div", {}, html("span", { class: "fact" }, node.name), facts));
}
function kindOf(node) { return node.type ?? { colour: COLOURS[[...labels.keys()].indexOf(node.label) % COLOURS.length] }; }

// `scope` tells apart lists with one title.
function titled(scope, title, items, each, first = 30) {
  return items.length > 0 && [html("h3", {}, title), paged(`${scope} ${title}`, items, each, first)];
}
