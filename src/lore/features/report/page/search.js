// The items, and which of them a set of filters selects.

const data = JSON.parse(byId("data").textContent);

const items = data.items.map((row, position) => {
  const [id, kind, status, day, author, title, body, lines, facts, files, fileCount, folders] = row;
  return {
    position, id, kind, status, day, author, title, body, facts, files, fileCount, folders,
    lines: lines.map(([kind, text, ref, retired, expired]) => ({ kind, text, ref, retired, expired })),
    active: status === "active",
    links: [],
  };
});

const PASSIVE = {
  "supersedes": "superseded by",
  "depends on": "needed by",
  "relates to": "relates to",
  "retires a line of": "line retired by",
  "comes from": "promoted to",
};
for (const [source, verb, target] of data.edges) {
  items[source].links.push([verb, items[target]]);
  items[target].links.push([PASSIVE[verb], items[source]]);
}

const fold = (text) => text.normalize("NFKC").toLowerCase();
const wordsOf = (typed) => fold(typed).split(/\s+/).filter(Boolean);

// The guidance lines that the filters leave of an item.
function linesOf(item, { status, kind }) {
  return item.lines.filter((line) => {
    const holds = item.active && !line.retired;
    return (!kind || line.kind === kind) && (status === "all" || holds === (status === "active"));
  });
}

function prepare(item) {
  const { id, title, body, author, facts, files } = item;
  item.folded = fold([id, title, body, author, ...facts.map((f) => f[1]), ...files].join("\n"));
  for (const line of item.lines) line.folded = fold(`${line.ref} ${line.text}`);
}

// In short turns after the page shows, so that neither it nor the first keystroke waits.
function prepareFrom(start) {
  items.slice(start, start + 500).forEach(prepare);
  if (start < items.length) setTimeout(prepareFrom, 0, start + 500);
}
setTimeout(prepareFrom, 0, 0);

function hasWords(item, lines, words) {
  if (!item.folded) prepare(item);
  return words.every((w) => item.folded.includes(w) || lines.some((line) => line.folded.includes(w)));
}

// `src/` takes in all below it, and `src/*` only the folder's own files.
function foldersIn(choice) {
  return data.folders.map((folder) => {
    const path = `${folder || "."}/`;
    return choice.endsWith("/") ? path.startsWith(choice) : `${path}*` === choice;
  });
}

// By every filter but the dates, so that the timeline can show what lies outside them.
function select(filters) {
  const { status, kind, folder, author } = filters;
  const words = wordsOf(filters.words);
  const chosen = foldersIn(folder);
  return items.filter((item) => {
    if (author && item.author !== author) return false;
    if (folder && !item.folders.some((at) => chosen[at])) return false;
    const lines = linesOf(item, filters);
    const fitsStatus = status === "all" || item.active === (status === "active");
    const fitsItself = fitsStatus && (!kind || item.kind === kind);
    return (fitsItself || lines.length) && (!words.length || hasWords(item, lines, words));
  });
}

function isWithin(day, { since, until }) {
  return !(since || until) || Boolean(day && day >= since && (!until || day <= until));
}
