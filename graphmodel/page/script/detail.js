// The record or the handoff that is open.

function drawDetail(chosen) {
  $("detail").hidden = !state.open;
  document.body.classList.toggle("open", Boolean(state.open));
  show("detail", state.open && [
    html("div", { class: "bar" },
      html("h2", {}, !chosen ? "Not in this page" : chosen.handoff ? [dot(chosen.type, chosen.past), capital(spaced(chosen.type.name))] : chosen.name),
      html("a", { class: "link", href: opening(null) }, "Close")),
    !chosen ? missing() : chosen.handoff ? aboutRecord(chosen) : aboutHandoff(chosen),
  ]);
}

function showLine() {
  const blocks = state.line ? [...$("detail").querySelectorAll(".note [data-last]")] : NONE;
  const block = blocks.find((each) => Number(each.dataset.last) >= Number(state.line));
  block?.classList.add("here");
  return block;
}

function missing() {
  return html("p", {}, "What this link leads to was changed or removed, or the page was written for another project or other dates.");
}

function fields(entries) {
  return html("dl", {}, Object.entries(entries).filter(([, value]) => value).map(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]));
}

function aboutRecord(record) {
  const { handoff, lesson, key } = record;
  const judged = (edge) => ({ remark: edge.confidence == null ? "stated" : present([`confidence ${edge.confidence.toFixed(2)}`, `rule ${edge.rule}`, edge.model]).join(" · ") });
  const kinds = [...new Set(record.edges.map((edge) => edge.type))];
  const converse = new Map(converses);
  return [
    html("div", { class: "text whole" }, markdown(record.text)),
    fields({
      Status: badge(record), By: record.by, "Short id": record.short && html("code", {}, record.short),
      Source: link(cite(handoff.file, record.line), opening(handoff, record.line)),
      Heading: record.section, Date: record.date ?? "undated", Project: handoff.project,
      Seen: recurrence(lesson), Dropped: record.dropped && `in ${record.dropped}`,
      Rule: html("code", {}, record.type.rule),
    }),
    kinds.map((type) => [
      titled(key, spaced(type), record.edges.filter((e) => e.type === type && e.source === record), (e) => row(e.target, judged(e))),
      titled(key, converse.get(type) ?? `Target of ${spaced(type)}`, record.edges.filter((e) => e.type === type && e.target === record), (e) => row(e.source, judged(e))),
    ]),
    chips(key, "Mentions", thingsOf(record), handoff.project),
    titled(key, "Also written in", lesson.records.filter((r) => r !== record).reverse(), row),
  ];
}

function aboutHandoff(handoff) {
  const { key } = handoff, to = (other) => html("div", {}, link(other.name, opening(other)));
  const followers = handoffs.filter((h) => h.continues === handoff), sections = sectionsOf(handoff);
  return [
    fields({
      Source: handoff.file,
      Date: handoff.date ?? "undated", Project: handoff.project,
      Continues: handoff.continues && to(handoff.continues),
      "Continued by": followers.length && paged(`${key} followers`, followers, to, 10),
      Rule: !handoff.set && html("code", {}, handoffRule),
    }),
    sections.length > 0 && html("div", { class: "text note" }, sections.map((s) => markdown(s.text, s.line))),
    lanes.map((type) => titled(key, type.title, handoff.records.filter((r) => r.type === type), (r) => row(r, { brief: true }))),
    chips(key, "Linked to", thingsOf(handoff), handoff.project),
  ];
}
