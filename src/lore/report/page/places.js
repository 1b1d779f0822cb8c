// Which items hold in a file or a folder. `places.py` explains the pieces that are joined here.

const data = JSON.parse(byId("data").textContent);
const MOST_SUGGESTIONS = 50;

const places = new Map(data.places.map(([name, isFolder, exists, isTracked, hasMoved, history, named, own, brief]) => {
  const path = data.names[name];
  return [path, { path, isFolder, exists, isTracked, hasMoved, history, named, own, brief }];
}));
const everywhere = new Set(data.groups[data.everywhere]);
const folderOf = (path) => path.slice(0, Math.max(path.lastIndexOf("/"), 0));
const filesIn = (folder) => [...places.values()].filter((each) => !each.isFolder && folderOf(each.path) === folder);

// A known file or folder, the files directly in a folder for `folder/*`, or else a file to be made.
function placeNamed(typed) {
  const tidy = (text) => text.split("/").filter((part) => part && part !== ".").join("/");
  const path = tidy(typed.trim().replaceAll("\\", "/"));
  const known = places.get(tidy(typed)) ?? places.get(path);
  if (known) return known;
  if (/(^|\/)\*$/.test(path) && places.has(folderOf(path))) return { path: folderOf(path), isOwnFiles: true };
  return /[*?]|(^|\/)\.\.(\/|$)/.test(path) ? undefined : { path, isNew: true };
}

// As `covers` in `text/globs.py`: whether a pattern names the path, or a folder that holds it.
function covers(pattern, path) {
  const names = path.split("/");
  let reached = [0];
  for (const part of pattern ? pattern.split("/") : []) {
    if (part === "**") reached = [...names.keys(), names.length].filter((at) => at >= reached[0]);
    else reached = reached.filter((at) => at < names.length && fits(names[at], part)).map((at) => at + 1);
  }
  return reached.length > 0;
}

// As Python's `fnmatch`, a token at a time, so that no pattern takes exponential time.
function fits(name, part) {
  const letters = [...name];
  let reached = [0];
  for (const [token, not, set] of part.matchAll(/\[(!?)(.[^\]]*)\]|./gsu)) {
    const isInSet = (letter) => [...set.matchAll(/(.)-(.)|./gsu)]
      .some(([one, first = one, last = one]) => first <= letter && letter <= last);
    const takes = (letter) => (set ? isInSet(letter) === !not : token === "?" || token === letter);
    if (token === "*") reached = [...letters.keys(), letters.length].filter((at) => at >= reached[0]);
    else reached = reached.filter((at) => at < letters.length && takes(letters[at])).map((at) => at + 1);
  }
  return name === part || reached.includes(letters.length);
}

function groupsOf(place) {
  if (place.isOwnFiles) return filesIn(place.path).filter((each) => each.exists).flatMap(groupsOf);
  if (place.isNew) {
    const selects = (globs) => globs.findLast(([, pattern]) => covers(pattern, place.path))?.[0];
    let folder = folderOf(place.path);
    while (folder && !places.get(folder)?.exists) folder = folderOf(folder);
    const beside = filesIn(folder).filter((each) => !each.hasMoved).map((each) => each.history);
    return [...data.byGlobs.filter(([globs]) => selects(globs)).map(([, group]) => group), ...beside];
  }
  const groups = [...place.named, ...place.own];
  const start = place.path && `${place.path}/`;
  for (const each of place.isFolder ? places.values() : [place]) {
    if (each !== place && !each.path.startsWith(start)) continue;
    // A file that moved out took its history along, unless the whole folder has gone.
    if (!each.hasMoved || !place.isFolder || !place.exists) groups.push(each.history);
    if (each.isTracked) groups.push(...each.named);
  }
  return groups;
}

// The lines of `lore brief FILE`, in its order.
const briefOf = (place) => (place?.brief ?? []).map((at) => {
  const [position, ref, heading, note] = data.briefLines[at];
  return { item: items[position], ref, heading, note };
});

// The positions of the items.
function heldIn(place) {
  if (!place) return new Set();
  const held = new Set(briefOf(place).map(({ item }) => item.position));
  for (const group of new Set([data.everywhere, ...groupsOf(place)])) {
    // A new file takes on the decisions of the files beside it, but not their reverts.
    for (const at of data.groups[group]) if (!place.isNew || items[at].source !== "revert") held.add(at);
  }
  return held;
}

// Names that exist come first, and among them those nearest to the root.
const suggestible = [...places.values()].filter((place) => place.path).map((place) => {
  const label = place.path + (place.isFolder ? "/" : "");
  return { label, folded: fold(label), exists: place.exists, depth: place.path.split("/").length };
}).sort((a, b) => b.exists - a.exists || a.depth - b.depth);

function suggestPlaces(typed) {
  const wanted = fold(typed.trim());
  const found = suggestible.filter((each) => each.folded.includes(wanted)).slice(0, MOST_SUGGESTIONS);
  byId("places").replaceChildren(...found.map((each) => make("option", { value: each.label })));
}
