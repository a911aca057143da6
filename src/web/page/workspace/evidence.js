// What `why` finds, what the learner has changed, and the picture of what is used against what is requested.

import { differenceLines } from "../common/difference.js";
import { bar, el, find, show, words } from "../common/dom.js";
import { usesOf } from "./text.js";
import { askTutor } from "./tutor.js";

/** @import {Consumer, Explanation, Gauge, Weight} from "../types.js" */

/** @type {Record<Weight, string>} */
const CLASSES = { faint: "faint", plain: "", unsure: "unknown", bad: "fail" };

/** @param {string[]} gaps */
const gapLines = (gaps) => gaps.map((gap) => el("p", { class: "unknown" }, `? Could not read ${gap}`));

/** @param {Explanation} explanation */
const article = ({ object, also, isProblem, summary, evidence, meaning, commands }) =>
  el(
    "article",
    {},
    el(
      "h3",
      {},
      el("span", { class: isProblem ? "fail" : "faint" }, isProblem ? "✗ " : "· "),
      `${object}: `,
      ...words(summary),
    ),
    el(
      "ul",
      {},
      ...evidence.map((fact) => el("li", {}, ...words(fact))),
      also.length > 0 && el("li", {}, `Also: ${also.join(", ")}`),
      meaning && el("li", { class: "faint" }, ...words(meaning)),
      ...commands.map((command) => el("li", {}, el("code", {}, command), usesOf(command))),
    ),
  );

export async function refreshWhy() {
  /** @type {import("./tutor.js").ReplyOf<"why">} */
  const { why } = await askTutor("why");
  show(find("#why"), [why.allClear && el("p", {}, why.allClear), ...why.explanations.map(article), ...gapLines(why.gaps)]);
}

export async function refreshChanges() {
  /** @type {import("./tutor.js").ReplyOf<"diff">} */
  const { diff } = await askTutor("diff");
  const entries = diff.changes.map(({ what, change, lines }) =>
    el("article", {}, el("h3", {}, `${what} ${change}`), lines.length > 0 && differenceLines(lines)),
  );
  const nothing = !entries.length && el("p", {}, "You have changed nothing in this step.");
  show(find("#changes"), [nothing, ...entries, ...gapLines(diff.unread)]);
}

/** @param {Gauge} gauge */
const cell = ({ thousandths, amount, percent, isFull }) =>
  el(
    "td",
    {},
    el(
      "span",
      {},
      bar(thousandths, 1000),
      el("span", { class: isFull ? "figure fail" : "figure" }, amount),
      el("span", { class: "figure faint" }, percent),
    ),
  );

/** @param {Consumer} consumer */
function picture({ name, remarks, titles, rows }) {
  const notes = remarks.flatMap(({ text, weight }) => [" ", el("span", { class: CLASSES[weight] }, text)]);
  return el(
    "table",
    {},
    el("caption", {}, el("b", {}, name), ...notes),
    rows.length > 0 && el("tr", {}, el("td"), ...titles.map((title) => el("th", { scope: "col" }, title))),
    ...rows.map(([label, gauges]) => el("tr", { class: label }, el("th", { scope: "row" }, label), ...gauges.map(cell))),
  );
}

export async function refreshUsage() {
  /** @type {import("./tutor.js").ReplyOf<"usage">} */
  const { usage } = await askTutor("top");
  show(find("#usage"), [...usage.pods.map(picture), ...usage.nodes.map(picture), ...gapLines(usage.gaps)]);
}
