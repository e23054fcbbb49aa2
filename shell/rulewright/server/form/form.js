// A consultation. The server keeps nothing: all the answers are sent each time, and the next question comes back.
// They are kept in the tab's history, so the browser's own Back and Reload work too.

import { conclusions, standing, tree } from "./conclusions.js";
import { Unanswered, controlFor, element } from "./controls.js";

const part = (id) => document.getElementById(id);
const TOKEN = `rulewright token ${location.pathname}`;
const PANELS = ["unlock", "asking", "finished", "failed"];

let answers = history.state ?? []; // Each is {question, json, words, typed, certainty}.
let reply = null; // What the server last made of them.
let asked = null; // The question on show: {question, control, place}.
let about = null; // The title and the version.
let token = storage((own) => own.getItem(TOKEN));
let latest = 0;

class Refusal extends Error {
  constructor(status, problems) {
    super(problems.map(({ message, hint }) => message + (hint ? ` (${hint})` : "")).join("\n"));
    Object.assign(this, { status, problems });
  }
}

// A browser may be set to refuse storage. Then the token lasts only as long as the page.
function storage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null;
  }
}

async function call(path, body) {
  const headers = { "Content-Type": "application/json", ...(token ? { Authorization: `Bearer ${token}` } : {}) };
  let response;
  try {
    response = await fetch(path, { method: body ? "POST" : "GET", headers, body });
  } catch {
    throw new Refusal(0, [{ message: "The server cannot be reached. Your answers are kept, so try again." }]);
  }
  const data = await response.json().catch(() => null);
  if (response.ok && data) return { data, version: response.headers.get("Rulewright-Version") };
  throw new Refusal(response.status, data?.problems ?? [{ message: `The server answered ${response.status}.` }]);
}

function bodyOf(list) {
  const pairs = list.map(({ question, json, certainty }) => {
    const value = certainty < 1 ? `{"value": ${json}, "certainty": ${certainty}}` : json;
    return `${JSON.stringify(question.name)}: ${value}`;
  });
  return `{"answers": {${pairs.join(", ")}}}`;
}

// Earlier answers that the rules no longer take, since they were reloaded, are dropped. `fresh` never is.
async function consult(list, fresh) {
  try {
    const { data, version } = await call("consult", bodyOf(list));
    const isChanged = about !== null && about.version !== version;
    if (about === null || isChanged) about = (await call("status")).data;
    return { list, data, notice: isChanged ? "The rules have been updated." : "" };
  } catch (error) {
    const named = new Set((error.problems ?? []).map(({ path }) => path?.[1]));
    const outdated = list.filter((answer) => answer !== fresh && named.has(answer.question.name));
    if (!outdated.length) throw error;
    const dropped = outdated.map(({ question }) => question.text).join(" ");
    const outcome = await consult(list.filter((answer) => !outdated.includes(answer)), fresh);
    return { ...outcome, notice: `The rules have been updated, so these answers no longer count: ${dropped}` };
  }
}

// Nothing changes unless the server takes the answers. `withdrawn` fills the control if its question comes back.
async function adopt(list, { fresh, withdrawn, isRevisit } = {}) {
  const turn = ++latest;
  part("error").textContent = "";
  part("stage").setAttribute("aria-busy", "true");
  try {
    const outcome = await consult(list, fresh);
    if (turn !== latest) return;
    [answers, reply] = [outcome.list, outcome.data];
    history[isRevisit ? "replaceState" : "pushState"](answers, "");
    part("notice").textContent = outcome.notice;
    draw(withdrawn);
  } catch (error) {
    if (turn !== latest) return;
    if (isRevisit) answers = list;
    if (error.status === 401) {
      show("unlock", part("token"));
      if (token) complain("That token is not the right one.");
    } else {
      if (isRevisit) show("failed", part("failure"));
      complain(error.message, Boolean(fresh) && error.status === 422);
    }
  } finally {
    if (turn === latest) part("stage").removeAttribute("aria-busy");
  }
}

