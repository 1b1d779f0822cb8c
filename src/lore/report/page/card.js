// One decision or entry, in the list or in the dialog.

const [MOST_LINKS, MOST_FILES] = [50, 20];
const capital = (text) => text[0].toUpperCase() + text.slice(1);
const row = (label, ...value) => make("div", {}, make("dt", {}, label), make("dd", {}, ...value));
const badge = (text, isPlain) => make("span", { class: isPlain ? "badge plain" : "badge" }, text);
// `lore retire` ends an entry, which `list` and `query` then call stale.
const statusOf = (item) => (item.status === "stale" ? "Retired (stale)" : capital(item.status));

function highlighted(text, words) {
  if (!words.length) return [text];
  const escaped = words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const parts = text.split(new RegExp(`(${escaped.join("|")})`, "i"));
  return parts.map((part, at) => (at % 2 ? make("mark", {}, part) : part));
}

// Backticks are the only markup that is honoured. A span ends at a run as long as its first.
function prose(text, words) {
  return text.split(/(?<!`)(`{1,3})(?!`)(.+?)(?<!`)\1(?!`)/).flatMap((part, at) => {
    if (at % 3 === 1) return [];
    return at % 3 ? make("code", { class: "span" }, highlighted(part, words)) : highlighted(part, words);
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
  const oneOff = line.oneOff && [badge("One-off", true), " "];
  const element = row(line.kind, note && [badge(note), " "], oneOff, text, " ", ref);
  element.classList.toggle("one-off", Boolean(line.oneOff));
  element.classList.toggle("retired", Boolean(line.retired));
  return element;
}

function links(item) {
  const rows = item.links.slice(0, MOST_LINKS).map(([verb, other]) => {
    const button = make("button", { class: "link", "data-item": other.position }, prose(other.title, []));
    return row(capital(verb), button, !other.active && [" ", badge(statusOf(other))]);
  });
  const more = item.links.length - rows.length;
  return [...rows, more > 0 && row("And", `${counted(more, "more link")}: see lore trace ${item.id}`)];
}

// The files that a search found come first. The dialog lists them all.
function fileRow(label, numbers, words, isWhole) {
  const isFound = (at) => words.some((word) => foldedNames[at].includes(word));
  const ordered = [...numbers.filter(isFound), ...numbers.filter((at) => !isFound(at))];
  const names = ordered.slice(0, isWhole ? Infinity : MOST_FILES).map((at) => data.names[at]);
  const more = numbers.length - names.length;
  const text = [...names, ...(more ? [`and ${number(more)} more`] : [])].join("\n");
  return text && row(label, highlighted(text, words));
}

function details(item, facts, words, isWhole) {
  return [
    item.body && make("p", { class: "body", dir: "auto" }, prose(item.body, words)),
    make("dl", { class: "facts" },
      facts.map(([label, value]) => row(label, prose(value, words))),
      fileRow("Files", item.files, words, isWhole),
      fileRow("Later names", item.laterNames, words, isWhole)),
  ];
}

// The `note` is what a brief says of the item in the chosen file.
function card(item, lines, words, isWhole = false, note = null) {
  const isEntry = item.source !== "commit";
  const classes = ["card", isEntry && "entry", !item.active && item.status !== "proposed" && "withdrawn"].filter(Boolean);
  // An entry's first fact says where it applies, which is too important to fold away.
  const isOpen = ([label], at) => isEntry && (!at || label === "Note");
  const notes = new Set([...item.facts.filter(isOpen).slice(1).map(([, value]) => value), note].filter(Boolean));
  const rest = details(item, item.facts.filter((fact, at) => !isOpen(fact, at)), words, isWhole);
  const body = make("div", {},
    make("h3", { dir: "auto" }, prose(item.title || "(no text)", words)),
    lines.length && make("dl", { class: "lines" }, lines.map((line) => guidance(line, words))),
    isEntry && make("dl", { class: "facts" }, row("Applies to", highlighted(item.facts[0][1], words))),
    notes.size && make("dl", { class: "facts" }, [...notes].map((each) => row("Note", prose(each, words)))),
    item.links.length && make("dl", { class: "facts" }, links(item)));
  const isMatchFolded = !body.querySelector("mark") && rest.some((e) => e && e.querySelector("mark"));
  const folded = make("details", isMatchFolded ? { open: "" } : {}, make("summary", {}, "Details"), rest);
  body.append(isWhole ? make("div", {}, rest) : folded);
  const id = make("code", {}, highlighted(item.id, words));
  const meta = make("div", { class: "meta" },
    !item.active && badge(statusOf(item)),
    item.marks.map((mark) => badge(mark, mark.startsWith("From "))),
    item.kind === "Retirement" && badge("Retirement"),
    item.day && make("time", {}, item.day, ["commit", "revert", "fix"].includes(item.source) && " UTC"),
    make("bdi", {}, isEntry ? item.kind : item.author),
    isWhole ? id : make("button", { class: "link", "data-item": item.position, title: "Open" }, id));
  return make("article", { class: classes.join(" "), "data-id": item.id, "data-source": item.source }, meta, body);
}
