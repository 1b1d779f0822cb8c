// The items, and which of them a set of filters selects.

const items = data.items.map((row, position) => {
  const [id, source, kind, status, day, author, title, body, lines, facts, files, laterNames, pinned] = row;
  return {
    position, id, source, kind, status, day, author, title, body, facts, files, laterNames, pinned,
    lines: lines.map(([kind, text, ref, retired, expired, oneOff]) => ({ kind, text, ref, retired, expired, oneOff })),
    active: status === "active",
    links: [],
  };
});

// An address names an item by its id. Where several share one, the later ones are numbered.
const timesSeen = new Map();
for (const item of items.toReversed()) {
  const times = (timesSeen.get(item.id) ?? 0) + 1;
  timesSeen.set(item.id, times);
  item.key = times > 1 ? `${item.id}~${times}` : item.id;
}

const PASSIVE = {
  "supersedes": "superseded by",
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
const wordsOf = (typed) => fold(typed).split(/\s+/).filter(Boolean);

// The lines that the filters leave of an item.
function linesOf(item, { status, kind, lines }) {
  return item.lines.filter((line) => {
    if (lines && Boolean(line.oneOff) !== (lines === "one-off")) return false;
    const holds = item.active && !line.retired;
    return (!kind || line.kind === kind) && (status === "all" || holds === (status === "active"));
  });
}

function prepare(item) {
  const { id, title, body, author, facts } = item;
  item.folded = fold([id, title, body, author, ...facts.map((f) => f[1])].join("\n"));
  for (const line of item.lines) line.folded = fold(`${line.ref} ${line.text}`);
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
    || item.files.some(isInName) || item.laterNames.some(isInName));
}

// By every filter but the dates, so that the timeline can show what lies outside them.
function select(filters, held) {
  const { status, source, kind, author } = filters;
  const words = wordsOf(filters.words).map((word) => {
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
