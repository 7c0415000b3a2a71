// Filters the findings, and moves between them by keyboard.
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
  const verdicts = boxes.filter((box) => box.checked).map((box) => box.value);
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const chosen = test.value;
  cards.forEach((card, index) => {
    card.hidden = !(
      verdicts.includes(card.dataset.verdict ?? "") &&
      (chosen === "" || testsOf(card).includes(chosen)) &&
      matches(index, words)
    );
  });
  shown.value = `${cards.filter((card) => !card.hidden).length} of ${cards.length} shown`;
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

/** Opens the finding that the address names. */
function openLinked() {
  const linked = cards.find((card) => `#${card.id}` === location.hash);
  if (linked) linked.open = true;
}

filters.addEventListener("input", filter);
filters.addEventListener("submit", (event) => event.preventDefault());
document.addEventListener("keydown", onKey);
window.addEventListener("hashchange", openLinked);
filters.hidden = cards.length === 0;
// A short report is best read whole.
if (cards.length <= 3) cards.forEach((card) => (card.open = true));
filter();
openLinked();
