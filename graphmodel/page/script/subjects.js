// Everything about a file or another subject. `subjectOf` is `Subject` of answers/subjects.py, and
// a test holds that both find the same records.

function subjectOf(given) {
  const plain = (path) => path.replace(/^(?:(?:\.\.?|~)?\/)+/, "");
  const words = fold(given).replace(/^[` ]+|[` ]+$/g, "").split(/\s+/).join(" ");
  const path = words.replaceAll("\\", "/").replace(/:\d+(?:[-:]\d+)?$/, "");
  const isPath = !path.includes(" ") && !path.includes("://") && /[\p{L}\p{N}_][./][\p{L}\p{N}_]/u.test(path);
  const text = isPath ? plain(path) : words, whole = text.replace(/\/+$/, "");
  const last = isPath ? whole.split("/").pop() : text;
  const before = isPath ? "(?<![a-z0-9_.-])" : /^[a-z0-9]/.test(last) ? "(?<![a-z0-9])" : "";
  const after = isPath ? "(?![a-z0-9_-]|\\.[a-z0-9])" : /[a-z0-9]$/.test(last) ? "s?(?![a-z0-9])" : "";
  const pattern = new RegExp(before + last.split(" ").map(literal).join("\\s+") + after, "gi");

  // Handoffs write paths from any folder, so the shorter must only end the longer.
  function isSamePath(written) {
    const a = `/${plain(written)}`, b = `/${whole}`;
    return a.endsWith(b) || (b.endsWith(a) && /[./]/.test(a.slice(1)));
  }
  function spans(within) {
    return [...within.matchAll(pattern)].filter(({ index }) => {
      const folder = within.slice(Math.max(0, index - 300), index).replaceAll("\\", "/").split(/[^\w.@+~/-]/).pop();
      return !isPath || isSamePath(folder.toLowerCase() + last);
    }).map((found) => [found.index, found.index + found[0].length]);
  }
  function isIn(written) {
    const folded = fold(written);
    return last !== "" && folded.includes(last.split(" ")[0]) && spans(folded).length > 0;
  }
  return { spans, isIn, isNamed: (name) => text === `#${name}` || isIn(name) };
}

// The records, and then the lines outside them, that name the subject, newest first. `notes` are
// the handoffs that name it where the page has no text, such as in their front matter.
function itemsAbout(subject, held) {
  const named = things.map((thing) => !thing.whole && subject.isNamed(thing.name));
  const names = (holder) => holder.things?.some((i) => named[i]);
  const found = [], passages = [], notes = [], seen = new Set();
  for (const handoff of [...held].reverse()) {
    const own = handoff.records.filter((r) => names(r) || subject.isIn(r.text));
    let isShown = own.length > 0;
    found.push(...own);
    sectionsOf(handoff).forEach((section, place) => {
      for (const { line, last, text } of subject.isIn(section.text) ? statementsOf(section) : NONE) {
        if (!subject.isIn(text)) continue;
        isShown = true;
        const inRecord = own.some((r) => r.line <= last && line < r.line + r.text.split("\n").length);
        if (!inRecord && !seen.has(text)) passages.push(passageOf(handoff, place, line, last));
        seen.add(text);
      }
    });
    if (!isShown && names(handoff)) notes.push(handoff);
  }
  const order = (a, b) => a.past - b.past || isOldStep(a) - isOldStep(b) || b.type.warns - a.type.warns || a.type.order - b.type.order;
  return { found: [...found.sort(order), ...passages], notes };
}

// A paragraph or an item is read whole; a table and code are read by the line.
function statementsOf(section) {
  return blocksOf(section.text, section.line).flatMap(({ kind, line, lines }) => (kind === "code" || kind === "table"
    ? lines.map((text, i) => ({ line: line + i, last: line + i, text }))
    : { line, last: line + lines.length - 1, text: lines.join(" ") }));
}
