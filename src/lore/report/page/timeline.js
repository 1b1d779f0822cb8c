// When the matching items were recorded. Its periods stay put while the filters change.

const [FEWEST_BARS, MOST_BARS] = [21, 80];
const DAY = 86_400_000;
const iso = (time) => new Date(time).toISOString().slice(0, 10);

// The finest unit that needs few enough bars, and the first and last day of each bar.
function periodsOf(first, last) {
  const start = new Date(first);
  const [year, month] = [start.getUTCFullYear(), start.getUTCMonth()];
  const monday = +start - ((start.getUTCDay() + 6) % 7) * DAY;
  const years = Math.ceil((new Date(last).getUTCFullYear() - year + 1) / MOST_BARS);
  const units = [
    ["day", (n) => +start + n * DAY],
    ["week", (n) => monday + n * 7 * DAY],
    ["month", (n) => Date.UTC(year, month + n)],
    ["quarter", (n) => Date.UTC(year, month - (month % 3) + 3 * n)],
    [years > 1 ? `${years} years` : "year", (n) => Date.UTC(year + n * years, 0)],
  ];
  const end = Date.parse(last);
  const [unit, startOf] = units.find(([, startOf]) => startOf(MOST_BARS) > end);
  const periods = [];
  for (let n = 0; startOf(n) <= end; n++) {
    periods.push({ since: iso(startOf(n)), until: iso(Math.min(startOf(n + 1) - DAY, end)) });
  }
  return { unit, periods };
}

// Returns the function that redraws it.
function makeTimeline(onChoose) {
  // An entry's date is typed by hand, and may be none that exists.
  const isReal = (day) => /^[12]\d{3}-\d\d-\d\d$/.test(day) && !Number.isNaN(Date.parse(day));
  const days = [...new Set(items.map((item) => item.day))].filter(isReal).sort();
  byId("timeline").hidden = !days.length;
  if (!days.length) return () => {};
  const earliest = Math.min(Date.parse(days[0]), Date.parse(days.at(-1)) - (FEWEST_BARS - 1) * DAY);
  const { unit, periods } = periodsOf(iso(earliest), days.at(-1));
  const barOf = new Map(days.map((day) => [day, periods.findLastIndex((p) => p.since <= day)]));
  const bars = periods.map((period) => {
    const bar = make("button", { type: "button" });
    bar.addEventListener("click", () => {
      onChoose(bar.getAttribute("aria-pressed") === "true" ? { since: "", until: "" } : period);
    });
    return bar;
  });
  const [first, last] = [periods[0].since, periods.at(-1).until].map(Date.parse);
  const shares = [0, 0.25, 0.5, 0.75, 1];
  byId("axis").append(...shares.map((share) => make("span", {}, iso(first + share * (last - first)))));
  byId("bars").append(...bars);
  byId("scale").textContent = `Matches per ${unit}, in UTC. Choose a bar to list only its period.`;
  moveByArrows(byId("bars"));
  readOut(byId("timeline"));

  return (matches, filters) => {
    const tallies = periods.map(() => ({ "ended": 0, "in-force": 0 }));
    for (const item of matches) {
      const tally = tallies[barOf.get(item.day)];
      if (tally) tally[item.active ? "in-force" : "ended"]++;
    }
    const most = Math.max(...tallies.map((tally) => tally.ended + tally["in-force"]));
    byId("peak").textContent = most ? `Tallest bar: ${number(most)}` : "";
    byId("bar-legend").hidden = !tallies.some((tally) => tally.ended);
    bars.forEach((bar, at) => {
      const [{ since, until }, tally] = [periods[at], tallies[at]];
      const when = since === until ? since : `${since} to ${until}`;
      const ended = tally.ended ? `, ${number(tally.ended)} not in force` : "";
      bar.setAttribute("aria-label", `${when}: ${number(tally["in-force"])} in force${ended}`);
      bar.setAttribute("aria-pressed", since === filters.since && until === filters.until);
      bar.classList.toggle("outside", until < filters.since || since > (filters.until || until));
      bar.replaceChildren();
      for (const [name, count] of Object.entries(tally)) {
        if (count) bar.appendChild(make("span", { class: name })).style.height = `${(100 * count) / most}%`;
      }
    });
  };
}
