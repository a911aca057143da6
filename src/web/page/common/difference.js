// The lines of a difference, coloured by their first character.

import { el } from "./dom.js";

/** @type {Record<string, string>} */
const CLASSES = { "+": "pass", "-": "fail", " ": "faint" };

/** @param {string[]} lines */
export const differenceLines = (lines) =>
  el("pre", { class: "difference" }, ...lines.map((line) => el("span", { class: CLASSES[line[0]] ?? "" }, `${line}\n`)));
