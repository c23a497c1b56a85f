// Draws what the address says, and turns what the user does into addresses.

let drawn = { filters: null, open: "" }, chosen;
let opener = ""; // the address of the link in the list that opened the detail
const scrolled = new Map(); // how far each list and each detail was scrolled when it was left

function render({ returning }) {
  state = stateOf(location.hash);
  // The notes' text may still be on its way. `DOMContentLoaded` renders again.
  if (document.readyState === "loading" && (isAsking() || state.open)) return;
  const before = drawn, main = $("main"), detail = $("detail");
  drawn = { filters: addressOf(state, FILTERS), open: state.open && addressOf(state, ["open", "line"]), asking: isAsking(), about: state.about };
  if (drawn.filters === before.filters && drawn.open === before.open) return;
  scrolled.set(before.filters, main.scrollTop).set(before.open, detail.scrollTop);
  const scrollOf = (name) => (returning && scrolled.get(name)) || 0;
  chosen = state.open ? withKey(state.open) : undefined;

  if (drawn.filters !== before.filters) {
    if ($("search").value !== state.q) $("search").value = state.q;
    $("project").value = state.project;
    $("status").value = state.status;
    // Answers come first: while something is asked, the picture starts folded.
    if (drawn.asking !== before.asking) $("picture").open = !drawn.asking;
    windowEnd = Infinity;
    filter();
    drawOverview();
  }
  drawDetail(chosen);
  drawPicture({ reveal: true });
  if (drawn.filters !== before.filters) main.scrollTop = scrollOf(drawn.filters);
  document.title = [chosen && cut(chosen.text ?? chosen.name, 60), state.q.trim() || state.about, state.project || $("title").textContent].filter(Boolean).join(" · ");

  const links = [...main.querySelectorAll("a")], leadsTo = (address) => links.find((a) => a.getAttribute("href") === address);
  for (const a of links) a.toggleAttribute("data-chosen", Boolean(state.open) && a.getAttribute("href") === addressOf(state));
  if (state.open) {
    const block = showLine();
    detail.scrollTop = scrollOf(drawn.open) || (block ? block.offsetTop - detail.clientHeight / 4 : 0);
    detail.focus({ preventScroll: true });
    if (leadsTo(addressOf(state))) opener = addressOf(state);
  } else if (drawn.filters !== before.filters) {
    if (state.about && state.about !== before.about) $("subject").focus({ preventScroll: true });
    else if (before.filters && document.activeElement === document.body) main.focus({ preventScroll: true });
  } else {
    (leadsTo(opener) ?? main).focus();
  }
}

function choices(id, all, values) {
  show(id, html("option", { value: "" }, all), values.map((value) => html("option", { value }, value)));
  $(id).hidden = values.length < 2;
}
choices("project", "All projects", [...projects.keys()].sort());
choices("status", "Any status", [...new Set(records.map((r) => r.status).filter(Boolean))].sort());
$("title").textContent = projects.size === 1 ? handoffs[0].project : counted(projects.size, "project");
$("summary").textContent = extent(handoffs);

// A word is one step in the history, and not one for each letter.
let typedAt = null;
$("search").addEventListener("input", () => {
  const q = $("search").value;
  go(filtering({ q, about: "", label: "" }), { replace: Boolean(q) && typedAt === addressOf(state) });
  typedAt = q ? addressOf(state) : null;
});
$("search").addEventListener("keydown", (event) => {
  if (event.isComposing || !["Enter", "ArrowDown"].includes(event.key)) return;
  event.preventDefault();
  $("list").querySelector(".row")?.focus();
});
$("project").addEventListener("change", () => go(filtering({ project: $("project").value, about: "", label: "" })));
$("status").addEventListener("change", () => go(filtering({ status: $("status").value })));

$("picture").addEventListener("toggle", () => drawPicture({ reveal: true }));
$("earlier").addEventListener("click", () => moveTo(windowOf()[0]));
$("later").addEventListener("click", () => { const [start, end] = windowOf(); moveTo(2 * end - start); });
for (const name of ["pointerdown", "pointermove"]) {
  $("strip").addEventListener(name, (event) => {
    if (!event.buttons) return;
    $("strip").setPointerCapture(event.pointerId);
    const [start, end] = windowOf(), box = $("strip").getBoundingClientRect();
    moveTo(Math.round(((event.clientX - box.left) / box.width) * columns.length + (end - start) / 2));
  });
}
addEventListener("resize", () => drawPicture());

addEventListener("click", (event) => {
  const a = event.target.closest("a");
  if (!a || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  go(a.getAttribute("href"));
});
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || document.activeElement === $("search")) return;
  if (event.key === "Escape" && state.open) go(opening(null));
  if (event.key === "/") {
    event.preventDefault();
    $("search").focus();
    $("search").select();
  }
});
history.scrollRestoration = "manual";
addEventListener("popstate", () => render({ returning: true }));
addEventListener("DOMContentLoaded", () => render({ returning: false }));
render({ returning: false });
