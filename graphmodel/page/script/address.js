// What the page shows is a function of its address, so every view is a link and Back works.
//   project, q, types, status   the filters
//   table, sort                 the label whose nodes are listed, and the column that orders them
//   open, line                  the key of a node, and a line of its text

const FILTERS = ["project", "q", "types", "status", "table", "sort"], FIELDS = [...FILTERS, "open", "line"];
let state = stateOf(location.hash);

function stateOf(hash) {
  const given = new URLSearchParams(hash.slice(1));
  return Object.fromEntries(FIELDS.map((name) => [name, given.get(name) ?? ""]));
}
function addressOf(view, names = FIELDS) {
  return `#${new URLSearchParams(names.filter((name) => view[name]).map((name) => [name, view[name]]))}`.replaceAll("%2F", "/");
}
function opening(item, line) { return addressOf({ ...state, open: item?.key, line }); }
function filtering(change) { return addressOf({ ...state, open: "", line: "", ...change }); }
function link(text, href) { return html("a", { class: "link", href }, text); }

function go(address, { replace = false } = {}) {
  if (address !== addressOf(state)) history[replace ? "replaceState" : "pushState"](null, "", address);
  render({ returning: false });
}
