// Where each project stands, the one with the newest handoff first.

function drawOverview() {
  const shown = cards.filter(({ project }) => !state.project || project === state.project);
  const newest = ({ project, note }) => handoffs[note] ?? projects.get(project).at(-1);
  shown.sort((a, b) => newest(b).place - newest(a).place);
  const latest = (card) => html("a", { class: "chip", href: addressOf({ project: card.project }) }, card.project, html("span", { class: "quiet" }, ` ${day(newest(card).date)}`));
  show("overview", !isNarrowed() && !state.table && [
    shown.length > 2 && html("div", { class: "chips" }, paged("names", shown, latest, 12)),
    paged("projects", shown, (card) => standing(card, shown.length === 1), 12, "project"),
  ]);
}

function extent(held) {
  const days = held.filter((h) => h.date).map((h) => day(h.date)).sort(), documents = held.filter((h) => h.set).length;
  return [
    hasHandoffs && counted(held.length - documents, "handoff"), documents && counted(documents, "document"),
    records.length && counted(held.reduce((n, h) => n + h.records.length, 0), "record"), days.length && period(days[0], days.at(-1)),
  ].filter(Boolean).join(" · ");
}

// What the briefing says. `alone` gives a project the room for what recurs.
function standing({ project, note: place, lead, sections }, alone) {
  const held = projects.get(project), scope = `${project} ${alone}`, note = handoffs[place];
  const itemFor = ([file, line]) => handoffs[file].records.find((r) => r.line === line) ?? passageOf(handoffs[file], line, line);
  const entryAmong = (entries) => (entry) => {
    const item = itemFor(entry), { handoff } = item, subject = entry[2], before = entries[entries.indexOf(entry) - 1];
    return row(item, { follows: before && itemFor(before), brief: handoff === note, remark: item.lesson && handoff !== note && subject !== handoff.file && subject });
  };
  const own = alone ? held.flatMap((h) => h.records) : NONE;
  const recurring = own.filter((r) => r === r.lesson.newest && r.lesson.count > 1 && !r.past && !r.type.newest_only);
  recurring.reverse().sort((a, b) => b.lesson.count - a.lesson.count);
  return html("article", { class: classes("card", alone && "alone") },
    projects.size > 1 && html("div", { class: "project" },
      html("h2", {}, alone ? project : link(project, addressOf({ project }))), html("p", { class: "quiet" }, extent(held))),
    html("div", { class: "lead" }, note && html("p", {}, "From ", link(note.name, opening(note)), `, ${age(note.date)}`), html("div", { class: "quiet" }, elementsOf(lead))),
    sections.map(({ title, isSteps, entries }) => entries.length > 0
      && html("div", { class: classes("next", isSteps && "steps") }, titled(scope, title, entries, entryAmong(entries), isSteps && alone ? 5 : 2))),
    recurring.length > 0 && html("div", {}, titled(scope, "Keeps coming back", recurring, row, 2)));
}
