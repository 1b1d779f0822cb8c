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
  remember();
}

function refresh(wantedPage = 0) {
  const filters = readFilters();
  const dated = (found) => found.filter((item) => isWithin(item.day, filters));
  const place = placeNamed(filters.place);
  const held = filters.place.trim() ? heldIn(place) : null;
  const found = select(filters, held);
  matches = dated(found);
  drawTimeline(found, filters);
  const { status, ...others } = filters;
  const hidden = status === "active" ? dated(select({ ...filters, status: "withdrawn" }, held)).length : 0;
  byId("summary").textContent = summary(matches);
  byId("about-place").hidden = !held;
  byId("about-place").textContent = held ? aboutPlace(place) : "";
  suggestPlaces(filters.place);
  byId("reveal").textContent = `Show ${number(hidden)} withdrawn`;
  byId("reveal").hidden = !hidden;
  byId("clear").hidden = status === "active" && !Object.values(others).some(Boolean);
  byId("nothing").hidden = matches.length > 0 || Boolean(held && !place);
  showPage(Math.min(wantedPage, Math.max(Math.ceil(matches.length / PAGE_SIZE) - 1, 0)));
}

function summary(found) {
  const nouns = {
    "Decision": ["decision"],
    "bank": ["entry", "entries"],
    "shared": ["shared entry", "shared entries"],
    "document": ["statement from a document", "statements from documents"],
    "revert": ["reverted change"],
    "Retirement": ["retirement"],
  };
  const parts = Object.entries(nouns).map(([name, noun]) => {
    const count = found.filter((item) => item.kind === name || item.source === name).length;
    return count && counted(count, ...noun);
  });
  return new Intl.ListFormat("en").format(parts.filter(Boolean)) || "No matches";
}

function aboutPlace(place) {
  if (!place) return "There is no file or folder with this name, and no record's commit touched one. Give a path from the root.";
  const fate = place.exists ? "" : `This ${place.isFolder ? "folder" : "file"} no longer exists under this name. `;
  const general = matches.filter((item) => everywhere.has(item.position) && !item.pinned).length;
  const last = general ? ` The list ends with ${counted(general, "statement")} for the whole project.` : "";
  return `${fate}These apply to ${place.path || "the whole repository"}.${last}`;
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
    remember();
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
form.addEventListener("input", (event) => {
  refresh();
  remember(event.target.matches("input") ? event.target : null);
});
form.addEventListener("submit", (event) => event.preventDefault());
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input, select") || byId("detail").open) return;
  event.preventDefault();
  byId("words").focus();
});
