// The catalogue, the ways into a drill and an exam, and how the last of them ended.

import { offerButton, requestButton } from "../common/controls.js";
import { clock, el, find, show, words } from "../common/dom.js";
import { ask } from "../common/server.js";
import { nodesOf } from "./text.js";
import { send, statusOf } from "./tutor.js";

/** @import {LabEntry, Screen, ShownEnding} from "../types.js" */

/** @type {LabEntry[]} */
let labs = [];

export async function loadCatalogue() {
  labs = (await send("labs"))?.labs ?? labs;
  showCatalogue();
}

/** @param {LabEntry} lab */
function entry({ id, title, minutes, isBegun, holdsWork, result, lack }) {
  const button = requestButton(title, `Start ${id}: ${title}`, { begin: { labs: id } });
  button.ariaDisabled = String(Boolean(lack));
  const length = [isBegun && !holdsWork && "begun", minutes && `${minutes} min`].filter(Boolean).join(", ");
  const standing = [holdsWork && "work saved", lack ?? result ?? length].filter(Boolean).join(", ");
  return el(
    "li",
    { "data-key": id },
    el("b", { class: result ? "pass" : "working", "aria-hidden": "true" }, result ? "✓" : (isBegun || holdsWork) && "●"),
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

/** @param {ShownEnding} ending */
function endingOf({ text, drill, hasReport, offers }) {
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
    el("p", {}, ...words(text)),
    el("ul", {}, ...results),
    hasReport && el("button", { type: "button", class: "main", "data-opens": "report" }, "Read the report"),
    ...offers.map(offerButton),
  ];
}

/** @param {Screen} state */
export function showHome(state) {
  const isWaiting = state.isActive && !state.lab;
  const failure = !state.isActive && state.trouble && el("p", { class: "fail" }, ...statusOf(state));
  find("#ending").hidden = !state.ending && !failure;
  show(find("#ending"), [failure, ...(state.ending ? endingOf(state.ending) : [])]);
  find("#waiting").hidden = !isWaiting;
  show(find("#waiting"), [isWaiting && el("h2", {}, ...statusOf(state))]);
}

/** What each form asks for, by its id. @type {Record<string, (fields: FormData) => import("../types.js").Activity>} */
export const practice = {
  drill: (fields) => ({
    drill: {
      domain: /** @type {import("../types.js").Domain | ""} */ (fields.get("domain")) || null,
      count: Number(fields.get("count")),
      conditions: { isStrict: fields.has("isStrict"), isBlind: fields.has("isBlind") },
    },
  }),
  exam: (fields) => ({
    exam: {
      seed: null,
      minutes: Number(fields.get("minutes")),
      isStrict: fields.has("isStrict"),
      hasControlPlanes: fields.has("hasControlPlanes"),
    },
  }),
};

export async function openReport() {
  const text = el("div", { class: "text" }, ...nodesOf(await (await ask("report")).json()));
  document.dispatchEvent(new CustomEvent("podlab-text", { detail: text }));
  find("#report-text").replaceChildren(text);
  find("#report-page", HTMLDialogElement).showModal();
}
