// The address holds the filters, the page and the open item, so a link, a reload and Back all work.

const dialog = byId("detail");
let openKey = "";
// The field whose typing made the newest step of the history. More typing there adds no step.
let typingIn = null;

function remember(field = null) {
  const state = { ...readFilters(), page: page ? page + 1 : "", open: openKey };
  if (state.status === "active") state.status = "";
  const query = new URLSearchParams(Object.entries(state).filter(([, value]) => value));
  const hash = query.size ? `#${query}`.replaceAll("%2F", "/") : "";
  if (hash === location.hash) return;
  const address = location.href.split("#")[0] + hash;
  if (field && field === typingIn) history.replaceState(null, "", address);
  else history.pushState(null, "", address);
  typingIn = field;
}

function openItem(item) {
  openKey = item?.key ?? "";
  if (!item) return dialog.close();
  byId("detail-card").replaceChildren(card(item, item.lines, [], true));
  if (!dialog.open) dialog.showModal();
  byId("close").focus();
}

function recall() {
  const state = new URLSearchParams(location.hash.slice(1));
  typingIn = null;
  form.reset();
  for (const field of form.elements) {
    const value = state.get(field.name);
    const isOffered = !field.options || [...field.options].some((option) => option.value === value);
    if (value && isOffered) field.value = value;
  }
  refresh(Math.max(parseInt(state.get("page"), 10) - 1 || 0, 0));
  const wanted = state.get("open");
  const item = wanted ? itemNamed(wanted) : undefined;
  openItem(item);
  byId("lost").hidden = !wanted || Boolean(item);
  const why = /:\d+$/.test(wanted) ? "but a document's lines move. Search for it to see the rule that is there now"
    : /@[0-9a-f]{8}/.test(wanted) ? "a rule that has since been reworded, moved or removed"
    : "which is not in this report";
  byId("lost").textContent = `The link names ${wanted}, ${why}.`;
}

document.addEventListener("click", (event) => {
  const item = items[event.target.closest("[data-item]")?.dataset.item];
  if (!item) return;
  openItem(item);
  remember();
});

function closeItem() {
  openItem();
  remember();
}
byId("close").addEventListener("click", closeItem);
dialog.addEventListener("cancel", closeItem);

// Following a link to a section would drop the filters from the address.
for (const link of document.querySelectorAll("#sections a")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    const section = byId(link.hash.slice(1));
    section.tabIndex = -1;
    section.focus({ preventScroll: true });
    section.scrollIntoView();
  });
}

addEventListener("popstate", recall);
recall();
if (location.hash.includes("=")) byId("browse").scrollIntoView();
