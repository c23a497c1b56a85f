// As much Markdown as notes need to be read: fences, headings, tables, items, code and stress.
// Anything else, HTML too, is shown as it was written.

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

function inline(text) {
  return text.split(/(``.{1,400}?``|`[^`]+`|\*\*[^*]+\*\*|(?<![^\s(—])\*[^\s*./_`](?:[^*`]*[^\s*/_`])?\*(?![^\s.,;:!?)—])|\[[^[\]]+\]\([^()\s]+\))/).map((piece, i) => {
    if (i % 2 === 0) return marked(piece);
    if (piece[0] === "`") return html("code", {}, marked(piece.replace(/^``?|``?$/g, "")));
    if (piece.startsWith("**")) return html("strong", {}, inline(piece.slice(2, -2)));
    if (piece[0] === "*") return html("em", {}, inline(piece.slice(1, -1)));
    const [words, target] = piece.slice(1, -1).split("](");
    return html("span", { class: "reference", title: target }, inline(words));
  });
}

// Each block has its kind, its first line and its lines.
function blocksOf(text, firstLine) {
  const blocks = [];
  let fence = null, open = null;
  text.split("\n").forEach((written, i) => {
    const line = firstLine + i, start = (kind, more) => blocks.push((open = { kind, line, lines: [], ...more }));
    if (fence) {
      if (fence.end.test(written)) fence = open = null;
      else open.lines.push(written.replace(fence.indent, ""));
      return;
    }
    const [, indent, marks] = /^(\s*(?:[-*+] +|\d+[.)] +)?)(`{3,}(?=[^`]*$)|~{3,})/.exec(written) ?? NONE;
    const [, depth, bullet, rest] = /^(\s*)([-*+]|\d+[.)])\s+(.*)/.exec(written) ?? NONE;
    if (marks) {
      fence = { end: new RegExp(`^\\s*${marks}+\\s*$`), indent: new RegExp(`^\\s{0,${indent.length}}`) };
      start("code", { line: line + 1 });
    } else if (!written.trim() || /^\s*([-=*_])\1{2,}\s*$/.test(written)) {
      open = null;
    } else if (/^#{1,6}\s/.test(written)) {
      start("heading", { lines: [written.replace(/^#+\s+/, "")] });
      open = null;
    } else if (bullet) {
      start("item", { lines: [rest], bullet: /\d/.test(bullet) ? bullet : "•", nested: depth.length > 1 });
    } else {
      const kind = /^\s*\|.*\|\s*$/.test(written) ? "table" : "words";
      if (!open || (open.kind === "table") !== (kind === "table")) start(kind);
      open.lines.push(written.trim());
    }
  });
  return blocks;
}

// The lines `from` to `to` of a text. All of it is parsed, since they may lie inside a fence.
function markdown(text, firstLine = 1, from = firstLine, to = Infinity) {
  return blocksOf(text, firstLine).flatMap((block) => {
    const lines = block.lines.filter((_, i) => block.line + i >= from && block.line + i <= to);
    if (!lines.length) return NONE;
    const at = { "data-first": Math.max(from, block.line), "data-last": block.line + block.lines.length - 1 };
    if (block.kind === "code") return html("pre", at, marked(lines.join("\n")));
    if (block.kind === "table") return html("div", { class: "table", ...at }, html("table", {}, lines.map(tableRow)));
    // A line such as "Date: …" keeps its break; other breaks only wrapped the source.
    const words = inline(lines.reduce((all, line) => all + (/^[^:：]{1,30}(:\**\s|：)/.test(line) ? "\n" : " ") + line));
    if (block.kind === "item") return html("p", { class: classes("item", block.nested && "nested"), "data-bullet": block.bullet, ...at }, words);
    return html("p", { class: block.kind, ...at }, words);
  });
}

function tableRow(line) {
  if (/^[\s|:-]+$/.test(line)) return null;
  return html("tr", {}, line.slice(1, -1).split(/(?<!\\)\|/).map((cell) => html("td", {}, inline(cell.trim()))));
}
