// Draws what the address says, and turns what the user does into addresses.

let drawn = { filters: null, open: "" }, chosen;
let opener = ""; // the address of the link in the list that opened the detail
const scrolled = new Map(); // how far each list and each detail was scrolled when it was left

function render({ returning }) {
  state = stateOf(location.hash);
  // The notes' text may still be on its way. `DOMContentLoaded` renders again.
  if (document.readyState === "loading" && (cards.length || isAsking() || state.open)) return;
  const before = drawn, main = $("main"), detail = $("detail");
  drawn = { filters: addressOf(state, FILTERS), open: state.open && addressOf(state, ["open", "line"]), asking: isAsking() };
  if (drawn.filters === before.filters && drawn.open === before.open) return;
  scrolled.set(before.filters, main.scrollTop).set(before.open, detail.scrollTop);
  const scrollOf = (name) => (returning && scrolled.get(name)) || 0;
  chosen = state.open ? nodes.find((node) => node.key === state.open) : undefined;

  if (drawn.filters !== before.filters) {
    if ($("search").value !== state.q) $("search").value = state.q;
    $("project").value = state.project;
    $("status").value = state.status;
    // Answers come first: while something is asked, the picture starts folded.
    if (drawn.asking !== before.asking) $("picture").open = !drawn.asking;
    windowEnd = Infinity;
    filter();
    drawOverview();
    drawModel();
    $("types").querySelector("[aria-pressed=true]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }
  drawDetail(chosen);
  drawPicture({ reveal: true });
  if (drawn.filters !== before.filters) main.scrollTop = scrollOf(drawn.filters);
  document.title = [chosen && cut(chosen.name, 60), state.q.trim(), state.project || $("title").textContent].filter(Boolean).join(" · ");

  const links = [...main.querySelectorAll("a")], leadsTo = (address) => links.find((a) => a.getAttribute("href") === address);
  for (const a of links) a.toggleAttribute("data-chosen", Boolean(state.open) && a.getAttribute("href") === addressOf(state));
  if (state.open) {
    const block = showLine();
    detail.scrollTop = scrollOf(drawn.open) || (block ? block.offsetTop - detail.clientHeight / 4 : 0);
    detail.focus({ preventScroll: true });
    if (leadsTo(addressOf(state))) opener = addressOf(state);
  } else if (drawn.filters !== before.filters) {
    if (before.filters && document.activeElement === document.body) main.focus({ preventScroll: true });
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
show("summary", `${extent(handoffs)} · written ${age(part("written"))}`,
  hasHandoffs && [" · ", link("Overview", "#"), " · ", link("Model", addressOf({ table: handoffs.at(-1).label }))]);

// A word is one step in the history, and not one for each letter.
let typedAt = null;
$("search").addEventListener("input", () => {
  const q = $("search").value;
  go(filtering({ q }), { replace: Boolean(q) && typedAt === addressOf(state) });
  typedAt = q ? addressOf(state) : null;
});
$("search").addEventListener("keydown", (event) => {
  if (event.isComposing || !["Enter", "ArrowDown"].includes(event.key)) return;
  event.preventDefault();
  $("list").querySelector(".named, .row")?.focus();
});
$("project").addEventListener("change", () => {
  const project = $("project").value;
  go(project ? filtering({ project }) : addressOf({ ...state, project }));
});
$("status").addEventListener("change", () => go(filtering({ status: $("status").value })));

$("picture").addEventListener("toggle", () => drawPicture({ reveal: true }));
$("history").addEventListener("input", () => {
  windowEnd = $("history").valueAsNumber;
  drawPicture();
});
addEventListener("resize", () => drawPicture());

addEventListener("click", (event) => {
  const a = event.target.closest("a");
  if (!a || a.target === "_blank" || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  go(a.getAttribute("href"));
});
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || document.activeElement === $("search")) return;
  if (event.key === "Escape" && state.open) go(opening(null));
  if (event.key === "/") {
    event.preventDefault();
    if (!$("search").checkVisibility({ visibilityProperty: true })) go(opening(null));
    $("search").focus();
    $("search").select();
  }
});
history.scrollRestoration = "manual";
addEventListener("popstate", () => render({ returning: true }));
addEventListener("DOMContentLoaded", () => render({ returning: false }));
render({ returning: false });
