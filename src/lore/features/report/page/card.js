// One decision or entry, in the list or in the dialog.

const MOST_LINKS = 50;
const capital = (text) => text[0].toUpperCase() + text.slice(1);
const row = (label, ...value) => make("div", {}, make("dt", {}, label), make("dd", {}, ...value));
const badge = (text) => make("span", { class: "badge" }, text);

function highlighted(text, words) {
  if (!words.length) return [text];
  const escaped = words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const parts = text.split(new RegExp(`(${escaped.join("|")})`, "i"));
  return parts.map((part, at) => (at % 2 ? make("mark", {}, part) : part));
}

// Backticks are the only markup that is honoured.
function prose(text, words) {
  return text.split(/`([^`\n]+)`/).flatMap((part, at) => {
    return at % 2 ? make("code", {}, highlighted(part, words)) : highlighted(part, words);
  });
}

function guidance(line, words) {
  const bar = line.kind === "Rejected" ? line.text.indexOf(" | ") : -1;
  const reason = bar > 0 && prose(` — ${line.text.slice(bar + 3)}`, words);
  const text = make("span", { class: "text" },
    prose(reason ? line.text.slice(0, bar) : line.text, words),
    reason && make("span", { class: "reason" }, reason));
  const note = line.retired ? "Retired" : line.expired && `May have expired: ${line.expired}`;
  const ref = make("code", { class: "ref" }, line.ref);
  const element = row(line.kind, note && [badge(note), " "], text, " ", ref);
  element.classList.toggle("retired", Boolean(line.retired));
  return element;
}

function links(item) {
  const rows = item.links.slice(0, MOST_LINKS).map(([verb, other]) => {
    const button = make("button", { class: "link", "data-item": other.position }, other.title);
    return row(capital(verb), button, !other.active && [" ", badge(capital(other.status))]);
  });
  const more = item.links.length - rows.length;
  return [...rows, more > 0 && row("And", `${counted(more, "more link")}: see lore trace ${item.id}`)];
}

function details(item, facts, words) {
  const more = item.fileCount - item.files.length;
  const files = [...item.files, ...(more ? [`and ${number(more)} more`] : [])].join("\n");
  return [
    item.body && make("p", { class: "body", dir: "auto" }, prose(item.body, words)),
    make("dl", { class: "facts" },
      facts.map(([label, value]) => row(label, highlighted(value, words))),
      files && row("Files", highlighted(files, words))),
  ];
}

function card(item, lines, words, isWhole = false) {
  const isEntry = item.kind !== "Decision";
  const classes = ["card", isEntry && "entry", !item.active && "withdrawn"].filter(Boolean);
  // An entry's first fact says where it applies, which is too important to fold away.
  const rest = details(item, item.facts.slice(isEntry ? 1 : 0), words);
  const body = make("div", {},
    make("h3", { dir: "auto" }, prose(item.title || "(no text)", words)),
    lines.length && make("dl", { class: "lines" }, lines.map((line) => guidance(line, words))),
    isEntry && make("dl", { class: "facts" }, row("Applies to", highlighted(item.facts[0][1], words))),
    item.links.length && make("dl", { class: "facts" }, links(item)));
  const isMatchFolded = !body.querySelector("mark") && rest.some((e) => e && e.querySelector("mark"));
  const folded = make("details", isMatchFolded ? { open: "" } : {}, make("summary", {}, "Details"), rest);
  body.append(isWhole ? make("div", {}, rest) : folded);
  const meta = make("div", { class: "meta" },
    !item.active && badge(capital(item.status)),
    item.day && make("time", {}, item.day),
    make("bdi", {}, isEntry ? item.kind : item.author),
    make("code", {}, highlighted(item.id, words)));
  return make("article", { class: classes.join(" ") }, meta, body);
}

document.addEventListener("click", (event) => {
  const item = items[event.target.closest("[data-item]")?.dataset.item];
  if (!item) return;
  byId("detail-card").replaceChildren(card(item, item.lines, [], true));
  if (!byId("detail").open) byId("detail").showModal();
  byId("close").focus();
});
byId("close").addEventListener("click", () => byId("detail").close());
