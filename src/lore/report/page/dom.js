// Small helpers for building the page. Recorded text only ever becomes a text node.

const byId = (id) => document.getElementById(id);
const number = new Intl.NumberFormat("en").format;
const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;
const fold = (text) => text.normalize("NFKC").toLowerCase();

function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

// A figure is one stop for Tab, and the arrow keys move within it.
function moveByArrows(toolbar) {
  const buttons = [...toolbar.querySelectorAll("button")];
  const rest = (on) => buttons.forEach((button) => (button.tabIndex = button === on ? 0 : -1));
  rest(buttons[0]);
  toolbar.addEventListener("focusin", (event) => rest(event.target));
  toolbar.addEventListener("keydown", (event) => {
    const at = buttons.indexOf(event.target);
    const steps = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };
    const step = { ...steps, Home: -at, End: buttons.length - 1 - at }[event.key];
    if (step === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    buttons[at + step]?.focus();
  });
}

// A small tile or a bar has no room for its label, so the caption reads it out.
function readOut(figure) {
  const readout = figure.querySelector(".readout");
  const usual = readout.textContent;
  for (const type of ["pointerover", "focusin"]) {
    figure.addEventListener(type, (event) => {
      readout.textContent = event.target.closest("button")?.getAttribute("aria-label") ?? usual;
    });
  }
  for (const type of ["pointerleave", "focusout"]) {
    figure.addEventListener(type, () => (readout.textContent = usual));
  }
}
