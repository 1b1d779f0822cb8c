// Keep the list and the timeline in step with the filters. Only one page is ever built.

const PAGE_SIZE = 10;
const form = byId("filters");
const readFilters = () => Object.fromEntries(new FormData(form));
const drawTimeline = makeTimeline(setFilters);
let matches = [];
// The cards of the chosen file's brief, and those of the other matches.
let [told, rest] = [[], []];
let page = 0;

function setFilters(values) {
  for (const [name, value] of Object.entries(values)) form.elements[name].value = value;
  refresh();
  remember();
}

function refresh(wantedPage = 0) {
  const filters = readFilters();
  const dated = (found) => found.filter((item) => isWithin(item.day, filters));
  const place = filters.place.trim() ? placeNamed(filters.place) : null;
  const held = place === null ? null : heldIn(place);
  const found = select(filters, held);
  matches = dated(found);
  divide(briefOf(place), filters);
  drawTimeline(found, filters);
  const { status, ...others } = filters;
  const hidden = status === "active" ? dated(select({ ...filters, status: "withdrawn" }, held)).length : 0;
  byId("summary").textContent = summary(matches);
  byId("about-place").hidden = !held;
  byId("about-place").textContent = held ? aboutPlace(place) : "";
  suggestPlaces(filters.place);
  byId("reveal").textContent = `Show ${number(hidden)} not in force`;
  byId("reveal").hidden = !hidden;
  byId("clear").hidden = status === "active" && !Object.values(others).some(Boolean);
  byId("nothing").hidden = matches.length > 0 || Boolean(held && !place);
  showPage(Math.min(wantedPage, Math.max(Math.ceil(rest.length / PAGE_SIZE) - 1, 0)));
}

// Lines of one decision that follow each other in the brief share a card.
function divide(brief, filters) {
  const matching = new Set(brief.length ? matches : []);
  told = [];
  for (const { item, ref, heading, note } of brief.filter((line) => matching.has(line.item))) {
    const lines = linesOf(item, filters).filter((line) => line.ref === ref);
    if (ref !== item.id && !lines.length) continue;
    const last = told.at(-1);
    if (last?.item === item && last.heading === heading && last.note === note) last.lines.push(...lines);
    else told.push({ item, lines, heading, note });
  }
  const shown = new Set(told.flatMap(({ item, lines }) => [item, ...lines]));
  const untold = (item) => linesOf(item, filters).filter((line) => !shown.has(line));
  rest = matches.filter((item) => !shown.has(item) || untold(item).length).map((item) => ({
    item,
    get lines() { return untold(item); },
    heading: told.length ? "Beyond the brief" : "",
  }));
}

function summary(found) {
  const nouns = {
    "Decision": ["decision"],
    "bank": ["entry", "entries"],
    "shared": ["shared entry", "shared entries"],
    "document": ["statement from a document", "statements from documents"],
    "revert": ["reverted change"],
    "fix": ["past fix", "past fixes"],
    "Retirement": ["retirement"],
  };
  const parts = Object.entries(nouns).map(([name, noun]) => {
    const count = found.filter((item) => item.kind === name || item.source === name).length;
    return count && counted(count, ...noun);
  });
  return new Intl.ListFormat("en").format(parts.filter(Boolean)) || "No matches";
}

function aboutPlace(place) {
  if (!place) return "Give a file or a folder by its path from the root, or FOLDER/* for the files directly in it.";
  if (place.isOwnFiles) return `These apply to the files directly in ${place.path || "the root"}.`;
  if (place.isNew) return `There is no file or folder named ${place.path}. These would apply to a new file there.`;
  if (told.length) return `First comes what lore brief ${place.path} says, in its order.`;
  const late = place.isTracked && !place.brief ? " There was no time to brief this file, so its past fixes are missing." : "";
  const fate = place.exists ? "" : `This ${place.isFolder ? "folder" : "file"} no longer exists under this name. `;
  const general = matches.filter((item) => everywhere.has(item.position) && !item.pinned).length;
  const last = general ? ` The list ends with ${counted(general, "statement")} for the whole project.` : "";
  return `${fate}These apply to ${place.path || "the whole repository"}.${last}${late}`;
}

function showPage(wanted) {
  page = wanted;
  const filters = readFilters();
  const words = wordsOf(filters.words);
  const shown = [...(page ? [] : told), ...rest.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE)];
  const pages = Math.ceil(rest.length / PAGE_SIZE);
  byId("list").replaceChildren(...shown.flatMap(({ item, lines, heading, note }, at) => [
    heading && heading !== shown[at - 1]?.heading && make("p", { class: "heading" }, heading),
    card(item, lines, words, false, note),
  ]).filter(Boolean));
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
// While a keyboard composes a word, the field holds its spelling, which nobody is looking for.
for (const type of ["input", "compositionend"]) {
  form.addEventListener(type, (event) => {
    if (event.isComposing) return;
    refresh();
    remember(event.target.matches("input") ? event.target : null);
  });
}
form.addEventListener("submit", (event) => event.preventDefault());
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input, select") || byId("detail").open) return;
  event.preventDefault();
  byId("words").focus();
});
