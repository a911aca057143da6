// What `why` finds, and the picture of what is used against what is requested.

import { bar, el, find, show, words } from "../common/dom.js";
import { post } from "../common/server.js";
import { usesOf } from "./text.js";

/**
 * @typedef {{object: string, isProblem: boolean, summary: string, evidence: string[], meaning: string,
 *   commands: string[]}} Explanation
 * @typedef {{used: number | null, requested: number, limit: number, allocatable: number | null}} Figures
 * @typedef {{name: string, cpuMillicores: Figures, memoryBytes: Figures}} Consumer
 * @typedef {Consumer & {node: string | null, throttling: {periods: number, throttledPeriods: number} | null}} Pod
 */

/** @param {string[]} gaps */
const gapLines = (gaps) => gaps.map((gap) => el("p", { class: "unknown" }, `? Could not read ${gap}`));

/** @param {Explanation} explanation */
const article = ({ object, isProblem, summary, evidence, meaning, commands }) =>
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
      el("li", { class: "faint" }, ...words(meaning)),
      ...commands.map((command) => el("li", {}, el("code", {}, command), usesOf(command))),
    ),
  );

export async function refreshWhy() {
  const { allClear, diagnosis } = await post("commands", "why");
  show(find("#why"), [
    allClear && el("p", {}, allClear),
    ...diagnosis.explanations.map(article),
    ...gapLines(diagnosis.gaps),
  ]);
}

/** A node's bars end at what it offers, and a pod's at its own largest figure. @type {(caption: string, of: Consumer, isNode: boolean) => HTMLElement} */
function picture(caption, { cpuMillicores, memoryBytes }, isNode) {
  /** @type {[Figures, (amount: number) => string][]} */
  const resources = [
    [cpuMillicores, (amount) => `${amount}m`],
    [memoryBytes, (amount) => `${Math.round(amount / 2 ** 20)}Mi`],
  ];
  const row = (/** @type {keyof Figures} */ name) => {
    const cells = resources.map(([figures, spell]) => {
      const whole = isNode ? (figures.allocatable ?? 0) : Math.max(figures.used ?? 0, figures.requested, figures.limit);
      const amount = figures[name];
      const text = amount === null ? "unknown" : amount === 0 && name !== "used" ? "none" : spell(amount);
      return el("td", {}, el("span", {}, bar(amount ?? 0, whole), el("span", { class: "figure" }, text)));
    });
    return el("tr", { class: name }, el("th", { scope: "row" }, name), ...cells);
  };
  const heads = el("tr", {}, el("td"), el("th", { scope: "col" }, "CPU"), el("th", { scope: "col" }, "memory"));
  return el(
    "table",
    {},
    el("caption", {}, caption),
    heads,
    row("used"),
    row("requested"),
    row(isNode ? "allocatable" : "limit"),
  );
}

/** @param {Pod} pod */
function captionOf({ name, node, throttling }) {
  const share = throttling && Math.round((100 * throttling.throttledPeriods) / Math.max(throttling.periods, 1));
  return `pod/${name}${node ? "" : ", Pending"}${share ? `, throttled in ${share}% of its periods` : ""}`;
}

export async function refreshUsage() {
  /** @type {{nodes: Consumer[], pods: Pod[], gaps: string[]}} */
  const { nodes, pods, gaps } = (await post("commands", "top")).usage;
  show(find("#usage"), [
    ...pods.map((pod) => picture(captionOf(pod), pod, false)),
    ...nodes.map((node) => picture(`node/${node.name}`, node, true)),
    ...gapLines(gaps),
  ]);
}
