// Typed words as terms, as in searching/terms.py and question.py.

const COMPOUND = /[\p{L}\p{N}]+(?:(?:_+|[-.])[\p{L}\p{N}]+)*/gu;
const HUMP = /(?<=[a-z0-9])(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/;
const VERSION = /(?<![a-z0-9])v?(\d+(?:\.\d+)+)/g;
const COMMIT = /^(?=.*[a-f])[0-9a-f]{7,40}$/;
const PROSE = /^\(?(?:[a-z][a-z'’-]*|\d{1,3})[).,;:?!]*$/i;

let lexicon;
function loadLexicon() {
  const { filler, unspaced } = part("index");
  lexicon ??= { stems: new Map(part("stems")), filler: new Set(filler), runs: new RegExp(`([${unspaced}]+)`, "u") };
}
function termsLike(term) { return part(`terms-${term.codePointAt(0) % part("index").parts}`); }
function isTerm(term) { return term !== "" && Object.hasOwn(termsLike(term), term); }

// A word that no note has loses up to four letters, if that gives a term that a note has.
function stemOf(word) {
  const shorter = /^[a-z]+$/.test(word) ? [1, 2, 3, 4].map((n) => word.slice(0, -n)).filter((start) => start.length > 3) : NONE;
  return lexicon.stems.get(word) ?? [word, word.replace(/y$/, "i"), ...shorter].find(isTerm) ?? word;
}

function wordOf(compound) {
  const written = compound.toLowerCase(), pieces = compound.split(/[-_.]+/);
  const parts = pieces.flatMap((piece) => piece.split(HUMP)).map((each) => each.toLowerCase());
  const names = written.split(".").map((name) => name.replace(/[-_]/g, ""));
  const wholes = [
    ...(names.length > 1 && !/^v?[\d.]+$/.test(written) ? [names.join(".")] : NONE),
    ...[...written.matchAll(VERSION)].map((found) => found[1]),
    ...[...names, ...pieces.map((piece) => piece.toLowerCase())].filter((name) => !parts.includes(name)).map(stemOf),
  ];
  return { written, parts: parts.filter((each) => !lexicon.filler.has(each)).map(stemOf), wholes };
}

function wordsIn(text) {
  return text.replace(/(?<=[\p{L}\p{N}_])['’](?:s|m|d|t|re|ve|ll)\b/gu, "").normalize("NFKC").split(lexicon.runs).flatMap((piece, i) => {
    if (i % 2 === 0) return ((/[^\0-\x7f]/.test(piece) ? fold(piece) : piece).match(COMPOUND) ?? NONE).map(wordOf);
    const letters = [...fold(piece)], pairs = letters.slice(1).map((letter, at) => letters[at] + letter);
    return { written: letters.join(""), parts: pairs.length ? pairs : [`${letters[0]}*`], wholes: NONE, isUnspaced: true };
  });
}

// The ways in which a text can hold a word: with all the terms of one of them. `term*` is a prefix.
function waysOf({ written, parts, wholes, isUnspaced }, isKeywords) {
  if (isUnspaced) return [parts];
  if (/^[\d.]+$/.test(wholes[0] ?? "") && wholes[0].includes(".")) return [[wholes[0]], [`${wholes[0]}.*`]];
  const isPlain = isKeywords && !wholes.length && written.length > 2 && /\D/.test(written);
  return [wholes.slice(0, 1), parts, isPlain ? [`${written.replace(/(?<=..[^su])s$/, "")}*`] : NONE].filter((way) => way.length);
}

// A date, an option, a path or a number as it was typed, and not as a part of a longer one.
function exactly(typed) {
  const start = /^v?\d/.test(typed) ? "(?<!\\d\\.?)" : "(?<![\\w-])", end = /\d$/.test(typed) ? "(?!\\d)" : /\p{L}$/u.test(typed) ? "(?![-_]?[a-z0-9])" : "";
  if (COMMIT.test(typed)) return new RegExp(`\\b${typed.slice(0, 7)}(?:\\b|${typed.slice(7, 10)})`);
  return new RegExp((typed[0] === "#" ? "" : start) + literal(typed.replace(/^v(?=\d)/, "").replaceAll("\\", "/")).replaceAll(" ", "\\s+") + end);
}

function questionOf(typed) {
  loadLexicon();
  const { keywords, runPerWord, framing } = part("index"), chunks = typed.trim().split(/\s+/);
  const all = chunks.flatMap(wordsIn).filter((word) => word.parts.length || word.wholes.length);
  const isKeywords = all.reduce((n, word) => n + (word.isUnspaced ? Math.floor(word.written.length / runPerWord) : 0), chunks.length) <= keywords;
  const telling = all.filter((word) => isKeywords || !framing.includes(word.written)), kept = telling.length ? telling : all;
  const words = kept.map((word) => waysOf(word, isKeywords)), parts = kept.flatMap((word) => word.parts);
  const neighbours = [...new Set(parts.slice(1).map((each, at) => ` ${parts[at]} ${each} `))];
  const whole = chunks.join(" "), quoted = /^["“'`](.+)["”'`]$/.exec(whole)?.[1], phrase = fold(quoted ?? whole);
  const typedExactly = (quoted ? [quoted] : chunks.filter((chunk) => isKeywords || !PROSE.test(chunk)))
    .map((chunk) => chunk.replace(/^["“'`(]+|['’]s$|["”'`),.;:?!]+$/g, "")).filter((chunk) => /[!-&(-@[-`{-~ ]|[a-z][A-Z]/.test(chunk)).map(fold);
  const commits = typedExactly.filter((chunk) => COMMIT.test(chunk)).map((chunk) => `${chunk.slice(0, 7)}*`);
  const terms = [...new Set([...words.flat(2), ...commits])], exact = typedExactly.map(exactly);
  return { isKeywords, words, terms, neighbours, phrase, exact, spans: (text) => spansOf(terms, phrase, exact, text) };
}

// Where a text holds a literal, and the terms outside that or, if there are none, what was typed.
function spansOf(all, phrase, exact, text) {
  const whole = exact.flatMap((each) => [...text.matchAll(new RegExp(each, "gi"))]), spans = [], add = (start, length) => spans.push([start, start + length]);
  const within = whole.flatMap((found) => wordsIn(found[0])).flatMap((word) => word.parts), terms = all.filter((term) => !within.includes(term));
  const isAsked = (term) => terms.some((each) => (each.endsWith("*") ? term.startsWith(each.slice(0, -1)) : term === each));
  const literals = all.length ? terms.filter((term) => lexicon.runs.test(term)).map((term) => term.replace("*", "")) : phrase.split(" ");
  for (const found of [...whole, ...literals.flatMap((each) => [...text.matchAll(new RegExp(literal(each), "gi"))])]) add(found.index, found[0].length);
  const spaced = text.replace(new RegExp(lexicon.runs, "gu"), (run) => " ".repeat(run.length));
  for (const { 0: compound, index } of spaced.matchAll(COMPOUND)) {
    if (wordsIn(compound)[0]?.wholes.slice(0, 1).some(isAsked)) add(index, compound.length);
    let at = index;
    for (const piece of compound.split(/([-_.]+)/).flatMap((each) => each.split(HUMP))) {
      if (wordsIn(piece)[0]?.parts.some(isAsked)) add(at, piece.length);
      at += piece.length;
    }
  }
  return spans.sort((a, b) => a[0] - b[0] || b[1] - a[1]);
}
