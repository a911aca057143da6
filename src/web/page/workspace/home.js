// The catalogue, the ways into a drill and an exam, and how the last of them ended.

import { requestButton } from "../common/controls.js";
import { clock, el, find, show, words } from "../common/dom.js";
import { ask } from "../common/server.js";
import { nodesOf } from "./text.js";
import { inWords, send, statusOf } from "./tutor.js";

/** @import {Ending, State} from "./tutor.js" */
/**
 * @typedef {{id: string, title: string, track: string, minutes?: number, isBegun?: boolean, result: string | null,
 *   lack: string | null}} Entry
 */

/** @type {Entry[]} */
let labs = [];

export async function loadCatalogue() {
  labs = (await send("labs"))?.labs ?? labs;
  showCatalogue();
}

/** @param {Entry} lab */
function entry({ id, title, minutes, isBegun, result, lack }) {
  const button = requestButton(title, `Start ${id}: ${title}`, { begin: { labs: id } });
  button.ariaDisabled = String(Boolean(lack));
  const standing = lack ?? result ?? [isBegun && "begun", minutes && `${minutes} min`].filter(Boolean).join(", ");
  return el(
    "li",
    { "data-key": id },
    el("b", { class: result ? "pass" : "working", "aria-hidden": "true" }, result ? "✓" : isBegun && "●"),
    el("span", {}, button, " ", el("code", { class: "faint" }, id)),
    el("span", { class: "faint" }, ...words(standing)),
  );
}

export function showCatalogue() {
  const sought = find("#search", HTMLInputElement).value.trim().toLowerCase();
  const found = labs.filter(({ id, title, track }) => `${id} ${title} ${track}`.toLowerCase().includes(sought));
  const tracks = [...Map.groupBy(found, ({ track }) => track)].map(([track, own]) => {
    const done = el(
      "span",
      { class: "faint" },
      ` ${own.filter(({ result }) => result).length} of ${own.length} finished`,
    );
    return el("div", { "data-key": track }, el("h3", {}, track, done), el("ul", {}, ...own.map(entry)));
  });
  show(find("#tracks"), [...tracks, sought && !found.length && el("p", { class: "empty" }, "No lab matches.")]);
}

/** @param {Ending} ending */
function endingOf({ farewell, failure, drill, exam }) {
  if (failure) return [el("p", { class: "fail" }, ...words(inWords(failure)))];
  if (exam) {
    return [
      el("p", {}, ...words(exam.summary)),
      el("button", { type: "button", class: "main", "data-opens": "report" }, "Read the report"),
      exam.isOpen && requestButton("Judge the rest", "Judge the rest", { begin: { marking: { accept: false } } }),
      exam.isOpen &&
        requestButton("Close it as it stands", "Close it as it stands", { begin: { marking: { accept: true } } }),
    ];
  }
  if (!drill) return [el("p", {}, ...words(farewell ?? ""))];
  const results = drill.map(({ lab, score, seconds, targetSeconds }) => {
    const isWhole = score.earned === score.possible;
    const pace = `${score.earned} of ${score.possible} in ${clock(seconds)}, against a target of ${clock(targetSeconds)}`;
    return el(
      "li",
      {},
      el("b", { class: isWhole ? "pass" : "fail" }, isWhole ? "✓ " : "✗ "),
      el("code", {}, lab),
      ` ${pace}`,
    );
  });
  return [
    el("h2", {}, drill.length ? "Your drill" : "No task was finished, so none is counted."),
    el("ul", {}, ...results),
  ];
}

/** @param {State} state */
export function showHome(state) {
  const isWaiting = state.isActive && !state.lab;
  find("#ending").hidden = !state.ending;
  show(find("#ending"), state.ending ? endingOf(state.ending) : []);
  find("#waiting").hidden = !isWaiting;
  show(find("#waiting"), [isWaiting && el("h2", {}, ...words(statusOf(state)))]);
}

/** What each form asks for, by its id. @type {Record<string, (fields: FormData) => unknown>} */
export const practice = {
  drill: (fields) => ({
    domain: fields.get("domain") || null,
    count: Number(fields.get("count")),
    conditions: { isStrict: fields.has("isStrict"), isBlind: fields.has("isBlind") },
  }),
  exam: (fields) => ({
    minutes: Number(fields.get("minutes")),
    isStrict: fields.has("isStrict"),
    hasControlPlanes: fields.has("hasControlPlanes"),
  }),
};

export async function openReport() {
  const text = el("div", { class: "text" }, ...nodesOf(await (await ask("report")).json()));
  document.dispatchEvent(new CustomEvent("podlab-text", { detail: text }));
  find("#report-text").replaceChildren(text);
  find("#report-page", HTMLDialogElement).showModal();
}
