// The items, and which of them a set of filters selects.

const items = data.items.map((row, position) => {
  const [id, source, kind, status, day, author, title, body, lines, facts, files, laterNames, marks, key] = row;
  return {
    position, id, source, kind, status, day, author, title, body, facts, files, laterNames, marks,
    key: key || id,
    pinned: marks.includes("Pinned"),
    lines: lines.map(([kind, text, ref, retired, expired, oneOff]) => ({ kind, text, ref, retired, expired, oneOff })),
    active: status === "active",
    links: [],
  };
});

// An address names an item by its key. Where several share one, the later ones are numbered.
const timesSeen = new Map();
for (const item of items.toReversed()) {
  const times = (timesSeen.get(item.key) ?? 0) + 1;
  timesSeen.set(item.key, times);
  if (times > 1) item.key += `~${times}`;
}

// A past fix is known by a short hash only, so either hash may be the longer one.
function hasHash(item, hash, labels = ["Commit", "Reverted by", "Tried in"]) {
  if (!/^[0-9a-f]{4,64}$/.test(hash)) return false;
  if (item.source === "fix") return item.id.startsWith(hash) || hash.startsWith(item.id);
  return item.facts.some(([label, value]) => labels.includes(label) && value.startsWith(hash));
}

// What a link may name: an item's key, a line's id, an entry's citation or a commit's hash.
function itemNamed(name) {
  const ways = [
    (item) => item.key === name,
    (item) => item.lines.some((line) => line.ref === name),
    (item) => item.source === "bank" && name.endsWith(`#${item.id}`),
    (item) => hasHash(item, name.toLowerCase(), ["Commit", "Reverted by"]),
    (item) => hasHash(item, name.toLowerCase()),
  ];
  return ways.map((way) => items.find(way)).find(Boolean);
}

const PASSIVE = {
  "supersedes": "superseded by",
  "changes a part of": "a part changed by",
  "retires": "retired by",
  "tried to replace": "reverted replacement",
  "tried to retire a line of": "reverted retirement",
  "depends on": "needed by",
  "relates to": "relates to",
  "retires a line of": "line retired by",
  "comes from": "promoted to",
};
for (const [source, verb, target] of data.edges) {
  items[source].links.push([verb, items[target]]);
  items[target].links.push([PASSIVE[verb], items[source]]);
}

const foldedNames = data.names.map(fold);
// The commands and the page show code spans, and the bar before a reason, in different ways.
const searchable = (text) => fold(text).replaceAll("`", "").replace(/[\s|—]+/g, " ");

// Words, and phrases in quotes. A pasted word loses the punctuation around it, and a path its `./`.
function termsOf(typed) {
  return [...searchable(typed).matchAll(/["“「]([^"”」]+)["”」]|\S+/g)]
    .map(([word, phrase]) => phrase?.trim() ?? word.replace(/^[-"“「'([]*(\.\/)?|["”」'.,:;)\]。]+$/g, ""))
    .filter(Boolean);
}
const wordsOf = (typed) => termsOf(typed).flatMap((term) => term.split(" "));

// The lines that the filters leave of an item.
function linesOf(item, { status, kind, lines }) {
  return item.lines.filter((line) => {
    if (lines && Boolean(line.oneOff) !== (lines === "one-off")) return false;
    const holds = item.active && !line.retired;
    return (!kind || line.kind === kind) && (status === "all" || holds === (status === "active"));
  });
}

function prepare(item) {
  const { id, title, body, author, day, marks, facts } = item;
  item.folded = [id, title, body, author, day, ...marks, ...facts.map((f) => f[1])].map(searchable).join("\n");
  for (const line of item.lines) line.folded = searchable(`${line.kind}: ${line.text} ${line.ref}`);
}

// In short turns after the page shows, so that neither it nor the first keystroke waits.
function prepareFrom(start) {
  items.slice(start, start + 500).forEach(prepare);
  if (start < items.length) setTimeout(prepareFrom, 0, start + 500);
}
setTimeout(prepareFrom, 0, 0);

// Each word comes with the file names that hold it, so that a name is searched only once.
function hasWords(item, lines, words) {
  if (!item.folded) prepare(item);
  return words.every(({ word, isInName }) => item.folded.includes(word)
    || lines.some((line) => line.folded.includes(word))
    || item.files.some(isInName) || item.laterNames.some(isInName)
    || (item.source === "fix" && hasHash(item, word)));
}

// By every filter but the dates, so that the timeline can show what lies outside them.
function select(filters, held) {
  const { status, source, kind, author } = filters;
  const words = termsOf(filters.words).map((word) => {
    const names = foldedNames.map((name) => name.includes(word));
    return { word, isInName: (at) => names[at] };
  });
  const found = items.filter((item) => {
    if (author && item.author !== author) return false;
    if (source && item.source !== source) return false;
    if (held && !held.has(item.position)) return false;
    // A retirement decides nothing, so it is listed only for those who look for it.
    if (item.kind === "Retirement" && !kind && !words.length) return false;
    const lines = linesOf(item, filters);
    const fitsStatus = status === "all" || item.active === (status === "active");
    const fitsLines = !filters.lines || (filters.lines === "lasting" && item.source !== "commit");
    const fitsItself = fitsStatus && fitsLines && (!kind || item.kind === kind);
    return (fitsItself || lines.length) && (!words.length || hasWords(item, lines, words));
  });
  const rank = (item) => (item.pinned ? 0 : everywhere.has(item.position) ? 2 : 1);
  return held ? found.sort((a, b) => rank(a) - rank(b)) : found;
}

function isWithin(day, { since, until }) {
  return !(since || until) || Boolean(day && day >= since && (!until || day <= until));
}
