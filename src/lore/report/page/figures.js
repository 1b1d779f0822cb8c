// Bring to life the map and the graph, which were laid out when the page was written.

// The Content-Security-Policy forbids style attributes, so positions arrive as data.
for (const [name, unit] of [["wide", "%"], ["narrow", "%"], ["box", "px"]]) {
  for (const element of document.querySelectorAll(`[data-${name}]`)) {
    const values = element.dataset[name].split(" ");
    ["x", "y", "width", "height"].forEach((side, at) => {
      element.style.setProperty(`--${name}-${side}`, values[at] + unit);
    });
  }
}

document.querySelectorAll(".map, .drawing").forEach(moveByArrows);
document.querySelectorAll("#folders figure").forEach(readOut);

// A drawing that is too wide starts at its newest box, and says that there is more.
for (const scroller of document.querySelectorAll(".scroller")) {
  new ResizeObserver(() => {
    const hint = scroller.parentElement.querySelector(".scroll-hint");
    const newest = scroller.querySelector(".node");
    hint.hidden = scroller.scrollWidth <= scroller.clientWidth;
    scroller.scrollLeft = newest.offsetLeft - (scroller.clientWidth - newest.offsetWidth) / 2;
  }).observe(scroller);
}

for (const tile of document.querySelectorAll(".tile")) {
  tile.addEventListener("click", () => {
    form.reset();
    setFilters({ place: tile.dataset.folder });
    byId("browse").scrollIntoView();
    // On a phone the filters fill the screen, and a field with the focus would raise the keyboard.
    const isBelow = byId("list").getBoundingClientRect().top > innerHeight * 0.75;
    if (isBelow) byId("summary").scrollIntoView();
    byId(isBelow ? "summary" : "place").focus({ preventScroll: true });
  });
}
