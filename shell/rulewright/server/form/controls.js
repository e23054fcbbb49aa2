// The control for each kind of question. `read` gives the answer as JSON text, since a JavaScript number
// cannot hold every 64-bit integer, and in words. It throws an Unanswered if there is nothing to send.

export class Unanswered extends Error {}

// Strings become text nodes, so nothing that a knowledge base or a person says is ever markup.
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

// Words that are joined by underscores read better apart. Anything else may be a code, and is left as it is.
export const spaced = (name) => (/^\p{Ll}+(_\p{Ll}+)+$/u.test(name) ? name.replaceAll("_", " ") : name);

const LABELLED = { "aria-labelledby": "question", "aria-describedby": "help expects error" };
const MOST_RADIOS = 15;

function ticks(question, options, type, chosen) {
  const inputs = options.map(() => element("input", { type, name: "answer" }));
  const labels = options.map(({ value, words }, at) => {
    inputs[at].checked = chosen.includes(value);
    const label = element("label", { class: "option" }, inputs[at], element("span", { dir: "auto" }, words));
    label.style.setProperty("--depth", Math.min(question.depths[at] ?? 0, 6));
    return label;
  });
  return {
    node: element("div", { role: type === "radio" ? "radiogroup" : "group", ...LABELLED }, ...labels),
    first: inputs.find((input) => input.checked) ?? inputs[0],
    picked: () => options.filter((_, at) => inputs[at].checked),
  };
}

function menu(question, options, before) {
  const indent = (at) => "\u2003".repeat(question.depths[at]);
  const entries = options.map(({ words }, at) => element("option", {}, indent(at) + words));
  const node = element("select", LABELLED, element("option", {}, "Choose…"), ...entries);
  node.selectedIndex = 1 + options.findIndex(({ value }) => value === before);
  return { node, first: node, picked: () => options.filter((_, at) => at + 1 === node.selectedIndex) };
}

function one(question, options, before) {
  const isLong = options.length > MOST_RADIOS;
  const control = isLong ? menu(question, options, before) : ticks(question, options, "radio", [before]);
  const read = () => {
    const [option] = control.picked();
    if (!option) throw new Unanswered("Choose an answer, or “I don't know”.");
    return { json: JSON.stringify(option.value), words: option.words, typed: option.value };
  };
  return { ...control, read, expects: "" };
}

function several(question, options, before) {
  const control = ticks(question, options, "checkbox", before ?? []);
  const read = () => {
    const values = control.picked().map(({ value }) => value);
    const words = control.picked().map((option) => option.words).join(", ");
    return { json: JSON.stringify(values), words: words || "none of these", typed: values };
  };
  return { ...control, read, expects: "Tick all that apply, or none." };
}

function numeral(typed) {
  const found = /^([-+\u2212]?)(\d*)(?:([.,])(\d*))?(e[-+]?\d{1,3})?$/i.exec(typed);
  if (!found || !(found[2] || found[4])) throw new Unanswered("Write a number in digits, like 1234.5");
  const [, sign, whole, mark, fraction = "", power = ""] = found;
  if (mark === "," && fraction.length === 3) {
    throw new Unanswered(`${typed} can be read in two ways. Write ${whole}${fraction} or ${whole}.${fraction}`);
  }
  return `${sign && sign !== "+" ? "-" : ""}${BigInt(whole)}${fraction && "." + fraction}${power}`;
}

function field(question, before) {
  const { kind, unit, minimum } = question;
  const isNumber = kind === "number" || kind === "integer";
  const attributes = { ...LABELLED, autocomplete: "off", dir: isNumber ? "ltr" : "auto" };
  // A number field would drop a decimal comma in silence, and a phone's keypad has no minus sign.
  if (isNumber && minimum !== null && minimum >= 0) attributes.inputmode = kind === "integer" ? "numeric" : "decimal";
  if (unit) attributes["aria-labelledby"] += " unit";
  if (kind === "symbol") Object.assign(attributes, { autocapitalize: "off", spellcheck: "false" });
  const input =
    kind === "text"
      ? element("textarea", { ...attributes, rows: 6 })
      : element("input", { ...attributes, ...(kind === "date" ? { type: "date", max: "9999-12-31" } : { type: "text" }) });
  input.value = before ?? "";
  const read = () => {
    const typed = input.value.trim();
    if (!typed) throw new Unanswered(`Give ${kind === "date" ? "a whole date" : "an answer"}, or choose “I don't know”.`);
    const json = isNumber ? numeral(typed) : JSON.stringify(typed);
    return { json, words: (isNumber ? json : typed) + (unit ? ` ${unit}` : ""), typed };
  };
  const node = element("div", { class: "field" }, input, unit ? element("span", { id: "unit" }, unit) : "");
  const expects = isNumber ? `${question.expects[0].toUpperCase()}${question.expects.slice(1)}.` : "";
  return { node, first: input, read, expects };
}

// `before` is what was typed or picked when the question was last answered.
export function controlFor(question, before) {
  if (question.kind === "boolean") {
    return one(question, [{ value: true, words: "Yes" }, { value: false, words: "No" }], before);
  }
  // Values that differ only in their underscores must not look alike.
  const isClear = new Set(question.choices.map(spaced)).size === question.choices.length;
  const options = question.choices.map((value) => ({ value, words: isClear ? spaced(value) : value }));
  if (question.kind === "choice") return one(question, options, before);
  return question.kind === "many" ? several(question, options, before) : field(question, before);
}