function complain(message, isAboutAnswer = false) {
  part("error").textContent = message;
  if (isAboutAnswer) {
    part("control").querySelector("[aria-labelledby]").setAttribute("aria-invalid", "true");
    asked.control.first.focus();
  }
}

function show(panel, focus) {
  for (const id of PANELS) part(id).hidden = id !== panel;
  const isLive = panel === "asking" || panel === "finished";
  part("standing").hidden = panel !== "asking";
  part("record").hidden = !isLive || !answers.length;
  part(panel).querySelector("#doubt, .actions").before(part("error"));
  focus.focus({ preventScroll: true });
  scrollTo(0, 0);
  focus.scrollIntoView({ block: "nearest" });
}

function ask(question, place, before) {
  const control = controlFor(question, before?.typed);
  const isChange = place < answers.length;
  asked = { question, control, place };
  part("count").textContent = `${isChange ? "Changing answer" : "Question"} ${place + 1}`;
  part("question").textContent = question.text;
  part("help").textContent = question.help ?? "";
  part("expects").textContent = control.expects;
  part("control").replaceChildren(control.node);
  part("doubt").hidden = !question.graded;
  part("certainty").value = before?.certainty ?? 1;
  part("back").hidden = !answers.length;
  part("back").textContent = isChange ? "Cancel" : "Back";
  part("why").hidden = isChange;
  part("reasons").replaceChildren(isChange ? "" : tree(reply.why));
  show("asking", control.first);
}

function listed(answer, place) {
  const { question, words, certainty } = answer;
  const change = element("button", { type: "button", "aria-label": `Change: ${question.text}` }, "Change");
  change.onclick = () => {
    part("error").textContent = "";
    ask(question, place, answer);
  };
  const said = element("span", { class: "said", dir: "auto" }, words, certainty < 1 ? ` (${certainty * 100}% sure)` : "");
  return element("li", {}, element("div", {}, element("span", { class: "soft", dir: "auto" }, question.text), said), change);
}

function draw(withdrawn) {
  document.title = part("title").textContent = about.title;
  part("version").textContent = `Version ${about.version} of the rules`;
  part("answers").replaceChildren(...answers.map(listed));
  if (reply.question) {
    part("goals").replaceChildren(...standing(reply));
    ask(reply.question, answers.length, withdrawn?.question.name === reply.question.name ? withdrawn : null);
  } else {
    part("conclusions").replaceChildren(...conclusions(reply));
    part("reopen").hidden = !answers.length;
    show("finished", part("verdict"));
  }
}

function answer(given) {
  const fresh = { question: asked.question, ...given };
  adopt([...answers.slice(0, asked.place), fresh, ...answers.slice(asked.place + 1)], { fresh });
}

const back = () => adopt(answers.slice(0, -1), { withdrawn: answers.at(-1) });
const resume = () => adopt(answers, { isRevisit: true });

// The second half of a double click must not answer the question that has just come up.
const once = (action) => (event) => (event.detail > 1 ? event.preventDefault() : action?.());

part("asking").onsubmit = (event) => {
  event.preventDefault();
  try {
    answer({ ...asked.control.read(), certainty: Number(part("certainty").value) });
  } catch (error) {
    if (!(error instanceof Unanswered)) throw error;
    complain(error.message, true);
  }
};
part("asking").querySelector(".primary").onclick = once();
part("unknown").onclick = once(() => answer({ json: "null", words: "don't know", certainty: 1 }));
part("back").onclick = () => {
  part("error").textContent = "";
  return asked.place < answers.length ? draw() : back();
};
part("reopen").onclick = back;
part("restart").onclick = part("afresh").onclick = () => adopt([]);
part("retry").onclick = resume;
part("unlock").onsubmit = (event) => {
  event.preventDefault();
  // A header can hold only ASCII, and so can a token.
  token = part("token").value.trim().replace(/[^!-~]/g, " ");
  storage((own) => own.setItem(TOKEN, token));
  part("token").value = "";
  resume();
};
addEventListener("popstate", ({ state }) => adopt(state ?? [], { withdrawn: answers.at(-1), isRevisit: true }));
resume();
