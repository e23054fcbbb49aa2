// Conclusions and explanations, as elements.

import { element, spaced } from "./controls.js";

const MARKS = { holds: ["✓", "holds"], fails: ["✗", "fails"], unknown: ["?", "not known"], remark: ["·", "note"] };
const DEEPEST_LIST = 10;
const MOST_RIVALS = 5;

// Rounding must not make a doubt look like certainty, nor a hint like nothing.
function percent(certainty) {
  const rounded = Math.round(certainty * 100);
  if (rounded === 100 && certainty < 1) return "over 99%";
  return rounded === 0 && certainty > 0 ? "under 1%" : `${rounded}%`;
}

// The steps come flat, each with its depth. Nested lists let a screen reader say how deep it is.
export function tree(steps) {
  const lists = [element("ul", { class: "steps" })];
  for (const { depth, claim, note, status } of steps) {
    const level = Math.min(depth, DEEPEST_LIST);
    if (level === lists.length) lists.push(lists.at(-1).lastChild.appendChild(element("ul")));
    lists.length = level + 1;
    const [mark, meaning] = MARKS[status];
    const sign = element("span", { class: `mark ${status}`, role: "img", "aria-label": meaning }, mark);
    const words = element("span", { dir: "auto" }, claim, " ", note && element("span", { class: "soft note" }, note));
    lists[level].append(element("li", {}, element("div", { class: "step" }, sign, words)));
  }
  return lists[0];
}

function valueWords(value, words) {
  if (value === null) return "not known";
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (Array.isArray(value)) return value.map(spaced).join(", ") || "none";
  return typeof value === "string" ? spaced(value) : (words ?? String(value));
}

function rivals({ value, candidates = [] }) {
  const others = Array.isArray(value) ? [] : candidates.filter((own) => own.value !== value && own.certainty > 0);
  const shown = others.slice(0, MOST_RIVALS).map((own) => `${valueWords(own.value)} (${percent(own.certainty)})`);
  return shown.length ? `Also possible: ${shown.join(", ")}` : "";
}

function sureness({ value, certainty, tied }) {
  return [value !== null && certainty < 1 && `${percent(certainty)} certain`, tied && "tied"].filter(Boolean).join(", ");
}

const remarks = (...lines) => lines.filter(Boolean).map((line) => element("p", { class: "soft", dir: "auto" }, line));

export function standing({ goals, words }) {
  return Object.entries(goals).flatMap(([name, goal]) => {
    const value = goal.value === null && goal.provisional ? "still open" : valueWords(goal.value, words[name]);
    const caveats = [sureness(goal), goal.value !== null && goal.provisional && "may change"].filter(Boolean);
    return [
      element("dt", { dir: "auto" }, spaced(name)),
      element("dd", { dir: "auto" }, value, ...remarks(caveats.join(", "), rivals(goal))),
    ];
  });
}

export function conclusions({ goals, words, how, said = [] }) {
  const cards = Object.entries(goals).map(([name, goal], _, all) => {
    const value = element("strong", {}, valueWords(goal.value, words[name]));
    const unseen = element("span", { class: "unseen" }, ` (${spaced(name)})`);
    const details = element("details", {}, element("summary", {}, "How this was reached", unseen), tree(how[name]));
    details.open = all.length === 1;
    const heading = element("h3", { dir: "auto" }, `${spaced(name)}: `, value);
    return element("div", { class: "conclusion" }, heading, ...remarks(sureness(goal), rivals(goal)), details);
  });
  const spoken = said.map((line) => element("li", { dir: "auto" }, line));
  const all = [...cards, ...(spoken.length ? [element("h3", {}, "On the way"), element("ul", {}, ...spoken)] : [])];
  return all.length ? all : remarks("This knowledge base has no goals, so there is nothing to ask.");
}
