// Which items hold in a file or a folder. `places.py` explains the pieces that are joined here.

const data = JSON.parse(byId("data").textContent);
const MOST_SUGGESTIONS = 50;

const places = new Map(data.places.map(([name, isFolder, exists, isTracked, hasMoved, history, named, own]) => {
  const path = data.names[name];
  return [path, { path, isFolder, exists, isTracked, hasMoved, history, named, own }];
}));
const everywhere = new Set(data.groups[data.everywhere]);

function placeNamed(typed) {
  const tidy = (text) => text.split("/").filter((part) => part && part !== ".").join("/");
  return places.get(tidy(typed)) ?? places.get(tidy(typed.trim().replaceAll("\\", "/")));
}

// The positions of the items. Nothing is known of a name that the repository never had.
function heldIn(place) {
  if (!place) return new Set();
  const groups = new Set([data.everywhere, ...place.named, ...place.own]);
  const start = place.path && `${place.path}/`;
  for (const each of place.isFolder ? places.values() : [place]) {
    if (each !== place && !each.path.startsWith(start)) continue;
    // A file that moved out took its history along, unless the whole folder has gone.
    if (!each.hasMoved || !place.isFolder || !place.exists) groups.add(each.history);
    if (each.isTracked) each.named.forEach((group) => groups.add(group));
  }
  const held = new Set();
  for (const group of groups) for (const position of data.groups[group]) held.add(position);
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
