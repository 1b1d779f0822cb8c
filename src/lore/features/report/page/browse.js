// Keep the list and the timeline in step with the filters. Only one page is ever built.

const PAGE_SIZE = 10;
const form = byId("filters");
const readFilters = () => Object.fromEntries(new FormData(form));
const drawTimeline = makeTimeline(setFilters);
let matches = [];
let page = 0;

function setFilters(values) {
  for (const [name, value] of Object.entries(values)) form.elements[name].value = value;
  refresh();
}

function refresh() {
  const filters = readFilters();
  const dated = (found) => found.filter((item) => isWithin(item.day, filters));
  const found = select(filters);
  matches = dated(found);
  drawTimeline(found, filters);
  const { status, ...others } = filters;
  const hidden = status === "active" ? dated(select({ ...filters, status: "withdrawn" })).length : 0;
  const ofKind = (kind) => matches.filter((item) => item.kind === kind).length;
  const [decisions, reverts] = [ofKind("Decision"), ofKind("Tried and reverted")];
  const entries = matches.length - decisions - reverts;
  const parts = [
    decisions && counted(decisions, "decision"),
    entries && counted(entries, "entry", "entries"),
    reverts && counted(reverts, "reverted change"),
  ];
  byId("summary").textContent = parts.filter(Boolean).join(" and ") || "No matches";
  byId("reveal").textContent = `Show ${number(hidden)} withdrawn`;
  byId("reveal").hidden = !hidden;
  byId("clear").hidden = status === "active" && !Object.values(others).some(Boolean);
  byId("nothing").hidden = matches.length > 0;
  showPage(0);
}

function showPage(wanted) {
  page = wanted;
  const filters = readFilters();
  const words = wordsOf(filters.words);
  const shown = matches.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE);
  const pages = Math.ceil(matches.length / PAGE_SIZE);
  byId("list").replaceChildren(...shown.map((item) => card(item, linesOf(item, filters), words)));
  byId("page").textContent = `Page ${number(page + 1)} of ${number(pages)}`;
  byId("pager").hidden = pages < 2;
  byId("newer").disabled = page === 0;
  byId("older").disabled = page >= pages - 1;
}

// These buttons can vanish when pressed, so the focus moves on to the head of the list.
function onPress(id, action) {
  byId(id).addEventListener("click", () => {
    action();
    byId("summary").focus();
  });
}

onPress("newer", () => showPage(page - 1));
onPress("older", () => showPage(page + 1));
onPress("reveal", () => setFilters({ status: "all" }));
onPress("clear", () => {
  form.reset();
  refresh();
});
form.addEventListener("input", refresh);
form.addEventListener("submit", (event) => event.preventDefault());
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input, select") || byId("detail").open) return;
  event.preventDefault();
  byId("words").focus();
});
refresh();
