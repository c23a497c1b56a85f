// Ranks records and passages as searching/ranking.py and scoring.py do, from the index of postings.py.

const K1 = 1.2, B = 0.75; // those of SQLite's bm25()
const RARE = 10; // what a sentence has as typed leads only if at most so many rows hold it
const READ = 2000; // texts that lack a term and are searched for what was typed
const MOST = 500; // texts of one type and status that are ranked, so that a common word stays quick

function itemAt(place) { return place.length ? passageOf(handoffs[place[0]], place[1], place[2]) : records[place]; }

// For each text, how often it holds the term, and whether it does outside its heading.
function countsOf(term) {
  const { lengths } = part("index"), start = term.replace(/\*$/, ""), held = termsLike(start);
  const counts = new Float32Array(lengths.length), inBody = new Uint8Array(lengths.length);
  for (const each of term === start ? [term].filter(isTerm) : Object.keys(held).filter((key) => key.startsWith(start))) {
    let posting = 0;
    for (const step of JSON.parse(`[${held[each]}]`)) {
      posting += step;
      counts[posting >> 1] += 1;
      if (!(posting & 1)) inBody[posting >> 1] = 1;
    }
  }
  return { counts, inBody };
}

function scoresOf(held) {
  const { lengths } = part("index"), scores = new Float64Array(lengths.length), usual = lengths.reduce((a, b) => a + b, 0) / lengths.length;
  for (const { counts } of held.values()) {
    const holders = counts.reduce((n, count) => n + (count > 0), 0);
    const rarity = Math.max(1e-6, Math.log((lengths.length - holders + 0.5) / (holders + 0.5)));
    for (let text = 0; text < counts.length; text++) {
      if (counts[text]) scores[text] += (rarity * counts[text] * (K1 + 1)) / (counts[text] + K1 * (1 - B + (B * lengths[text]) / usual));
    }
  }
  return scores;
}

// `covered` are the records for which a passage stands, and `capped` the types with more matches.
// `doubt` tells that no text has all keywords, or the literals.
function search(question, project) {
  const { pool, weights, lengths, places } = part("index"), held = new Map(question.terms.map((term) => [term, countsOf(term)]));
  const holdsAll = (text, where) => question.words.every((ways) => ways.some((way) => way.every((term) => held.get(term)[where][text])));
  // If only filler or punctuation was typed, no term stands for that.
  const scores = held.size ? scoresOf(held) : new Float64Array(lengths.length).fill(1), written = (text) => fold(textOf(itemAt(places[text].at(-1))));
  const exact = held.size ? question.exact : question.phrase.split(" ").map((chunk) => new RegExp(literal(chunk)));
  const isAsTyped = (text) => exact.length > 0 && exact.every((each) => each.test(written(text).replaceAll("\\", "/")));
  const fits = (text, rank) => (held.size ? !question.isKeywords || holdsAll(text, "counts") || (rank < READ && isAsTyped(text)) : isAsTyped(text));
  const capped = new Set();
  let rows = rowsOf(scores, project, fits, capped);
  const isExact = rows.length > 0 && (question.isKeywords || !held.size);
  if (!rows.length && held.size) rows = rowsOf(scores, project, () => true, capped);
  const order = (a, b) => b.score - a.score || b.item.handoff.place - a.item.handoff.place || a.item.line - b.item.line;
  const best = rows.sort(order).slice(0, pool);
  rescore(rows, best, question, held);

  const inBodies = [...held.values()].map((each) => each.inBody), count = (text) => inBodies.reduce((n, inBody) => n + inBody[text], 0);
  const isMost = (record, passage) => 2 * lengths[record.text] >= lengths[passage.text] && count(record.text) >= count(passage.text);
  const isAsFull = (record, passage) => record.item.past || isMost(record, passage) || holdsAll(record.text, "inBody");
  resolveOverlap(rows, (record, passage) => (isAsTyped(passage.text) ? isAsTyped(record.text) : isAsFull(record, passage)));
  const asTyped = rows.filter((row) => isAsTyped(row.text)), first = new Set(isExact || asTyped.length <= RARE ? asTyped : NONE);
  for (const row of rows) {
    const { past, closed, handoff } = row.item, isAside = Boolean(handoff.set) && !handoff.records.length;
    row.score *= past ? weights.past : isAside ? weights.aside : 1;
    row.standing = 8 * !first.has(row) + (isExact ? 4 * Boolean(closed) + 2 * past + isAside : 0);
  }
  rows = rows.filter((row) => !row.gone || row.item.type !== PASSAGE).sort((a, b) => a.standing - b.standing || order(a, b));
  const lacksLiteral = question.isKeywords && exact.length > 0 && !asTyped.length, namesakes = named(question.phrase, project, lacksLiteral && exact);
  return {
    found: [...new Set([...namesakes, ...rows.map((row) => row.item)])],
    covered: new Set(rows.filter((row) => row.gone).map((row) => row.item)),
    capped,
    doubt: !namesakes.length && (question.isKeywords && !isExact ? "Nothing holds all of these words; these hold some." : lacksLiteral && "Nothing holds this exactly as it was typed."),
  };
}

