// Elements and wording. Users' text reaches the page only as text nodes and attribute values.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  for (const child of present(children)) node.append(child);
  return node;
}
function present(children) { return children.flat(Infinity).filter(Boolean); }
function html(tag, attributes, ...children) { return fill(document.createElement(tag), attributes, children); }
function svg(tag, attributes, ...children) { return fill(document.createElementNS($("arrows").namespaceURI, tag), attributes, children); }
function show(id, ...children) { $(id).replaceChildren(...present(children)); }

function spaced(name) { return name.replaceAll("_", " ").toLowerCase(); }
function capital(text) { return text[0].toUpperCase() + text.slice(1); }
function age(date) {
  const days = Math.floor((Date.now() - new Date(`${day(date)}T00:00`)) / 864e5);
  return days >= 0 ? `${day(date)}, ${days ? `${counted(days, "day")} ago` : "today"}` : day(date);
}
function day(date) { return date ? date.slice(0, 10) : "undated"; }
function period(first, last) { return first === last ? first : `${first} to ${last}`; }
function number(n) { return String(n).replace(/\B(?=(\d{3})+$)/g, ","); }
function counted(n, noun) { return `${number(n)} ${noun}${n === 1 ? "" : "s"}`; }
function cut(text, n) { return text.length > n ? `${text.slice(0, n - 1)}…` : text; }
function cite(file, line) { return line ? `${file}:${line}` : file; }
function classes(...names) { return names.filter(Boolean).join(" "); }

// As `fold` in text/words.py.
const PLAIN_LETTERS = { ø: "o", ł: "l", đ: "d", ı: "i", æ: "ae", œ: "oe", ß: "ss", ς: "σ", "’": "'", "\u200b": "" };
function fold(text) {
  if (!/[^\0-\x7f]/.test(text)) return text.toLowerCase();
  return text.normalize("NFKD").toLowerCase().replace(/[\u0300-\u036f]/g, "").normalize("NFC")
    .replace(/[øłđıæœßς’\u200b]/g, (c) => PLAIN_LETTERS[c]);
}
function literal(text) { return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"); }

// The first of `items`, and a button that adds more. How many are shown is kept under `name`, so
// that Back returns to a list as it was left.
const shownCounts = new Map();
function paged(name, items, each, first, noun) {
  let count = Math.max(first, shownCounts.get(name) ?? 0);
  if (items.length <= count + (first > 2)) return items.map((item) => each(item));
  const step = Math.max(50, first * 4);
  const label = () => {
    const left = items.length - count;
    return left > step ? `Show ${step} more of ${number(left)}` : `Show ${noun ? counted(left, `more ${noun}`) : `${left} more`}`;
  };
  const button = html("button", { class: "link more", onclick() {
    const added = present(items.slice(count, (count += step)).map((item) => each(item)));
    shownCounts.set(name, count);
    button.before(...added);
    (added[0].matches("a") ? added[0] : added[0].querySelector("a"))?.focus({ preventScroll: true });
    if (count < items.length) button.textContent = label();
    else button.remove();
  } }, label());
  return [items.slice(0, count).map((item) => each(item)), button];
}
