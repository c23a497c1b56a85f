// The trees of markdown.py as elements. In a row, which is one link, a note's own links are inert.

let highlight = null; // gives the [start, end] pairs to mark in a text

function marked(text) {
  const parts = [];
  let at = 0;
  for (const [start, end] of highlight?.(text) ?? NONE) {
    if (end <= at) continue;
    parts.push(text.slice(at, start), html("mark", {}, text.slice(Math.max(at, start), end)));
    at = end;
  }
  return [parts, text.slice(at)];
}

function elementsOf(trees, handoff, line = 0, isLive = false) {
  return trees.map((tree) => {
    if (typeof tree === "string") return marked(tree);
    const [tag, { at, to, anchor, href, ...attributes }, ...children] = tree, inside = elementsOf(children, handoff, line, isLive);
    if (tag !== "a") return html(tag, { ...attributes, ...(at && { "data-first": line + at[0], "data-last": line + at[1] }) }, inside);
    if (isLive && href) return html("a", { class: "link", href, target: "_blank", rel: "noreferrer" }, inside);
    const node = isLive && nodes[(handoff.links ??= new Map(itemOf("outlines", handoff.place)[1])).get(to)];
    const letters = (text) => fold(text).replace(/[^\p{L}\p{N}]/gu, "");
    const section = anchor && node?.file && sectionsOf(node).find((each) => letters(each.heading) === letters(anchor));
    return node ? link(inside, opening(node, section?.line)) : html("span", { class: "reference", title: href ?? to }, inside);
  });
}

function plain(tree) {
  if (typeof tree === "string") return tree;
  const [, { at, to, href }, ...children] = tree, target = to ?? href;
  return `${children.map(plain).join(tree[0] === "tr" ? " " : "")}${target ? ` ${target} ` : ""}${at ? "\n" : ""}`;
}

// A list is read by the item, a table by the row and a quotation by the block.
function statementsIn(block) {
  const [tag, , ...children] = block;
  return /^(ul|ol|table|blockquote)$/.test(tag) ? children.map((child) => [tag, { at: child[1].at }, child]) : [block];
}
function statementsOf({ blocks, line }, from = line, to = Infinity) {
  return blocks.flatMap(statementsIn).filter(([, { at }]) => line + at[0] <= to && line + at[1] >= from).map((block) => {
    if (block[0] !== "pre" || !block[2]) return block;
    const skipped = Math.max(0, from - line - block[1].at[0] - 1); // of long code, the lines asked for
    return ["pre", block[1], block[2].split("\n").slice(skipped, skipped + to - from + 2).join("\n")];
  });
}
