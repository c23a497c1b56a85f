// The page of the node that is open.

function drawDetail(node) {
  $("detail").hidden = !state.open;
  document.body.classList.toggle("open", Boolean(state.open));
  show("detail", state.open && [
    html("div", { class: "bar" },
      html("h2", {}, node ? [dot(kindOf(node), node.past), node.type ? capital(spaced(node.type.name)) : node.name] : "Not in this page"),
      link("Close", opening(null))),
    node ? aboutNode(node) : html("p", {}, "What this link leads to was changed or removed, or the page was written for another project or other dates."),
  ]);
}

function showLine() {
  const blocks = state.line ? [...$("detail").querySelectorAll(".note [data-last]:not(ul, ol, table)")] : NONE;
  const block = blocks.find((each) => Number(each.dataset.last) >= Number(state.line));
  block?.classList.add("here");
  return block;
}

function shownValue(value) { return [value ?? ""].flat().join(", "); }
function fields(entries) {
  return html("dl", {}, entries.filter(([, value]) => value).map(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]));
}

function aboutNode(node) {
  const { key, lesson } = node, file = fileOf(node), all = file && !lesson ? sectionsOf(file) : NONE;
  const sections = node.section ? [all[node.section[1]]] : all, line = node.line ?? (node.section && sections[0].line);
  const props = Object.entries(propsOf(node)).map(([name, value]) => [name, shownValue(value)]);
  const groups = edgeGroups(node), isOutline = ({ ends }) => ends[0].node.section || (node.file && ends[0].node.lesson);
  const listed = ({ title, ends }) => titled(key, title, ends, (end) => nodeRow(end.node, remarkOn(end.edge)), 5);
  const hasStanding = lesson || (node.file && !node.set);
  return [
    lesson && html("div", { class: "text whole" }, elementsOf(bodyOf(node), file, 0, true)),
    fields(Object.entries({
      Type: !lesson && link(node.label, filtering({ table: node.label, sort: "", q: "", types: "", status: "" })),
      Status: badge(node), By: node.by, "Short id": node.short && html("code", {}, node.short),
      Source: file && (file === node ? file.file : link(cite(file.file, line), opening(file, line))),
      Date: (hasStanding || !props.some(([, value]) => value === node.date)) && node.date && age(node.date), Project: projects.size > 1 && file?.project,
      Seen: lesson && recurrence(lesson), Dropped: node.dropped && `in ${node.dropped}`, Rule: lesson && html("code", {}, node.type.rule),
    }).filter(([, value]) => hasStanding || !props.some(([, same]) => same === value)).concat(hasStanding ? NONE : props)),
    hasStanding && html("details", {}, html("summary", { class: "quiet" }, "Properties"), fields(props)),
    neighbourhood(node, groups),
    groups.filter((group) => !isOutline(group) && !(node.found && group.isIncoming)).map(listed),
    lesson && titled(key, "Also written in", lesson.records.filter((r) => r !== node).reverse(), row),
    mentionsOf(node),
    sections.length > 0 && html("div", { class: "text note" }, sections.map((s) => elementsOf(s.blocks, file, s.line, true))),
    groups.filter(isOutline).map(listed),
  ];
}

// By type and direction. A document's only record, such as an ADR's, also has those to other files.
function edgeGroups(node) {
  const groups = new Map(), converse = new Map(converses), file = node.handoff?.set && node.handoff;
  for (const edge of [...node.edges, ...(file ? file.edges.filter((e) => e.source.file && e.target.file) : NONE)]) {
    const isIncoming = edge.source !== node && edge.source !== file, name = capital(spaced(edge.type));
    const title = isIncoming ? converse.get(edge.type) ?? `${name}, incoming` : name;
    if (!groups.has(title)) groups.set(title, { title, type: edge.type, isIncoming, ends: [] });
    groups.get(title).ends.push({ edge, node: isIncoming ? edge.source : edge.target });
  }
  return [...groups.values()].sort((a, b) => Boolean(a.ends[0].node.found) - Boolean(b.ends[0].node.found) || a.isIncoming - b.isIncoming);
}
function remarkOn({ props }) {
  return Object.entries(props).map(([name, value]) => `${spaced(name).replace("derived by ", "")} ${cut(shownValue(value), 40)}`).join(" · ");
}

// What names a file, an issue or a tag, by any path that is sure to mean it: warnings, then each note.
function mentionsOf(node) {
  const { key } = node, length = (each) => (each.file ?? each.name).length;
  const naming = (names) => [...new Set(names.filter((each) => each.found).flatMap((each) => each.edges.filter((e) => e.target === each).map((e) => e.source)))];
  const notesOf = (sources) => [...new Set(sources.map((source) => fileOf(source) ?? source))].sort((a, b) => b.place - a.place);
  const same = [node, ...(node.same ?? NONE).map((place) => nodes[place])], doubtful = (node.doubtful ?? NONE).map((place) => nodes[place]), shorter = doubtful.filter((each) => length(each) < length(node));
  const sources = naming(same), notes = notesOf(sources), others = notesOf(naming(shorter));
  const order = (a, b) => a.past - b.past || isOldStep(a) - isOldStep(b) || b.type.warns - a.type.warns || a.type.order - b.type.order || b.handoff.place - a.handoff.place;
  return [
    titled(key, "The file itself", same.filter((each) => each.file && each !== node), nodeRow),
    titled(key, "May mean", doubtful.filter((each) => !shorter.includes(each)), nodeRow, 5),
    titled(key, "Records that name it", distinct(sources.filter((source) => source.lesson).sort(order)), row, 10),
    titled(key, `Named in ${counted(notes.length, "note")}`, notes, (note) => linesNaming(note, same, sources)),
    titled(key, `May mean another ${node.name.split("/").pop()}: ${counted(others.length, "note")}`, others, (note) => linesNaming(note, shorter, NONE), 2),
  ];
}
function linesNaming(note, names, listed) {
  const name = `(?:${names.map((each) => literal(each.file ?? each.name)).join("|")})(?!(?<=\\b\\d{1,6})\\d)`;
  const linesWith = (pattern) => (note.file ? sectionsOf(note) : NONE).flatMap((section) => statementsOf(section).filter((block) => pattern.test(plain(block)))
    .map(([, { at }]) => passageOf(note, section.line + at[0], section.line + at[1])));
  const lines = [`#${name}`, `(?<![\\w-]|\\w/)${name}`].map((each) => linesWith(new RegExp(each, "i"))).find((found) => found.length);
  const others = lines?.filter(({ line, last }) => !listed.some((r) => r.handoff === note && r.line >= line && r.line <= last));
  return others?.length ? paged(`${state.open} ${note.key}`, others, row, 3) : nodeRow(note);
}