// What has this name: a record its short id, and a file its path or a number such as `ADR-3`.
// The `literals` that no text holds may be a part of a path.
function named(typed, project, literals) {
  const [, kind, serial] = /^([a-z]+)[- ]0*(\d+)$/.exec(typed) ?? NONE, numbered = kind && new RegExp(`\\b${kind}s?[-/]0*${serial}(?!\\d)[^/]*$`);
  const files = handoffs.filter((h) => (h.path ??= `/${fold(h.file)}`).endsWith(`/${typed}`) || numbered?.test(h.path));
  const partly = literals && !typed.includes(" ") ? handoffs.filter((h) => literals[0].test(h.path)) : NONE;
  if (!files.length && partly.length <= 3) files.push(...partly);
  const opening = (file) => (file.records.length === 1 ? file.records : sectionsOf(file).filter(({ heading }) => heading).slice(0, 1).map(({ line }) => passageOf(file, line, line + 8)));
  return [...records.filter((r) => r.short === typed || r.short === `r-${typed}`), ...files.slice(-3).flatMap(opening)].filter((item) => !project || item.handoff.project === project);
}

// The best rows get every sign. The others keep their BM25 alone, and so stay behind them.
function rescore(rows, best, { neighbours }, held) {
  const { signs, kinds, fullLength } = part("index"), top = rows[0]?.score, ofNote = new Map(), ofPassage = new Map();
  for (const { item, text, score, within } of best) {
    if (!ofNote.has(item.handoff)) ofNote.set(item.handoff, score / top);
    for (const key of within) ofPassage.set(key, Math.max(ofPassage.get(key) ?? 0, kinds[text]));
  }
  const notes = [...ofNote.keys()].sort((a, b) => a.place - b.place);
  for (const row of rows) row.score *= signs.words / top;
  for (const row of best) {
    const text = textOf(row.item), parts = neighbours.length ? ` ${wordsIn(text).flatMap((word) => word.parts).join(" ")} ` : "";
    row.score += signs.share * mostInOneBlock(row, held) / (held.size || 1)
      + signs.order * neighbours.filter((pair) => parts.includes(pair)).length / Math.sqrt(neighbours.length || 1)
      + signs.note * ofNote.get(row.item.handoff)
      + signs.kind * Math.max(kinds[row.text], ofPassage.get(row.key) ?? 0)
      + signs.length * Math.log(Math.min(text.length, fullLength) / 20 + 1) / 3
      + signs.recency * (notes.indexOf(row.item.handoff) + 1) / notes.length;
  }
}

function mostInOneBlock({ item, text }, held) {
  const terms = [...held.keys()].filter((term) => held.get(term).counts[text]), section = item.type === PASSAGE && terms.length > 1 && sectionOf(item);
  if (!section) return terms.length;
  return Math.max(1, ...statementsOf(section, item.line, item.last).map((block) => {
    const own = ` ${wordsIn(`${section.heading} ${plain(block)}`).flatMap((word) => [...word.parts, ...word.wholes]).join(" ")} `;
    return terms.filter((term) => !held.get(term).inBody[text] || own.includes(` ${term} `.replace("* ", ""))).length;
  }));
}

// A row for each lesson and for each passage of a project, where it was last written.
function rowsOf(scores, project, fits, capped) {
  const { within, places } = part("index"), rows = new Map(), taken = new Map();
  const texts = [...scores.keys()].filter((text) => scores[text]).reverse().sort((a, b) => scores[b] - scores[a]);
  for (const [rank, text] of texts.entries()) {
    const items = places[text].map(itemAt).filter(({ handoff }) => !project || handoff.project === project).reverse();
    const { type, status } = items[0] ?? NONE, kind = `${type?.name} ${status}`, count = taken.get(kind) ?? 0;
    if (!type || count > MOST || !fits(text, rank)) continue;
    taken.set(kind, count + 1);
    if (count === MOST) capped.add(type);
    for (const item of count < MOST ? items : NONE) {
      const { handoff } = item, [passage, ...further] = within[item.place - handoffs.length] ?? NONE;
      const key = item.lesson ?? passageKey(text, handoff);
      if (!rows.has(key)) rows.set(key, { item, text, key, score: 0, within: [], further: [] });
      const row = rows.get(key);
      row.score = Math.max(row.score, scores[text]);
      if ((row.item.past - item.past || handoff.place - row.item.handoff.place) > 0) Object.assign(row, { item, text });
      if (passage >= 0) row.within.push(passageKey(passage, handoff));
      row.further.push(...further.map((text) => passageKey(text, handoff)));
    }
  }
  return [...rows.values()];
}
function passageKey(text, { project }) { return text * handoffs.length + projects.get(project)[0].place; }

// A passage gives way to a record in it that matches as fully, and otherwise stands for its
// records. The row that stays has the better score.
function resolveOverlap(rows, isAsFull) {
  const inside = new Map(rows.filter((row) => row.item.type === PASSAGE).map((row) => [row.key, []]));
  for (const row of rows) for (const key of row.within) inside.get(key)?.push(row);
  const without = new Set([...inside.keys()].filter((key) => !inside.get(key).length)); // no record starts in these
  for (const row of rows) for (const key of row.further) if (without.has(key)) inside.get(key).push(row);
  const kept = new Set();
  for (const passage of rows) {
    const own = inside.get(passage.key) ?? NONE, full = own.filter((record) => isAsFull(record, passage));
    const [heir] = full.length ? full.sort((a, b) => b.score - a.score) : [passage];
    for (const loser of full.length ? [passage] : own) {
      heir.score = Math.max(heir.score, loser.score);
      loser.gone = true;
    }
    for (const record of full) kept.add(record);
  }
  for (const row of kept) row.gone = false;
}
