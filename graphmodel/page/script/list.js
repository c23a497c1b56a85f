// What the filters let through, as the chips that count it and as a list.

let matching, columns; // the items that pass the filters, and the handoffs that hold them

function chosenTypes() { return state.types.split(",").filter(Boolean); }
function isAsking() { return Boolean(state.q.trim()); }
function isModel() { return !isNarrowed() && (Boolean(state.table) || !hasHandoffs); }
function isNarrowed() { return isAsking() || Boolean(state.status || state.types); }

function filter() {
  const held = state.project ? projects.get(state.project) ?? NONE : handoffs;
  const newestFirst = (some) => [...some].reverse().flatMap((h) => h.records);
  let found, covered, capped, doubt, notes = NONE;
  highlight = null;
  if (isAsking()) {
    const question = questionOf(state.q);
    ({ found, covered, capped, doubt } = search(question, state.project));
    const isIn = (node) => !state.project || (fileOf(node)?.project ?? state.project) === state.project;
    notes = nodes.filter((node) => !node.handoff && !node.section && isIn(node) && (node.folded ??= fold(`${node.name} ${node.file ?? ""}`)).includes(question.phrase));
    notes.sort((a, b) => a.name.length - b.name.length);
    highlight = question.spans;
  }
  found ??= newestFirst(held);
  if (state.status) found = found.filter((item) => item.status === state.status);
  const names = chosenTypes(), passing = names.length ? found.filter((item) => names.includes(item.type.name)) : found;
  matching = isNarrowed() ? new Set(passing) : { has: () => true };
  columns = isNarrowed() ? [...new Set(passing.map((item) => item.handoff))].sort((a, b) => a.place - b.place) : held.filter((h) => !h.set || h.records.length);
  if (!hasHandoffs || isModel()) columns = NONE;
  drawTypes(distinct(found), capped);
  // A passage stands for the records inside it, unless records are asked for.
  const listed = names.length || state.status ? passing : passing.filter((item) => !covered?.has(item));
  const isCapped = [...(capped ?? NONE)].some((type) => !names.length || names.includes(type.name));
  drawList(distinct(listed), notes, doubt, isCapped);
}

// One row a lesson, in the wording that comes first.
function distinct(items) {
  const seen = new Set();
  return items.filter(({ lesson }) => !lesson || lesson.records.length === 1 || (!seen.has(lesson) && seen.add(lesson)));
}

function drawTypes(found, capped) {
  const focused = [...$("types").children].indexOf(document.activeElement), names = chosenTypes();
  const counts = new Map(lanes.map((type) => [type, 0]));
  if (names.includes(PASSAGE.name)) counts.set(PASSAGE, 0);
  for (const { type } of found) counts.set(type, (counts.get(type) ?? 0) + 1);
  show("types", lanes.length > 0 && [...counts].map(([type, count]) => {
    const pressed = names.includes(type.name), off = names.length > 0 && !pressed;
    const toggled = pressed ? names.filter((name) => name !== type.name) : [...names, type.name];
    const onclick = () => go(filtering({ types: toggled.join(",") }));
    return html("button", { class: classes("chip", type.colour, off && "off"), "aria-pressed": pressed, onclick },
      dot(type, off), `${type.title} `, html("span", { class: "quiet" }, number(count), capped?.has(type) && "+"));
  }));
  $("types").children[focused]?.focus();
}

function drawList(found, notes, doubt, isCapped) {
  const order = isAsking() ? "best first" : "newest first", scope = addressOf(state, FILTERS);
  const unknown = state.project && !projects.has(state.project);
  const nothing = unknown ? `This page has no project ${state.project}` : "Nothing fits the search and the filters";
  $("list").hidden = isModel();
  show("list", !isModel() && [
    titled(scope, "By name", notes, nodeRow, 3),
    html("h3", { role: "status" }, found.length ? `${counted(found.length, isAsking() ? "result" : "distinct record")} · ${order}` : notes.length ? "No text matches" : nothing),
    (isNarrowed() || unknown) && html("a", { class: "link clear", href: addressOf({ project: !unknown && state.project }) }, "Clear"),
    isCapped && html("p", { class: "quiet" }, "More match than these best ones. Add a word or choose a project."),
    doubt && found.length > 0 && html("p", { class: "quiet" }, doubt),
    paged(scope, found, row, isNarrowed() ? 30 : 20)]);
}
