// Where each project stands, the one with the newest handoff first.

function drawOverview() {
  const names = [...projects.keys()].filter((name) => !state.project || name === state.project);
  const newest = (name) => (projects.get(name).findLast((h) => !h.set) ?? projects.get(name).at(-1)).place;
  names.sort((a, b) => newest(b) - newest(a));
  const latest = (name) => html("a", { class: "chip", href: addressOf({ project: name }) }, name, html("span", { class: "quiet" }, ` ${day(handoffs[newest(name)].date)}`));
  show("overview", !isNarrowed() && [
    names.length > 2 && html("div", { class: "chips" }, paged("names", names, latest, 12)),
    paged("projects", names, (name) => standing(name, names.length === 1), 12, "project"),
  ]);
}

function extent(held) {
  const days = held.filter((h) => h.date).map((h) => day(h.date)).sort(), documents = held.filter((h) => h.set).length;
  return [
    counted(held.length - documents, "handoff"), documents && counted(documents, "document"),
    counted(held.reduce((n, h) => n + h.records.length, 0), "record"), days.length && period(days[0], days.at(-1)),
  ].filter(Boolean).join(" · ");
}

// `alone` gives a project the room for all its lanes, what recurs and what is most mentioned.
function standing(project, alone) {
  const held = projects.get(project), scope = `${project} ${alone}`;
  const current = held.filter((h) => h.newest || h.records.some((r) => r.current && !r.past)).reverse();
  current.sort((a, b) => Boolean(a.set) - Boolean(b.set));
  const own = alone ? held.flatMap((h) => h.records) : NONE;
  const recurring = own.filter((r) => r === r.lesson.newest && r.lesson.count > 1 && !r.past && !r.type.newestOnly);
  recurring.reverse().sort((a, b) => b.lesson.count - a.lesson.count);
  return html("article", { class: classes("card", alone && "alone") },
    projects.size > 1 && html("div", { class: "project" },
      html("h2", {}, alone ? project : link(project, addressOf({ project }))), html("p", { class: "quiet" }, extent(held))),
    paged(scope, current, (handoff) => nextIn(handoff, alone ? 5 : 2), alone ? 3 : 1, "note"),
    [titled(scope, "Keeps coming back", recurring, row, 2), chips(scope, "Most mentioned", mostMentioned(own), project, 8)]
      .map((column) => column && html("div", {}, column)));
}

function nextIn(handoff, first) {
  const steps = distinct(handoff.records.filter((r) => r.current && !r.past));
  const lead = steps.length || !newestOnly.length ? "From " : `No ${newestOnly.map((noun) => `${noun}s`).join(" or ")} in `;
  return html("div", { class: "next" },
    html("h3", {}, (newestOnly.length ? "Next" : "Newest") + (handoff.lane ? ` · ${handoff.lane}` : "")),
    html("p", { class: "quiet" }, lead, link(handoff.name, opening(handoff)), `, ${day(handoff.date)}`),
    paged(`next ${handoff.key}`, steps, (r) => row(r, { brief: true }), first),
    (handoff.doubts ?? NONE).map((doubt) => html("p", { class: "quiet" }, doubt)));
}

// A bare file name counts towards the one path that ends in it.
function mostMentioned(some) {
  const counts = new Map(), paths = new Map();
  for (const record of some) for (const thing of thingsOf(record)) counts.set(thing, (counts.get(thing) ?? 0) + 1);
  const ending = (thing) => `${thing.label} ${thing.name.split("/").pop()}`;
  for (const thing of counts.keys()) if (thing.name.includes("/")) paths.set(ending(thing), paths.has(ending(thing)) ? null : thing);
  for (const [thing, count] of counts) {
    const path = !thing.name.includes("/") && paths.get(ending(thing));
    if (!path) continue;
    counts.set(path, counts.get(path) + count);
    counts.delete(thing);
  }
  return [...counts.keys()].sort((a, b) => counts.get(b) - counts.get(a));
}
