// Filters and opens the findings, moves between them by keyboard, and copies commands.
"use strict";

/**
 * The page's element with this id.
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
function element(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new TypeError(`the page lacks #${id}`);
  return found;
}

const filters = element("filters", HTMLFormElement);
const search = element("search", HTMLInputElement);
const test = element("test", HTMLSelectElement);
const shown = element("shown", HTMLOutputElement);
const openAll = element("open-all", HTMLButtonElement);
const boxes = [...filters.querySelectorAll("input")].filter((input) => input.type === "checkbox");
const cards = [...document.querySelectorAll("details")];

/**
 * Each card's text in lower case, read at the first search.
 * @type {string[] | undefined}
 */
let texts;

/**
 * Whether a card's text, or the name of one of its tests, has every word.
 * @param {number} index
 * @param {string[]} words
 * @returns {boolean}
 */
function matches(index, words) {
  if (words.length === 0) return true;
  const names = texts ? [] : [...test.options].slice(1).map((option) => option.text);
  texts ??= cards.map((card) =>
    [card.textContent, ...testsOf(card).map((at) => names[Number(at)])].join(" ").toLowerCase(),
  );
  const text = texts[index];
  return words.every((word) => text.includes(word));
}

/**
 * The values of the options for the tests that hit a finding.
 * @param {HTMLElement} card
 * @returns {string[]}
 */
function testsOf(card) {
  return card.dataset.tests ? card.dataset.tests.split(" ") : [];
}

/** Shows the findings that pass every filter. */
function filter() {
  const refused = boxes.filter((box) => !box.checked);
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const chosen = test.value;
  cards.forEach((card, index) => {
    card.hidden = !(
      refused.every((box) => card.dataset[box.name] !== box.value) &&
      (chosen === "" || testsOf(card).includes(chosen)) &&
      matches(index, words)
    );
  });
  shown.value = `${cards.filter((card) => !card.hidden).length} of ${cards.length} shown`;
  nameOpenAll();
}

/** @returns {boolean} Whether every finding that is shown is open. */
function areAllOpen() {
  return cards.every((card) => card.hidden || card.open);
}

/** Has the button say what it will do. */
function nameOpenAll() {
  openAll.textContent = areAllOpen() ? "Close all" : "Open all";
}

/** Opens the findings that are shown, or closes them if they all are open. */
function toggleAll() {
  const open = !areAllOpen();
  cards.filter((card) => !card.hidden).forEach((card) => (card.open = open));
  nameOpenAll();
}

/**
 * Puts a button before a command that copies it.
 * @param {Element} command
 */
function offerCopy(command) {
  const button = document.createElement("button");
  button.type = "button";
  button.className = "copy";
  button.textContent = "Copy";
  button.addEventListener("click", async () => {
    // A page that is served without TLS has no clipboard, but can still copy its selection.
    getSelection()?.selectAllChildren(command);
    try {
      await navigator.clipboard.writeText(command.textContent ?? "");
      button.textContent = "Copied";
    } catch {
      button.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
    }
  });
  button.addEventListener("blur", () => (button.textContent = "Copy"));
  command.before(button);
}

/**
 * Moves the focus to the next or the previous finding that is shown.
 * @param {1 | -1} step
 */
function move(step) {
  const visible = cards.filter((card) => !card.hidden);
  const at = visible.findIndex((card) => card.contains(document.activeElement));
  visible[at < 0 ? 0 : at + step]?.querySelector("summary")?.focus();
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target === test) return;
  if (event.target === search) {
    if (event.key !== "Enter") return;
    move(1);
  } else if (event.key === "/") {
    search.focus();
    search.select();
  } else if (event.key === "j" || event.key === "k") {
    move(event.key === "j" ? 1 : -1);
  } else {
    return;
  }
  event.preventDefault();
}

/** Opens the finding that the address names, and clears the filters if they hide it. */
function openLinked() {
  filter();
  const linked = document.getElementById(location.hash.slice(1))?.closest("details");
  if (!linked) return;
  if (linked.hidden) filters.reset();
  linked.open = true;
  filter();
  linked.scrollIntoView();
}

filters.addEventListener("input", filter);
filters.addEventListener("submit", (event) => event.preventDefault());
document.addEventListener("keydown", onKey);
openAll.addEventListener("click", toggleAll);
document.addEventListener("click", () => setTimeout(nameOpenAll));
window.addEventListener("hashchange", openLinked);
// A browser may put the controls back as they were, without an event of theirs.
window.addEventListener("pageshow", () => setTimeout(filter));
document.querySelectorAll(".command").forEach(offerCopy);
filters.hidden = cards.length === 0;
// An open card would push the next steps of the others off the first screen.
if (cards.length === 1) cards[0].open = true;
openLinked();
